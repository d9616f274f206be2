"""The cache on disk: where it is, how it is kept small, and how values are stored in it.

It holds users' words, so only its owner can read it. Loading from it runs no code.
"""

import io
import json
import os
import time
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from platformdirs import user_cache_path
from scipy import sparse

from chisim_cli.base.arrays import Array, Csr
from chisim_cli.base.errors import ChisimError
from chisim_cli.files.storage import PRIVATE, write_atomically

# The cache's subfolders. Nothing else in its folder is chisim's to clear.
CACHE_PARTS = {
    "archives": "downloaded corpora",
    "documents": "datasets, read and tokenised",
    "scores": "finished runs",
    "encoders": "encoders in 8 bits, and the lists of their files",
    "vectors": "an encoder's vectors",
    # Nothing fills these, but a cache may still have users' words there.
    "frames": "",
    "tokens": "",
}
_PRIVATE_FOLDER = 0o700
_DEFAULT_CACHE_GIB = 2.0
_IN_USE = 3600  # seconds since a file's last use, within which a running job may still need it

_Value = TypeVar("_Value")


def cache_folder() -> Path:
    return Path(os.environ.get("CHISIM_CACHE") or user_cache_path("chisim")).expanduser()


def part_folder(name: str) -> Path:
    """Return the folder of one of CACHE_PARTS, which is made and closed to other users."""
    root = cache_folder()
    with suppress(OSError):  # a read-only cache still serves, and writing says what is wrong
        root.mkdir(_PRIVATE_FOLDER, parents=True, exist_ok=True)
        (root / name).mkdir(_PRIVATE_FOLDER, exist_ok=True)
        entries = list(root.iterdir())
        own = [entry for entry in entries if entry.name in CACHE_PARTS]
        # A folder with other things in it, such as /tmp, is not ours to close.
        for folder in [*own, root] if own == entries else own:
            folder.chmod(_PRIVATE_FOLDER)
    return root / name


def cache_limit() -> float:
    """Return the limit in bytes. Downloaded corpora don't count: they are slow to get again."""
    given = os.environ.get("CHISIM_CACHE_GIB") or _DEFAULT_CACHE_GIB
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 2**30
    raise ChisimError(f"CHISIM_CACHE_GIB is {given!r}: give a number of GiB, such as 2 or 0.5")


def mark_used(path: Path) -> None:
    """Record that a file was used just now, so that `trim_cache` removes others first."""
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
    """Values by key, each as NumPy's .npz with a JSON header. A damaged one reads as missing."""

    def __init__(self, name: str) -> None:
        self.folder = part_folder(name)

    def get(self, key: str, kind: type[_Value]) -> _Value | None:
        """Return the value, or None if it is missing or damaged.

        The caller says which class to build, so that a file cannot make us run any code.
        """
        try:
            with (
                (self.folder / key).open("rb") as file,
                np.load(file, allow_pickle=False) as arrays,
            ):
                # NumPy skips the checksum of an array whose damaged header makes it too short.
                if arrays.zip.testzip():
                    return None
                header = arrays["header"].tobytes()
                value = json.loads(header, object_hook=lambda x: _with_arrays(x, arrays))
            mark_used(self.folder / key)
            return kind(**value) if is_dataclass(kind) else value
        except Exception:  # damage makes zipfile and NumPy raise errors of many kinds
            return None

    def put(self, key: str, value: Any) -> None:
        """Store JSON-like values, arrays and sparse matrices, or a dataclass of those."""
        if is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in fields(value)}
        arrays: dict[str, Any] = {}
        header = json.dumps(value, default=lambda x: _without_arrays(x, arrays)).encode()
        content = io.BytesIO()
        np.savez(content, header=np.frombuffer(header, np.uint8), **arrays)
        write_atomically(self.folder / key, content.getvalue(), PRIVATE)


def _without_arrays(value: Any, arrays: dict[str, Array]) -> Any:
    """Return what stands for a value in the JSON header. An array is moved to `arrays`."""
    if sparse.issparse(value):
        return {"$sparse": [value.data, value.indices, value.indptr], "shape": value.shape}
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = value
        return {"$array": name}
    return value.item() if isinstance(value, np.generic) else str(value)


def _with_arrays(content: dict[str, Any], arrays: Any) -> Any:
    """Undo `_without_arrays` for one object of the header."""
    if "$sparse" in content:
        return Csr(tuple(content["$sparse"]), tuple(content["shape"]))
    return arrays[content["$array"]] if "$array" in content else content
