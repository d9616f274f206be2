"""`--on`: turn columns of words, numbers and dates into the terms of a regression."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.analysis.intervals import effective_size
from chisim_cli.analysis.regression import FEWEST_LABELS
from chisim_cli.base.arrays import Array, Rows
from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.strings import natural_order
from chisim_cli.base.terminal import note
from chisim_cli.files.dates import are_days, day_part, first_day, periods_of
from chisim_cli.files.documents.columns import cell_text
from chisim_cli.files.documents.labels import is_error
from chisim_cli.files.numbers import is_number, numbers_of
from chisim_cli.jobs.subsets import usual_spellings

INTERCEPT = "(intercept)"
MOST_TERMS = 200  # bounds the time and memory of a regression

# Among numbers or dates, these stand for a missing value. Among words they may be values.
_MISSING = {"na", "n/a", "n.a.", "nan", "nat", "null", "none", "missing", ".", "-", "–", "?"}
# These dates look like numbers: 20240331, 03.2024 and 2024.03.
_YEAR, _MONTH = r"(19|20)\d\d", "(0[1-9]|1[0-2])"
_NUMERIC_DATE = re.compile(rf"{_YEAR}{_MONTH}[0-3]\d|({_MONTH}|\d)\.{_YEAR}|{_YEAR}\.{_MONTH}")
# A spreadsheet's day numbers and Unix times could be any amounts, so the column's name must tell.
_COUNTED_TIME = re.compile(r"([1-6]\d{4}|\d{9,10}|\d{12,13})([.,]\d+)?")
_NAME_OF_DATES = re.compile("(?<![a-z])date|timestamp|created", re.IGNORECASE)
_TRUTH_VALUES = {"false": 0.0, "true": 1.0}
_DAYS_IN_YEAR = 365.25
_FAR_FROM_ZERO = 10_000  # standard deviations; such numbers are centred, or precision is lost
_LOOKED_AT = 25  # the commonest values, which decide whether a column holds dates
# A term is collinear with others if they leave less than this share of its variance unexplained.
_LEAST_OWN_VARIANCE = 1e-4


@dataclass(frozen=True)
class Column:
    """A column's value for each document, which is NaN where it is missing."""

    name: str
    values: Array  # numbers, or years for dates, or positions in `levels` for words
    levels: list[str] | None = None
    holds_dates: bool = False


class Term(NamedTuple):
    name: str
    values: Array  # for each document of the regression

    @property
    def is_indicator(self) -> bool:
        """Whether it compares two sets of documents, and so has no unit of its own."""
        return bool(np.isin(self.values, (0, 1)).all())


class Labelled(NamedTuple):
    """Which documents have a random label, counted so that those of one group are one."""

    units: Array  # a number for each document, which is −1 if it has no random label
    noun: str  # what messages call the units
    chances: Array  # each document's probability of having been drawn

    def among(self, rows: Rows) -> int:
        return len(np.setdiff1d(self.units[rows], [-1]))

    def are_too_few_among(self, rows: Rows) -> bool:
        """Say whether the labels are too few, or are worth too few for their unequal chances."""
        if self.among(rows) < FEWEST_LABELS:
            return True
        answered = rows[self.units[rows] >= 0]
        return round(effective_size(1 / self.chances[answered])) < FEWEST_LABELS


class Design(NamedTuple):
    """The documents and terms of a regression."""

    rows: Rows
    terms: list[Term]  # the intercept first
    withheld: list[str]  # the names of the terms that have too few labels
    meanings: list[str]  # a sentence on each column's coefficients
    left_out: list[str]  # sentences on the documents that are not among the `rows`

    def matrix(self) -> Array:
        return np.column_stack([term.values for term in self.terms])


def read_column(name: str, cells: Sequence[Any], date_order: str | None) -> Column:
    """Read a column as dates or numbers if most of its cells are, and else as words."""
    texts = ["" if is_error(cell) else cell_text(cell) for cell in cells]
    counts = Counter(filter(None, texts))
    present = Counter({x: n for x, n in counts.items() if x.casefold() not in _MISSING})
    if not present:
        raise ChisimError(f"--on {name}: the column is empty")
    n_numbers = sum(n for text, n in present.items() if is_number(text))
    levels = None
    try:
        if holds_dates := _are_dates(name, present):
            value_of = _years_of(present, date_order)
        elif all(text.casefold() in _TRUTH_VALUES for text in present):
            value_of = {text: _TRUTH_VALUES[text.casefold()] for text in present}
        elif 2 * n_numbers > present.total():
            value_of = numbers_of(present)
        else:
            spellings = usual_spellings(counts)
            levels = sorted(set(spellings.values()), key=natural_order)
            position = {level: float(number) for number, level in enumerate(levels)}
            value_of = {text: position[level] for text, level in spellings.items()}
    except ChisimError as error:
        raise ChisimError(f"--on {name}: {error}") from error
    if levels and len(levels) > MOST_TERMS:
        raise ChisimError(
            f"--on {name}: the column has {len(levels):,} different words, over the limit of"
            f" {MOST_TERMS}. If they are authors or the like, give it as --group-column instead"
        )
    if doubtful := [level for level in levels or () if level.casefold() in _MISSING]:
        note(
            f"Note: --on {name}: {listed(map(repr, doubtful))} counts as a value like any other."
            " If it stands for a missing value, empty those cells"
        )
    return Column(name, np.array([value_of.get(x, np.nan) for x in texts]), levels, holds_dates)


def design_of(columns: list[Column], labelled: Labelled, unusable: dict[str, Array]) -> Design:
    """Return the regression on the columns, without the documents that it cannot use.

    `unusable` has masks of further documents to leave out, each under its reason.
    """
    missing = {f"have no value of {column.name}": np.isnan(column.values) for column in columns}
    rows = np.arange(len(labelled.units))
    notes = []
    for reason, applies in [*unusable.items(), *missing.items()]:
        if n_left_out := applies[rows].sum():
            notes.append(f"{n_left_out:,} documents {reason}, and are left out.")
        rows = rows[~applies[rows]]
    if (n_labels := labelled.among(rows)) < 2 * FEWEST_LABELS:
        raise ChisimError(
            " ".join([*notes, f"There are only {n_labels} {labelled.noun} to regress on."])
            + f" It takes at least {2 * FEWEST_LABELS}, and usually some hundreds"
        )

    kept, withheld = _with_enough_labels(columns, rows, labelled)
    if withheld:
        lacking = f"There are fewer than {FEWEST_LABELS} {labelled.noun} for {listed(withheld, 8)}"
        if np.ptp(labelled.chances[labelled.units >= 0]) > 0:
            lacking += " (allowing for their unequal chances)"
        if 2 * len(kept) < len(rows) or any(np.ptp(x.values[kept]) == 0 for x in columns):
            raise ChisimError(
                f"{lacking}, which leaves too little to compare. Merge those values, or label more"
                " of them with `chisim label FILE --by COLUMN`"
            )
        notes.append(
            f"{lacking}, so the {len(rows) - len(kept):,} documents with those values are left out."
        )

    terms = [Term(INTERCEPT, np.ones(len(kept)))]
    meanings = []
    for column in columns:
        own, meaning = _terms_of(column, column.values[kept])
        terms += own
        meanings.append(meaning)
    if len(terms) > MOST_TERMS:
        raise ChisimError(f"--on: there are {len(terms):,} terms, over the limit of {MOST_TERMS}")
    _require_independent(terms, np.arange(len(kept)), "")
    _require_independent(
        terms, np.flatnonzero(labelled.units[kept] >= 0), " among the labelled rows"
    )
    return Design(kept, terms, withheld, meanings, notes)


def _are_dates(name: str, counts: Counter[str]) -> bool:
    def is_date(text: str) -> bool:
        if is_number(text):
            return False
        try:
            return are_days([text]) or bool(periods_of([text], "month", "dmy"))
        except ChisimError:
            return False

    commonest = [text for text, _ in counts.most_common(_LOOKED_AT)]
    are_numeric = all(map(_NUMERIC_DATE.fullmatch, commonest))
    if _NAME_OF_DATES.search(name):
        are_numeric |= all(map(_COUNTED_TIME.fullmatch, commonest))
    return are_numeric or 2 * sum(map(is_date, commonest)) > len(commonest)


def _years_of(texts: Collection[str], date_order: str | None) -> dict[str, float]:
    """Return each date as the years since the calendar began."""
    day_of = {text: day_part(text, date_order) for text in texts}
    days = set(day_of.values())
    per = "day" if are_days(days) else "month"
    periods = periods_of(days, per, date_order)
    return {
        x: first_day(periods[day], per).toordinal() / _DAYS_IN_YEAR for x, day in day_of.items()
    }


def _day_of(years: float) -> date:
    return date.fromordinal(round(years * _DAYS_IN_YEAR))


def _with_enough_labels(
    columns: list[Column], rows: Rows, labelled: Labelled
) -> tuple[Rows, list[str]]:
    """Return the rows whose every level has enough labels, and the names of the other levels."""
    withheld = []
    n_before = 0
    while n_before != len(rows):  # leaving out one level takes labels from the others
        n_before = len(rows)
        for column in columns:
            values = np.unique(column.values[rows])
            if column.levels is None and len(values) != 2:  # two numbers, as 0 and 1, are levels
                continue
            for value in values:
                has_it = column.values[rows] == value
                if labelled.are_too_few_among(rows[has_it]):
                    withheld.append(_level_name(column, value))
                    rows = rows[~has_it]
    return rows, withheld


def _level_name(column: Column, value: float) -> str:
    if column.holds_dates:
        return f"{column.name}={_day_of(value)}"
    return f"{column.name}={column.levels[int(value)] if column.levels else f'{value:g}'}"


def _terms_of(column: Column, values: Array) -> tuple[list[Term], str]:
    """Return a column's terms, and a sentence on what their coefficients mean."""
    name = column.name
    if np.ptp(values) == 0:
        raise ChisimError(f"--on {name}: every document has the same value, so none can differ")
    if column.holds_dates:
        first, middle, last = map(_day_of, (values.min(), values.mean(), values.max()))
        term = Term(f"{name} (per year)", values - values.mean())
        meaning = f"is the change in a year, counted from {middle}"
        return [term], f"The trend of {name}, which runs from {first} to {last}, {meaning}."
    if column.levels is None:
        term = Term(name, values)
        span = f"between {values.min():.12g} and {values.max():.12g}"
        meaning = f"is the change for each unit more, {span}"
        if term.is_indicator:
            meaning = "compares 1 with 0"
        elif abs(values.mean()) > _FAR_FROM_ZERO * values.std():
            meaning += f", counted from {values.mean():.12g}"
            term = term._replace(values=values - values.mean())
        return [term], f"The coefficient of {name} {meaning}."
    levels, counts = np.unique(values, return_counts=True)
    commonest = levels[counts.argmax()]
    terms = [Term(_level_name(column, x), values == x) for x in levels if x != commonest]
    return terms, f"The values of {name} are compared with {_level_name(column, commonest)}."


def _require_independent(terms: list[Term], rows: Rows, where: str) -> None:
    """Refuse terms of which one follows from those before it, in these rows."""
    advice = "Leave one of them out" + (", or label more" if where else "")
    if len(rows) < len(terms) + FEWEST_LABELS:
        raise ChisimError(f"{len(rows):,} random labels are too few for {len(terms)} terms")
    values = np.column_stack([term.values[rows] for term in terms[1:]]).astype(float)
    if (is_constant := np.ptp(values, axis=0) == 0).any():
        name = terms[is_constant.argmax() + 1].name
        raise ChisimError(f"--on: {name} has only one value{where}. Label more")
    values -= values.mean(axis=0)
    _, triangle = np.linalg.qr(values / np.linalg.norm(values, axis=0))
    if (is_collinear := np.diag(triangle) ** 2 < _LEAST_OWN_VARIANCE).any():
        term = is_collinear.argmax()
        parts = np.abs(np.linalg.solve(triangle[:term, :term], triangle[:term, term]))
        others = [terms[i + 1].name for i in np.flatnonzero(parts > parts.max() / 100)]
        raise ChisimError(
            f"--on: the columns are collinear{where}: {terms[term + 1].name} follows from"
            f" {listed(others, 5)}, so their effects cannot be told apart. {advice}"
        )
