"""A file's text, of any length: its head, by which it is recognised, and its lines."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

from chisim_cli.errors import ChisimError
from chisim_cli.files.streams.content import Content
from chisim_cli.files.streams.decoding import decode, encoding_errors, lines_of, wide_encoding

LONGEST_LINE = 2**26  # bytes
_MOST_NOTES = 3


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


def _end_of_lines(chunk: bytes) -> int:
    """A carriage return at the very end may yet have its line feed."""
    return chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1


def _unfenced(text: str) -> str:
    """As it was before it was pasted from a chat."""
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        return text.partition("\n")[2].rstrip().removesuffix("```")
    return text
