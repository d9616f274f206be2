"""Rows as CSV, in which users' text stays text."""

import csv
import json
from collections.abc import Iterable, Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any

from chisim_cli.files.writers.escaping import spreadsheet_text


def write_csv(
    out: Any, header: Sequence[str], rows: Iterable[Sequence[Any]], separator: str = ","
) -> None:
    writer = csv.writer(out, delimiter=separator, lineterminator="\n")
    lines = iter(rows)
    first = next(lines, None)  # before the header, so that an early fault leaves no output
    writer.writerow(map(spreadsheet_text, header))
    for part in ([] if first is None else [first], lines):
        writer.writerows(map(_cell, row) for row in part)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value and spreadsheet_text(value)
    return value if isinstance(value, float) else plain_value(value)


def json_value(value: Any) -> Any:
    if isinstance(value, Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, date | time) else str(value)


def plain_value(value: Any, missing: Any = None) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=json_value)
    return missing if value is None else value
