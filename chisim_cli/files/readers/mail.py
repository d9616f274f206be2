"""Mail, as mbox or .eml. A document is a message's subject, and what its sender wrote.

What a message quotes of earlier messages, which is not its sender's words.

To keep a quotation does little harm, and to lose the sender's words does much. So a passage is
cut only when there are two signs that it is a quoted reply.
"""

import email.policy
import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from email.message import EmailMessage
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from chisim_cli.base.errors import ChisimError, listed, opening
from chisim_cli.base.strings import squeeze
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.markup import page_charset, page_text
from chisim_cli.files.readers.content import Content
from chisim_cli.files.readers.text import decode, decode_as_declared
from chisim_cli.files.sheet import Row, Sheet

_COLUMNS = ("subject", "body", "date", "sender")
_TEXT = {"text": _COLUMNS[:2]}
_LARGEST = 2**26  # bytes of one message, with its attachments
_LONGEST_HEADER = 2000  # characters; Python's parser takes time by their square
# The charset of a header's encoded word, such as =?gb2312?B?...?= (RFC 2047).
_CHARSET_IN_HEADER = re.compile(r"(?<==\?)[\w.:-]+(?=\?[BbQq]\?)")
_SOFT_LINE_BREAK = re.compile(r"^(?!>)(.*) \n(?!>)", re.MULTILINE)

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


def read_eml(content: Content, columns: Columns) -> Sheet:
    message = _parse(content.whole(), content.path)
    notes = [note_on_cuts(1)] if message.is_cut else []
    return Sheet(_COLUMNS, [message.row], notes, usual=_TEXT)


def read_mbox(content: Content, columns: Columns) -> Sheet:
    if not content.head.lstrip().startswith(b"From "):
        raise ChisimError(f"{content.path} is no mbox file: it does not begin with 'From '")
    notes: list[str] = []
    return Sheet(_COLUMNS, _mbox_rows(content, notes), notes, usual=_TEXT)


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


class _Message(NamedTuple):
    row: Row
    is_cut: bool  # whether a quoted reply was taken out of its body


def _mbox_rows(content: Content, notes: list[str]) -> Iterator[Row]:
    unreadable = []
    n_cut = 0
    with content.as_file() as path, closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            with box.get_file(key) as file:
                raw = file.read(_LARGEST + 1)
            try:
                message = _parse(re.sub(rb"(?m)^>From ", b"From ", raw), content.path)
            except ChisimError:
                unreadable.append(str(int(key) + 1))
                continue
            n_cut += message.is_cut
            yield message.row
    if n_cut:
        notes.append(note_on_cuts(n_cut))
    if unreadable:
        notes.append(
            f"left out {len(unreadable):,} unreadable message(s): {listed(unreadable, 10)}"
        )


def _parse(raw: bytes, path: Path) -> _Message:
    if len(raw) > _LARGEST:
        raise ChisimError(f"{path} is over the limit of {_LARGEST // 2**20} MiB for a message")
    with opening(path, "mail"):
        message = email.message_from_bytes(
            raw.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
        )
        if not message.keys():
            raise ValueError("it has no headers")
        subject = str(_header(message, "Subject", path))
        sender = str(_header(message, "From", path))
        sent = getattr(_header(message, "Date", path), "datetime", None)
        parts = _texts(message, path)
    whole = "\n".join(part.strip() for part in parts)
    own_parts = (without_quoted_replies(part, subject) for part in parts)
    # A message that is nothing but a quotation was sent for the sake of that quotation.
    body = "\n".join(filter(None, own_parts)) or whole
    return _Message([subject, body, sent and sent.isoformat(), sender], is_cut=body != whole)


def _header(message: EmailMessage, name: str, path: Path) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    as_sent = raw[:_LONGEST_HEADER].replace("\0", "").encode(errors="surrogateescape")
    value = _CHARSET_IN_HEADER.sub(_python_codec, decode(as_sent, path).text)
    with suppress(ValueError, IndexError, AttributeError):  # raised for a malformed address
        return message.policy.header_fetch_parse(name, value)
    return value


def _python_codec(charset: re.Match[str]) -> str:
    """Return Python's name for the encoding that mail programs mean by a charset."""
    encoding = webencodings.lookup(charset[0])
    return encoding.codec_info.name if encoding else charset[0]


def _texts(part: Any, path: Path) -> list[str]:
    """Return the texts in a MIME part, in order. Of attachments, only messages are read."""
    kind = part.get_content_type()
    # The standard forbids base64 for an attached message, so Python does not parse such a one.
    is_message = kind == "message/rfc822" and part["Content-Transfer-Encoding"] != "base64"
    if part.is_attachment() and not is_message:
        return []
    has_lost_its_parts = kind.startswith("multipart/") and not part.is_multipart()
    if kind in ("text/plain", "text/html") or has_lost_its_parts:
        text = _text(part, path)
        return [text] if text.strip() else []
    if not part.is_multipart():
        return []
    inner = (_texts(child, path) for child in part.get_payload())
    if kind == "multipart/alternative":  # versions of one text, the plainest first (RFC 2046)
        return next(filter(None, inner), [])
    return [text for texts in inner for text in texts]


def _text(part: EmailMessage, path: Path) -> str:
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    charset = part.get_content_charset()
    if part.get_content_subtype() == "html":
        markup = decode_as_declared(payload, path, charset or page_charset(payload)).text
        return page_text(markup, quoted=QUOTED_IN_HTML)
    text = decode_as_declared(payload, path, charset).text
    if str(part.get_param("delsp")).lower() == "yes":  # lines may break within words (RFC 3676)
        return _SOFT_LINE_BREAK.sub(r"\1", text)
    return text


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
