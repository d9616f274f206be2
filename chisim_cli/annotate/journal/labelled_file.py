"""The labelled file: the input's rows with the labels so far, and a record of what was written."""

import hashlib
import io
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.journal.progress import Progress
from chisim_cli.annotate.journal.remarks import fill_in, with_remark_columns
from chisim_cli.files.documents.draws import DRAWN
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.file_kinds import form_of
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.storage import PRIVATE, file_digest, write_atomically
from chisim_cli.files.writers.rows import write_rows
from chisim_cli.jobs.answers.rows import header_of


class Written(BaseModel):
    """Against this, an edit of the file can be told from a later change of the input or journal."""

    sha256: str
    n_events: int  # of the journal, that the file shows
    label_separator: str | None
    labels: dict[str, frozenset[str]]  # by the rows' keys


class Version(NamedTuple):
    content: bytes
    record: Written


class LabelledFile:
    def __init__(self, path: Path, collection: Collection) -> None:
        self.path = path
        self._collection = collection
        self._record_path = path.with_name(f".{path.name}.written")
        self.written: Written | None = None
        with suppress(OSError, ValueError):
            self.written = Written.model_validate_json(self._record_path.read_bytes())
        self._seen: tuple[int, ...] | None = None  # the `_status` at which it was last looked at

    def _status(self) -> tuple[int, ...] | None:
        with suppress(FileNotFoundError):
            status = self.path.stat()
            return status.st_mtime_ns, status.st_size, status.st_ino
        return None

    def has_new_edits(self) -> bool:
        status = self._status()
        if status in (None, self._seen):
            return False
        return self.written is None or file_digest(self.path) != self.written.sha256

    def mark_seen(self) -> None:
        self._seen = self._status()

    def keep_copy(self) -> Path:
        """For whatever else the user has changed in it."""
        changed = datetime.fromtimestamp(self.path.stat().st_mtime)
        stem = f"{self.path.stem}-edited-{changed:%Y%m%d-%H%M%S}"
        names = (self.path.with_stem(stem + (f"-{n}" if n > 1 else "")) for n in count(1))
        copy = next(name for name in names if not name.exists())
        shutil.copy2(self.path, copy)
        return copy

    def version(self, progress: Progress, n_events: int) -> Version:
        """What the file is to hold."""
        layout = output_layout(self._collection, progress)
        labels = progress.all_labels()
        rows = self._rows(layout, progress)
        content = io.BytesIO()
        write_rows(content, Sheet(layout.header, rows), form_of(self.path), "Labels")
        record = Written(
            sha256=hashlib.sha256(content.getbuffer()).hexdigest(),
            n_events=n_events,
            label_separator=self._collection.columns.label_separator,
            labels={self._collection.identities.key(row): own for row, own in labels.items()},
        )
        return Version(content.getvalue(), record)

    def _rows(self, layout: Layout, progress: Progress) -> Iterator[Row]:
        assert layout.drawn is not None
        drawn = self._collection.draws.of_labelled(progress)
        for row in range(len(self._collection.documents)):
            cells = self._cells(row, layout, progress)
            cells[layout.drawn] = drawn.get(row) or None
            if row in progress.remarks:
                fill_in(cells, layout, progress.remarks[row])
            yield cells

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

    def write(self, version: Version) -> None:
        write_atomically(self.path, version.content)
        self.mark_seen()
        self.written = version.record
        write_atomically(self._record_path, version.record.model_dump_json(), PRIVATE)


def output_layout(collection: Collection, progress: Progress) -> Layout:
    """The input's, with columns for the labels, for how they were drawn, and for any remarks."""
    layout = _with_drawn(_with_labels(collection, progress))
    return with_remark_columns(layout) if progress.remarks else layout


def _with_drawn(layout: Layout) -> Layout:
    if layout.drawn is not None:
        return layout
    *_, free_name = header_of(layout.header, [DRAWN])
    header = [free_name if name.casefold() == DRAWN else name for name in layout.header]
    return replace(layout, header=[*header, DRAWN], drawn=len(header))


def _with_labels(collection: Collection, progress: Progress) -> Layout:
    """The input's, with a label column if it has none; or with a 0/1 column for each class."""
    layout = collection.layout
    if collection.is_folder:
        layout = Layout(header=["file", *layout.header], texts=[1], labels=[], id=0)
    if not layout.labels:
        layout = layout.with_column("label")
        return replace(layout, labels=[layout.header.index("label")])
    if not collection.has_flag_columns:
        return layout
    header = list(layout.header)
    for position in layout.labels:
        name = progress.present_name(header[position])
        has_column = any(header[x] == name == progress.present_name(name) for x in layout.labels)
        if not has_column:  # else it was merged into that, and its own column holds only zeros
            header[position] = name
    present = {header[position] for position in layout.labels}
    added = [name for name in progress.classes if name not in present]
    labels = [*layout.labels, *range(len(header), len(header) + len(added))]
    return replace(layout, header=header + added, labels=labels)
