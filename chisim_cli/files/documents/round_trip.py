"""What is left of a cell once we have written it, and a spreadsheet has opened and saved it."""

from typing import Any

from chisim_cli.files.documents.columns import cell_text
from chisim_cli.files.documents.document import Document

_COMPARED = 30_000  # characters of a text; a spreadsheet's cell holds hardly more


def surviving(cell: Any) -> str:
    """Without the apostrophe that guards a formula, or the zeros before a number."""
    text = cell_text(cell).lstrip("' ")
    return text.lstrip("0") if text.isdecimal() else text


def surviving_text(document: Document) -> str:
    return surviving(document.as_written[:_COMPARED])
