"""`Sheet`, a header and rows of cells, which every reader returns and every writer takes.

Below it are the helpers that readers share: finding the header under any titles, and getting a
text or labels out of a cell that holds a list or an object.
"""

import json
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import Columns, is_blank, name_key

Row = Sequence[Any]
Block = Sequence[Sequence[Any]]  # a run of rows, stored as a sequence of columns

HEADER_ROWS = 50  # how far down the header may be, under titles
_SURVEY_COLUMNS = {"responseid", "recordeddate", "startdate", "respondent id", "respondent_id"}


@dataclass(frozen=True)
class Sheet:
    """A table whose rows may come one at a time. Only readers set the fields after `rows`."""

    header: Row
    rows: Iterable[Row]  # they can be read only once
    notes: list[str] = field(default_factory=list)  # for the user; reading the rows may add some
    kind: str = ""  # the name of its format, such as "CSV (Qualtrics)"
    # Whether the reader made up the header, as for a PDF file. The user cannot name other columns.
    has_fixed_columns: bool = False
    # The columns to read for the roles "text", "label" and "id", if the user names none.
    default_columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Other names by which the user may call a column, such as a survey's question for its code.
    aliases: dict[str, str] = field(default_factory=dict)
    is_live: bool = False  # whether it comes from a pipe, whose later rows may be long in coming

    @property
    def names(self) -> list[str]:
        """The header, in the form in which names are compared."""
        return [name_key(name) for name in self.header]

    def peek(self, count: int = HEADER_ROWS) -> tuple[list[Row], "Sheet"]:
        """Return the first rows, and a sheet that still has them, to be used instead of this."""
        rows = iter(self.rows)
        top = list(islice(rows, count))
        return top, replace(self, rows=chain(top, rows))

    def resolve(self, columns: Columns) -> Columns:
        """Return the user's options with this sheet's defaults, and its own names for aliases."""
        if self.has_fixed_columns:
            columns = replace(columns, text_column=(), label_column=())

        def own_names(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(self.aliases.get(name_key(name), name) for name in names)

        return replace(
            columns,
            text_column=own_names(columns.text_column),
            label_column=own_names(columns.label_column),
            split_column=own_names(columns.split_column),
            group_column=own_names(columns.group_column),
            guess_column=own_names(columns.guess_column),
            guess_confidence=own_names(columns.guess_confidence),
            usual_text=own_names(columns.usual_text),
            of_kind=self.default_columns,
        )


@dataclass(frozen=True)
class RowsInBlocks:
    """Rows that are kept as blocks of columns, since a writer is quicker with a whole column."""

    blocks: Iterable[Block]

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(zip(*block, strict=True) for block in self.blocks)


def blocks_of(rows: Iterable[Row], size: int = 2000) -> Iterator[Block]:
    """Yield the blocks in which the rows were made, or else blocks of `size` rows."""
    if isinstance(rows, RowsInBlocks):
        yield from (block for block in rows.blocks if len(block[0]))
        return
    remaining = iter(rows)
    while some := list(islice(remaining, size)):
        yield list(zip(*some, strict=True))


class UnsavedFormula(str):
    """A workbook's formula, where the file doesn't hold its result."""


def find_header(top: Sequence[Row], columns: Columns) -> int:
    """Find the first row that names the most columns, or else the first of the usual width.

    Return its position, or −1 if there is no header.
    """
    if columns.no_header:
        return -1
    top = top[:HEADER_ROWS]
    for number, row in enumerate(top):
        if _is_survey_header(row):  # the rows below it name the columns too
            return number
    widths = [width(row) for row in top]
    named = [
        0 if _is_a_document(number, top, widths, columns) else columns.count_named(row)
        for number, row in enumerate(top)
    ]
    if any(named):
        # A title of one cell, such as "Text", gives way to a header that is wider.
        return max(range(len(top)), key=lambda number: (named[number], widths[number] > 1))
    if any(widths):
        return widths.index(most_common([size for size in widths if size]))
    return 0


def _is_survey_header(row: Row) -> bool:
    names = {cell.strip().casefold() for cell in row if isinstance(cell, str)}
    return len(row) > 1 and not names.isdisjoint(_SURVEY_COLUMNS)


def _is_a_document(number: int, top: Sequence[Row], widths: list[int], columns: Columns) -> bool:
    """Tell whether a row only happens to hold a column's name, such as the label "question".

    Then a table has begun above it. One full row there may still be a title, unless the name
    comes again in its column.
    """
    row = top[number]
    full_above = sum(size >= max(widths[number], 2) for size in widths[:number])
    if not full_above or columns.count_named(row) != 1:
        return False
    if full_above > 2 or columns.is_by_position:
        return True
    position, *_ = columns.matches("text", row) or columns.matches("label", row)
    below = [other for other in top[number + 1 :] if other != row and len(other) > position]
    return any(other[position] == row[position] for other in below)


def most_common(sizes: list[int]) -> int:
    """Return the most common size, or 0 if there are none."""
    return statistics.mode(sizes) if sizes else 0


def sheet_under_header(top: Sequence[Row], start: int, rows: Iterable[Row], widest: int) -> Sheet:
    """Make a sheet of `rows` with the header `top[start]`. `start` is −1 if there is none.

    The header gets at least `widest` cells, and a blank one is named by its number.
    """
    names = list(top[start]) if 0 <= start < len(top) else []
    names = (names + [None] * widest)[: max(width(names), widest)]
    header = [f"column {i}" if is_blank(name) else name for i, name in enumerate(names, start=1)]
    titles = sum(bool(width(row)) for row in top[: max(start, 0)])
    return Sheet(header, rows, [f"skipped {titles} row(s) above the header"] if titles else [])


def padded(row: Row, size: int) -> list[Any]:
    """Return the row with empty cells added, up to `size` cells."""
    return [*row, *[None] * (size - len(row))]


def sheet_of_records(records: Iterable[dict[str, Any]], **more: Any) -> Sheet:
    """Make a sheet with a column for each key that any record has."""
    held = list(records)
    header = list(dict.fromkeys(key for record in held for key in record))
    return Sheet(header, ([record.get(key) for key in header] for record in held), **more)


def width(row: Row) -> int:
    """Count the cells up to the last that isn't empty."""
    size = len(row)
    while size and is_blank(row[size - 1]):
        size -= 1
    return size


def plain_cell(value: Any) -> Any:
    """Return a value as JSON would have it. Some programs store text as bytes."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if hasattr(value, "tolist"):  # NumPy's
        value = value.tolist()
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(plain_cell, value))
    if isinstance(value, dict):
        return {key: plain_cell(item) for key, item in value.items()}
    return None if value != value else value  # NaN


def text_in(cell: Any, place: str) -> str:
    """Return the text in a cell. A list of texts, such as paragraphs, has one on each line.

    `place` names the file, row and column in the error for any other list or object.
    """
    if is_nested(cell):
        raise ChisimError(_nested_message(cell, place, "text"))
    items = cell if isinstance(cell, list) else [cell]
    return "\n".join(str(item) for item in items if not is_blank(item))


def labels_in(cell: Any, place: str) -> Any:
    """Return the label or the list of labels in a cell, which may be Label Studio's choices.

    `place` names the file, row and column in the error for any other list or object.
    """
    cell = choices_in(cell)
    if is_nested(value := _parsed(cell)):
        raise ChisimError(_nested_message(value, place, "label"))
    return cell


def choices_in(cell: Any) -> Any:
    """Return Label Studio's choices or taxonomy as a list, and any other cell as it is."""
    value = _parsed(cell)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, dict) or list(value) not in (["choices"], ["taxonomy"]):
        return cell
    [paths] = value.values()
    if not isinstance(paths, list) or any(map(is_nested, paths)):
        return cell
    return ["/".join(map(str, path)) if isinstance(path, list) else path for path in paths]


def is_nested(cell: Any) -> bool:
    """Tell whether a cell is an object, or a list that holds lists or objects."""
    if isinstance(cell, list):
        return any(isinstance(item, list | dict) for item in cell)
    return isinstance(cell, dict)


def _parsed(cell: Any) -> Any:
    """Parse the JSON of an object or a nested list, which is how a CSV file holds one."""
    if isinstance(cell, str) and cell.startswith(('{"', '[{"', "[[")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _nested_message(cell: Any, place: str, role: str) -> str:
    kind = "an object" if isinstance(cell, dict) else "a list of lists or objects"
    return (
        f"{place} holds {kind}, which can't be read as a {role}. Put the {role} in a field of its"
        f" own, or name another field with --{role}-column."
    )
