"""Writing files so that each is whole or absent, and small helpers for paths and hashes."""

import hashlib
import json
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from chisim_cli.base.errors import ChisimError

STANDARD_INPUT = Path("-")
PRIVATE = 0o600  # a file's mode: for its owner alone
_OPEN_FILES = ("/dev/fd/", "/dev/std", "/proc/")  # names for what the shell has opened
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries configs/ and data/ inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent
CONFIGS = _ROOT / "configs"


def digest(*parts: Any) -> str:
    """Return a SHA-256 hash of JSON-like values that is the same in every run."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def require_writable(folder: Path) -> None:
    """Refuse a folder that cannot be written to, before any work is done. Nothing is left in it."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    try:
        # Not tempfile's, which on Windows tries name after name in a folder that refuses all.
        probe = existing / f".{uuid.uuid4().hex}.partial"
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise ChisimError(f"cannot write to {folder}: {error.strerror}") from error


def is_stream(path: Path) -> bool:
    """Tell whether a path is a pipe or a device, such as /dev/null, which must not be replaced."""
    is_open_file = path.absolute().as_posix().startswith(_OPEN_FILES)
    return is_open_file or path.is_char_device() or path.is_fifo()


def real_path(path: Path) -> Path:
    """Return where any symbolic links lead, even if nothing is there yet."""
    return Path(os.path.realpath(path))


@contextmanager
def atomic_file(path: Path, mode: int | None = None) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only if the block ends without an error.

    `mode` sets the permissions of a new file. One that is replaced keeps its own.
    """
    try:
        with path.open("ab") if is_stream(path) else _replacing(real_path(path), mode) as file:
            yield file
    except BrokenPipeError:
        raise  # the reader, such as `head`, has stopped, which is no fault of the file
    except OSError as error:
        raise ChisimError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def _replacing(target: Path, mode: int | None) -> Iterator[IO[bytes]]:
    """Open a hidden file beside the target, and rename it to the target at the end."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        if target.exists():
            partial.touch(PRIVATE)
        elif mode:
            partial.touch(mode)
        with partial.open("wb") as file:
            yield file
        if target.exists():
            _copy_access(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _copy_access(old: Path, new: Path) -> None:
    """Copy a file's owner, group and mode, as far as this user and this file system allow."""
    status = old.stat()
    for owner in (-1, status.st_uid):
        with suppress(OSError, AttributeError):  # Windows has no owners of this kind
            os.chown(new, owner, status.st_gid)
    with suppress(OSError):
        new.chmod(stat.S_IMODE(status.st_mode))


def write_atomically(path: Path, content: str | bytes, mode: int | None = None) -> None:
    with atomic_file(path, mode) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


def relative_path(path: str | Path, folder: Path) -> str:
    """Return a path relative to a folder, with forward slashes. On another drive it is absolute."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return Path(path).absolute().as_posix()
