"""A header and rows of cells, which is what every reader of a format gives."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from chisim_cli.corpora.columns import Columns, is_blank

Row = Sequence[Any]

HEADER_ROWS = 50  # how far down the header may be, under titles


@dataclass(frozen=True)
class Sheet:
    header: Row
    rows: Iterable[Row]  # to be read once
    notes: list[str] = field(default_factory=list)
    is_fixed: bool = False  # its format, not the user, says which the text and label columns are


def find_header(top: Sequence[Row], columns: Columns) -> int:
    """The first row that names the most columns, or else the first of the usual width."""
    if columns.no_header:
        return -1
    fits = [(columns.recognised(row), width(row)) for row in top[:HEADER_ROWS]]
    if most := max((named for named, _ in fits), default=0):
        # A title of one cell, such as "Text", gives way to a header that is wider.
        return max(range(len(fits)), key=lambda i: (fits[i][0] == most, fits[i][1] > 1))
    usual = Counter(size for _, size in fits if size).most_common(1)
    return next((i for i, (_, size) in enumerate(fits) if usual and size == usual[0][0]), 0)


def under_header(top: Sequence[Row], start: int, rows: Iterable[Row], widest: int) -> Sheet:
    """`rows` follow the header, which is `top[start]`; or there is none, and `start` is −1."""
    names = list(top[start]) if 0 <= start < len(top) else []
    names = (names + [None] * widest)[: max(width(names), widest)]
    header = [f"column {i}" if is_blank(name) else name for i, name in enumerate(names, start=1)]
    titles = sum(bool(width(row)) for row in top[: max(start, 0)])
    return Sheet(header, rows, [f"skipped {titles} row(s) above the header"] * bool(titles))


def width(row: Row) -> int:
    """The number of cells, up to the last that isn't empty."""
    size = len(row)
    while size and is_blank(row[size - 1]):
        size -= 1
    return size
