"""Reading Excel workbooks, with each cell as the spreadsheet shows it."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from chisim_cli.base.errors import ChisimError, listed, nearest_name, opening
from chisim_cli.files.documents.columns import Columns, cell_text
from chisim_cli.files.readers.content import Content, require_unpackable
from chisim_cli.files.sheet import (
    Row,
    Sheet,
    UnsavedFormula,
    find_header,
    sheet_under_header,
    width,
)

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
# A program that cannot calculate asks for this, and may store 0 for each formula until then.
_UNCALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')


def read_xlsx(file: Content, columns: Columns) -> Sheet:
    """Read the sheet that the user named, or else the one visible sheet that has the columns."""
    content, path = file.whole(), file.path
    with opening(path, "an xlsx workbook"):
        entries = zipfile.ZipFile(io.BytesIO(content)).filelist
        require_unpackable(sum(entry.file_size for entry in entries), path)
        with warnings.catch_warnings(action="ignore"):  # about styles, which don't matter here
            found = _worksheets(content, path, columns.sheet)
            sheets = {title: _as_sheet(rows, columns) for title, rows in found if rows}
    most = max((columns.count_named(sheet.header) for sheet in sheets.values()), default=0)
    best = [title for title, sheet in sheets.items() if columns.count_named(sheet.header) == most]
    if most and len(best) > 1:
        raise ChisimError(
            f"{path}: several sheets hold documents ({listed(best)}): name one with --sheet"
        )
    if not best:
        return Sheet([], [])
    sheet = sheets[best[0]]
    if len(sheets) > 1:
        sheet.notes.insert(0, f"took the sheet '{best[0]}'")
    return sheet


def _as_sheet(rows: list[Row], columns: Columns) -> Sheet:
    start = find_header(rows, columns)
    return sheet_under_header(rows, start, rows[start + 1 :], max(map(len, rows[max(start, 0) :])))


def _worksheets(content: bytes, path: Path, wanted: str | None) -> Iterator[tuple[str, list[Row]]]:
    """Yield the title and the rows of each sheet that may hold the documents."""
    book = _opened(content, values=True)
    is_calculated = not _UNCALCULATED.search(book.archive.read(book.parser.workbook_part_name))
    for sheet in _chosen(book.wb.worksheets, path, wanted):
        # openpyxl's read-only mode reports no merged cells, nor whether there are formulas.
        with sheet._get_source() as source:
            xml = source.read()
        cells = _cells(sheet)
        if _FORMULA.search(xml):
            formulas = _cells(_opened(content, values=False).wb[sheet.title])
            result = partial(_result, is_calculated=is_calculated)
            shown = (list(map(result, *pair)) for pair in zip(cells, formulas, strict=True))
        else:
            shown = (list(map(_value, row)) for row in cells)
        rows: list[Row] = [row[: width(row)] or () for row in shown]
        while rows and not rows[-1]:
            rows.pop()
        for cell_range in _MERGED.findall(xml):
            _fill_down(rows, cell_range.decode())
        yield sheet.title, rows


def _opened(content: bytes, values: bool) -> Any:
    """Return openpyxl's reader of the workbook. Without `values`, cells hold their formulas."""
    from openpyxl.cell.text import Text
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
    from openpyxl.xml.functions import iterparse

    class Reader(ExcelReader):
        def read_strings(self) -> None:
            """Keep the strings as stored. openpyxl's own method undoes one kind of escape only."""
            if part := self.package.find(SHARED_STRINGS):
                for _, node in iterparse(self.archive.open(part.PartName[1:])):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()

    reader = Reader(io.BytesIO(content), read_only=True, data_only=values)
    reader.read()
    return reader


def _chosen(sheets: list[Any], path: Path, wanted: str | None) -> list[Any]:
    """Return the sheet that is `wanted`, by name or by number, or else all visible ones.

    The name may be meant for another file of the same call, so a lone sheet is always taken.
    """
    if wanted is None or len(sheets) == 1:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    by_name = {str(number): sheet for number, sheet in enumerate(sheets, start=1)}
    by_name |= {cell_text(sheet.title).casefold(): sheet for sheet in sheets}
    if found := by_name.get(cell_text(wanted).casefold()):
        return [found]
    hint = nearest_name(wanted, [sheet.title for sheet in sheets])
    raise ChisimError(f"{path} has no sheet '{wanted}'; {hint}")


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # the stated size counts cells that only have a format
    return sheet.iter_rows()


def _value(cell: Any) -> Any:
    """Return what the cell shows: a number formatted as 000 reads as 007."""
    if isinstance(cell.value, str):
        from openpyxl.utils.escape import unescape

        return unescape(cell.value).replace("\r\n", "\n")
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def _result(cell: Any, as_typed: Any, is_calculated: bool) -> Any:
    """Return what a cell shows, or an `UnsavedFormula` if its formula's result is not stored."""
    is_missing = cell.value is None or (cell.value == 0 and not is_calculated)
    if as_typed.data_type == "f" and cell.data_type == "n" and is_missing:  # "" is of another type
        return UnsavedFormula(getattr(as_typed.value, "text", as_typed.value))
    return _value(cell)


def _fill_down(rows: list[Row], cell_range: str) -> None:
    """Copy a merged cell's value, which is stored in its first row, to its other rows."""
    from openpyxl.utils import range_boundaries

    column, first, _, last = range_boundaries(cell_range)  # from 1
    if first > len(rows) or column > len(rows[first - 1]):
        return
    for number in range(first, min(last, len(rows))):
        if rows[number]:
            filled = [*rows[number], *[None] * (column - len(rows[number]))]
            filled[column - 1] = rows[first - 1][column - 1]
            rows[number] = filled
