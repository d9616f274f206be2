"""Rows as an Excel workbook, in which users' text stays text."""

import io
import re
import tempfile
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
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
    """Write the rows. A text that is too long for its cell goes on after the last column."""
    import openpyxl
    from lxml.etree import SerialisationError

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    # openpyxl keeps the rows in a temporary file. lxml writes that file, and raises no OSError.
    try:
        n_continued = _fill(sheet, rows)
    except SerialisationError as error:
        raise _no_room() from error
    if not _is_whole(Path(sheet._writer.out)):
        raise _no_room()
    # Through memory: after a failed write, openpyxl leaves its archive open on a closed file.
    packed = io.BytesIO()
    workbook.save(packed)
    file.write(packed.getbuffer())
    if n_continued:
        note(
            f"{n_continued:,} text(s) are longer than Excel's cells, and go on after the last"
            " column"
        )


def _fill(sheet: Any, rows: Sheet) -> int:
    """Fill and close a worksheet. Return the number of rows that go on after the last column."""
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
    return continued


def _is_whole(worksheet: Path) -> bool:
    """Tell whether a worksheet has its end. lxml raises nothing if only its last write fails."""
    with worksheet.open("rb") as file:
        file.seek(max(0, worksheet.stat().st_size - 100))
        return b"</worksheet>" in file.read()


def _no_room() -> ChisimError:
    return ChisimError(
        f"cannot write the workbook's rows to a temporary file in {tempfile.gettempdir()}."
        " Make room there, or set TMPDIR to another folder."
    )


def _cells(sheet: Any, value: Any) -> list[Any]:
    """Return the value's cell, and any more in which a long text goes on."""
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
    """Tell whether Excel can hold the value exactly, other than as text."""
    if isinstance(value, int):
        return abs(value) < _INEXACT
    has_time_zone = getattr(value, "tzinfo", None) is not None
    return isinstance(value, float | Decimal | date | time | timedelta | None) and not has_time_zone
