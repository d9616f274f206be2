"""The journal: everything that the labeller did, one JSON line each, on disk before it counts."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.storage import PRIVATE

Line = dict[str, Any]  # as it is stored, in the format of any release


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class _Event(_Record):
    version: Literal[3] = 3  # of the journal's format; migrations.py reads the earlier ones


class RowSigns(_Record):
    """How to find some equal rows again, when the input has been sorted, added to or corrected."""

    text: str  # a hash of the text as the user wrote it
    given: list[str] = []  # the labels that the input has for the rows
    has_twins: bool = False  # whether other rows had the same text
    ids: list[str] = []
    only: list[str] = []  # the rows' keys, if the answer is for only some of the copies
    opening: str = ""
    ending: str = ""


class Remark(_Record):
    is_unsure: bool = False
    note: str = ""


class Mark(_Record):
    """One thing that was said about some rows.

    "label" gives them the `labels`, where an empty list says that none applies. "ask" keeps the
    `labels` beside the present ones until the user decides, and "decline" decides against them.
    """

    action: Literal["label", "skip", "unlabel", "remark", "ask", "decline"]
    rows: RowSigns
    labels: list[str] = []
    remark: Remark = Remark()
    origin: str = ""  # tells one list, or one copy of the labelled file, from another


class Start(_Event):
    """The command was run, and something differs from the time before."""

    event: Literal["start"] = "start"
    options: dict[str, Any]  # those that were given, or remembered
    text_columns: list[str]
    classes: dict[str, str]  # of the classes file, each with its description
    added: frozenset[str]  # the tickets of the rows that the input has gained
    removed: frozenset[str]
    prelabelled: frozenset[str] = frozenset()  # all that came with a label, and are never drawn
    # The tickets of each group of `--by`, if those have changed. They are kept because the chances
    # depend on them, and the input's column may be edited later.
    groups: list[list[str]] | None = None


class Answers(_Event):
    """One answer on the page, or all that one file brought in. Undo takes it back as a whole."""

    event: Literal["answers"] = "answers"
    marks: list[Mark]
    drawn: list[str] = []  # the tickets of the rows that were drawn at random, in their order
    file: str = ""  # the name of the file that they came from


class Note(_Event):
    """A remark that was made on the page. It stays when an answer is taken back."""

    event: Literal["note"] = "note"
    rows: RowSigns
    remark: Remark


class ClassEdit(_Event):
    """A new class; or with `old_name`, another name or description for one."""

    event: Literal["class"] = "class"
    name: str
    description: str = ""
    old_name: str | None = None
    how: Literal["edit", "merge", "delete"] = "edit"  # a merge is of `old_name` into `name`


class Undo(_Event):
    event: Literal["undo"] = "undo"
    position: int  # of the event that it takes back


class Export(_Event):
    """A model or predictions were written, and so may be replaced."""

    event: Literal["export"] = "export"
    sha256: str


Event = Start | Answers | Note | ClassEdit | Undo | Export
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])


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
        self._size = sum(len(line) + 1 for line in _whole_lines(path))

    def append(self, *events: Event) -> None:
        lines = b"".join(event.model_dump_json().encode() + b"\n" for event in events)
        try:
            self.path.touch(PRIVATE)  # it has parts of the texts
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

    def close(self) -> None:
        self._lock.release()


def read_lines(path: Path) -> list[Line]:
    lines = []
    for number, content in enumerate(_whole_lines(path), start=1):
        try:
            lines.append(dict(json.loads(content)))
        except (ValueError, TypeError) as error:
            raise damaged(path, number) from error
    return lines


def damaged(path: Path, line_number: int) -> ChisimError:
    return ChisimError(
        f"{path}: line {line_number} is damaged, or from a newer chisim. To go on without the"
        " journal, give the labelled file as DOCS, with another name for --out."
    )


def _whole_lines(path: Path) -> list[bytes]:
    """A line without its end was cut short, so its answer was never confirmed."""
    return path.read_bytes().split(b"\n")[:-1] if path.exists() else []
