"""Compressed files: gzip, bzip2, xz, and a zip of one file."""

import bz2
import gzip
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
DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
ZIP = b"PK\3\4"


def decompressor_of(start: bytes) -> tuple[str, Callable[[Any], Any]] | None:
    """Its name, and what opens a stream that has those first bytes."""
    return next(
        ((kind, opener) for magic, kind, opener in _STREAMS if re.match(magic, start)), None
    )


def inner_name(path: Path) -> str:
    return path.stem if path.suffix.lower() in SUFFIXES else path.name


def require_unpackable(size: int, path: Path) -> None:
    if size > UNPACKED_LIMIT:
        raise ChisimError(
            f"{path} unpacks to more than the limit of {UNPACKED_LIMIT / 2**30:g} GiB:"
            " split it, or save it as a plain CSV file"
        )


def only_member(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo | None:
    """None for a workbook or a Word file, which are zip files too."""
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        return None
    members = [entry for entry in archive.filelist if _is_visible_file(entry)]
    if len(members) != 1:
        names = listed((entry.filename for entry in members), 3)
        raise ChisimError(f"{path} holds {len(members):,} files, not one ({names}): unpack it")
    return members[0]


def _is_visible_file(entry: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(entry.filename).parts
    return not entry.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts)
