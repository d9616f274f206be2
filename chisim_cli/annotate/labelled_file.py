"""The labelled file: the input's rows, with the labels so far and the record of the draws.

Users edit it in spreadsheets, and may save a copy that they opened long before. So each row has a
*stamp*: a checksum of the label and the remark that it was written with. A cell that no longer
matches its stamp was changed by hand.
"""

import hashlib
import io
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from chisim_cli.annotate.collection import REMARK_COLUMNS, Collection, LabelSet
from chisim_cli.annotate.journal import Remark
from chisim_cli.annotate.progress import Progress
from chisim_cli.annotate.sample import SamplingFrame
from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.document import surviving
from chisim_cli.files.documents.draws import CHANCE, CHOSEN, DRAWN, RANDOM
from chisim_cli.files.documents.labels import label_form
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.storage import (
    PRIVATE,
    atomic_file,
    file_digest,
    is_stream,
    real_path,
    write_atomically,
)
from chisim_cli.files.writers.outputs import form_of, journal_of, require_output
from chisim_cli.files.writers.rows import write_rows
from chisim_cli.jobs.answers import header_of

STAMP = "label_stamp"
SECONDS_TO_SETTLE = 0.3  # a program that saves a file in place may pause between its writes
_READABLE = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet")


class _EditedError(Exception):
    """It abandons the writing of a file that the user has just saved."""


class LabelledFile:
    def __init__(self, path: Path, collection: Collection, frame: SamplingFrame) -> None:
        self.path = path
        self._collection = collection
        self._frame = frame
        self._record_path = path.with_name(f".{path.name}.written")
        self._written: str | None = None  # the SHA-256 of what we wrote last
        with suppress(OSError, ValueError, LookupError, TypeError):
            self._written = json.loads(self._record_path.read_bytes())["sha256"]
        self._seen: tuple[int, ...] | None = None  # the `_status` that needs no more looking at

    def has_new_edits(self) -> bool:
        status = self._status()
        if status in (None, self._seen):
            return False
        if file_digest(self.path) != self._written:
            return True
        self._seen = status
        return status != self._status()

    def wait_until_saved(self) -> None:
        """Wait until the file stops changing, and note that this version has been seen."""
        while self._seen != (status := self._status()):
            self._seen = status
            time.sleep(SECONDS_TO_SETTLE)

    def keep_copy(self) -> Path:
        """Copy the file aside, for whatever else the user has changed in it."""
        changed = datetime.fromtimestamp(self.path.stat().st_mtime)
        stem = f"{self.path.stem}-edited-{changed:%Y%m%d-%H%M%S}"
        names = (self.path.with_stem(stem + (f"-{n}" if n > 1 else "")) for n in count(1))
        copy = next(name for name in names if not name.exists())
        shutil.copy2(self.path, copy)
        return copy

    def content(self, progress: Progress) -> bytes:
        """Return what the file is to hold."""
        layout = output_layout(self._collection, progress)
        content = io.BytesIO()
        rows = Sheet(layout.header, self._rows(layout, progress))
        write_rows(content, rows, form_of(self.path), "Labels")
        return content.getvalue()

    def write_unless_edited(self, content: bytes) -> bool:
        """Replace the file, unless it was saved meanwhile. Say whether it was replaced."""
        try:
            with atomic_file(self.path) as file:
                file.write(content)
                file.flush()
                if self.has_new_edits():  # at the last moment before the file is replaced
                    raise _EditedError
        except _EditedError:
            return False
        self._seen = None
        self._written = hashlib.sha256(content).hexdigest()
        write_atomically(self._record_path, json.dumps({"sha256": self._written}), PRIVATE)
        return True

    def _status(self) -> tuple[int, ...] | None:
        """Return something that changes whenever the file is saved."""
        with suppress(FileNotFoundError):
            status = self.path.stat()
            return status.st_mtime_ns, status.st_size, status.st_ino
        return None

    def _rows(self, layout: Layout, progress: Progress) -> Iterator[Row]:
        assert layout.drawn is not None and layout.chance is not None and layout.stamp is not None
        drawn = how_drawn(self._collection, progress)
        for row in range(len(self._collection.documents)):
            cells = self._cells(row, layout, progress)
            cells[layout.drawn] = drawn.get(row) or None
            cells[layout.chance] = self._frame.chance(progress.sample, row)
            cells[layout.stamp] = self._stamp(row, progress).cell
            if remark := progress.remarks.get(row):
                values = "yes" if remark.is_unsure else None, remark.note or None
                for name, value in zip(REMARK_COLUMNS, values, strict=True):
                    cells[layout.header.index(name)] = value
            yield cells

    def _stamp(self, row: int, progress: Progress) -> "Stamp":
        text = self._collection.identities.texts[row]
        return Stamp(
            label_stamp(text, progress.labels_of(row)), remark_stamp(progress.remark_of(row))
        )

    def _cells(self, row: int, layout: Layout, progress: Progress) -> list[Any]:
        document = self._collection.documents[row]
        if self._collection.is_folder:
            document = replace(document, others=(document.name, *document.others))
        labels = progress.labels_of(row)
        if labels is not None:
            return layout.relabelled(document, labels, self._collection.columns.label_separator)
        cells = layout.row(document)
        for position in layout.labels if row in progress.said else ():
            cells[position] = None
        return cells


class Stamp(NamedTuple):
    """Each part is empty if the row had no label, or no remark."""

    labels: str
    remark: str

    @classmethod
    def in_cell(cls, text: str) -> "Stamp":
        labels, _, remark = text.lower().partition("_")
        return cls(labels, remark)

    @property
    def cell(self) -> str | None:
        return f"{self.labels}_{self.remark}".removesuffix("_") or None


def label_stamp(text: str, labels: LabelSet) -> str:
    """Return the checksum of labels. With the hash of their `text`, it fits no other row."""
    if labels is None:
        return ""
    return _checksum([text, *sorted(label_form(surviving(name)) for name in labels)])


def remark_stamp(remark: Remark) -> str:
    return "" if remark == Remark() else _checksum([remark.is_unsure, surviving(remark.note)])


def _checksum(values: list[Any]) -> str:
    """Use six letters, which no spreadsheet takes for a number or a date."""
    digest = hashlib.sha256(json.dumps(values).encode()).digest()
    return "".join(ascii_lowercase[byte % 26] for byte in digest[:6])


def how_drawn(collection: Collection, progress: Progress) -> dict[int, str]:
    """Return the column `drawn`, for the rows that have a label or were drawn at random."""
    documents = {row: collection.documents[row] for row in progress.all_labels()}
    drawn = {row: x.drawn if x.is_labelled else CHOSEN for row, x in documents.items()}
    return drawn | dict.fromkeys(progress.sample.rows, RANDOM)


def output_layout(collection: Collection, progress: Progress) -> Layout:
    """Return the input's layout, with the columns that labelling adds."""
    layout = _with_label_columns(collection, progress)
    for role, name in (("drawn", DRAWN), ("chance", CHANCE), ("stamp", STAMP)):
        if getattr(layout, role) is None:
            *_, free_name = header_of(layout.header, [name])  # for a user's column of that name
            header = [free_name if own.casefold() == name else own for own in layout.header]
            position: dict[str, Any] = {role: len(header)}
            layout = replace(layout, header=[*header, name], **position)
    for name in REMARK_COLUMNS if progress.remarks else ():
        layout = layout.with_column(name)
    return layout


def _with_label_columns(collection: Collection, progress: Progress) -> Layout:
    """Add a label column if the input has none, or a 0/1 column for each new class."""
    layout = collection.layout
    if collection.is_folder:
        layout = Layout(header=["file", *layout.header], texts=[1], labels=[], id=0)
    if not layout.labels:
        header = header_of(layout.header, ["label"])  # which a model's answers may have taken
        return replace(layout, header=header, labels=[len(layout.header)])
    if not collection.has_flag_columns:
        return layout
    header = list(layout.header)
    for position in layout.labels:
        name = progress.name_now(header[position])
        has_column = any(header[x] == name == progress.name_now(name) for x in layout.labels)
        if not has_column:  # else it was merged into that, and its own column holds only zeros
            header[position] = name
    present = {header[position] for position in layout.labels}
    added = [name for name in progress.classes if name not in present]
    labels = [*layout.labels, *range(len(header), len(header) + len(added))]
    return replace(layout, header=header + added, labels=labels)


def require_safe_output(labelled: Path, docs: Path, *inputs: Path) -> None:
    """Refuse, before any work, what would replace an input or someone's labels."""
    if is_stream(labelled):
        raise ChisimError(f"--out {labelled} is rewritten as you go: name a file")
    if labelled.suffix.lower() not in _READABLE:
        raise ChisimError(f"--out {labelled}: end the name in {', '.join(_READABLE)}")
    journal = journal_of(labelled)
    if journal.exists() and real_path(docs) == real_path(labelled):
        raise ChisimError(f"{docs} is the output: as DOCS, give the file that it was made from")
    require_output(labelled, form_of(labelled), docs, *inputs)
    if labelled.exists() and not journal.exists():
        raise ChisimError(
            f"{labelled} exists, but its journal {journal.name} does not."
            " To go on from its labels, give it as DOCS, with another name for --out."
        )
