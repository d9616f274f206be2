"""`audit --apply`: write the labels that a user has reviewed back into the data.

The reviewed list may have been through a spreadsheet, which cuts long texts and rounds long ids.
Each of its rows must still be matched to its row of the data, or else nothing is changed.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.files.documents.columns import Columns, cell_text
from chisim_cli.files.documents.document import Document, surviving
from chisim_cli.files.documents.document_file import BEFORE_AUDIT, INFLATED, DocumentFile
from chisim_cli.files.documents.labels import as_classes, label_form, parse_labels, spelled_as
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.reading import Reading, print_notes

# Rows are looked up by this many first characters. No spreadsheet cuts a text shorter.
_OPENING = 200
_ROUNDED = re.compile(r"\d(?:[.,](\d+))?E\+\d{1,3}")  # how a spreadsheet saves a long number


@dataclass(frozen=True)
class _Row:
    """What the audit's list shows of a document, in the form that survives a spreadsheet."""

    name: str
    text: str
    labels: frozenset[str]
    cells: frozenset[tuple[str, str]]  # the other columns' names and values

    @property
    def id(self) -> str:
        """Return the cell `id`, or else the name. They differ where the file's ids repeat."""
        return dict(self.cells).get("id", self.name)

    @classmethod
    def of(cls, document: Document, cells: Iterable[tuple[str, object]]) -> "_Row":
        return cls(
            name=surviving(document.name),
            text=surviving(document.as_written),
            labels=frozenset(label_form(surviving(label)) for label in document.labels),
            cells=frozenset((x.casefold().removeprefix("input_"), surviving(y)) for x, y in cells),
        )


def apply_corrections(data: Path, reviewed: Path, reading: Reading) -> Sheet:
    """Return all rows of `data`, relabelled as the column `suggested` of `reviewed` says.

    `reviewed` is the output of an audit, which the user has edited. An added column keeps the old
    label of each row that changes.
    """
    file = DocumentFile(data, reading.columns(labelled=True))
    if file.is_folder:
        raise ChisimError(f"{data} is a folder: correct a label by moving its file")
    documents = file.all()
    classes = {label for document in documents for label in document.labels}
    try:
        corrections = _by_position(_read_reviewed(reviewed, classes), documents, file.layout)
    except LookupError as error:
        raise ChisimError(f"{reviewed}: {data} has {error}. Nothing was changed") from error

    layout = file.layout.with_column(BEFORE_AUDIT)
    before = layout.header.index(BEFORE_AUDIT)
    rows = []
    n_changed = 0
    for position, document in enumerate(documents):
        labels = corrections.get(position, document.labels)
        row = layout.row(document)
        if labels != document.labels:
            row = layout.relabelled(document, labels, reading.label_separator)
            row[before] = row[before] or ";".join(sorted(document.labels))
            n_changed += 1
        rows.append(row)
    print_notes(data, [f"changed {n_changed:,} label(s). {INFLATED}"])
    return Sheet(layout.header, rows)


def _read_reviewed(reviewed: Path, classes: set[str]) -> list[tuple[_Row, frozenset[str]]]:
    """Return each reviewed row that has a suggestion, paired with the suggested labels."""
    file = DocumentFile(reviewed, Columns(text_column=("text",), label_column=("suggested",)))
    names = [name.casefold() for name in file.other_columns]
    if "document" not in names:
        raise ChisimError(f"{reviewed} has no column `document`: give the output of `chisim audit`")
    rows = [replace(row, labels=as_classes(row.labels, classes)) for row in file if row.labels]
    rows = spelled_as(rows, classes)
    if new := {label for row in rows for label in row.labels} - classes:
        print_notes(reviewed, [f"these classes are new: {listed(map(repr, sorted(new)), 5)}"])
    found = []
    for row in rows:
        cells = dict(zip(names, row.others, strict=True))
        name = cell_text(cells.pop("document"))
        labels = as_classes(parse_labels(cells.pop("label", None), None), classes)
        found.append((_Row.of(replace(row, name=name, labels=labels), cells.items()), row.labels))
    return found


def _by_position(
    reviewed: list[tuple[_Row, frozenset[str]]], documents: list[Document], layout: Layout
) -> dict[int, frozenset[str]]:
    """Return the new labels, by the position of their document in the data.

    Raise a LookupError if a reviewed row matches no document, or if the match is ambiguous.
    """
    by_opening: defaultdict[str, dict[int, _Row]] = defaultdict(dict)
    names = layout.names(layout.other_positions)
    for position, document in enumerate(documents):
        row = _Row.of(document, zip(names, document.others, strict=True))
        by_opening[row.text[:_OPENING]][position] = row

    # Rows that nothing tells apart can be corrected only all together.
    suggestions = defaultdict(list)
    for row, labels in reviewed:
        suggestions[_candidates(row, by_opening[row.text[:_OPENING]])].append(labels)
    uses = Counter(position for positions in suggestions for position in positions)
    corrections: dict[int, frozenset[str]] = {}
    for positions, given in suggestions.items():
        is_claimed_twice = any(uses[position] > 1 for position in positions)
        if len(given) < len(positions) or len(set(given)) > 1 or is_claimed_twice:
            raise LookupError(
                f"{len(positions)} row(s) like document {documents[positions[0]].name}, and the"
                " list does not tell which gets which label: give each row an id of its own"
            )
        corrections |= dict.fromkeys(positions, given[0])
    return corrections


def _candidates(wanted: _Row, rows: dict[int, _Row]) -> tuple[int, ...]:
    """Return the positions of the rows that match `wanted` best.

    A row must have its name and begin with its text. Each of the other measures then breaks ties.
    """
    found = [
        position
        for position, row in rows.items()
        if row.text.startswith(wanted.text)
        and any(_is_same_name(wanted.name, name) for name in (row.name, row.id))
    ]
    if not found:
        raise LookupError(f"no document {wanted.name or 0} with the text given there")
    measures: list[Callable[[_Row], int]] = [
        lambda row: row.text == wanted.text,
        lambda row: row.labels == wanted.labels,
        lambda row: len(row.cells & wanted.cells),
        lambda row: row.name == wanted.name,
    ]
    for measure in measures:
        best = max(measure(rows[position]) for position in found)
        found = [position for position in found if measure(rows[position]) == best]
    return tuple(found)


def _is_same_name(saved: str, name: str) -> bool:
    """Tell whether `saved` is `name`, perhaps rounded by a spreadsheet, as in 1.23E+17."""
    if saved == name:
        return True
    rounded = _ROUNDED.fullmatch(saved)
    if not (rounded and name.isdecimal()):
        return False
    precision = 10.0 ** -len(rounded[1] or "")
    return math.isclose(float(saved.replace(",", ".")), float(name), rel_tol=precision)
