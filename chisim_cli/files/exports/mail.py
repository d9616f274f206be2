"""Mail, as mbox or .eml. A document is a message's subject, and what its sender wrote."""

import email.policy
import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from email.message import EmailMessage, MIMEPart
from pathlib import Path

from chisim_cli.errors import ChisimError, listed, opening
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.exports.quoted_replies import QUOTED_IN_HTML, without_quoted_replies
from chisim_cli.files.markup import page_text
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.streams.content import Content
from chisim_cli.files.streams.decoding import decode
from chisim_cli.strings import whole_characters

_COLUMNS = ("subject", "body", "date", "sender")
_TEXT = {"text": _COLUMNS[:2]}
_LARGEST = 2**26  # bytes of one message, with its attachments
_LONGEST_HEADER = 2000  # characters; Python's parser takes time by their square


def read_eml(content: Content, columns: Columns) -> Sheet:
    return Sheet(_COLUMNS, [_row(content.whole(), content.path)], usual=_TEXT)


def read_mbox(content: Content, columns: Columns) -> Sheet:
    if not content.head.lstrip().startswith(b"From "):
        raise ChisimError(f"{content.path} is no mbox file: it does not begin with 'From '")
    notes: list[str] = []
    return Sheet(_COLUMNS, _messages(content, notes), notes, usual=_TEXT)


def _messages(content: Content, notes: list[str]) -> Iterator[Row]:
    unreadable = []
    with content.as_file() as path, closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            with box.get_file(key) as file:
                message = file.read(_LARGEST + 1)
            try:
                yield _row(re.sub(rb"(?m)^>From ", b"From ", message), content.path)
            except ChisimError:
                unreadable.append(str(int(key) + 1))
    if unreadable:
        notes.append(
            f"left out {len(unreadable):,} unreadable message(s): {listed(unreadable, 10)}"
        )


def _row(raw: bytes, path: Path) -> Row:
    if len(raw) > _LARGEST:
        raise ChisimError(f"{path} is over the limit of {_LARGEST // 2**20} MiB for a message")
    with opening(path, "mail"):
        message = email.message_from_bytes(
            raw.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
        )
        if not message.keys():
            raise ValueError("it has no headers")
        subject, sent, sender = (_header(message, name) for name in ("Subject", "Date", "From"))
        moment = getattr(sent, "datetime", None)
        return [str(subject), _body(message, path), moment and moment.isoformat(), str(sender)]


def _header(message: EmailMessage, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    with suppress(ValueError, IndexError, AttributeError):  # of a malformed address
        return message.policy.header_fetch_parse(name, raw[:_LONGEST_HEADER])
    return whole_characters(raw)


def _body(message: EmailMessage, path: Path) -> str:
    """Attachments are passed over. The plain version comes first, unless it is empty."""
    for kind in ("plain", "html"):
        part = message.get_body([kind])
        text = _decoded(part, path) if part is not None else ""
        if text.strip():
            return without_quoted_replies(
                page_text(text, QUOTED_IN_HTML) if kind == "html" else text
            )
    return ""


def _decoded(part: MIMEPart, path: Path) -> str:
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    try:
        return decode(payload, path, part.get_content_charset()).text
    except ChisimError:  # it is not in the encoding that it names
        return decode(payload.replace(b"\0", b""), path).text
