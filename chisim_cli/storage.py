"""Files that are whole or absent: atomic writes and the cache."""

import hashlib
import json
import os
import pickle
import tempfile
import uuid
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from chisim_cli.errors import ChisimError


def digest(*parts: Any) -> str:
    """A stable SHA-256 of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def require_writable(folder: Path) -> None:
    """Fail before the work, not after it. Creates nothing."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise ChisimError(f"cannot write to {folder}: {error.strerror}") from error


def write_atomically(path: Path, content: str | bytes) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(
                content.encode(errors="replace") if isinstance(content, str) else content
            )
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise ChisimError(f"cannot write {path}: {error.strerror}") from error


def cache_folder() -> Path:
    return Path(os.environ.get("CHISIM_CACHE") or user_cache_path("chisim")).expanduser()


class Cache:
    """Checksummed pickles under one folder. A damaged entry reads as a missing one."""

    def __init__(self, name: str) -> None:
        self.folder = cache_folder() / name

    def get(self, key: str) -> Any:
        try:
            content = (self.folder / key).read_bytes()
        except OSError:
            return None
        checksum, payload = content[:32], content[32:]
        return pickle.loads(payload) if hashlib.sha256(payload).digest() == checksum else None

    def put(self, key: str, value: Any) -> None:
        payload = pickle.dumps(value, protocol=5)
        write_atomically(self.folder / key, hashlib.sha256(payload).digest() + payload)
