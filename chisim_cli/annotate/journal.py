"""Everything that the labeller did, one JSON line each, on disk before it counts."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from chisim_cli.errors import ChisimError


class _Event(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Answer(_Event):
    """With no labels, the text is skipped."""

    event: Literal["answer"] = "answer"
    text: str  # its hash, which survives sorting the file or adding rows to it
    labels: list[str]
    is_check: bool  # drawn at random, and so kept out of training


class ClassEdit(_Event):
    """A new class; or with `old_name`, another name or description for one."""

    event: Literal["class"] = "class"
    name: str
    description: str = ""
    old_name: str | None = None


class Undo(_Event):
    event: Literal["undo"] = "undo"


Event = Answer | ClassEdit | Undo
_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])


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
        path.touch()
        # A line without its end was cut short, so its answer was never confirmed.
        *lines, _ = path.read_bytes().split(b"\n")
        self._size = sum(len(line) + 1 for line in lines)
        self.events = [self._parse(line, number) for number, line in enumerate(lines, start=1)]

    def _parse(self, line: bytes, number: int) -> Event:
        try:
            return _EVENT.validate_json(line)
        except ValidationError as error:
            self.close()
            raise ChisimError(
                f"{self.path}: line {number} is damaged, or from a newer chisim."
                " Delete that line to go on without it."
            ) from error

    def append(self, event: Event) -> None:
        line = event.model_dump_json().encode() + b"\n"
        try:
            with self.path.open("r+b") as file:
                file.truncate(self._size)
                file.seek(self._size)
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            with suppress(OSError):
                os.truncate(self.path, self._size)
            raise ChisimError(f"Not saved: cannot write {self.path}: {error.strerror}") from error
        self._size += len(line)
        self.events.append(event)

    def close(self) -> None:
        self._lock.release()
