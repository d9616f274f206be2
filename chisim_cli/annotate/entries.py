"""Read a file that was filled in by hand, and find the row of the input for each of its rows."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from chisim_cli.annotate.collection import Collection, remark_in
from chisim_cli.annotate.grouping import DRAWN_BY, UNGROUPED, grouping_in_cell
from chisim_cli.annotate.identities import are_alike, ends_of
from chisim_cli.annotate.journal import Remark
from chisim_cli.annotate.labelled_file import Stamp, output_layout
from chisim_cli.annotate.progress import Progress
from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.files.documents.columns import Columns, MissingColumnError, cell_text
from chisim_cli.files.documents.document import Document, surviving, surviving_text
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.files.documents.labels import label_form
from chisim_cli.jobs.subsets import By


@dataclass(kw_only=True)
class Entry:
    """A row of the file."""

    name: str
    document: Document
    cells: dict[str, Any]  # by the column's name, in lower case
    stamp: Stamp | None  # None if the file has no stamps
    row: int | None = None  # of the input, if it is there

    @property
    def remark(self) -> Remark:
        return remark_in(self.cells)


def read_list(path: Path, collection: Collection) -> list[Entry]:
    """Read a list of `label --next` or `agree --out`."""
    try:
        file = DocumentFile(path, Columns(label_column=("label",)))
    except MissingColumnError as error:
        raise _missing_column(path, error.role, error.header) from error
    if file.layout.answers:
        raise ChisimError(
            f"{path} holds a model's answers, as `chisim predict` writes them. If you have checked"
            " them all by hand, keep only the columns `text` and `label`"
        )
    entries = _entries(file, collection, "document")
    # Without `text`, the column `document` passes for the texts, though a list has names there.
    is_read_by_names = file.layout.names(file.layout.texts)[0].casefold() == "document"
    if is_read_by_names and all(entry.row is None for entry in entries):
        raise _missing_column(path, "text", file.layout.header)
    return entries


def grouping_of_list(entries: list[Entry], asked: By | None, drawn: set[int]) -> By | None:
    """Return the groups that a list was drawn from.

    A list changes none if it brings no draws beyond the rows `drawn`, as when it comes again.
    """
    listed = (x.row for x in entries if x.document.drawn == RANDOM and x.stamp is None)
    if all(row is None or row in drawn for row in listed):
        return asked
    cells = (cell_text(entry.cells.get(DRAWN_BY)) for entry in entries)
    if cell := next(filter(None, cells), None):
        return grouping_in_cell(cell)
    return asked or UNGROUPED


def require_answers(path: Path, entries: list[Entry], collection: Collection) -> None:
    if not any(x.document.is_labelled or x.remark != Remark() for x in entries):
        raise ChisimError(f"{path}: the column `label` is empty: fill it in first")
    if "NA" not in collection.named and any("NA" in x.document.labels for x in entries):
        raise ChisimError(
            f"{path} has the label NA, which R writes for an empty cell. Empty those cells, or name"
            " NA in a --classes file if it is a class"
        )
    if all(entry.row is None for entry in entries):
        raise ChisimError(
            f"{path} is about other documents than {collection.path}. New rows must be added to"
            " that file, and not only to the labelled one"
        )


def read_labelled_file(path: Path, collection: Collection, progress: Progress) -> list[Entry]:
    layout = output_layout(collection, progress)
    columns = Columns(
        text_column=tuple(layout.names(layout.texts)),
        label_column=tuple(layout.names(layout.labels)),
    )
    if collection.has_flag_columns:  # which may have had other names when it was opened
        header = DocumentFile(path, replace(columns, labelled=False)).other_columns
        known = set(map(label_form, [*progress.classes, *progress.former_names]))
        names = tuple(name for name in header if label_form(name) in known)
        if len(names) < 2:
            raise ChisimError("its 0/1 columns are gone")
        columns = replace(columns, label_column=names)
    name_column = "file" if collection.is_folder else None
    return _entries(DocumentFile(path, columns), collection, name_column)


def _missing_column(path: Path, role: str, header: Sequence[Any]) -> ChisimError:
    advice = {
        "label": "Name the column with your answers `label`",
        "text": "Its rows are found by their texts, so put the column `text` back",
    }
    names = listed(map(cell_text, header))
    return ChisimError(f"{path} needs one column `{role}`, and has {names}. {advice[role]}")


def _entries(file: DocumentFile, collection: Collection, name_column: str | None) -> list[Entry]:
    columns = [name.casefold() for name in file.other_columns]
    entries = []
    for document in file:
        cells = dict(zip(columns, document.others, strict=True))
        stamp = None
        if file.layout.stamp is not None:
            stamp = Stamp.in_cell(
                cell_text(cells[file.layout.header[file.layout.stamp].casefold()])
            )
        name = (
            cell_text(cells[name_column]) if name_column and name_column in cells else document.name
        )
        entries.append(Entry(name=name, document=document, cells=cells, stamp=stamp))
    _find_rows(entries, collection, has_names=name_column in columns or file.layout.id is not None)
    return entries


def _find_rows(entries: list[Entry], collection: Collection, has_names: bool) -> None:
    """Give each entry its row of the input. The file may have been sorted."""
    documents = collection.documents
    rows_of_text = defaultdict(list)
    for row, document in enumerate(documents):
        rows_of_text[surviving_text(document)].append(row)
    row_of_id = {surviving(id): row for id, row in collection.identities.row_of_id.items()}
    entries_of_text = defaultdict(list)
    for entry in entries:
        text = surviving_text(entry.document)
        named = row_of_id.get(surviving(entry.name)) if has_names else None
        if text and text in rows_of_text:
            entries_of_text[text].append(entry)
        elif named is not None:
            is_corrected = are_alike(ends_of(entry.document), ends_of(documents[named]))
            entry.row = named if is_corrected or not text else None
    for text, alike in entries_of_text.items():
        _tell_copies_apart(alike, rows_of_text[text], collection, has_names)


def _tell_copies_apart(
    entries: list[Entry], rows: list[int], collection: Collection, has_names: bool
) -> None:
    """Pair entries and rows of one text by their names, else by their cells, else in order."""
    layout = collection.layout
    columns = [name.casefold() for name in layout.without_labels(collection.other_columns)]

    def cells_of_row(row: int) -> Hashable:
        return tuple(map(surviving, layout.without_labels(collection.documents[row].others)))

    def cells_of_entry(entry: Entry) -> Hashable:
        return tuple(surviving(entry.cells.get(name)) for name in columns)

    signs: list[tuple[Callable[[int], Hashable], Callable[[Entry], Hashable]]] = [
        (cells_of_row, cells_of_entry),
        (lambda _: None, lambda _: None),
    ]
    if has_names:
        names = {row: surviving(collection.documents[row].name) for row in rows}
        signs.insert(0, (names.get, lambda entry: surviving(entry.name)))
    for of_row, of_entry in signs if len(rows) > 1 else ():
        taken = {entry.row for entry in entries}
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for row in rows:
            if row not in taken:
                waiting[of_row(row)].append(row)
        for entry in entries:
            if entry.row is None and waiting[of_entry(entry)]:
                entry.row = waiting[of_entry(entry)].popleft()
    for entry in entries:
        if entry.row is None:
            entry.row = rows[0]
