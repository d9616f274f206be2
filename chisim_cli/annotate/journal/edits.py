"""The labels that the user has changed in the labelled file, as in a spreadsheet."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from chisim_cli.annotate.collection import Collection, LabelSet
from chisim_cli.annotate.journal.labelled_file import LabelledFile, output_layout
from chisim_cli.annotate.journal.progress import Progress
from chisim_cli.annotate.journal.remarks import added_columns
from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.labels import label_form
from chisim_cli.files.documents.round_trip import surviving, surviving_text


class Edits(NamedTuple):
    labels: dict[int, LabelSet]  # by row
    n_kept: int  # answers that the file lacks only because it was opened before they were given
    n_unplaced: int  # rows with a label that are not in the input


class EditReader:
    def __init__(self, file: LabelledFile, collection: Collection, progress: Progress) -> None:
        self._file = file
        self._collection = collection
        self._progress = progress
        self._layout = output_layout(collection, progress)
        self._by_form = {label_form(surviving(name)): name for name in progress.classes}

    def edits(self, was_running: bool) -> Edits:
        """`was_running`: whether the file was saved while the page was taking answers."""
        documents = self._read()
        paired = self._paired(documents)
        labels = {row: self._labels(document) for row, document in paired.items()}
        changed = {row: own for row, own in labels.items() if own != self._as_written(row)}
        newer = self._answers_newer_than(changed)
        # One missing answer was removed on purpose, unless the page was in use meanwhile.
        is_saved_late = was_running and len(changed) > sum(map(len, newer))
        if len(newer) == 1 and self._file.written and not is_saved_late:
            newer = []
        kept = {row for rows in newer for row in rows}
        changed = {
            row: own
            for row, own in changed.items()
            if row not in kept and own != self._progress.labels_of(row)
        }
        placed = set(map(id, paired.values()))
        n_unplaced = sum(x.is_labelled and id(x) not in placed for x in documents)
        return Edits(changed, len(newer), n_unplaced)

    def _read(self) -> list[Document]:
        """Each document's `others` are just the cells that tell it from its copies."""
        layout = self._layout
        written = self._file.written
        separator = (written or self._collection.columns).label_separator
        columns = Columns(
            text_column=tuple(layout.names(layout.texts)),
            label_column=tuple(layout.names(layout.labels)),
            label_separator=separator,
        )
        if self._collection.has_flag_columns:  # which may have had other names when it was opened
            header = DocumentFile(self._file.path, replace(columns, labelled=False)).other_columns
            names = tuple(name for name in header if self._class(name) in self._progress.classes)
            if len(names) < 2:
                raise ChisimError("its 0/1 columns are gone")
            columns = replace(columns, label_column=names)
        file = DocumentFile(self._file.path, columns)
        names = file.layout.without_labels(file.other_columns)
        is_own = [name not in added_columns(self._collection.layout) for name in names]
        documents = [
            replace(x, others=tuple(compress(file.layout.without_labels(x.others), is_own)))
            for x in file
        ]
        if self._collection.is_folder:
            return [
                replace(x, name=str(x.others[0]), others=x.others[1:])
                for x in documents
                if x.others
            ]
        return documents

    def _class(self, label: str) -> str:
        """The class that a cell names, perhaps by an earlier name; or else a new one."""
        if label in self._progress.classes:
            return label
        return self._by_form.get(label_form(surviving(label))) or self._progress.present_name(label)

    def _labels(self, document: Document) -> LabelSet:
        return frozenset(map(self._class, document.labels)) if document.is_labelled else None

    def _as_written(self, row: int) -> LabelSet:
        if self._file.written is None:
            return self._progress.labels_of(row)
        labels = self._file.written.labels.get(self._collection.identities.key(row))
        return labels and frozenset(map(self._class, labels))

    def _paired(self, documents: list[Document]) -> dict[int, Document]:
        """The file's document for each row of the input. The file may have been sorted."""
        collection = self._collection
        ours = {
            row: _Signs.of(x, collection.layout.without_labels(x.others), self._as_written(row))
            for row, x in enumerate(collection.documents)
        }
        theirs = {n: _Signs.of(x, x.others, self._labels(x)) for n, x in enumerate(documents)}
        keys: list[Callable[[_Signs], Hashable]] = [  # the surest first
            lambda x: (x.text, x.cells, x.labels),
            lambda x: (x.text, x.cells),
            lambda x: (x.text, x.labels),
            lambda x: x.text,
        ]
        if collection.identities.row_of_id:
            keys = [lambda x: (x.text, x.name), *keys, lambda x: x.name]
        paired = {}
        for key in keys:
            waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
            for row, signs in ours.items():
                waiting[key(signs)].append(row)
            for number, signs in list(theirs.items()):
                if rows := waiting.get(key(signs)):
                    row = rows.popleft()
                    paired[row] = documents[number]
                    del ours[row], theirs[number]
        return paired

    def _answers_newer_than(self, changed: dict[int, LabelSet]) -> list[list[int]]:
        """The rows of the latest answers, as far back as the file shows what came before them."""
        written = self._file.written
        newer = []
        for position, rows, before in reversed(self._progress.changes):
            is_unwritten = written is not None and position >= written.n_events
            if is_unwritten or rows[0] in self._progress.corrected:
                continue
            if rows[0] not in changed and before != self._as_written(rows[0]):
                break
            if all(row in changed and changed[row] == before for row in rows):
                newer.append(rows)
        return newer


class _Signs(NamedTuple):
    """What a row is known by, in the form that survives a spreadsheet."""

    text: str
    name: str
    cells: tuple[str, ...]
    labels: LabelSet

    @classmethod
    def of(cls, document: Document, cells: tuple[object, ...], labels: LabelSet) -> "_Signs":
        text = surviving_text(document)
        return cls(text, surviving(document.name), tuple(map(surviving, cells)), labels)
