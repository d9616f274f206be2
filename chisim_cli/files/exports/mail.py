"""Mail, as mbox or .eml. A document is a message's subject, and what its sender wrote."""

import email.policy
import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from email.message import EmailMessage
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from chisim_cli.errors import ChisimError, listed, opening
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.exports.quoted_replies import (
    QUOTED_IN_HTML,
    note_on_cuts,
    without_quoted_replies,
)
from chisim_cli.files.markup import page_charset, page_text
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.streams.content import Content
from chisim_cli.files.streams.decoding import decode, decode_as_declared

_COLUMNS = ("subject", "body", "date", "sender")
_TEXT = {"text": _COLUMNS[:2]}
_LARGEST = 2**26  # bytes of one message, with its attachments
_LONGEST_HEADER = 2000  # characters; Python's parser takes time by their square
# The charset of a header's encoded word, such as =?gb2312?B?...?= (RFC 2047).
_CHARSET_IN_HEADER = re.compile(r"(?<==\?)[\w.:-]+(?=\?[BbQq]\?)")
_SOFT_LINE_BREAK = re.compile(r"^(?!>)(.*) \n(?!>)", re.MULTILINE)


class _Message(NamedTuple):
    row: Row
    is_cut: bool  # whether a quoted reply was taken out of its body


def read_eml(content: Content, columns: Columns) -> Sheet:
    message = _parse(content.whole(), content.path)
    notes = [note_on_cuts(1)] if message.is_cut else []
    return Sheet(_COLUMNS, [message.row], notes, usual=_TEXT)


def read_mbox(content: Content, columns: Columns) -> Sheet:
    if not content.head.lstrip().startswith(b"From "):
        raise ChisimError(f"{content.path} is no mbox file: it does not begin with 'From '")
    notes: list[str] = []
    return Sheet(_COLUMNS, _mbox_rows(content, notes), notes, usual=_TEXT)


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
