"""Delimited text, JSON Lines and xlsx, each as a header and rows of cells."""

import csv
import io
import json
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from chisim_cli.corpora.columns import Columns, cell_text
from chisim_cli.corpora.plain_text import read_text
from chisim_cli.errors import ChisimError

Row = list[Any]

_HEADER_ROWS = 50  # how far down the header may be, under titles
_DIALECTS: list[dict[str, Any]] = [
    *({"delimiter": delimiter, "skipinitialspace": True} for delimiter in ",;\t|"),
    {"delimiter": "\t", "quoting": csv.QUOTE_NONE},  # most programs write TSV without quoting
]


@dataclass(frozen=True)
class Sheet:
    header: Row
    rows: list[Row]
    problem: str = ""


def read_delimited(path: Path, columns: Columns) -> Sheet:
    """The separator is the one under which the header looks most like one."""
    text = read_text(path)
    csv.field_size_limit(2**31 - 1)

    def header_fit(dialect: dict[str, Any]) -> tuple[int, int]:
        top = list(islice(csv.reader(io.StringIO(text), **dialect), _HEADER_ROWS))
        return _fit(top[_header_position(top, columns)], columns) if top else (0, 0)

    fits = [header_fit(dialect) for dialect in _DIALECTS]
    failed, is_csv = [], path.suffix.lower() == ".csv"
    for dialect, fit in zip(_DIALECTS, fits, strict=True):
        # A one-column header fits every separator, but tells nothing in favour of bare quotes.
        if fit == max(fits) and ("quoting" not in dialect or fit[1] > 1 or not is_csv):
            sheet = _parse(text, dialect, columns)
            if not sheet.problem:
                return sheet
            failed.append(sheet)
    columns.position("text", failed[0].header, path)
    raise ChisimError(f"{path}:{failed[0].problem}")


def _parse(text: str, dialect: dict[str, Any], columns: Columns) -> Sheet:
    reader = csv.reader(io.StringIO(text), strict=True, **dialect)
    rows: list[Row] = []
    lines, problem = [1], ""
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error:
        problem = f'{lines[-1]}: a quoted cell is not closed properly; inside one, write " as ""'
    start = _header_position(rows, columns)
    header = rows[start] if rows else []
    for row, line in zip(rows[start:], lines[start:], strict=False):
        if not problem and _width(row) > len(header):
            problem = (
                f"{line}: {_width(row)} cells under a header of {len(header)};"
                f" put quotes around a text that contains {dialect['delimiter']!r}"
            )
    return Sheet(header, rows[start + 1 :], problem)


def read_xlsx(path: Path, columns: Columns) -> Sheet:
    """The one visible sheet that has the columns."""
    sheets = {}
    for title, rows in _worksheets(path):
        start = _header_position(rows, columns)
        sheets[title] = Sheet(rows[start] if rows else [], rows[start + 1 :])
    most = max((columns.recognised(sheet.header) for sheet in sheets.values()), default=0)
    best = [title for title, sheet in sheets.items() if columns.recognised(sheet.header) == most]
    if most and len(best) > 1:
        raise ChisimError(
            f"{path}: several sheets hold documents ({', '.join(best)}): save one of them alone"
        )
    return sheets[best[0]] if best else Sheet([], [])


def _worksheets(path: Path) -> Iterator[tuple[str, list[Row]]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which don't matter here
            workbook = openpyxl.load_workbook(path, data_only=True)
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise ChisimError(f"{path} cannot be opened as an xlsx workbook: {error}") from error
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, [[_shown(cell) for cell in row] for row in sheet.iter_rows()]


def _shown(cell: Any) -> Any:
    """A number formatted as 000 reads as it shows: 007."""
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def read_json_lines(path: Path, columns: Columns) -> Sheet:
    records = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_int=str, parse_float=str, parse_constant=lambda _: None)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise ChisimError(f"{path}:{number}: each line must be one whole JSON object")
        records.append({cell_text(key).casefold(): value for key, value in record.items()})
    header = list(dict.fromkeys(key for record in records for key in record))
    return Sheet(header, [[record.get(key) for key in header] for record in records])


def _header_position(rows: list[Row], columns: Columns) -> int:
    """The first row that names the most columns, or else the first of the usual width."""
    top = rows[:_HEADER_ROWS]
    fits = [_fit(row, columns) for row in top]
    if most := max((named for named, _ in fits), default=0):
        # A title of one cell, such as "Text", gives way to a header that is wider.
        return max(range(len(top)), key=lambda i: (fits[i][0] == most, fits[i][1] > 1))
    usual = Counter(width for _, width in fits if width).most_common(1)
    return next((i for i, (_, width) in enumerate(fits) if usual and width == usual[0][0]), 0)


def _fit(row: Row, columns: Columns) -> tuple[int, int]:
    return columns.recognised(row), _width(row)


def _width(row: Row) -> int:
    """The number of cells, up to the last that isn't empty."""
    filled = (
        i for i in range(len(row), 0, -1) if row[i - 1] is not None and str(row[i - 1]).strip()
    )
    return next(filled, 0)
