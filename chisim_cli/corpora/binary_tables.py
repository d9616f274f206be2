"""Excel workbooks and Parquet files."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chisim_cli.corpora.columns import Columns
from chisim_cli.corpora.plain_text import require_unpackable
from chisim_cli.corpora.sheet import Row, Sheet, find_header, under_header, width
from chisim_cli.errors import ChisimError


def read_xlsx(content: bytes, path: Path, columns: Columns) -> Sheet:
    """The one visible sheet that has the columns."""
    try:
        require_unpackable(
            sum(x.file_size for x in zipfile.ZipFile(io.BytesIO(content)).filelist), path
        )
        with warnings.catch_warnings(action="ignore"):  # about styles, which don't matter here
            filled = {title: rows for title, rows in _worksheets(content) if rows}
    except (ChisimError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise ChisimError(f"{path} cannot be opened as an xlsx workbook: {error}") from error
    sheets = {}
    for title, rows in filled.items():
        start = find_header(rows, columns)
        sheets[title] = under_header(
            rows, start, rows[start + 1 :], max(map(len, rows[max(start, 0) :]))
        )
    most = max((columns.recognised(sheet.header) for sheet in sheets.values()), default=0)
    best = [title for title, sheet in sheets.items() if columns.recognised(sheet.header) == most]
    if most and len(best) > 1:
        raise ChisimError(
            f"{path}: several sheets hold documents ({', '.join(best)}): save one of them alone"
        )
    if not best:
        return Sheet([], [])
    sheet = sheets[best[0]]
    if len(sheets) > 1:
        sheet.notes.insert(0, f"took the sheet '{best[0]}'")
    return sheet


def _worksheets(content: bytes) -> Iterator[tuple[str, list[Row]]]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    def shown(cell: Any) -> Any:
        """A number formatted as 000 reads as it shows: 007."""
        if isinstance(cell.value, str):
            return unescape(cell.value).replace("\r\n", "\n")
        if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
            return str(cell.value).zfill(len(cell.number_format))
        return cell.value

    for sheet in openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=True
    ).worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # the stated size counts cells that only have a format
            cells = ([shown(cell) for cell in row] for row in sheet.iter_rows())
            rows: list[Row] = [row[: width(row)] or () for row in cells]
            while rows and not rows[-1]:
                rows.pop()
            yield sheet.title, rows


def read_parquet(content: bytes, path: Path) -> Sheet:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise ChisimError('Parquet needs Arrow: pip install ".[parquet]" in a checkout') from error
    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        require_unpackable(sum(group.total_byte_size for group in groups), path)
        # Texts that repeat stay packed until their batch is read.
        table = parquet.ParquetFile(
            io.BytesIO(content), read_dictionary=file.schema_arrow.names
        ).read()
    except (ArrowException, OSError) as error:
        raise ChisimError(f"{path} cannot be opened as a Parquet file: {error}") from error
    batches = ([column.to_pylist() for column in x.columns] for x in table.to_batches(4096))
    rows = (
        [None if x != x else x for x in row]
        for batch in batches
        for row in zip(*batch, strict=True)
    )
    return Sheet(table.column_names, rows)
