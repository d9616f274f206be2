"""A file's text, of any length: its head, by which it is recognised, and its lines."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.files.readers.content import Content

LONGEST_LINE = 2**26  # bytes
_MOST_NOTES = 3

_STRAY = re.compile("[\udc80-\udcff]")  # what "surrogateescape" makes of a byte that is not UTF-8
_SOUND = re.compile("[^\0-\x7f\udc80-\udcff]")
_AS_WINDOWS = dict(enumerate(bytes(range(128, 256)).decode("windows-1252", "replace"), 0xDC80))


class Text:
    def __init__(self, content: Content, encoding: str | None) -> None:
        self.content = content
        self.notes: list[str] = []  # on its encoding; reading on may add to them
        self._encoding = encoding
        if content.is_whole:
            text, self.notes = decode(content.head, content.path, encoding)
            self.head = _unfenced(text)
            return
        head = b"".join(self._as_narrow([content.head]))
        whole_lines = head[: _end_of_lines(head)] or head.decode(errors="ignore").encode()
        self.head = decode(whole_lines, content.path).text

    def whole(self) -> str:
        if self.content.is_whole:
            return self.head
        text, self.notes[:] = decode(self.content.whole(), self.content.path, self._encoding)
        return text

    def lines(self) -> Iterator[str]:
        """With their ends."""
        return chain.from_iterable(map(lines_of, self.blocks()))

    def blocks(self) -> Iterator[str]:
        """Runs of whole lines."""
        if self.content.is_whole:
            yield self.head
            return
        line = 1
        for block in self._cut(self._as_narrow(self.content.chunks())):
            text, notes = decode(block, self.content.path, first_line=line)
            if len(self.notes) < _MOST_NOTES:
                self.notes += [note for note in notes if note not in self.notes]
            line += text.count("\n")
            yield text

    def _as_narrow(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """In an encoding that can be cut at a line feed's byte, and that `decode` finds."""
        encoding = self._encoding or wide_encoding(self.content.head)
        if not encoding:
            yield from chunks
            return
        with encoding_errors(self.content.path, encoding):
            decoder = codecs.getincrementaldecoder(encoding)(
                "strict" if self._encoding else "replace"
            )
            for chunk in chunks:
                yield decoder.decode(chunk).encode()

    def _cut(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        rest = bytearray()
        for chunk in chunks:
            if end := _end_of_lines(chunk):
                yield bytes(rest) + chunk[:end]
                rest.clear()
            rest += chunk[end:]
            if len(rest) > LONGEST_LINE:
                limit = f"{LONGEST_LINE // 2**20} MiB"
                raise ChisimError(
                    f"{self.content.path} has a line over the limit of {limit}: split it"
                )
        yield bytes(rest)


class Decoded(NamedTuple):
    text: str
    notes: list[str]


def decode(content: bytes, path: Path, encoding: str | None = None, first_line: int = 1) -> Decoded:
    """Decode bytes by the user's `encoding`, or else by the encoding that they are found in."""
    with encoding_errors(path, encoding):
        text, notes = (
            (content.decode(encoding), []) if encoding else _as_found(content, path, first_line)
        )
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + first_line
        raise ChisimError(
            f"{path} is not text: line {line} has a NUL character."
            " Save it as UTF-8, or name its --encoding."
        )
    return Decoded(_with_line_feeds(text), notes)


def decode_as_declared(content: bytes, path: Path, charset: str | None) -> Decoded:
    """Decode mail or a web page by the charset that it declares, as a browser would.

    The WHATWG Encoding standard says what each name means, and that an unknown one is ignored.
    """
    import webencodings

    if encoding := webencodings.lookup(charset or ""):
        text, _ = webencodings.decode(content, encoding)
        return Decoded(_with_line_feeds(text).replace("\0", ""), [])
    return decode(content if wide_encoding(content) else content.replace(b"\0", b""), path)


@contextmanager
def encoding_errors(path: Path, encoding: str | None) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise ChisimError(f"{path} is not in {encoding}, as --encoding says: {error}") from error
    except LookupError as error:
        raise ChisimError(f"--encoding {encoding}: unknown; try utf-8, gbk or cp1251") from error


def wide_encoding(start: bytes) -> str | None:
    """Return "utf-16" or "utf-32" if a byte-order mark says so."""
    marked = json.detect_encoding(start)
    return marked if marked in ("utf-16", "utf-32") else None


def read_text(path: Path) -> str:
    return decode(Content(path).whole(), path).text


def lines_of(text: str) -> Iterator[str]:
    """Yield the lines with their ends, without making a copy of the whole text."""
    return chain.from_iterable(map(io.StringIO, _pieces(text)))


def _end_of_lines(chunk: bytes) -> int:
    """A carriage return at the very end may yet have its line feed."""
    return chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1


def _unfenced(text: str) -> str:
    """As it was before it was pasted from a chat."""
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        return text.partition("\n")[2].rstrip().removesuffix("```")
    return text


def _with_line_feeds(text: str) -> str:
    """End each line with a line feed, and drop the byte-order marks of files that were joined."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")


def _as_found(content: bytes, path: Path, first_line: int) -> Decoded:
    """Decode by a byte-order mark, as UTF-8, or else as Windows-1252, which Excel saves."""
    if wide := wide_encoding(content):
        return Decoded(content.decode(wide, "replace"), [])
    with suppress(UnicodeDecodeError):
        return Decoded(content.decode(), [])
    from ftfy.badness import is_bad  # few files come here

    advice = "if letters look wrong, name the right --encoding"
    as_utf8 = content.decode("utf-8", "surrogateescape")
    as_windows = content.decode("windows-1252", "replace")
    n_sound = len(_SOUND.findall(as_utf8))
    # Now and then, two of Excel's letters are sound UTF-8 too. ftfy tells those from `MÃ¼ller`.
    is_utf8 = content.startswith(codecs.BOM_UTF8) or n_sound > len(_STRAY.findall(as_utf8))
    if not (is_utf8 or (n_sound and is_bad(as_windows))):
        return Decoded(as_windows, [f"the encoding is taken to be windows-1252; {advice}"])
    lines = (str(n) for n, line in enumerate(lines_of(as_utf8), first_line) if _STRAY.search(line))
    stray = f"line {listed(lines, 5)} of {path.name} has bytes that are not UTF-8"
    return Decoded(as_utf8.translate(_AS_WINDOWS), [f"{stray}, read as windows-1252; {advice}"])


def _pieces(text: str, size: int = 2**16) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + size) + 1 or len(text)
        yield text[start:end]
        start = end
