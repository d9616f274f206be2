"""Everything that the labeller did, one JSON line each, on disk before it counts."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from filelock import FileLock, Timeout
from pydantic import Field, TypeAdapter, ValidationError

from chisim_cli.annotate.journal.events import Event
from chisim_cli.errors import ChisimError
from chisim_cli.files.storage import PRIVATE

_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])


def read_events(path: Path) -> list[Event]:
    return [_parse(line, number, path) for number, line in enumerate(_lines(path), start=1)]


def _lines(path: Path) -> list[bytes]:
    """A line without its end was cut short, so its answer was never confirmed."""
    return path.read_bytes().split(b"\n")[:-1] if path.exists() else []


def _parse(line: bytes, number: int, path: Path) -> Event:
    try:
        return _EVENT.validate_json(line)
    except ValidationError as error:
        raise ChisimError(
            f"{path}: line {number} is damaged, or from a newer chisim."
            " Delete that line to go on without it."
        ) from error


class Journal:
    """Lines are only ever added, and by one process at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(path.with_name(f".{path.name}.lock"), thread_local=False)
        try:
            self._lock.acquire(timeout=0)
        except Timeout as error:
            raise ChisimError(f"another `chisim label` is writing {path}: use its page") from error
        self._size = sum(len(line) + 1 for line in _lines(path))
        self.events = read_events(path)

    def append(self, *events: Event) -> None:
        lines = b"".join(event.model_dump_json().encode() + b"\n" for event in events)
        try:
            self.path.touch(PRIVATE)  # it has the openings of texts
            with self.path.open("r+b") as file:
                file.truncate(self._size)
                file.seek(self._size)
                file.write(lines)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            with suppress(OSError):
                os.truncate(self.path, self._size)
            raise ChisimError(f"Not saved: cannot write {self.path}: {error.strerror}") from error
        self._size += len(lines)
        self.events += events

    def close(self) -> None:
        self._lock.release()
