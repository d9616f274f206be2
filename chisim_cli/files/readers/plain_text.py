"""Users' files as bytes and as text."""

import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from chisim_cli.errors import ChisimError, listed
from chisim_cli.files.readers.packed import unpacked
from chisim_cli.files.storage import STANDARD_INPUT

_STRAY = re.compile("[\udc80-\udcff]")  # what "surrogateescape" makes of a byte that is not UTF-8
_SOUND = re.compile("[^\0-\x7f\udc80-\udcff]")
_AS_WINDOWS = dict(enumerate(bytes(range(128, 256)).decode("windows-1252", "replace"), 0xDC80))


class Decoded(NamedTuple):
    text: str
    notes: list[str]


def read_file(path: Path) -> tuple[bytes, str]:
    """Its content and its name; or if it is compressed, those of the file inside."""
    try:
        content = sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()
    except OSError as error:
        raise ChisimError(f"cannot read {path}: {error.strerror}") from error
    return unpacked(content, path)


def decode(content: bytes, path: Path, encoding: str | None = None) -> Decoded:
    """The text has a line feed for each line's end."""
    try:
        text, notes = (content.decode(encoding), []) if encoding else _as_found(content, path)
    except UnicodeError as error:
        raise ChisimError(f"{path} is not in {encoding}, as --encoding says: {error}") from error
    except LookupError as error:
        raise ChisimError(f"--encoding {encoding}: unknown; try utf-8, gbk or cp1251") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ChisimError(
            f"{path} is not text: line {line} has a NUL character."
            " Save it as UTF-8, or name its --encoding."
        )
    # Files that were joined have a byte-order mark at the start of each.
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", ""), notes)


def _as_found(content: bytes, path: Path) -> Decoded:
    """By its byte-order mark, as UTF-8, or else as Excel saves it."""
    marked = json.detect_encoding(content)
    if marked in ("utf-16", "utf-32"):
        return Decoded(content.decode(marked, "replace"), [])
    with suppress(UnicodeDecodeError):
        return Decoded(content.decode(), [])
    from ftfy.badness import is_bad  # few files come here

    advice = "if letters look wrong, name the right --encoding"
    as_utf8 = content.decode("utf-8", "surrogateescape")
    as_windows = content.decode("windows-1252", "replace")
    n_sound = len(_SOUND.findall(as_utf8))
    # Now and then, two of Excel's letters are sound UTF-8 too. ftfy tells those from `MÃ¼ller`.
    is_utf8 = marked == "utf-8-sig" or n_sound > len(_STRAY.findall(as_utf8))
    if not (is_utf8 or (n_sound and is_bad(as_windows))):
        return Decoded(as_windows, [f"the encoding is taken to be windows-1252; {advice}"])
    lines = (str(n) for n, line in enumerate(lines_of(as_utf8), start=1) if _STRAY.search(line))
    stray = f"line {listed(lines, 5)} of {path.name} has bytes that are not UTF-8"
    return Decoded(as_utf8.translate(_AS_WINDOWS), [f"{stray}, read as windows-1252; {advice}"])


def read_text(path: Path) -> str:
    return decode(read_file(path)[0], path).text


def lines_of(text: str) -> Iterator[str]:
    """With their ends, and without a copy of the whole text."""
    return chain.from_iterable(map(io.StringIO, _pieces(text)))


def _pieces(text: str, size: int = 2**16) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + size) + 1 or len(text)
        yield text[start:end]
        start = end
