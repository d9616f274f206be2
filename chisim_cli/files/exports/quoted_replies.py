"""What a message quotes of earlier messages, which is not its sender's words.

To keep a quotation does little harm, and to lose the sender's words does much. So a passage is
cut only when there are two signs that it is a quoted reply.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from chisim_cli.strings import squeeze

# The elements in which Apple Mail, Thunderbird, Gmail, Yahoo and Proton Mail put a quotation.
QUOTED_IN_HTML = "blockquote[type=cite], .gmail_quote, .yahoo_quoted, .protonmail_quote"

_TAG = r"\[[^\[\]]*\] ?"  # such as the name of a mailing list, or a ticket's number
_REPLY_SUBJECT = re.compile(
    rf"(?:{_TAG})*(?:re|aw|sv|antw|res|r|odp|ynt|vá|отв|ответ|回复|答复|回覆|회신) ?[:：]",
    re.IGNORECASE,
)
_FORWARD_SUBJECT = re.compile(
    rf"(?:{_TAG})*(?:fwd?|wg|tr|rv|enc|vb|pd|doorst|转发|轉寄|転送|전달) ?[:：]", re.IGNORECASE
)
_SUBJECT_PREFIXES = re.compile(rf"(?:{_TAG}|\w{{1,5}} ?[:：] ?)*")
_COMPARED = 40  # characters of a subject, since a long one is wrapped where it is quoted

_QUOTED_LINE = re.compile(r">(?![\d=])")  # unlike ">5 items"
_ADDRESS = re.compile(r"<[^<>@]+@[^<>@]+>")
_DATE_AND_TIME = re.compile(r"(?:\d{4}|\d[./]\d\d?[./]\d\d).{0,20}\d[:.]\d\d")

_FROM_LINE = re.compile(
    r"\*?(?:From|Von|De|Da|Van|Från|Fra|Od|От|Kimden|Feladó|差出人|发件人|寄件者|보낸 사람)\s?[:：]"
)
_FIELD = re.compile(r"[^:：]{1,15}[:：]\*?(?P<value>.*)")
# How far below "From:" Outlook puts the subject. The date and the recipients stand between them.
_LINES_TO_SUBJECT = range(3, 12)


def without_quoted_replies(body: str, subject: str) -> str:
    """Return the body without the earlier messages that it quotes.

    Lines that begin with ">" are cut in a reply, and below a line such as "On Monday, Ann wrote:".
    Answers between them stay. A reply is also cut where Outlook repeats the earlier headers.
    A forwarded message is never cut.
    """
    subject = squeeze(subject)
    if _FORWARD_SUBJECT.match(subject):
        return body.strip()
    lines = body.split("\n")
    is_reply = bool(_REPLY_SUBJECT.match(subject))
    if is_reply:
        lines = _above_repeated_headers(lines, subject)
    return "\n".join(_without_quoted_lines(lines, is_reply)).strip()


def note_on_cuts(n_messages: int) -> str:
    return f"cut the quoted replies from {n_messages:,} message(s)"


def _above_repeated_headers(lines: list[str], subject: str) -> list[str]:
    """Return the lines above a block that begins with "From:" and repeats the subject."""
    topic = _topic(subject)
    start = None
    for number, line in enumerate(lines):
        if _FROM_LINE.match(line.lstrip()):
            start = number
        elif start is not None and number - start in _LINES_TO_SUBJECT:
            field = _FIELD.match(line)
            if field and topic and _topic(field["value"]) == topic:
                has_rule = start > 0 and lines[start - 1].lstrip().startswith(("----", "____"))
                return lines[: start - 1 if has_rule else start]
    return lines


def _topic(subject: str) -> str:
    """Return the start of a subject, without prefixes such as "Re:"."""
    return _SUBJECT_PREFIXES.sub("", squeeze(subject), count=1)[:_COMPARED]


def _without_quoted_lines(lines: list[str], is_reply: bool) -> list[str]:
    for first in _starts_of_quotations(lines):
        start = _start_of_attribution(lines, first, is_reply)
        if start is not None or is_reply:
            above = lines[: first if start is None else start]
            return above + [line for line in lines[first:] if not _QUOTED_LINE.match(line)]
    return lines


def _starts_of_quotations(lines: list[str]) -> Iterator[int]:
    for number, (above, line) in enumerate(pairwise(["", *lines])):
        if _QUOTED_LINE.match(line) and not _QUOTED_LINE.match(above):
            yield number


def _start_of_attribution(lines: list[str], first_quoted: int, is_reply: bool) -> int | None:
    """Find the line, such as "On Monday, Ann wrote:", that introduces a quotation."""
    above = first_quoted - 1
    while above >= 0 and not lines[above].strip():
        above -= 1
    # It may take two lines, and Apple Mail puts it inside the quotation.
    for start, length in ((above - 1, 2), (above, 1), (first_quoted, 1), (first_quoted, 2)):
        if start >= 0 and _is_attribution(lines[start : start + length], is_reply):
            return start
    return None


def _is_attribution(lines: list[str], is_reply: bool) -> bool:
    """Tell whether one or two lines end in a colon, and say who wrote or, in a reply, when."""
    text = " ".join(lines).rstrip()
    if not text.endswith((":", "：")):
        return False
    if len(lines) == 2:  # Gmail breaks a long one after its date, near the address
        has_date = [bool(_DATE_AND_TIME.search(line)) for line in lines]
        return has_date == [True, False] and bool(_ADDRESS.search(text))
    if text.endswith(" wrote:") or _ADDRESS.search(text):
        return True
    return is_reply and bool(_DATE_AND_TIME.search(text))
