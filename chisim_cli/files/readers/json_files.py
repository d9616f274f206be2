"""Reading JSON Lines, and JSON arrays of objects or of texts."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import Columns, cell_text
from chisim_cli.files.readers.text import Text, lines_of
from chisim_cli.files.sheet import Sheet

Record = dict[str, Any]

# Decimal keeps a label such as 1.10 as it was written.
_parse = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None).decode


def read_json(text: Text, columns: Columns) -> Sheet:
    """Read JSON Lines as they come, or an array as a whole."""
    path = text.content.path
    if text.content.is_whole or not _are_lines(text.head):
        return _read_whole(text.whole(), path)
    # The columns must be known before the first row.
    named_in = text.lines() if text.content.is_repeatable else lines_of(text.head)
    return _sheet(_objects(text.lines(), path), keys_from=_objects(named_in, path))


def _are_lines(head: str) -> bool:
    first, _, rest = head.lstrip().partition("\n")
    return first.startswith("{") and first.rstrip().endswith("}") and bool(rest)


def _read_whole(text: str, path: Path) -> Sheet:
    try:
        whole = _parse(text)
    except (ValueError, RecursionError) as error:
        if text.lstrip().startswith("["):
            raise ChisimError(f"{path} is not one whole JSON array: {error}") from error
        if re.match(r"\s*\{ *\n", text):  # an indented object, so it is not meant as JSON Lines
            raise ChisimError(f"{path} is not one whole JSON object: {error}") from error
        return _sheet(_objects(lines_of(text), path), keys_from=_objects(lines_of(text), path))
    if isinstance(whole, dict):
        whole = _records_in(whole, is_one_line="\n" not in text.strip())
    if not isinstance(whole, list) or not all(isinstance(item, dict | str) for item in whole):
        raise ChisimError(
            f"{path}: expected a JSON array with an object for each document;"
            ' from pandas, save it with orient="records"'
        )
    records = [item if isinstance(item, dict) else {"text": item} for item in whole]
    return _sheet(records, keys_from=records)


def _records_in(whole: dict[str, Any], is_one_line: bool) -> list[Any] | None:
    """Return the documents in a file that is one object, or None if that is unclear.

    The object is either one line of JSON Lines, or a wrapper such as {"data": [...]}.
    """
    values = whole.values()
    lists = [x for x in values if isinstance(x, list) and x and isinstance(x[0], dict)]
    could_be_document = is_one_line and any(isinstance(value, str) for value in values)
    if could_be_document and (not lists or "text" in whole):
        return [whole]
    return lists[0] if len(lists) == 1 else None


def _objects(lines: Iterable[str], path: Path) -> Iterator[Record]:
    """Yield the object on each line of JSON Lines."""
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                record = _parse(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise ChisimError(f"{path}:{number}: each line must be one whole JSON object")
            yield record


def _sheet(records: Iterable[Record], keys_from: Iterable[Record]) -> Sheet:
    """Make a sheet with a column for each key in `keys_from`, whatever its case and spaces."""
    header: dict[str, str] = {}
    for key in dict.fromkeys(chain.from_iterable(keys_from)):
        header.setdefault(cell_text(key).casefold(), key)
    names = list(header.values())
    notes: list[str] = []

    @cache
    def position(key: str) -> int | None:
        if cell_text(key).casefold() in header:
            return list(header).index(cell_text(key).casefold())
        notes.append(f"Warning: left out the key {key[:40]!r}, which the first lines lack")
        return None

    def row(record: Record) -> list[Any]:
        if list(record) == names:
            return list(record.values())
        cells = [None] * len(header)
        for key, value in record.items():
            if (at := position(key)) is not None:
                cells[at] = value
        return cells

    return Sheet(names, map(row, records), notes)
