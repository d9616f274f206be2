"""Writing rows as they come, as CSV, JSON, Parquet, a workbook or a table for reading."""

import io
import json
import pickle
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.strings import whole_characters
from chisim_cli.base.terminal import note, printable
from chisim_cli.files.readers.content import COMPRESSORS
from chisim_cli.files.sheet import Block, RowsInBlocks, Sheet, blocks_of
from chisim_cli.files.storage import atomic_file
from chisim_cli.files.writers.csv_rows import json_value, plain_value, write_csv
from chisim_cli.files.writers.outputs import form_of

if TYPE_CHECKING:
    from chisim_cli.files.writers.table import Table

_MOST_ROWS = 2**20 - 1  # of a worksheet, below its header
_MOST_CHARACTERS = 32_767  # in a cell
_INEXACT = 10**15  # Excel rounds whole numbers from here on
# What XML can't hold, and what Excel would read as the escape for it.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def deliver(rows: Sheet, out: Path | None, form: str | None, title: str) -> None:
    """Write the rows to the file `out`, or to standard output if that is None."""
    if out is None:
        _write_text(_Terminal() if sys.stdout.isatty() else sys.stdout, rows, form or "csv", title)
        sys.stdout.flush()
    else:
        note(f"Wrote {write_file(rows, out, form, title):,} rows to {out}")


def is_for_reading(out: Path | None, form: str | None) -> bool:
    """Tell whether the output is a table for people, and not rows for a program."""
    return (form_of(out, form) if out else form) in ("text", "markdown", "latex")


def deliver_table(table: "Table", out: Path | None, form: str | None) -> None:
    """Write a table that `is_for_reading` to the file `out`, or to standard output."""
    from chisim_cli.files.writers.table import FORMS

    if out is None:
        sys.stdout.write(printable(FORMS[str(form)](table)))
        return
    # LaTeX's label comes from the name, and two tables in one paper need different ones.
    table = replace(table, name=f"{table.name} {out.stem}")
    with atomic_file(out) as file, COMPRESSORS.get(out.suffix.lower(), nullcontext)(file) as stream:
        stream.write(FORMS[form_of(out, form)](table).encode(errors="replace"))
    note(f"Wrote {out}")


def write_file(rows: Sheet, out: Path, form: str | None, title: str) -> int:
    """Write the rows to a file, and return their number. After an error the file is as it was."""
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
    """Write the rows to an open file in that form. A `suffix` such as ".gz" compresses them."""
    if form == "xlsx":
        write_workbook(file, rows)
    elif form == "parquet":
        write_parquet(file, rows)
    else:
        compressed = COMPRESSORS.get(suffix.lower(), nullcontext)
        with compressed(file) as stream:
            text = io.TextIOWrapper(stream, "utf-8", "replace", newline="")
            try:
                _write_text(text, rows, form, title)
            finally:
                text.detach()  # which flushes it, and leaves the file open


def as_table(rows: Sheet, title: str) -> "Table":
    from chisim_cli.files.writers.table import plain_table

    return plain_table(title, rows.header, rows.rows)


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


def write_parquet(file: IO[bytes], rows: Sheet) -> None:
    """Write the rows. They wait on disk first, since a column's type depends on all its cells."""
    import pyarrow.parquet

    types = [pyarrow.null()] * len(rows.header)
    with tempfile.TemporaryFile() as waiting:
        n_blocks = 0
        for block in blocks_of(rows.rows):
            types = list(map(_type_for_both, types, block))
            pickle.dump(block, waiting)
            n_blocks += 1
        waiting.seek(0)
        schema = pyarrow.schema(zip(rows.header, types, strict=True))
        with pyarrow.parquet.ParquetWriter(file, schema) as writer:
            for _ in range(n_blocks):
                columns = list(map(_column, types, pickle.load(waiting)))
                writer.write_batch(pyarrow.record_batch(columns, schema=schema))


class _Terminal:
    """Standard output, without the control characters that a terminal would obey."""

    def write(self, text: str) -> None:
        sys.stdout.write(printable(text))

    def flush(self) -> None:
        sys.stdout.flush()


def _write_text(out: Any, rows: Sheet, form: str, title: str) -> None:
    """Write the rows to a text stream, in any form that is text."""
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
    """Yield each block of rows as a list of JSON objects."""
    encode = json.JSONEncoder(ensure_ascii=False, default=json_value).encode
    for block in blocks_of(rows.rows):
        yield [encode(dict(zip(rows.header, row, strict=True))) for row in zip(*block, strict=True)]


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


def _type_for_both(earlier: Any, cells: Sequence[Any]) -> Any:
    """Return an Arrow type that holds both the `earlier` type and the cells. Text holds any."""
    import pyarrow

    try:
        later = _array(cells).type
        if {pyarrow.types.is_decimal(earlier), pyarrow.types.is_decimal(later)} == {True, False}:
            # Arrow would keep too few digits for the whole numbers.
            earlier, later = (
                pyarrow.decimal128(19) if x == pyarrow.int64() else x for x in (earlier, later)
            )
        both = [pyarrow.schema([("cells", kind)]) for kind in (earlier, later)]
        return pyarrow.unify_schemas(both, promote_options="permissive")[0].type
    except (pyarrow.ArrowException, OverflowError, UnicodeError):
        return pyarrow.string()


def _column(kind: Any, cells: Sequence[Any]) -> Any:
    import pyarrow

    if kind == pyarrow.string():
        cells = [None if x is None else whole_characters(str(plain_value(x))) for x in cells]
    return _array(cells).cast(kind)


def _array(cells: Sequence[Any]) -> Any:
    import pyarrow

    if Decimal in map(type, cells):  # Arrow cannot mix them with whole numbers
        cells = [Decimal(x) if type(x) is int else x for x in cells]
    return pyarrow.array(cells)
