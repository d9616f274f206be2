"""The vectors that an encoder has made, by the hash of their texts."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress

from chisim_cli.files.cache import mark_used, part_folder, trim_cache
from chisim_cli.files.storage import PRIVATE


class VectorCache:
    """One SQLite file for each encoder. A cache that is full, busy or read-only costs only time."""

    def __init__(self, encoder_key: str) -> None:
        create = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
        path = part_folder("vectors") / f"{encoder_key}.sqlite"
        try:
            if not path.exists():
                path.touch(PRIVATE)
            self._store = sqlite3.connect(path, timeout=60)
            self._store.execute(create)
            mark_used(path)
        except (OSError, sqlite3.Error):
            self._store = sqlite3.connect(":memory:")
            self._store.execute(create)

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """The vectors of those keys that it has."""
        find = "SELECT key, vector FROM vectors WHERE key = ?"
        return dict(row for key in keys for row in self._store.execute(find, [key]))

    def put(self, vectors: dict[bytes, bytes]) -> None:
        with suppress(sqlite3.Error), self._store:
            self._store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())

    def close(self) -> None:
        has_grown = self._store.total_changes > 0
        self._store.close()
        if has_grown:
            trim_cache()
