"""Rows about users' documents, written as they come: CSV, JSON, a workbook or a table."""

import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chisim_cli.corpora.sheet import Sheet
from chisim_cli.report.csv_rows import json_value, write_csv
from chisim_cli.report.workbook import write_workbook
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


def deliver(rows: Sheet, out: Path | None, form: str | None, title: str) -> None:
    """To a file, or else to standard output."""
    if out is None:
        _write(_Terminal() if sys.stdout.isatty() else sys.stdout, rows, form or "csv", title)
        sys.stdout.flush()
    else:
        note(f"Wrote {write_file(rows, out, form, title):,} rows to {out}")


def write_file(rows: Sheet, out: Path, form: str | None, title: str) -> int:
    """It is whole or as it was. Returns the number of rows."""
    count = 0

    def counted() -> Iterator[Any]:
        nonlocal count
        for row in rows.rows:
            count += 1
            yield row

    form = form or _SUFFIX_FORMS.get(out.suffix.lower(), "csv")
    with atomic_file(out) as file:
        if form == "xlsx":
            write_workbook(file, Sheet(rows.header, counted()))
        else:
            with io.TextIOWrapper(file, "utf-8", "replace", newline="") as text:
                _write(text, Sheet(rows.header, counted()), form, title)
    return count


class _Terminal:
    def write(self, text: str) -> None:
        sys.stdout.write(printable(text))


def _write(out: Any, rows: Sheet, form: str, title: str) -> None:
    if form == "csv":
        write_csv(out, rows.header, rows.rows)
    elif form in ("json", "jsonl"):
        opening, between, closing = ("[\n", ",\n", "\n]\n") if form == "json" else ("", "\n", "\n")
        encode = json.JSONEncoder(ensure_ascii=False, default=json_value).encode
        out.write(opening)
        for number, row in enumerate(rows.rows):
            if number:
                out.write(between)
            out.write(encode(dict(zip(rows.header, row, strict=True))))
        out.write(closing)
    else:
        from chisim_cli.report.table import FORMS

        out.write(FORMS[form](as_table(rows, title)))


def as_table(rows: Sheet, title: str) -> "Table":
    from chisim_cli.report.table import plain_table

    return plain_table(title, rows.header, rows.rows)
