"""Files that are whole or absent: atomic writes and the cache."""

import hashlib
import json
import os
import pickle
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from platformdirs import user_cache_path

from chisim_cli.errors import ChisimError

STANDARD_INPUT = Path("-")
# The cache's subfolders. Nothing else in its folder is chisim's to clear.
CACHE_PARTS = {
    "archives": "downloaded corpora",
    "documents": "datasets, read and tokenised",
    "scores": "finished runs",
    "vectors": "an encoder's vectors",
    # Earlier releases filled these.
    "frames": "",
    "tokens": "",
}
_DEFAULT_CACHE_GIB = 2.0
_IN_USE = 3600  # seconds since a file's last use, within which a running job may still need it


def digest(*parts: Any) -> str:
    """A stable SHA-256 of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def require_writable(folder: Path) -> None:
    """Fail before the work, not after it. Leaves nothing behind."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    try:
        # Not tempfile's, which on Windows tries name after name in a folder that refuses all.
        probe = existing / f".{uuid.uuid4().hex}.partial"
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise ChisimError(f"cannot write to {folder}: {error.strerror}") from error


@contextmanager
def atomic_file(path: Path) -> Iterator[IO[bytes]]:
    """It takes the place of `path` only if all goes well."""
    is_device = path.is_char_device() or path.is_fifo()  # such as /dev/null, which must stay one
    partial = path if is_device else path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
            if not is_device:
                partial.replace(path)
        finally:
            if not is_device:
                partial.unlink(missing_ok=True)
    except OSError as error:
        raise ChisimError(f"cannot write {path}: {error.strerror}") from error


def write_atomically(path: Path, content: str | bytes) -> None:
    with atomic_file(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


def relative_path(path: str | Path, folder: Path) -> str:
    """With forward slashes. On another drive, it is absolute."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return Path(path).absolute().as_posix()


def cache_folder() -> Path:
    return Path(os.environ.get("CHISIM_CACHE") or user_cache_path("chisim")).expanduser()


def cache_limit() -> float:
    """In bytes. The downloaded corpora don't count: they are few, and slow to get again."""
    given = os.environ.get("CHISIM_CACHE_GIB") or _DEFAULT_CACHE_GIB
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 2**30
    raise ChisimError(f"CHISIM_CACHE_GIB is {given!r}: give a number of GiB, such as 2 or 0.5")


def mark_used(path: Path) -> None:
    with suppress(OSError):  # a read-only cache still serves
        os.utime(path)


def trim_cache() -> None:
    """Remove the files that were used longest ago, until the rest is within the limit."""
    limit = cache_limit()
    files = []
    for name in CACHE_PARTS.keys() - {"archives"}:
        for path in (cache_folder() / name).glob("*"):
            with suppress(OSError):  # another process may be trimming too
                status = path.stat()
                files.append((status.st_mtime, status.st_size, path))
    total = sum(size for _, size, _ in files)
    for last_used, size, path in sorted(files):
        if total <= limit or time.time() - last_used < _IN_USE:
            break
        with suppress(OSError):
            path.unlink()
            total -= size


class Cache:
    """Checksummed pickles under one folder. A damaged entry reads as a missing one."""

    def __init__(self, name: str) -> None:
        self.folder = cache_folder() / name

    def get(self, key: str) -> Any:
        try:
            content = (self.folder / key).read_bytes()
        except OSError:
            return None
        mark_used(self.folder / key)
        checksum = content[:32]
        payload = content[32:]
        return pickle.loads(payload) if hashlib.sha256(payload).digest() == checksum else None

    def put(self, key: str, value: Any) -> None:
        payload = pickle.dumps(value, protocol=5)
        write_atomically(self.folder / key, hashlib.sha256(payload).digest() + payload)
