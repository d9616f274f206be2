"""Rows about users' documents, written as they come: CSV, JSON, a workbook or a table."""

import io
import json
import re
import sys
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from chisim_cli.apply.answers import Rows
from chisim_cli.errors import ChisimError
from chisim_cli.report.csv_rows import json_value, plain_value, write_csv
from chisim_cli.storage import atomic_file
from chisim_cli.terminal import note, printable

if TYPE_CHECKING:
    from chisim_cli.report.table import Table

_SUFFIX_FORMS = {
    ".xlsx": "xlsx",
    ".json": "json",
    ".jsonl": "jsonl",
    ".md": "markdown",
    ".tex": "latex",
}
_EXCEL_ROWS, _EXCEL_CHARACTERS = 2**20 - 1, 32_767
# What XML can't hold, and what Excel would read as the escape for it.
_EXCEL_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def deliver(rows: Rows, out: Path | None, form: str | None, title: str) -> None:
    """To a file, which is whole or as it was; or else to standard output."""
    count = 0

    def counted() -> Iterator[Any]:
        nonlocal count
        for row in rows.rows:
            count += 1
            yield row

    if out is None:
        _write(_Terminal() if sys.stdout.isatty() else sys.stdout, rows, form or "csv", title)
        sys.stdout.flush()
        return
    form = form or _SUFFIX_FORMS.get(out.suffix.lower(), "csv")
    with atomic_file(out) as file:
        if form == "xlsx":
            _write_workbook(file, Rows(rows.header, counted()))
        else:
            with io.TextIOWrapper(file, "utf-8", "replace", newline="") as text:
                _write(text, Rows(rows.header, counted()), form, title)
    note(f"Wrote {count:,} rows to {out}")


class _Terminal:
    def write(self, text: str) -> None:
        sys.stdout.write(printable(text))


def _write(out: Any, rows: Rows, form: str, title: str) -> None:
    if form == "csv":
        write_csv(out, rows.header, rows.rows)
    elif form in ("json", "jsonl"):
        opening, between, closing = ("[\n", ",\n", "\n]\n") if form == "json" else ("", "\n", "\n")
        encode = json.JSONEncoder(ensure_ascii=False, default=json_value).encode
        out.write(opening)
        for number, row in enumerate(rows.rows):
            out.write(between * bool(number) + encode(dict(zip(rows.header, row, strict=True))))
        out.write(closing)
    else:
        from chisim_cli.report.table import FORMS

        out.write(FORMS[form](as_table(rows, title)))


def as_table(rows: Rows, title: str) -> "Table":
    from chisim_cli.report.table import Cell, Table

    cells = [[Cell(str(plain_value(value, ""))) for value in row] for row in rows.rows]
    return Table(title, rows.header, cells)


def _write_workbook(file: IO[bytes], rows: Rows) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    workbook = openpyxl.Workbook(write_only=True)
    sheet, continued = workbook.create_sheet(), 0

    def cells(value: Any) -> list[Any]:
        """The first, and those in which a long text goes on."""
        is_native = isinstance(value, int | float | Decimal | date | time | timedelta | None)
        if (
            is_native
            and not getattr(value, "tzinfo", None)
            and not (isinstance(value, int) and abs(value) >= 10**15)
        ):
            return [value]
        text = _EXCEL_ESCAPED.sub(
            lambda x: f"_x{ord(x[0]):04X}_",
            str(plain_value(value)).encode(errors="replace").decode(),
        )
        found = [
            WriteOnlyCell(sheet, text[i : i + _EXCEL_CHARACTERS])
            for i in range(0, len(text), _EXCEL_CHARACTERS)
        ]
        for cell in found:
            cell.data_type = "s"  # not a formula, whatever it begins with
        return found or [None]

    try:
        sheet.append([cells(name)[0] for name in rows.header])
        for number, row in enumerate(rows.rows):
            if number == _EXCEL_ROWS:
                raise ChisimError(
                    f"a workbook holds {_EXCEL_ROWS:,} rows at most: write a .csv file"
                )
            parts = [cells(value) for value in row]
            rest = [cell for part in parts for cell in part[1:]]
            sheet.append([part[0] for part in parts] + rest)
            continued += bool(rest)
    finally:
        sheet.close()
    # Through memory: after a failed write, openpyxl leaves its archive open on a closed file.
    workbook.save(packed := io.BytesIO())
    file.write(packed.getbuffer())
    if continued:
        note(
            f"{continued:,} text(s) are longer than Excel's cells, and go on after the last column"
        )
