"""Reading mail, as mbox or .eml. A document is a message's subject and what its sender wrote.

To keep a quotation does little harm, and to lose the sender's words does much. So only two things
are cut: lines that begin with ">" below a line such as "On Monday, Ann wrote:", and in a reply the
history below Outlook's "From:" and "Sent:" lines.
"""

import email.policy
import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from email.message import EmailMessage
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from chisim_cli.base.errors import ChisimError, listed, opening
from chisim_cli.base.strings import squeeze
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.markup import page_charset, page_text
from chisim_cli.files.readers.content import Content
from chisim_cli.files.readers.text import decode_as_declared
from chisim_cli.files.sheet import Row, Sheet

_COLUMNS = ("subject", "body", "date", "sender")
_TEXT = {"text": ("subject", "body")}
_GUESSED = (
    "some mail declares no charset and is not UTF-8, so it was read as windows-1252: its letters"
    " may be wrong"
)
_LARGEST = 2**26  # bytes of one message, with its attachments
_LONGEST_HEADER = 2000  # characters; Python's parser takes time by their square
# The charset of a header's encoded word, such as =?gb2312?B?...?= (RFC 2047).
_CHARSET_IN_HEADER = re.compile(r"(?<==\?)[\w.:-]+(?=\?[BbQq]\?)")
_SOFT_LINE_BREAK = re.compile(r"^(?!>)(.*) \n(?!>)", re.MULTILINE)

# The elements in which Apple Mail, Thunderbird, Gmail, Yahoo and Proton Mail put a quotation.
_QUOTED_IN_HTML = (
    "blockquote[type=cite], blockquote.gmail_quote, .gmail_quote:not(:has(blockquote)),"
    " .yahoo_quoted, .protonmail_quote"
)

_TAG = r"\[[^\[\]]*\] ?"  # such as the name of a mailing list, or a ticket's number
_FORWARD_SUBJECT = re.compile(
    rf"(?:{_TAG})*(?:fwd?|wg|tr|rv|enc|vb|pd|doorst|转发|轉寄|転送|전달) ?[:：]", re.IGNORECASE
)
_REPLY_SUBJECT = re.compile(
    rf"(?:{_TAG})*(?:re|aw|sv|antw|res|r|odp|ynt|vá|отв|ответ|回复|答复|回覆|회신) ?[:：]",
    re.IGNORECASE,
)
# Only Outlook says "Sent". Other programs say "Date", and begin a forwarded message so.
_OUTLOOK_HEADERS = re.compile(
    r"^(?:[-_]{4}.{0,80}\n){0,2}[* ]{0,9}"
    r"(?:From|Von|De|Da|Van|Från|Fra|Od|От|Kimden|差出人|发件人|寄件者|보낸 사람) ?[:：].{0,200}\n"
    r"(?:.{1,200}\n)?[* ]{0,9}"
    r"(?:Sent|Gesendet|Envoyé|Enviad[oa](?: el| em)?|Inviato|Verzonden|Skickat|Sendt|Wysłano"
    r"|Отправлено|Gönderildi|送信日時|发送时间|寄件日期|보낸 날짜) ?[:：]",
    re.MULTILINE,
)
_POINTS_BELOW = re.compile(r"\b(?:below|in-?line|forward\w*|unten|ci-dessous|abajo)\b", re.I)
_QUOTE_MARKS = re.compile(r"(?!>[\d=])(?:> ?)+")  # ">5 items" is a comparison
_COLONS = (":", "：")
_ADDRESS = re.compile(r"<[^<>@]+@[^<>@]+>")
_DATE_AND_TIME = re.compile(r"(?:\d{4}|\d[./]\d\d?[./]\d\d).{0,20}\d[:.]\d\d")
_SOMEONE_WROTE = re.compile(r"(?<!\bI)(?<!\b[Ww]e) wrote:$")
_WROTE_IN_OTHER_LANGUAGES = re.compile(
    "schrieb|écrit|escribió|scritto|escreveu|schreef|skrev|kirjoitti|napisa|napsal|írta|yazdı"
    "|писал|пишет|写道|寫道|書きました|작성"
)


def read_eml(content: Content, columns: Columns) -> Sheet:
    message = _parse(content.whole(), content.path)
    notes = [note_on_cuts(1)] if message.is_cut else []
    if message.is_guessed:
        notes.append(_GUESSED)
    return Sheet(_COLUMNS, [message.row], notes, default_columns=_TEXT)


def read_mbox(content: Content, columns: Columns) -> Sheet:
    if not content.head.lstrip().startswith(b"From "):
        raise ChisimError(f"{content.path} is no mbox file: it does not begin with 'From '")
    notes: list[str] = []
    return Sheet(_COLUMNS, _mbox_rows(content, notes), notes, default_columns=_TEXT)


def note_on_cuts(n_messages: int) -> str:
    return f"cut the quoted replies from {n_messages:,} message(s)"


class _Message(NamedTuple):
    row: Row
    is_cut: bool  # whether a quoted reply was taken out of its body
    is_guessed: bool  # whether some of it was read as Windows-1252 for want of a charset


def _mbox_rows(content: Content, notes: list[str]) -> Iterator[Row]:
    """Yield a row for each message, and then add to `notes` what was cut or left out."""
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
            if message.is_cut:
                n_cut += 1
            if message.is_guessed and _GUESSED not in notes:
                notes.append(_GUESSED)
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
    encoding_notes: list[str] = []
    with opening(path, "mail"):
        message = email.message_from_bytes(
            raw.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
        )
        if not message.keys():
            raise ValueError("it has no headers")
        subject = str(_header(message, "Subject", encoding_notes))
        sender = str(_header(message, "From", encoding_notes))
        sent = getattr(_header(message, "Date", encoding_notes), "datetime", None)
        parts = _texts(message, encoding_notes)
    whole = "\n".join(part.strip() for part in parts)
    own_parts = (_without_quoted_replies(part, subject) for part in parts)
    # A message that is nothing but a quotation was sent for the sake of that quotation.
    body = "\n".join(filter(None, own_parts)) or whole
    row = [subject, body, sent and sent.isoformat(), sender]
    return _Message(row, is_cut=body != whole, is_guessed=bool(encoding_notes))


def _decoded(content: bytes, charset: str | None, notes: list[str]) -> str:
    """Return the text of a header or a part, and add any note on its encoding to `notes`."""
    decoded = decode_as_declared(content, charset)
    notes += decoded.notes
    return decoded.text


def _header(message: EmailMessage, name: str, notes: list[str]) -> str:
    """Return a header's decoded value, or an empty string if the message lacks it."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    as_sent = raw[:_LONGEST_HEADER].replace("\0", "").encode(errors="surrogateescape")
    value = _CHARSET_IN_HEADER.sub(_python_codec, _decoded(as_sent, None, notes))
    with suppress(ValueError, IndexError, AttributeError):  # raised for a malformed address
        return message.policy.header_fetch_parse(name, value)
    return value


def _python_codec(charset: re.Match[str]) -> str:
    """Return Python's name for the encoding that mail programs mean by a charset."""
    encoding = webencodings.lookup(charset[0])
    return encoding.codec_info.name if encoding else charset[0]


def _texts(part: Any, notes: list[str]) -> list[str]:
    """Return the texts in a MIME part, in order. Of attachments, only messages are read."""
    kind = part.get_content_type()
    # The standard forbids base64 for an attached message, so Python does not parse such a one.
    is_message = kind == "message/rfc822" and part["Content-Transfer-Encoding"] != "base64"
    if part.is_attachment() and not is_message:
        return []
    has_lost_its_parts = kind.startswith("multipart/") and not part.is_multipart()
    if kind in ("text/plain", "text/html") or has_lost_its_parts:
        text = _text(part, notes)
        return [text] if text.strip() else []
    if not part.is_multipart():
        return []
    inner = (_texts(child, notes) for child in part.get_payload())
    if kind == "multipart/alternative":  # versions of one text, the plainest first (RFC 2046)
        versions = list(filter(None, inner)) or [[]]
        plainest, fullest = versions[0], max(versions, key=_count_words)
        # A plain version that lacks most of the words only says to read the other one.
        return plainest if 2 * _count_words(plainest) >= _count_words(fullest) else fullest
    return [text for texts in inner for text in texts]


def _count_words(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


def _text(part: EmailMessage, notes: list[str]) -> str:
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    charset = part.get_content_charset()
    if part.get_content_subtype() == "html":
        markup = _decoded(payload, charset or page_charset(payload), notes)
        return page_text(markup, quoted=_QUOTED_IN_HTML)
    text = _decoded(payload, charset, notes)
    if str(part.get_param("delsp")).lower() == "yes":  # lines may break within words (RFC 3676)
        return _SOFT_LINE_BREAK.sub(r"\1", text)
    return text


def _without_quoted_replies(body: str, subject: str) -> str:
    """Return the body without the earlier messages that it quotes. A forward is never cut."""
    if _FORWARD_SUBJECT.match(squeeze(subject)):
        return body.strip()
    if _REPLY_SUBJECT.match(squeeze(subject)):
        body = _above_outlook_history(body)
    kept: list[str] = []
    is_below_attribution = False
    for is_quoted, group in groupby(body.split("\n"), key=lambda line: _depth(line) > 0):
        lines = list(group)
        typed = _typed_lines(lines) if is_quoted else lines
        if typed == lines:
            kept += lines
            continue
        end = _end_of_text(kept)
        above = kept[max(end - 2, 0) : end]
        if length := _attribution_length(above[-2:], above[-1:]):
            del kept[end - length :]
            is_below_attribution = is_reply = True
        elif _attribution_length(lines[:2], lines[:1]):  # Apple Mail puts it inside the quotation
            is_below_attribution = is_reply = True
        else:
            # A quotation goes on after each answer, unless the sender introduces something else,
            # as with "I get this error:" or "Begin forwarded message:".
            is_introduced = "".join(above).rstrip().endswith(_COLONS)
            is_reply = is_below_attribution and not is_introduced
        kept += typed if is_reply else lines
    return "\n".join(kept).strip()


def _above_outlook_history(body: str) -> str:
    """Cut the earlier messages, unless the sender may have typed among them or below them."""
    headers = _OUTLOOK_HEADERS.search(body)
    if not headers:
        return body
    own, history = body[: headers.start()], body[headers.start() :]
    _, _, first_quoted = history.partition("\n\n")
    # Where the history has quotation marks of its own, the lines without them are the sender's.
    is_mixed = _POINTS_BELOW.search(own) or _depth(first_quoted.lstrip())
    return body if is_mixed else own


def _depth(line: str) -> int:
    """Count the ">" marks with which a line begins."""
    marks = _QUOTE_MARKS.match(line)
    return marks[0].count(">") if marks else 0


def _typed_lines(lines: list[str]) -> list[str]:
    """Return those of some lines with ">" that cannot be quoted, such as Python's ">>> load(x)".

    A quotation of the third depth lies within one of the second, and that within one of the first.
    """
    depths = set(map(_depth, lines))
    deepest = 0
    while deepest + 1 in depths:
        deepest += 1
    return [line for line in lines if _depth(line) > deepest]


def _end_of_text(lines: list[str]) -> int:
    """Return the position after the last line that is not blank."""
    end = len(lines)
    while end and not lines[end - 1].strip():
        end -= 1
    return end


def _attribution_length(two_lines: list[str], one_line: list[str]) -> int:
    """Return how many lines an attribution such as "On Monday, Ann wrote:" takes: 2, 1 or 0."""
    joined = " ".join(two_lines).rstrip()
    has_date = [bool(_DATE_AND_TIME.search(line)) for line in two_lines]
    # Gmail breaks a long one after its date, near the address.
    if has_date == [True, False] and joined.endswith(_COLONS) and _ADDRESS.search(joined):
        return 2
    line = "".join(one_line).rstrip()
    if not line.endswith(_COLONS):
        return 0
    says_who = _SOMEONE_WROTE.search(line) or _ADDRESS.search(line)
    says_when = _DATE_AND_TIME.search(line) and _WROTE_IN_OTHER_LANGUAGES.search(line)
    return 1 if says_who or says_when else 0
