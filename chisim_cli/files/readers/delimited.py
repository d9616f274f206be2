"""CSV and its kin: which separator and quotes a file has, and its rows."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.readers.plain_text import lines_of
from chisim_cli.files.sheet import (
    HEADER_ROWS,
    Row,
    Sheet,
    find_header,
    most_common,
    under_header,
    width,
)

_BARE_ADVICE = "if quotes are part of the texts, give --quote none"
_SINGLE_ADVICE = 'if cells are in single quotes, give --quote "\'"'
_QUOTED = r'"[^"]*+"'  # a cell with a quote in it is two of these
_QUOTED_HEADER = re.compile(r'^"[^"\n]*"(?:[,;\t]"[^"\n]*")*$', re.MULTILINE)
_BARE_NA = re.compile(r"NA(?<![^,;\t\n]NA)(?![^,;\t\n])")
_NOT_STRINGS = re.compile(rf"{_QUOTED}|\b(?:NA|NaN|Inf|TRUE|FALSE)\b|\de[-+]\d")


@dataclass(frozen=True)
class _Dialect:
    text: str
    separator: str
    quote: str | None

    def reader(self, strict: bool = True) -> Any:
        return csv.reader(
            lines_of(self.text),
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=bool(self.quote),
            strict=strict,
        )

    def top(self) -> list[Row]:
        return list(islice(self.reader(strict=False), HEADER_ROWS))

    def fit(self, columns: Columns) -> tuple[float, int]:
        """How well this dialect suits the file, and then a number that breaks ties.

        That is how many columns the header names, and its width. Where no name can help, it is the
        share of the rows that have one width, and tabs go first.
        """
        top = self.top()
        if not top:
            return 0, 0
        if columns.no_header or columns.is_by_position:
            widths = [len(row) for row in top if width(row)]
            usual = most_common(widths)
            share = widths.count(usual) / len(widths) if usual > 1 else 0
            return share, 3 if self.separator == "\t" else 2
        header = top[find_header(top, columns)]
        return columns.recognised(header), width(header)

    def has_single_quotes(self, line: str) -> bool:
        edge = re.escape(self.separator)
        return bool(re.search(rf"(^|{edge}) *'.*' *({edge}|$)", line)) and line.count("'") > 1


@dataclass(frozen=True)
class _Trial:
    sheet: Sheet
    problem: str = ""
    merged: str = ""  # lines that quotes make one row, though each looks like a row


def read_delimited(text: str, path: Path, columns: Columns) -> Sheet:
    """The separator is the one under which the header looks most like one."""
    csv.field_size_limit(2**31 - 1)
    dialects = list(_dialects(_without_missing_values(text), columns))
    fits = [dialect.fit(columns) for dialect in dialects]
    best = [dialect for dialect, fit in zip(dialects, fits, strict=True) if fit == max(fits)]
    # A one-column header fits every separator, but tells nothing in favour of bare quotes.
    if max(fits)[1] <= 1 and ".csv" in path.name.lower():
        best = [dialect for dialect in best if dialect.quote] or best
    if max(fits)[0] == 0 and columns.no_header:  # one column, in which a comma is text
        best.sort(key=lambda dialect: dialect.separator != "\t")
    trials = []
    for dialect in best:
        trial = _try(dialect, columns)
        trials.append(trial)
        if trial.problem:
            continue
        _refuse_single_quotes(dialect, path, columns)
        if not trial.merged or columns.quote:
            return trial.sheet
        if dialect.separator == "\t" and len(trial.sheet.header) > 1:
            bare = _try(replace(dialect, quote=None), columns)
            if not bare.problem:
                bare.sheet.notes.append(f"kept the quotes of lines {trial.merged} as text")
                return bare.sheet
        trial.sheet.notes.append(f"lines {trial.merged} are one row in quotes; {_BARE_ADVICE}")
        return trial.sheet
    _refuse_single_quotes(best[0], path, columns)
    columns.positions("text", trials[0].sheet.header, path)
    raise ChisimError(f"{path}:{trials[0].problem}")


def _without_missing_values(text: str) -> str:
    """R's `write.csv` quotes every string, so there a bare NA is an empty cell."""
    if '"' not in text or not _BARE_NA.search(text):
        return text
    header = _QUOTED_HEADER.search(text)
    if not header or text.count("\n", 0, header.start()) > HEADER_ROWS:
        return text
    titles, table = text[: header.start()], text[header.start() :]
    if re.search(r"[^\W\d]", _NOT_STRINGS.sub("", table)):  # then quotes tell nothing
        return text
    return titles + re.sub(rf"({_QUOTED})|\bNA\b", r"\1", table)


def _dialects(text: str, columns: Columns) -> Iterator[_Dialect]:
    for separator in columns.separator or ",;\t|":
        yield _Dialect(text, separator, None if columns.quote == "none" else columns.quote or '"')
    if not columns.quote and columns.separator in (None, "\t"):
        yield _Dialect(text, "\t", None)  # most programs write TSV without quoting


def _try(dialect: _Dialect, columns: Columns) -> _Trial:
    """Reads every row and keeps none, so that a fault shows before anything is done."""
    top = dialect.top()
    start = find_header(top, columns)
    if start < 0:
        allowed = most_common([len(row) for row in top if width(row)])
    else:
        if _has_row_names(dialect, top, start):
            top[start] = ["row name" if columns.matches("id", top[start]) else "id", *top[start]]
        allowed = len(top[start]) if top else 0
    reader = dialect.reader()
    line = 1
    widest = 0
    problem = ""
    merged = ""
    try:
        for number, row in enumerate(reader):
            if number > start and len(row) > widest:
                widest = max(widest, width(row))
            if widest > allowed:
                advice = f"put quotes around a text that contains {dialect.separator!r}"
                problem = f"{line}: {widest} cells under a header of {allowed}; {advice}"
                if dialect.has_single_quotes(dialect.separator.join(row)):
                    problem += f", or {_SINGLE_ADVICE}"
                break
            if reader.line_num > line and not merged and _look_like_rows(row, dialect, allowed):
                merged = f"{line} to {reader.line_num}"
            line = reader.line_num + 1
    except csv.Error:
        problem = f'{line}: a quoted cell is not closed properly; inside one, write " as "", or '
        problem += _BARE_ADVICE
    rows = islice(dialect.reader(), start + 1, None)
    return _Trial(under_header(top, start, rows, min(widest, allowed)), problem, merged)


def _has_row_names(dialect: _Dialect, top: list[Row], start: int) -> bool:
    """R leaves the header one cell short, and begins each row with a name: quoted, or a number."""
    rows = [row for row in top[start + 1 :] if row]
    if len(rows) < 2 or {len(row) for row in rows} != {len(top[start]) + 1}:
        return False
    names = {row[0] for row in rows}
    beginning = dialect.text[: 2**16]
    is_quoted = f'\n"{rows[0][0]}"{dialect.separator}' in beginning and beginning.startswith('"')
    return len(names) == len(rows) and (is_quoted or all(map(str.isdecimal, names)))


def _look_like_rows(row: list[str], dialect: _Dialect, size: int) -> bool:
    lines = [line for line in dialect.separator.join(row).split("\n") if line]
    return all(line.count(dialect.separator) == size - 1 for line in lines) and any(pairwise(lines))


def _refuse_single_quotes(dialect: _Dialect, path: Path, columns: Columns) -> None:
    lines = [line for line in islice(lines_of(dialect.text), HEADER_ROWS) if line.strip()]
    quoted = sum(dialect.has_single_quotes(line) for line in lines if len(line) < 10_000)
    if not columns.quote and quoted > max(1, 0.8 * (len(lines) - 1)):
        raise ChisimError(f"{path}: {_SINGLE_ADVICE}; or {_BARE_ADVICE}")
