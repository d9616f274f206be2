"""A list of `label --next` or `agree --out`, as it comes back from a spreadsheet."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from chisim_cli.annotate.collection import Collection
from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import Columns, cell_text
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.round_trip import surviving, surviving_text


class Entry(NamedTuple):
    name: str
    document: Document  # as the list has it
    row: int | None  # of the collection, if it is there


def read_list(path: Path, collection: Collection) -> list[Entry]:
    """Rows are found by their texts, and among equal texts by their names."""
    file = DocumentFile(path, Columns(label_column=("label",)))
    columns = [name.casefold() for name in file.other_columns]
    rows_of_text = defaultdict(list)
    for row, document in enumerate(collection.documents):
        rows_of_text[surviving_text(document)].append(row)

    entries = []
    for document in file:
        name = document.name
        if "document" in columns:
            name = cell_text(document.others[columns.index("document")])
        rows = rows_of_text[surviving_text(document)] if document.text else []
        named = [x for x in rows if surviving(collection.documents[x].name) == surviving(name)]
        entries.append(Entry(name, document, next(iter(named or rows), None)))
    return _with_ids(entries, collection)


def _with_ids(entries: list[Entry], collection: Collection) -> list[Entry]:
    """An id finds a row whose text is missing or garbled, unless the list is of other texts."""
    found = [entry.row is not None for entry in entries if entry.document.text]
    if 2 * sum(found) < len(found):
        return entries
    row_of_id = {surviving(id): row for id, row in collection.identities.row_of_id.items()}
    return [
        entry if entry.row is not None else entry._replace(row=row_of_id.get(surviving(entry.name)))
        for entry in entries
    ]


def require_taken_in(path: Path, collection: Collection) -> None:
    """Refuse to write over a list whose labels the documents don't have yet."""
    try:
        entries = read_list(path, collection)
    except ChisimError:  # it is no list
        return
    answered = [entry for entry in entries if entry.document.is_labelled]
    if n_new := sum(entry.row not in collection.given for entry in answered):
        raise ChisimError(
            f"{path} has {n_new:,} label(s) that {collection.path} lacks. Take them in with"
            " --answers and ask the labelled file for the next list, or name another file"
        )
