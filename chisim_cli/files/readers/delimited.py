"""Reading CSV and TSV files, whose separator and quotes are found by trying each usual kind."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.readers.text import LONGEST_LINE, Text, lines_of
from chisim_cli.files.sheet import (
    HEADER_ROWS,
    Row,
    Sheet,
    find_header,
    most_common,
    sheet_under_header,
    width,
)

_BARE_ADVICE = "if quotes are part of the texts, give --quote none"
_SINGLE_ADVICE = 'if cells are in single quotes, give --quote "\'"'

# A cell that holds a quote is two of these. A block of the file may end inside one.
_QUOTED = r'"[^"]*+(?:"|\Z)'
_QUOTED_HEADER = re.compile(r'^"[^"\n]*"(?:[,;\t]"[^"\n]*")*$', re.MULTILINE)
_BARE_NA = re.compile(r"NA(?<![^,;\t\n]NA)(?![^,;\t\n])")
_NOT_STRINGS = re.compile(rf"{_QUOTED}|\b(?:NA|NaN|Inf|TRUE|FALSE)\b|\de[-+]\d")
_QUOTED_OR_NA = re.compile(rf"({_QUOTED})|\bNA\b")
_TOP = 2**16  # characters at the start, in which the signs of a file from R are sought


def read_delimited(text: Text, columns: Columns) -> Sheet:
    """Read a table by the first of the best-fitting dialects under which its rows are sound."""
    csv.field_size_limit(LONGEST_LINE)
    path = text.content.path
    table = _WithoutMissingValues(text)
    dialects = _best_dialects(table.head, path, columns)
    # A long file is read twice only where its head leaves the dialect open.
    tries_all = text.content.is_whole or (len(dialects) > 1 and text.content.is_repeatable)

    def tried(dialect: _Dialect) -> tuple[_Reading, ChisimError | None]:
        reading = _Reading(dialect, columns, path)
        lines = table.lines() if tries_all else lines_of(table.head)
        return reading, reading.problem(lines, may_be_cut=not tries_all)

    failed = []
    for reading, problem in map(tried, dialects):
        if problem:
            failed.append((reading, problem))
            continue
        _refuse_single_quotes(reading.dialect, path, columns)
        sheet = reading.sheet(table.lines(), tries_all)
        is_tsv = reading.dialect.separator == "\t" and len(sheet.header) > 1
        if is_tsv and reading.merged_lines and not columns.quote:  # its quotes may be plain text
            bare, problem = tried(replace(reading.dialect, quote=None))
            if not problem:
                sheet = bare.sheet(table.lines(), tries_all)
                sheet.notes.append(f"kept the quotes of lines {reading.merged_lines} as text")
                return sheet
        return sheet if columns.quote else replace(sheet, rows=_noting_merges(sheet, reading))
    (first, problem), *_ = failed
    _refuse_single_quotes(first.dialect, path, columns)
    columns.positions("text", first.sheet([], tries_all).header, path)
    raise problem


class _WithoutMissingValues:
    """A file's text without the bare NA that R writes for an empty cell.

    R puts every string in quotes, so only in such a file is a bare NA known to be no text. Any
    other file stays as it is.
    """

    def __init__(self, text: Text) -> None:
        self._text = text
        self.head = self._cleaned(text.head, is_in_quotes=False)

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(map(lines_of, self._blocks()))

    def _blocks(self) -> Iterator[str]:
        is_in_quotes = False
        for block in self._text.blocks():
            yield self._cleaned(block, is_in_quotes)
            if block.count('"') % 2:
                is_in_quotes = not is_in_quotes

    def _cleaned(self, block: str, is_in_quotes: bool) -> str:
        """Remove the bare NAs of a block. `is_in_quotes` says if it begins in a quoted cell."""
        if not (self._quoted_header and _BARE_NA.search(block) and self._quotes_every_string):
            return block
        opening = '"' if is_in_quotes else ""
        return _QUOTED_OR_NA.sub(r"\1", opening + block).removeprefix(opening)

    @cached_property
    def _quoted_header(self) -> re.Match[str] | None:
        header = _QUOTED_HEADER.search(self._text.head, 0, _TOP)
        is_near_top = header and self._text.head.count("\n", 0, header.start()) <= HEADER_ROWS
        return header if is_near_top else None

    @cached_property
    def _quotes_every_string(self) -> bool:
        """Whether no letter stands outside quotes, except in numbers and in R's constants."""
        assert self._quoted_header
        table = self._text.head[self._quoted_header.start() :]
        return not re.search(r"[^\W\d]", _NOT_STRINGS.sub("", table))


@dataclass(frozen=True)
class _Dialect:
    """A separator and a quote, with the start of the file on which they are tried."""

    text: str  # the file's head
    separator: str
    quote: str | None

    def reader(self, lines: Iterable[str], strict: bool = True) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=bool(self.quote),
            strict=strict,
        )

    def top(self) -> list[Row]:
        """Return the first rows, among which the header is sought."""
        return list(islice(self.reader(lines_of(self.text), strict=False), HEADER_ROWS))

    def fit(self, columns: Columns) -> tuple[float, int]:
        """Return how well this dialect suits the file, and then a number that breaks ties.

        These are how many columns the header names, and its width. Where no name can help, they are
        the share of the rows that have the usual width, and a preference for tabs.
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
        return columns.count_named(header), width(header)

    def has_single_quotes(self, line: str) -> bool:
        edge = re.escape(self.separator)
        return bool(re.search(rf"(^|{edge}) *'.*' *({edge}|$)", line)) and line.count("'") > 1


class _Reading:
    """One attempt to read a file under one dialect, and what that has shown so far."""

    def __init__(self, dialect: _Dialect, columns: Columns, path: Path) -> None:
        self.dialect = dialect
        self.merged_lines = ""  # lines that quotes make one row, though each looks like a row
        self.widest = 0
        self._path = path
        self._top = top = dialect.top()
        self._start = start = find_header(top, columns)
        if start < 0:
            self._header_width = most_common([len(row) for row in top if width(row)])
            return
        if _has_row_names(dialect, top, start):
            top[start] = ["row name" if columns.matches("id", top[start]) else "id", *top[start]]
        self._header_width = len(top[start]) if top else 0

    def rows(self, lines: Iterable[str], may_be_cut: bool = False) -> Iterator[Row]:
        """Yield the rows below the header. If `may_be_cut`, the lines may end inside quotes."""
        reader = self.dialect.reader(lines)
        line = 1
        try:
            for _ in islice(reader, self._start + 1):
                line = reader.line_num + 1
            for row in reader:
                # One empty cell too many is only a separator at the end of the line.
                if len(row) > self.widest and (row[-1] or len(row) > self.widest + 1):
                    self._widen(row, line)
                if reader.line_num > line and not self.merged_lines and self._looks_like_rows(row):
                    self.merged_lines = f"{line} to {reader.line_num}"
                line = reader.line_num + 1
                yield row
        except csv.Error as error:
            if not (may_be_cut and "end of data" in str(error)):
                problem = 'a quoted cell is not closed properly; inside one, write " as "", or'
                raise ChisimError(f"{self._path}:{line}: {problem} {_BARE_ADVICE}") from error

    def problem(self, lines: Iterable[str], may_be_cut: bool) -> ChisimError | None:
        """Read all rows and keep none. Return the first error, so that it shows before any work."""
        try:
            deque(self.rows(lines, may_be_cut), maxlen=0)
        except ChisimError as error:
            return error
        return None

    def sheet(self, lines: Iterable[str], is_measured: bool) -> Sheet:
        """Make the sheet. If `is_measured`, all rows were seen, so empty last columns can go."""
        size = min(self.widest, self._header_width) if is_measured else self._header_width
        return sheet_under_header(self._top, self._start, self.rows(lines), size)

    def _widen(self, row: list[str], line: int) -> None:
        """Record a row that is wider than any before, or refuse it if it exceeds the header."""
        self.widest = max(self.widest, width(row))
        if self.widest > self._header_width:
            separator = self.dialect.separator
            advice = f"put quotes around a text that contains {separator!r}"
            if self.dialect.has_single_quotes(separator.join(row)):
                advice += f", or {_SINGLE_ADVICE}"
            problem = f"{self.widest} cells under a header of {self._header_width}"
            raise ChisimError(f"{self._path}:{line}: {problem}; {advice}")

    def _looks_like_rows(self, row: list[str]) -> bool:
        """Tell whether each line of a row that spans several could be a row of its own."""
        separator = self.dialect.separator
        lines = [line for line in separator.join(row).split("\n") if line]
        return len(lines) > 1 and all(
            line.count(separator) == self._header_width - 1 for line in lines
        )


def _noting_merges(sheet: Sheet, reading: _Reading) -> Iterator[Row]:
    """Yield the rows, and then warn if quotes may have joined several of them into one."""
    yield from sheet.rows
    if reading.merged_lines:
        sheet.notes.append(f"lines {reading.merged_lines} are one row in quotes; {_BARE_ADVICE}")


def _best_dialects(head: str, path: Path, columns: Columns) -> list[_Dialect]:
    """Return the dialects that fit the file's head best, in the order in which to try them."""
    dialects = list(_dialects(head, columns))
    fits = [dialect.fit(columns) for dialect in dialects]
    best = [dialect for dialect, fit in zip(dialects, fits, strict=True) if fit == max(fits)]
    # A one-column header fits every separator, but tells nothing in favour of bare quotes.
    if max(fits)[1] <= 1 and ".csv" in path.name.lower():
        best = [dialect for dialect in best if dialect.quote] or best
    if max(fits)[0] == 0 and columns.no_header:  # one column, in which a comma is text
        best.sort(key=lambda dialect: dialect.separator != "\t")
    return best


def _dialects(text: str, columns: Columns) -> Iterator[_Dialect]:
    """Yield the dialects that the user's options allow."""
    for separator in columns.separator or ",;\t|":
        yield _Dialect(text, separator, None if columns.quote == "none" else columns.quote or '"')
    if not columns.quote and columns.separator in (None, "\t"):
        yield _Dialect(text, "\t", None)  # most programs write TSV without quoting


def _has_row_names(dialect: _Dialect, top: list[Row], start: int) -> bool:
    """Tell whether each row begins with a name that the header lacks, as R writes them."""
    rows = [row for row in top[start + 1 :] if row]
    if len(rows) < 2 or {len(row) for row in rows} != {len(top[start]) + 1}:
        return False
    names = {row[0] for row in rows}
    beginning = dialect.text[:_TOP]
    is_quoted = f'\n"{rows[0][0]}"{dialect.separator}' in beginning and beginning.startswith('"')
    return len(names) == len(rows) and (is_quoted or all(map(str.isdecimal, names)))


def _refuse_single_quotes(dialect: _Dialect, path: Path, columns: Columns) -> None:
    """Ask for `--quote` if most lines seem to have cells in single quotes."""
    lines = [line for line in islice(lines_of(dialect.text), HEADER_ROWS) if line.strip()]
    quoted = sum(dialect.has_single_quotes(line) for line in lines if len(line) < 10_000)
    if not columns.quote and quoted > max(1, 0.8 * (len(lines) - 1)):
        raise ChisimError(f"{path}: {_SINGLE_ADVICE}; or {_BARE_ADVICE}")
