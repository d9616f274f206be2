"""Users' files as bytes and as text."""

import codecs
import io
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from bs4.dammit import UnicodeDammit

from chisim_cli.corpora.packed import unpacked
from chisim_cli.errors import ChisimError
from chisim_cli.storage import STANDARD_INPUT


def read_file(path: Path) -> tuple[bytes, str]:
    """Its content and its name; or if it is compressed, those of the file inside."""
    try:
        content = sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()
    except OSError as error:
        raise ChisimError(f"cannot read {path}: {error.strerror}") from error
    return unpacked(content, path)


def decode(content: bytes, path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The text, with a line feed for each line's end, and the name of its encoding."""
    try:
        if encoding:
            text = content.decode(encoding)
        else:
            found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
            text = found.unicode_markup or ""
            encoding = found.original_encoding or "utf-8"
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
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    return text, encoding


def encoding_notes(encodings: set[str]) -> list[str]:
    other = sorted(name for name in encodings if codecs.lookup(name).name != "utf-8")
    advice = "if letters look wrong, name the right one with --encoding"
    return [f"the encoding is taken to be {' or '.join(other)}; {advice}"] if other else []


def read_text(path: Path) -> str:
    return decode(read_file(path)[0], path)[0]


def lines_of(text: str) -> Iterator[str]:
    """With their ends, and without a copy of the whole text."""
    return chain.from_iterable(map(io.StringIO, _pieces(text)))


def _pieces(text: str, size: int = 2**16) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + size) + 1 or len(text)
        yield text[start:end]
        start = end
