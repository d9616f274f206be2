"""Jira repeats a column for each of an issue's labels, components and comments."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from chisim_cli.files.documents.columns import Columns, is_blank, name_key
from chisim_cli.files.sheet import Row, Sheet, padded

_PROSE = ("comment", "log work")


def adapted(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    positions = defaultdict(list)
    for position, name in enumerate(sheet.names):
        positions[name].append(position)
    # In another language, the user names the column of labels.
    has_repeats = any(
        sheet.names.count(name_key(x)) > 1 for x in columns.label_column or ["labels"]
    )
    if "issue key" not in positions and not has_repeats:
        return None

    def merged(row: Row) -> Row:
        cells = padded(row, len(sheet.header))
        return [_one_cell(name, [cells[i] for i in own]) for name, own in positions.items()]

    return replace(
        sheet,
        header=[sheet.header[first] for first, *_ in positions.values()],
        rows=map(merged, sheet.rows),
        usual={
            "text": tuple(name for name in ("summary", "description") if name in positions),
            "id": ("issue key",),
        },
    )


def _one_cell(name: str, cells: list[Any]) -> Any:
    filled = [cell for cell in cells if not is_blank(cell)]
    if len(filled) < 2:
        return filled[0] if filled else None
    return "\n".join(map(str, filled)) if name in _PROSE else filled
