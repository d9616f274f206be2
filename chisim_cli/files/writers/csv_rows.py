"""Writing rows as CSV, in which no user's text is taken for a spreadsheet's formula."""

import json
from collections.abc import Iterable, Sequence
from datetime import date, time
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from chisim_cli.files.sheet import Row, blocks_of
from chisim_cli.files.writers.escaping import spreadsheet_text, spreadsheet_texts


def write_csv(out: Any, header: Sequence[str], rows: Iterable[Row], separator: str = ",") -> None:
    """Write the header and the rows to a text stream, and flush it after each block."""
    blocks = blocks_of(rows)
    first = list(islice(blocks, 1))  # before the header, so that an early fault leaves no output
    for block in chain([[[name] for name in header]], first, blocks):
        columns = [_quoted(_texts(cells), separator, is_alone=len(block) == 1) for cells in block]
        out.write("\n".join(map(separator.join, zip(*columns, strict=True))) + "\n")
        out.flush()  # whoever reads a pipe is waiting


def _texts(cells: Sequence[Any]) -> list[str]:
    """Return the text of each cell of a column. A column of one type takes a quicker path."""
    kinds = set(map(type, cells))
    if kinds == {str}:
        return spreadsheet_texts(cells)
    if kinds <= {float, int}:
        return list(map(str, cells))
    return ["" if cell is None else str(_cell(cell)) for cell in cells]


def _quoted(texts: list[str], separator: str, is_alone: bool) -> list[str]:
    """Quote cells as the `csv` module would, which takes five times as long.

    If the column `is_alone`, an empty cell is quoted too, or its row would be an empty line.
    """
    return [
        '"' + text.replace('"', '""') + '"'
        if separator in text or '"' in text or "\n" in text or (is_alone and not text)
        else text
        for text in texts
    ]


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value and spreadsheet_text(value)
    return value if isinstance(value, float) else plain_value(value)


def json_value(value: Any) -> Any:
    """Return a number or a text for a value that JSON lacks, such as a date."""
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, date | time) else str(value)


def plain_value(value: Any, missing: Any = None) -> Any:
    """Return a value for one cell: JSON for a list or an object, and `missing` for None."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=json_value)
    return missing if value is None else value
