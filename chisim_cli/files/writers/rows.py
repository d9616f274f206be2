"""Rows about users' documents, written as they come: CSV, JSON, Parquet, a workbook or a table."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from chisim_cli.files.file_kinds import form_of
from chisim_cli.files.sheet import Block, RowsInBlocks, Sheet, blocks_of
from chisim_cli.files.storage import atomic_file
from chisim_cli.files.streams.packed import COMPRESSORS
from chisim_cli.files.writers.csv_rows import json_value, write_csv
from chisim_cli.files.writers.parquet_rows import write_parquet
from chisim_cli.files.writers.workbook import write_workbook
from chisim_cli.terminal import note, printable

if TYPE_CHECKING:
    from chisim_cli.files.writers.table import Table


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

    def counted() -> Iterator[Block]:
        nonlocal count
        for block in blocks_of(rows.rows):
            count += len(block[0])
            yield block

    with atomic_file(out) as file:
        write_rows(
            file, Sheet(rows.header, RowsInBlocks(counted())), form_of(out, form), title, out.suffix
        )
    return count


def write_rows(file: IO[bytes], rows: Sheet, form: str, title: str, suffix: str = "") -> None:
    """The `suffix` may ask for compression."""
    if form == "xlsx":
        write_workbook(file, rows)
    elif form == "parquet":
        write_parquet(file, rows)
    else:
        compressed = COMPRESSORS.get(suffix.lower(), nullcontext)
        with compressed(file) as stream:
            text = io.TextIOWrapper(stream, "utf-8", "replace", newline="")
            try:
                _write(text, rows, form, title)
            finally:
                text.detach()  # which flushes it, and leaves the file open


class _Terminal:
    def write(self, text: str) -> None:
        sys.stdout.write(printable(text))

    def flush(self) -> None:
        sys.stdout.flush()


def _write(out: Any, rows: Sheet, form: str, title: str) -> None:
    if form in ("csv", "tsv"):
        write_csv(out, rows.header, rows.rows, "," if form == "csv" else "\t")
    elif form == "jsonl":
        for objects in _json_objects(rows):
            out.write("\n".join(objects) + "\n")
            out.flush()
    elif form == "json":
        out.write("[\n")
        for number, objects in enumerate(_json_objects(rows)):
            out.write((",\n" if number else "") + ",\n".join(objects))
        out.write("\n]\n")
    else:
        from chisim_cli.files.writers.table import FORMS

        out.write(FORMS[form](as_table(rows, title)))


def _json_objects(rows: Sheet) -> Iterator[list[str]]:
    encode = json.JSONEncoder(ensure_ascii=False, default=json_value).encode
    for block in blocks_of(rows.rows):
        yield [encode(dict(zip(rows.header, row, strict=True))) for row in zip(*block, strict=True)]


def as_table(rows: Sheet, title: str) -> "Table":
    from chisim_cli.files.writers.table import plain_table

    return plain_table(title, rows.header, rows.rows)
