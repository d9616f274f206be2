"""Rows as a Parquet file."""

from collections.abc import Sequence
from typing import IO, Any

from chisim_cli.files.sheet import Sheet
from chisim_cli.files.writers.csv_rows import plain_value
from chisim_cli.strings import whole_characters


def write_parquet(file: IO[bytes], rows: Sheet) -> None:
    import pyarrow.parquet

    columns = list(zip(*rows.rows, strict=True)) or [()] * len(rows.header)
    table = pyarrow.table(list(map(_column, columns)), names=list(rows.header))
    pyarrow.parquet.write_table(table, file)


def _column(cells: Sequence[Any]) -> Any:
    """A column has one type, so cells of several kinds become text."""
    import pyarrow

    try:
        return pyarrow.array(cells)
    except (pyarrow.ArrowException, OverflowError, UnicodeError):
        texts = [None if x is None else whole_characters(str(plain_value(x))) for x in cells]
        return pyarrow.array(texts, pyarrow.string())
