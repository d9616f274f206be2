"""`--by` and `--per`: the documents in subsets, by a column's value or by the period of a date."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, fields
from datetime import date
from typing import Any

import numpy as np

from chisim_cli.arrays import Rows
from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.files.dates import ORDERS, PERIODS, are_days, first_day, periods_of
from chisim_cli.files.documents.columns import cell_text, is_blank, name_key
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.labels import label_form
from chisim_cli.strings import natural_order

EMPTY = "(empty)"
MOST_SUBSETS = 10_000
_MOST_DAYS = 62  # without --per, more are taken by the month


@dataclass(frozen=True, kw_only=True)
class By:
    """The options, as they are given."""

    by: str | None = None
    per: str | None = None
    date_order: str | None = None

    def __post_init__(self) -> None:
        if self.by is None and (self.per or self.date_order):
            raise ChisimError("--per and --date-order need --by COLUMN, the column of dates")
        for value, valid in ((self.per, PERIODS), (self.date_order, ORDERS)):
            if value and value not in valid:
                raise ChisimError(f"unknown value '{value}'; {nearest_name(value, valid)}")

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> "By":
        """Those among a caller's options, from which they are removed."""
        return cls(**{field.name: given.pop(field.name, None) for field in fields(cls)})

    def position_in(self, file: DocumentFile) -> int | None:
        """Of the column among a document's `others`."""
        if self.by is None:
            return None
        name = file.aliases.get(name_key(self.by), cell_text(self.by))
        names = [label_form(column) for column in file.other_columns]
        if names.count(label_form(name)) > 1:
            raise ChisimError(f"{file.path} has several columns named '{name}': give a number")
        if label_form(name) in names:
            return names.index(label_form(name))
        if name.isdecimal() and int(name) - 1 in file.layout.other_positions:
            return file.layout.other_positions.index(int(name) - 1)
        hint = nearest_name(name, file.other_columns)
        raise ChisimError(f"--by: {file.path} has no column '{name}' beside the text; {hint}")


@dataclass(frozen=True)
class Subsets:
    rows: dict[str, Rows]  # by name, in order
    column: str = ""
    per: str | None = None  # if they are periods

    def first_days(self) -> dict[str, date]:
        """Of those subsets that are periods."""
        return {x: first_day(x, self.per) for x in self.rows if self.per and x != EMPTY}

    @classmethod
    def of(cls, cells: list[Any], asked: By, sizes: list[int] | None = None) -> "Subsets":
        """From each document's cell in the column; or from cells that stand for `sizes` of them."""
        cells = list(map(hashable, cells))
        counts: Counter[Any] = Counter()
        for cell, size in zip(cells, sizes or [1] * len(cells), strict=True):
            if not is_blank(cell):
                counts[cell] += size
        per = asked.per
        try:
            if not per and are_days(counts):
                n_days = len(set(periods_of(counts, "day", asked.date_order).values()))
                per = "day" if n_days <= _MOST_DAYS else "month"
            name_of = periods_of(counts, per, asked.date_order) if per else _usual_spellings(counts)
        except ChisimError as error:
            raise ChisimError(f"--by {asked.by}: {error}") from error
        rows = defaultdict(list)
        for row, cell in enumerate(cells):
            rows[name_of.get(cell, EMPTY)].append(row)
        if len(rows) > MOST_SUBSETS:
            raise ChisimError(
                f"--by {asked.by} makes {len(rows):,} groups, over the limit of {MOST_SUBSETS:,}"
            )
        in_order = sorted(rows, key=lambda name: (name == EMPTY, natural_order(name)))
        return cls({name: np.array(rows[name]) for name in in_order}, str(asked.by), per)


def hashable(cell: Any) -> Hashable:
    return cell_text(cell) if isinstance(cell, list | dict) else cell


def subsets_of(documents: list[Document], position: int | None, asked: By) -> Subsets:
    """`position` is what `asked.position_in` gave for their file."""
    if position is None:
        return Subsets({"": np.arange(len(documents))})
    return Subsets.of([document.others[position] for document in documents], asked)


def _usual_spellings(counts: Counter[Any]) -> dict[Any, str]:
    """Values that differ only in case or form go by the commonest, as labels do."""
    usual: dict[str, str] = {}
    for cell, _ in counts.most_common():
        usual.setdefault(label_form(cell_text(cell)), cell_text(cell))
    return {cell: usual[label_form(cell_text(cell))] for cell in counts}
