"""Turning a file's bytes into text, whole or a block of lines at a time.

Unless the user or the file names an encoding, Beautiful Soup's `UnicodeDammit` decodes the bytes.
It goes by a byte-order mark, then tries UTF-8, and then Windows-1252, in which Excel saves CSV.
"""

import codecs
import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.terminal import note
from chisim_cli.files.readers.content import Content

LONGEST_LINE = 2**26  # bytes
_MOST_NOTES = 3  # on the encoding of one file

_WINDOWS = "windows-1252"
# Any bytes are valid Latin-1. As the last choice, it keeps the library from asking whichever
# statistical detector happens to be installed.
_ANY_BYTES = "latin-1"
_READ_AS_WINDOWS = (
    f"not all of the text is UTF-8, so it was read as {_WINDOWS}. If letters look wrong, name the"
    " right --encoding. If ü looks like Ã¼, that is --encoding utf-8"
)


class Decoded(NamedTuple):
    text: str  # in which every line ends with a line feed alone
    notes: list[str]


class Text:
    """The text of a file of any length. Its start, `head`, is there to recognise its format by."""

    def __init__(self, content: Content, encoding: str | None) -> None:
        self.content = content
        self.notes: list[str] = []  # on its encoding; reading on may add to them
        self._encoding = encoding or wide_encoding(content.head)
        if content.is_whole:
            text, self.notes = decode(content.head, content.path, self._encoding)
            self.head = _without_code_fence(text)
            return
        head = b"".join(self._splittable([content.head]))
        # The head may end within a character, so its last line is left out if it has several.
        whole_lines = head[: _end_of_lines(head)] or head.decode(errors="ignore").encode()
        self.head = decode(whole_lines, content.path).text

    def whole(self) -> str:
        if self.content.is_whole:
            return self.head
        text, self.notes[:] = decode(self.content.whole(), self.content.path, self._encoding)
        return text

    def lines(self) -> Iterator[str]:
        """Yield the lines, each with its line feed."""
        return chain.from_iterable(map(lines_of, self.blocks()))

    def blocks(self) -> Iterator[str]:
        """Yield the text in blocks of whole lines, so that a long file takes little memory."""
        if self.content.is_whole:
            yield self.head
            return
        encoding = "utf-8" if self._encoding else None
        line = 1
        for block in self._split_at_lines(self._splittable(self.content.chunks())):
            text, notes = decode(block, self.content.path, encoding, first_line=line)
            if len(self.notes) < _MOST_NOTES:
                self.notes += [new for new in notes if new not in self.notes]
            line += text.count("\n")
            yield text

    def _splittable(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Yield bytes that can be split at each line feed's byte, as those of UTF-16 cannot.

        If the encoding is known, they are recoded as UTF-8.
        """
        if not self._encoding:
            yield from chunks
            return
        with _encoding_errors(self.content.path, self._encoding):
            for text in codecs.iterdecode(chunks, self._encoding, "replace"):
                yield text.encode()

    def _split_at_lines(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        unfinished_line = bytearray()
        for chunk in chunks:
            if end := _end_of_lines(chunk):
                yield bytes(unfinished_line) + chunk[:end]
                unfinished_line.clear()
            unfinished_line += chunk[end:]
            if len(unfinished_line) > LONGEST_LINE:
                limit = f"{LONGEST_LINE // 2**20} MiB"
                raise ChisimError(
                    f"{self.content.path} has a line over the limit of {limit}: split it"
                )
        yield bytes(unfinished_line)


def read_text(path: Path) -> str:
    """Return the text of a small file, such as a config, and print any note on its encoding."""
    text, notes = decode(Content(path).whole(), path)
    if notes:
        note(f"{path} was read as {_WINDOWS}. If letters look wrong, save it as UTF-8.")
    return text


def decode(content: bytes, path: Path, encoding: str | None = None, first_line: int = 1) -> Decoded:
    """Decode bytes by the user's `encoding`, or else by the one that the library finds.

    `first_line` is the number, in the file, of the line with which the bytes begin.
    """
    if encoding:
        with _encoding_errors(path, encoding):
            text = _with_line_feeds(content.decode(encoding, "replace"))
        notes = _notes_on_lost_characters(text, path, first_line)
    else:
        text, found = _decode_unnamed(content)
        if found == _ANY_BYTES:
            raise ChisimError(
                f"{path} is neither UTF-8 nor {_WINDOWS}. Name its --encoding, such as gbk or"
                " shift_jis, or save it as UTF-8."
                " If it is UTF-8 with some damaged bytes, give --encoding utf-8."
            )
        notes = [_READ_AS_WINDOWS] if found == _WINDOWS else []
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + first_line
        raise ChisimError(
            f"{path} is not text: line {line} has a NUL character."
            " Save it as UTF-8, or name its --encoding."
        )
    return Decoded(text, notes)


def decode_as_declared(content: bytes, charset: str | None) -> Decoded:
    """Decode mail or a web page by the charset that it declares, as a browser would.

    The WHATWG Encoding standard says what each name means, and that an unknown one is ignored.
    Like a browser, this refuses nothing.
    """
    import webencodings

    if encoding := webencodings.lookup(charset or ""):
        text, _ = webencodings.decode(content, encoding)
        return Decoded(_with_line_feeds(text).replace("\0", ""), [])
    text, found = _decode_unnamed(content)
    notes = [_READ_AS_WINDOWS] if found in (_WINDOWS, _ANY_BYTES) else []
    return Decoded(text.replace("\0", ""), notes)


def wide_encoding(start: bytes) -> str | None:
    """Return "utf-16" or "utf-32" if the bytes begin with the byte-order mark of either."""
    marked = json.detect_encoding(start)
    return marked if marked in ("utf-16", "utf-32") else None


def lines_of(text: str) -> Iterator[str]:
    """Yield the lines with their ends, without making a copy of the whole text."""
    return chain.from_iterable(map(io.StringIO, _pieces(text)))


def _decode_unnamed(content: bytes) -> tuple[str, str | None]:
    """Return the text of bytes whose encoding nobody has named, and the encoding that was used."""
    if content.removeprefix(codecs.BOM_UTF8).isascii():  # which spares an import of 0.07 s
        return _with_line_feeds(content.decode()), "utf-8"
    from bs4 import UnicodeDammit

    found = UnicodeDammit(content, user_encodings=["utf-8", _WINDOWS, _ANY_BYTES])
    return _with_line_feeds(found.unicode_markup or ""), found.original_encoding


def _notes_on_lost_characters(text: str, path: Path, first_line: int) -> list[str]:
    if "\ufffd" not in text:
        return []
    lines = (str(n) for n, line in enumerate(lines_of(text), first_line) if "\ufffd" in line)
    return [
        f"Warning: line {listed(lines, 5)} of {path.name} has unreadable characters, shown as"
        " \ufffd. If there are many, name another --encoding"
    ]


@contextmanager
def _encoding_errors(path: Path, encoding: str) -> Iterator[None]:
    """Turn the errors of decoding by the user's `--encoding` into messages."""
    try:
        yield
    except UnicodeError as error:
        raise ChisimError(f"{path} is not in {encoding}, as --encoding says: {error}") from error
    except LookupError as error:
        raise ChisimError(f"--encoding {encoding}: unknown; try utf-8, gbk or cp1251") from error


def _end_of_lines(chunk: bytes) -> int:
    """Return the position after the last whole line, or 0 if there is none."""
    # A carriage return at the very end may yet be followed by its line feed.
    return chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1


def _without_code_fence(text: str) -> str:
    """Remove the lines of ``` around a text that was pasted from a chat."""
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        return text.partition("\n")[2].rstrip().removesuffix("```")
    return text


def _with_line_feeds(text: str) -> str:
    """End each line with a line feed, and drop the byte-order marks of files that were joined."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")


def _pieces(text: str, size: int = 2**16) -> Iterator[str]:
    """Yield pieces of whole lines, each of about `size` characters."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + size) + 1 or len(text)
        yield text[start:end]
        start = end
