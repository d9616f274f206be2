"""What is left of a cell once we have written it, and a spreadsheet has opened and saved it."""

from typing import Any

from chisim_cli.files.documents.columns import cell_text


def surviving(cell: Any) -> str:
    """Without the apostrophe that guards a formula, or the zeros before a number."""
    text = cell_text(cell).lstrip("' ")
    return text.lstrip("0") if text.isdecimal() else text
