"""Compressed files: gzip, bzip2, xz, and a zip of one file."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from chisim_cli.errors import ChisimError, listed

SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
COMPRESSORS: dict[str, Callable[..., Any]] = {
    # Without a name and a time, the same rows give the same bytes.
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
}
UNPACKED_LIMIT = 2**30  # bytes
_STREAMS: list[tuple[bytes, str, Callable[[Any], Any]]] = [  # by their first bytes
    (rb"\x1f\x8b", "gzip", gzip.open),
    (rb"BZh[1-9](1AY&SY|\x17rE8P)", "bzip2", bz2.open),
    (rb"\xfd7zXZ\x00", "xz", lzma.open),
]
_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def unpacked(content: bytes, path: Path) -> tuple[bytes, str]:
    """The content of the file inside, and that file's name. Any other stays as it is."""
    for start, kind, open_stream in _STREAMS:
        if re.match(start, content):
            return _unpacked_stream(content, path, kind, open_stream), inner_name(path)
    if content.startswith(b"PK\3\4") and path.suffix.lower() != ".xlsx":
        return _only_member(content, path)
    return content, inner_name(path)


def inner_name(path: Path) -> str:
    return path.stem if path.suffix.lower() in SUFFIXES else path.name


def require_unpackable(size: int, path: Path) -> None:
    if size > UNPACKED_LIMIT:
        raise ChisimError(
            f"{path} unpacks to more than the limit of {UNPACKED_LIMIT / 2**30:g} GiB:"
            " split it, or save it as a plain CSV file"
        )


def _unpacked_stream(
    content: bytes, path: Path, kind: str, open_stream: Callable[[Any], Any]
) -> bytes:
    try:
        with open_stream(io.BytesIO(content)) as file:
            while file.read(2**20):  # measured before any is kept
                require_unpackable(file.tell(), path)
            file.seek(0)
            return file.read()
    except _DAMAGED as error:
        raise ChisimError(f"{path} is not a whole {kind} file: {error}") from error


def _only_member(content: bytes, path: Path) -> tuple[bytes, str]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if "[Content_Types].xml" in archive.namelist():  # a workbook
            return content, inner_name(path)
        members = [entry for entry in archive.filelist if _is_visible_file(entry)]
        if len(members) != 1:
            names = listed((entry.filename for entry in members), 3)
            raise ChisimError(f"{path} holds {len(members):,} files, not one ({names}): unpack it")
        require_unpackable(members[0].file_size, path)
        return archive.read(members[0]), members[0].filename
    except (*_DAMAGED, RuntimeError) as error:  # the last for a password or an unknown method
        raise ChisimError(f"{path} cannot be opened as a zip file: {error}") from error


def _is_visible_file(entry: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(entry.filename).parts
    return not entry.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts)
