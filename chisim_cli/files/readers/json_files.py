"""JSON Lines, and JSON arrays of objects or of texts."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import cell_text
from chisim_cli.files.readers.plain_text import lines_of
from chisim_cli.files.sheet import Sheet

# Decimal keeps a label such as 1.10 as it was written.
_parse = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None).decode


def looks_like_json(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*[{"]|\{\s*")', text))


def read_json(text: str, path: Path) -> Sheet:
    try:
        whole = _parse(text)
    except (ValueError, RecursionError) as error:
        if text.lstrip().startswith("["):
            raise ChisimError(f"{path} is not one whole JSON array: {error}") from error
        return _sheet(lambda: _objects(text, path))
    if isinstance(whole, dict):
        whole = _records_in(whole, is_one_line="\n" not in text.strip())
    if not isinstance(whole, list) or not all(isinstance(item, dict | str) for item in whole):
        raise ChisimError(
            f"{path}: expected a JSON array with an object for each document;"
            ' from pandas, save it with orient="records"'
        )
    return _sheet(lambda: (x if isinstance(x, dict) else {"text": x} for x in whole))


def _records_in(whole: dict[str, Any], is_one_line: bool) -> list[Any] | None:
    """An object is one line of JSON Lines, or a wrapper such as {"data": [...]}."""
    values = whole.values()
    lists = [x for x in values if isinstance(x, list) and x and isinstance(x[0], dict)]
    could_be_document = is_one_line and any(isinstance(value, str) for value in values)
    if could_be_document and (not lists or "text" in whole):
        return [whole]
    return lists[0] if len(lists) == 1 else None


def _objects(text: str, path: Path) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(lines_of(text), start=1):
        if line.strip():
            try:
                record = _parse(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise ChisimError(f"{path}:{number}: each line must be one whole JSON object")
            yield record


def _sheet(records: Callable[[], Iterable[dict[str, Any]]]) -> Sheet:
    """Keys that differ only in case or spaces are one column."""
    header: dict[str, str] = {}
    for key in dict.fromkeys(key for record in records() for key in record):
        header.setdefault(cell_text(key).casefold(), key)
    position = cache(lambda key: list(header).index(cell_text(key).casefold()))

    def row(record: dict[str, Any]) -> list[Any]:
        cells = [None] * len(header)
        for key, value in record.items():
            cells[position(key)] = value
        return cells

    return Sheet(list(header.values()), map(row, records()))
