"""`--by` and `--per`: divide documents into subsets, and hold the classes' shares in each.

A subset has one value of a column, or one period of a column of dates.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np

from chisim_cli.analysis.intervals import Shares, plain_shares
from chisim_cli.base.arrays import Array, Labels, Rows
from chisim_cli.base.errors import ChisimError, nearest_name, require_one_of
from chisim_cli.base.strings import natural_order
from chisim_cli.features.class_names import classes_to_show
from chisim_cli.files.dates import ORDERS, PERIODS, are_days, first_day, periods_of
from chisim_cli.files.documents.columns import cell_text, is_blank, name_key
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.labels import label_form
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.writers.cells import Cell, Table, figure

EMPTY = "(empty)"  # the name of the subset whose cell is blank
MOST_SUBSETS = 10_000  # bounds the size of the table of shares
_MOST_DAYS = 62  # without --per, dates are grouped by day up to two months' worth, else by month

Cells = tuple[Hashable, ...]  # one row's values in the --by columns


@dataclass(frozen=True, kw_only=True)
class By:
    """The options --by, --per and --date-order."""

    columns: tuple[str, ...] = ()
    per: str | None = None
    date_order: str | None = None

    def __post_init__(self) -> None:
        if not self.columns and (self.per or self.date_order):
            raise ChisimError("--per and --date-order need --by COLUMN, the column of dates")
        require_one_of(self.per, PERIODS)
        require_one_of(self.date_order, ORDERS)

    def __str__(self) -> str:
        return " and ".join(self.columns)

    def positions_in(self, file: DocumentFile) -> list[int]:
        """Return the position of each column among a document's `others`."""
        return [position_in(file, column, "--by") for column in self.columns]


@dataclass(frozen=True)
class Subsets:
    rows: dict[str, Rows]  # by name, in order
    column: str = ""  # the names of the columns that they go by
    per: str | None = None  # the period, such as "month", if each subset is one

    def first_days(self) -> dict[str, date]:
        """Return the first day of each subset that is a period."""
        return {x: first_day(x, self.per) for x in self.rows if self.per and x != EMPTY}

    @classmethod
    def of(cls, cells: list[Cells], asked: By, sizes: list[int] | None = None) -> "Subsets":
        """Group rows by their cells in the columns asked for. A row may stand for `sizes` of them.

        Several columns are crossed, and a subset's name joins their values with a semicolon.
        """
        if not asked.columns:
            return cls({"": np.arange(len(cells))})
        counts = [_value_counts(column, sizes) for column in zip(*cells, strict=True)]
        periods = _periods_of_columns(counts, asked)
        namings = [
            _names_of_values(own, column, per, asked.date_order)
            for own, column, per in zip(counts, asked.columns, periods, strict=True)
        ]
        rows = defaultdict(list)
        for row, own in enumerate(cells):
            values = (name_of.get(cell, EMPTY) for name_of, cell in zip(namings, own, strict=True))
            rows[tuple(values)].append(row)
        if len(rows) > MOST_SUBSETS:
            raise ChisimError(
                f"--by {asked} makes {len(rows):,} groups, over the limit of {MOST_SUBSETS:,}"
            )
        in_order = sorted(rows, key=lambda values: [(x == EMPTY, natural_order(x)) for x in values])
        named = {_subset_name(x): np.array(rows[x]) for x in in_order}
        return cls(named, str(asked), periods[0] if len(periods) == 1 else None)


def cells_of(document: Document, positions: list[int]) -> Cells:
    """Return the document's cells in the columns that `By.positions_in` found."""
    cells = (document.others[position] for position in positions)
    return tuple(cell_text(cell) if isinstance(cell, list | dict) else cell for cell in cells)


@dataclass(frozen=True, kw_only=True)
class ShareTable:
    """Each class's share of each subset, with its interval."""

    subsets: Subsets
    labels: list[str]
    # These have an entry for each subset.
    sizes: list[int]
    counts: list[Array]  # the documents that were given each label
    shares: list[Shares]
    title: str = "Shares of the labels given"
    paragraph: str = ""  # for a methods section
    multilabel: bool = True  # if not, each subset's shares sum to 1

    @classmethod
    def plain(cls, subsets: Subsets, labels: list[str], given: Labels) -> "ShareTable":
        """Count the labels `given` (documents × labels) as they are, with no correction."""
        sizes = list(map(len, subsets.rows.values()))
        counts = [given[rows].sum(axis=0) for rows in subsets.rows.values()]
        shares = list(map(plain_shares, counts, sizes))
        return cls(subsets=subsets, labels=labels, sizes=sizes, counts=counts, shares=shares)

    def for_reading(self) -> "ShareTable":
        """Return the table without a class whose share is merely the rest."""
        shown = classes_to_show(self.labels, self.multilabel)
        columns = np.flatnonzero(np.isin(self.labels, shown))
        return replace(
            self,
            labels=shown,
            counts=[counts[columns] for counts in self.counts],
            shares=[Shares(*np.array(shares)[:, columns]) for shares in self.shares],
        )

    def in_percent(self) -> Table:
        """Return the shares as a table for a reader."""
        rows = [
            [Cell(group), Cell(label), figure(str(count)), *(figure(f"{100 * x:.2f}") for x in own)]
            for group, label, count, *own in self._rows()
        ]
        first = 0 if self.subsets.column else 1
        header = [self.subsets.column, "label", "documents", "share", "low", "high"][first:]
        note = "Documents are counted before any correction. Low and high are the 95% interval."
        title = f"{self.title}, in percent"
        return Table(title, header, [row[first:] for row in rows], notes=[note], name="shares")

    def sheet(self) -> Sheet:
        return Sheet(["group", "label", "documents", "share", "low", "high"], self._rows())

    def _rows(self) -> Iterator[Row]:
        for name, counts, shares in zip(self.subsets.rows, self.counts, self.shares, strict=True):
            columns = self.labels, counts.tolist(), *np.round(shares, 4).tolist()
            yield from ((name, *cells) for cells in zip(*columns, strict=True))


def position_in(file: DocumentFile, column: str, flag: str) -> int:
    """Find a column, by name or by number from 1, among the file's other columns."""
    name = file.aliases.get(name_key(column), cell_text(column))
    names = [label_form(other) for other in file.other_columns]
    if names.count(label_form(name)) > 1:
        raise ChisimError(f"{file.path} has several columns named '{name}': give a number")
    if label_form(name) in names:
        return names.index(label_form(name))
    if name.isdecimal() and int(name) - 1 in file.layout.other_positions:
        return file.layout.other_positions.index(int(name) - 1)
    hint = nearest_name(name, file.other_columns)
    raise ChisimError(f"{flag}: {file.path} has no column '{name}' beside the text; {hint}")


def _value_counts(column: Cells, sizes: list[int] | None) -> Counter[Any]:
    counts: Counter[Any] = Counter()
    for cell, size in zip(column, sizes or [1] * len(column), strict=True):
        if not is_blank(cell):
            counts[cell] += size
    return counts


def _periods_of_columns(counts: list[Counter[Any]], asked: By) -> list[str | None]:
    """Return the period by which to group each column, or None for one that holds no dates."""
    periods: list[str | None] = []
    for own, column in zip(counts, asked.columns, strict=True):
        if not are_days(own):
            periods.append(None)
        elif asked.per:
            periods.append(asked.per)
        else:
            days = _names_of_values(own, column, "day", asked.date_order)
            periods.append("day" if len(set(days.values())) <= _MOST_DAYS else "month")
    # Years and Unix times look like any numbers, so only --per says that they are dates.
    if asked.per and not any(periods):
        periods[-1] = asked.per
    return periods


def _names_of_values(
    counts: Counter[Any], column: str, per: str | None, date_order: str | None
) -> dict[Any, str]:
    """Map each value of a column to the name of its subset."""
    try:
        return periods_of(counts, per, date_order) if per else usual_spellings(counts)
    except ChisimError as error:
        raise ChisimError(f"--by {column}: {error}") from error


def _subset_name(values: tuple[str, ...]) -> str:
    """Join several columns' values with semicolons, and quote any value that holds one."""
    if len(values) == 1:
        return values[0]
    return ";".join(f'"{value}"' if ";" in value else value for value in values)


def usual_spellings(counts: Counter[Any]) -> dict[Any, str]:
    """Map values that differ only in case or form to their commonest spelling."""
    usual: dict[str, str] = {}
    for cell, _ in counts.most_common():
        usual.setdefault(label_form(cell_text(cell)), cell_text(cell))
    return {cell: usual[label_form(cell_text(cell))] for cell in counts}
