"""Rows about users' documents, as CSV, JSON, a workbook or terminal text."""

import io
from pathlib import Path

from chisim_cli.apply.rows import Rows
from chisim_cli.report.escaping import one_line
from chisim_cli.report.table import FORMS, Cell, Table, to_csv
from chisim_cli.results.store import to_json
from chisim_cli.storage import write_atomically


def render_rows(rows: Rows, form: str, title: str) -> str:
    if form == "json":
        return to_json(rows)
    if form == "csv":
        return to_csv([list(rows[0]), *(list(row.values()) for row in rows)])
    cells = [[Cell("" if value is None else str(value)) for value in row.values()] for row in rows]
    return FORMS[form](Table(title, list(rows[0]), cells))


def write_rows(path: Path, rows: Rows, form: str, title: str) -> None:
    write_atomically(path, _workbook(rows) if form == "xlsx" else render_rows(rows, form, title))


def _workbook(rows: Rows) -> bytes:
    import openpyxl

    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for i, values in enumerate([rows[0], *(row.values() for row in rows)], start=1):
        for j, value in enumerate(values, start=1):
            cell = workbook.active.cell(i, j, one_line(value) if isinstance(value, str) else value)
            if isinstance(value, str):
                cell.data_type = "s"  # not a formula, whatever it begins with
    workbook.save(buffer)
    return buffer.getvalue()
