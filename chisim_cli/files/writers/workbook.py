"""Rows as an Excel workbook, in which users' text stays text."""

import io
import re
from datetime import date, time, timedelta
from decimal import Decimal
from typing import IO, Any

from chisim_cli.errors import ChisimError
from chisim_cli.files.sheet import Sheet
from chisim_cli.files.writers.csv_rows import plain_value
from chisim_cli.terminal import note

_MOST_ROWS = 2**20 - 1
_MOST_CHARACTERS = 32_767  # in a cell
_INEXACT = 10**15  # Excel rounds whole numbers from here on
# What XML can't hold, and what Excel would read as the escape for it.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(file: IO[bytes], rows: Sheet) -> None:
    """A text that is too long for its cell goes on after the last column."""
    import openpyxl

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    continued = 0
    try:
        sheet.append([_cells(sheet, name)[0] for name in rows.header])
        for number, row in enumerate(rows.rows):
            if number == _MOST_ROWS:
                raise ChisimError(
                    f"a workbook holds {_MOST_ROWS:,} rows at most: write a .csv file"
                )
            parts = [_cells(sheet, value) for value in row]
            overflow = [cell for part in parts for cell in part[1:]]
            sheet.append([part[0] for part in parts] + overflow)
            if overflow:
                continued += 1
    finally:
        sheet.close()
    # Through memory: after a failed write, openpyxl leaves its archive open on a closed file.
    packed = io.BytesIO()
    workbook.save(packed)
    file.write(packed.getbuffer())
    if continued:
        note(
            f"{continued:,} text(s) are longer than Excel's cells, and go on after the last column"
        )


def _cells(sheet: Any, value: Any) -> list[Any]:
    """The value's cell, and any more in which a long text goes on."""
    from openpyxl.cell import WriteOnlyCell

    if _is_native(value):
        return [value]
    text = str(plain_value(value)).encode(errors="replace").decode()
    text = _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    cells = []
    for start in range(0, len(text), _MOST_CHARACTERS):
        cell = WriteOnlyCell(sheet, text[start : start + _MOST_CHARACTERS])
        cell.data_type = "s"  # not a formula, whatever it begins with
        cells.append(cell)
    return cells or [None]


def _is_native(value: Any) -> bool:
    """Whether Excel can hold the value exactly, other than as text."""
    if isinstance(value, int):
        return abs(value) < _INEXACT
    has_time_zone = getattr(value, "tzinfo", None) is not None
    return isinstance(value, float | Decimal | date | time | timedelta | None) and not has_time_zone
