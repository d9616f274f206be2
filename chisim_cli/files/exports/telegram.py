"""Telegram's JSON has a message with links or bold words as a list of pieces."""

from dataclasses import replace
from typing import Any

from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.sheet import Row, Sheet


def adapted(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    if not {"id", "type", "date", "text"} <= set(sheet.header):
        return None
    type_at = sheet.header.index("type")
    if not any(len(row) > type_at and row[type_at] in ("message", "service") for row in top):
        return None
    text_at = sheet.header.index("text")
    rows = (
        [_joined(cell) if at == text_at else cell for at, cell in enumerate(row)]
        for row in sheet.rows
    )
    return replace(sheet, rows=rows)


def _joined(cell: Any) -> Any:
    """Join a message's pieces, which carry their own spaces. Return any other cell as it is."""
    if not isinstance(cell, list):
        return cell
    pieces: list[Any] = [piece.get("text") if isinstance(piece, dict) else piece for piece in cell]
    return "".join(pieces) if all(isinstance(piece, str) for piece in pieces) else cell
