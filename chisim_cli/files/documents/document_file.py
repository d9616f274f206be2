"""`DocumentFile`, through which every job reads users' documents, from any source.

It also writes the notes on what was read, so that no row is left out without a word.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.strings import batches
from chisim_cli.files.documents.columns import Columns, is_blank, name_key
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.draws import CHANCE, SampleRecord, as_random_sample
from chisim_cli.files.documents.labels import label_warnings, merge_spellings
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.documents.table_rows import TableRows
from chisim_cli.files.readers.folders import Folder, visible_files
from chisim_cli.files.readers.formats import read_sheet
from chisim_cli.files.readers.frames import Files, Frame, Source
from chisim_cli.files.readers.joined import read_joined, tables_in
from chisim_cli.files.sheet import Sheet
from chisim_cli.files.storage import STANDARD_INPUT, digest, file_digest

DOCUMENT_LIMIT = 10_000_000  # characters: three times War and Peace

BEFORE_AUDIT = "label_before_audit"  # the column in which `audit --apply` keeps the old labels
INFLATED = (
    "Accuracy measured on labels that a model helped to correct is inflated: measure it on"
    " documents labelled without its suggestions"
)

_Item = TypeVar("_Item")
_PATIENCE = 0.2  # seconds without a new item that count as a pause
_POLL = 0.005  # seconds between two looks at the queue
_MOST_WAITING = 2000  # items in the queue, beyond which reading waits


class DocumentFile:
    """The documents of a source in their order, including those without a text or a label."""

    def __init__(self, path: Source, columns: Columns) -> None:
        self.path = path
        self.columns = columns
        self.sample = SampleRecord()  # complete once all documents are read
        self._count = 0
        self._empty = 0
        sheet = _sheet_of(path, columns)
        self.is_folder = sheet is None  # one with a file for each document
        self.is_live = sheet is not None and sheet.is_live
        self.aliases = sheet.aliases if sheet else {}
        self._documents: Folder | TableRows
        if sheet is None and columns.guess_column and not columns.guesses_optional:
            raise ChisimError(f"{path} is a folder of documents, which has no column of guesses")
        if sheet is None:
            self._documents = Folder(Path(str(path)), columns)
            self.layout = Layout(
                header=["text", *self._documents.other_columns], texts=[0], labels=[]
            )
            return
        if not sheet.header:
            raise ChisimError(f"{path} holds no documents")
        self._documents = TableRows(sheet, path, columns)
        self.layout = self._documents.layout

    @property
    def other_columns(self) -> list[str]:
        """The names of the cells in `Document.others`."""
        return [self.layout.header[position] for position in self.layout.other_positions]

    def __iter__(self) -> Iterator[Document]:
        """Yield the documents. This can be done only once."""
        for document in self._documents:
            if len(document.text) > DOCUMENT_LIMIT:
                raise ChisimError(
                    f"{self.path}: document {document.name[:60]} has {len(document.text):,}"
                    f" characters, over the limit of {DOCUMENT_LIMIT:,}. Split it."
                )
            self._count += 1
            if not document.text:
                self._empty += 1
            elif self.layout.drawn is not None:
                self.sample.add(document)
            yield as_random_sample(document) if self.columns.random_sample else document
        if not self._count:
            raise ChisimError(
                "\n".join([f"{self.path} holds no documents", *self._documents.notes])
            )

    def batches(self, row_size: int = 0) -> Iterator[list[Document]]:
        """Yield the documents in batches that take bounded memory.

        `row_size` is the number of values that the job works out for each document. While a pipe is
        silent, what has come is yielded at once, and then empty batches.
        """
        if self.is_live:
            return _timely_batches(self, size=lambda document: len(document.text) + row_size)
        return document_batches(self, row_size)

    def all(self) -> list[Document]:
        """Return all the documents at once, as training needs them. Some must have a text."""
        documents = list(self)
        self.require_text()
        return documents

    def require_text(self) -> None:
        """Refuse a source in which every text was empty. Call this after reading it."""
        if self._empty == self._count:
            cause = "; ".join(["every text is empty", *self._documents.notes])
            raise ChisimError(f"{self.path} holds no documents: {cause}")

    def require_intact_sample(self) -> None:
        """Refuse a record of the draw that an estimate cannot rest on. Call this after reading."""
        is_recorded = self.layout.drawn is not None
        if (
            is_recorded
            and self.layout.chance is None
            and CHANCE in map(name_key, self.layout.header)
        ):
            raise ChisimError(
                f"{self.path}: the column `{CHANCE}` must hold each row's probability of having"
                " been drawn, from 0 to 1. Restore it, or rename it if it means something else"
            )
        self.sample.require_intact(self.path.name)

    def notes(self, *more: str) -> list[str]:
        """Return a line on what was read, with `more` in it, and any warnings. Call this last."""
        empty = [f"{self._empty:,} without text"] if self._empty else []
        kind = [f"format: {self._documents.kind}"] if self._documents.kind else []
        first = "; ".join([f"read {self._count:,} {self._documents.summary}", *more, *empty, *kind])
        return [first, *self._documents.notes]


def document_batches(documents: Iterable[Document], row_size: int) -> Iterator[list[Document]]:
    """Yield batches of bounded memory, with `row_size` values for each document."""
    return batches(documents, size=lambda document: len(document.text) + row_size)


def read_labelled(file: DocumentFile) -> tuple[list[Document], list[str]]:
    """Return the documents that have a text, with or without labels, and notes on what was read."""
    return with_merged_labels(file.all(), file)


def with_merged_labels(
    read: list[Document], file: DocumentFile
) -> tuple[list[Document], list[str]]:
    """Do as `read_labelled`, for documents that have already been read from the file."""
    documents, merges = merge_spellings([document for document in read if document.text])
    labels = sorted({label for document in documents for label in document.labels})
    if not labels and file.columns.labels_optional:
        return documents, file.notes("no labels")
    if not labels:
        hint = ": put each class's files in a subfolder" if file.is_folder else ""
        raise ChisimError(f"{file.path}: no document has a label{hint}")
    found = [f"{len(labels):,} label(s): {listed(labels, 5)}"]
    if unlabelled := sum(not document.is_labelled for document in documents):
        found.append(f"{unlabelled:,} without a label")
    if with_none := sum(document.fits_no_label for document in documents):
        found.append(f"{with_none:,} to which no label applies")
    notes = file.notes(*found) + merges + label_warnings(documents)
    return documents, notes + _corrected_note(file, documents)


def content_digest(path: Path) -> str:
    """Return a hash of a file's bytes, or of the names and bytes of a folder's files."""
    _require_exists(path)
    if not path.is_dir():
        return digest(path.suffixes, file_digest(path))
    return digest([(file.relative_to(path), file_digest(file)) for file in visible_files(path)])


def _timely_batches(items: Iterable[_Item], size: Callable[[Any], int]) -> Iterator[list[_Item]]:
    """Yield batches of items that may be slow to come, such as a pipe's rows.

    A thread reads the items. A pause ends a batch early, and while it lasts empty batches are
    yielded, so that the caller can finish what it holds.
    """
    waiting: deque[_Item] = deque()
    failures: list[Exception] = []

    def read() -> None:
        try:
            for item in items:
                waiting.append(item)
                while len(waiting) >= _MOST_WAITING:
                    time.sleep(_POLL)
        except Exception as error:  # it is raised where the batches are taken
            failures.append(error)

    def until_pause() -> Iterator[_Item]:
        while _has_come(waiting, reader):
            for _ in range(len(waiting)):
                yield waiting.popleft()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    while reader.is_alive() or waiting:
        yield from batches(until_pause(), size)
        yield []
    if failures:
        raise failures[0]


def _sheet_of(source: Source, columns: Columns) -> Sheet | None:
    """Read a source as one sheet. Return None for a folder with a file for each document."""
    if isinstance(source, Frame):
        return source.sheet()
    for path in source.paths if isinstance(source, Files) else [source]:
        _require_exists(path)
    if isinstance(source, Files):
        return read_joined(source.paths, columns, marks_rows=source.marks_rows)
    if source == STANDARD_INPUT or not source.is_dir():
        return read_sheet(source, columns)
    tables = tables_in(source)
    return read_joined(tables, columns, source) if tables else None


def _corrected_note(file: DocumentFile, documents: list[Document]) -> list[str]:
    """Return a warning if `audit --apply` has changed some of the file's labels."""
    if BEFORE_AUDIT not in file.other_columns:
        return []
    position = file.other_columns.index(BEFORE_AUDIT)
    corrected = sum(not is_blank(document.others[position]) for document in documents)
    return [f"{corrected:,} label(s) were changed after an audit. {INFLATED}"] if corrected else []


def _require_exists(path: Path) -> None:
    if path != STANDARD_INPUT and not path.exists():
        raise ChisimError(f"{path}: no such file or folder")


def _has_come(waiting: deque[Any], reader: threading.Thread) -> bool:
    """Wait briefly for an item, and tell whether there is one."""
    deadline = time.monotonic() + _PATIENCE
    while not waiting and reader.is_alive() and time.monotonic() < deadline:
        time.sleep(_POLL)
    return bool(waiting)
