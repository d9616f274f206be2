"""The bytes of a file or a pipe, unpacked if they are compressed, and read a chunk at a time."""

import bz2
import gzip
import io
import lzma
import re
import select
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.files.sheet import HEADER_ROWS
from chisim_cli.files.storage import STANDARD_INPUT

HEAD = 2**22  # bytes that are read at once, to recognise a file by
_CHUNK = 2**20  # bytes of each later read
_PAUSE = 0.5  # seconds without input, after which a pipe's head is taken as it is
_SIGNATURE = 16  # bytes that are enough to tell how a file is compressed

PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
COMPRESSORS: dict[str, Callable[..., Any]] = {
    # Without a name and a time, the same rows give the same bytes.
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
}
UNPACKED_LIMIT = 2**30  # bytes of a file that must be held whole
_DECOMPRESSORS: list[tuple[bytes, str, Callable[[Any], Any]]] = [  # by their first bytes
    (rb"\x1f\x8b", "gzip", gzip.open),
    (rb"BZh[1-9](1AY&SY|\x17rE8P)", "bzip2", bz2.open),
    (rb"\xfd7zXZ\x00", "xz", lzma.open),
]
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_ZIP = b"PK\3\4"


class Content:
    """A file's unpacked bytes. `head` holds the first of them, and `is_whole` says if that is all.

    A regular file can be read any number of times, and a pipe only once.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = inner_name(path)  # of the file inside, if it is compressed
        self.is_pipe = path == STANDARD_INPUT or not path.is_file()
        self.is_packed = False
        self._rest = self._unpacked()
        self.head, self.is_whole = _head_of(self._rest)
        if not self.is_pipe:
            self._rest = iter(())  # which closes the file

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def is_repeatable(self) -> bool:
        """Whether the bytes can be read more than once."""
        return self.is_whole or not self.is_pipe

    def chunks(self) -> Iterator[bytes]:
        """Yield all the bytes, from the start."""
        if self.is_whole or self.is_pipe:
            return filter(None, chain([self.head], self._rest))
        return self._unpacked()

    def require_within_limit(self) -> None:
        """Refuse a compressed file that unpacks to more than a job should hold in memory."""
        if self.is_packed and self.is_repeatable:
            for _ in self._within_limit():
                pass

    def whole(self) -> bytes:
        self.require_within_limit()
        return b"".join(self._within_limit())

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        """Give a path that holds the unpacked bytes, for a library that opens files by name."""
        if not (self.is_pipe or self.is_packed):
            yield self.path
            return
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "content").open("wb") as copy:
                copy.writelines(self._within_limit())
            yield Path(copy.name)

    def _within_limit(self) -> Iterator[bytes]:
        """Yield the chunks, and fail once they add up to more than the limit."""
        size = 0
        for chunk in self.chunks():
            size += len(chunk)
            require_unpackable(size, self.path)
            yield chunk

    def _unpacked(self) -> Iterator[bytes]:
        """Yield the unpacked chunks. An empty chunk means that a pipe has paused."""
        raw = _raw_chunks(self.path)
        start = b""
        while len(start) < _SIGNATURE and (chunk := next(raw, None)) is not None:
            start += chunk
        chunks = chain([start], raw)
        if decompressor := _decompressor_of(start):
            yield from self._decompressed(chunks, *decompressor)
        elif start.startswith(_ZIP) and self.path.suffix.lower() not in (".xlsx", ".docx"):
            yield from self._unzipped(chunks)
        else:
            yield from chunks

    def _decompressed(
        self, chunks: Iterator[bytes], kind: str, opener: Callable[[Any], Any]
    ) -> Iterator[bytes]:
        self.is_packed = True
        try:
            with opener(io.BufferedReader(_ChunkReader(chunks))) as file:
                yield from iter(partial(file.read1, _CHUNK), b"")
        except _DAMAGED as error:
            raise ChisimError(f"{self.path} is not a whole {kind} file: {error}") from error

    def _unzipped(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Yield the one file in a zip archive. A workbook or a Word file is yielded as it is."""
        held = b"".join(chunks) if self.is_pipe else None  # a zip file is read from its end
        try:
            with zipfile.ZipFile(self.path if held is None else io.BytesIO(held)) as archive:
                member = _only_member(archive, self.path)
                if member is None:
                    yield from chunks if held is None else [held]
                    return
                self.is_packed, self.name = True, member.filename
                with archive.open(member) as file:
                    yield from iter(partial(file.read, _CHUNK), b"")
        except (*_DAMAGED, RuntimeError) as error:  # the last for a password or an unknown method
            raise ChisimError(f"{self.path} cannot be opened as a zip file: {error}") from error


def _decompressor_of(start: bytes) -> tuple[str, Callable[[Any], Any]] | None:
    """Return the name and the opener of the compression that has these first bytes, if any."""
    return next(
        ((kind, opener) for magic, kind, opener in _DECOMPRESSORS if re.match(magic, start)), None
    )


def inner_name(path: Path) -> str:
    """Return a file's name without a suffix of compression: a.csv for a.csv.gz."""
    return path.stem if path.suffix.lower() in PACKED_SUFFIXES else path.name


def require_unpackable(size: int, path: Path) -> None:
    """Refuse a file whose unpacked `size`, in bytes, is over the limit."""
    if size > UNPACKED_LIMIT:
        raise ChisimError(
            f"{path} unpacks to more than the limit of {UNPACKED_LIMIT / 2**30:g} GiB:"
            " split it, or save it as a plain CSV file"
        )


def _only_member(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo | None:
    """Return an archive's only file, or None for a workbook or Word file, which are zips too."""
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        return None
    members = [entry for entry in archive.filelist if _is_visible_file(entry)]
    if len(members) != 1:
        names = listed((entry.filename for entry in members), 3)
        raise ChisimError(f"{path} holds {len(members):,} files, not one ({names}): unpack it")
    return members[0]


def _head_of(chunks: Iterable[bytes]) -> tuple[bytes, bool]:
    """Return the first bytes, and whether they are all. A pipe that pauses gives a shorter head."""
    head = bytearray()
    for chunk in chunks:
        head += chunk
        if len(head) >= HEAD or (not chunk and head.count(b"\n") > HEADER_ROWS):
            return bytes(head), False
    return bytes(head), True


def _raw_chunks(path: Path) -> Iterator[bytes]:
    try:
        if path == STANDARD_INPUT:
            # Unbuffered, or Python could not end while a thread is waiting for more.
            yield from _with_pauses(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))
        else:
            with path.open("rb", buffering=0) as file:
                yield from _with_pauses(file)
    except OSError as error:
        raise ChisimError(f"cannot read {path}: {error.strerror}") from error


def _with_pauses(file: Any) -> Iterator[bytes]:
    """Yield a file's chunks, and an empty one whenever input is slow to come."""
    while True:
        with suppress(OSError, ValueError):  # Windows can wait for sockets only
            if not select.select([file], [], [], _PAUSE)[0]:
                yield b""
        if not (chunk := file.read(_CHUNK)):
            return
        yield chunk


class _ChunkReader(io.RawIOBase):
    """Chunks of bytes as a file object, which the decompressors need."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def _is_visible_file(entry: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(entry.filename).parts
    return not entry.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts)
