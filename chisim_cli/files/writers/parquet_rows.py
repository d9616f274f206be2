"""Rows as a Parquet file."""

import pickle
import tempfile
from collections.abc import Sequence
from decimal import Decimal
from typing import IO, Any

from chisim_cli.files.sheet import Sheet, blocks_of
from chisim_cli.files.writers.csv_rows import plain_value
from chisim_cli.strings import whole_characters


def write_parquet(file: IO[bytes], rows: Sheet) -> None:
    """A column has one type, which only its last cell settles. So the rows wait on disk."""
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


def _type_for_both(earlier: Any, cells: Sequence[Any]) -> Any:
    """Cells of several kinds become text."""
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
