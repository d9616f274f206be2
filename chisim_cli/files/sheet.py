"""A header and rows of cells, which is what every reader gives and every job answers."""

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
Block = Sequence[Sequence[Any]]  # some rows, as columns

HEADER_ROWS = 50  # how far down the header may be, under titles
_OF_SURVEYS = {"responseid", "recordeddate", "startdate", "respondent id", "respondent_id"}


@dataclass(frozen=True)
class Sheet:
    header: Row
    rows: Iterable[Row]  # to be read once
    notes: list[str] = field(default_factory=list)  # reading the rows may add to them
    is_fixed: bool = False  # its format, not the user, says which the text and label columns are
    kind: str = ""  # its format or the tool that wrote it, as a note names it
    # The columns that its kind has for the roles "text", "label" and "id", if the user names none.
    usual: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Other names for the columns, such as a survey's questions.
    aliases: dict[str, str] = field(default_factory=dict)
    is_live: bool = False  # from a pipe, so that its later rows may be long in coming

    @property
    def names(self) -> list[str]:
        """Return the header in the form in which names are compared."""
        return [name_key(name) for name in self.header]

    def peeked(self, count: int = HEADER_ROWS) -> tuple[list[Row], "Sheet"]:
        """Return the first rows, and a sheet that still has them."""
        rows = iter(self.rows)
        top = list(islice(rows, count))
        return top, replace(self, rows=chain(top, rows))


@dataclass(frozen=True)
class RowsInBlocks:
    """Rows that are made a block at a time. A writer is quicker by the column."""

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
        if is_survey_header(row):  # the rows below it name the columns too
            return number
    widths = [width(row) for row in top]
    named = [
        0 if _is_a_document(number, top, widths, columns) else columns.recognised(row)
        for number, row in enumerate(top)
    ]
    if any(named):
        # A title of one cell, such as "Text", gives way to a header that is wider.
        return max(range(len(named)), key=lambda row: (named[row], widths[row] > 1))
    if any(widths):
        return widths.index(most_common([size for size in widths if size]))
    return 0


def is_survey_header(row: Row) -> bool:
    names = {cell.strip().casefold() for cell in row if isinstance(cell, str)}
    return len(row) > 1 and not names.isdisjoint(_OF_SURVEYS)


def _is_a_document(number: int, top: Sequence[Row], widths: list[int], columns: Columns) -> bool:
    """Tell whether a row only happens to hold a column's name, such as the label "question".

    Then a table has begun above it. One full row there may still be a title, unless the name
    comes again in its column.
    """
    row = top[number]
    full_above = sum(size >= max(widths[number], 2) for size in widths[:number])
    if not full_above or columns.recognised(row) != 1:
        return False
    if full_above > 2 or columns.is_by_position:
        return True
    position, *_ = columns.matches("text", row) or columns.matches("label", row)
    below = [other for other in top[number + 1 :] if other != row and len(other) > position]
    return any(other[position] == row[position] for other in below)


def most_common(sizes: list[int]) -> int:
    """Return the most common size, or 0 if there are none."""
    return statistics.mode(sizes) if sizes else 0


def under_header(top: Sequence[Row], start: int, rows: Iterable[Row], widest: int) -> Sheet:
    """Make a sheet of `rows` with the header `top[start]`. `start` is −1 if there is none."""
    names = list(top[start]) if 0 <= start < len(top) else []
    names = (names + [None] * widest)[: max(width(names), widest)]
    header = [f"column {i}" if is_blank(name) else name for i, name in enumerate(names, start=1)]
    titles = sum(bool(width(row)) for row in top[: max(start, 0)])
    return Sheet(header, rows, [f"skipped {titles} row(s) above the header"] if titles else [])


def padded(row: Row, size: int) -> list[Any]:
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
