"""The labelled file's columns for the doubts and notes of the labeller."""

from dataclasses import replace
from typing import Any

from chisim_cli.annotate.journal.events import Remark
from chisim_cli.files.documents.layout import Layout

_COLUMNS = ("unsure", "unsure_note")


def with_remark_columns(layout: Layout) -> Layout:
    """An input that has them already, as a labelled file does, keeps them in their place."""
    return replace(layout, header=layout.header + added_columns(layout))


def added_columns(layout: Layout) -> list[str]:
    return [name for name in _COLUMNS if name not in layout.header]


def fill_in(cells: list[Any], layout: Layout, remark: Remark) -> None:
    values = "yes" if remark.is_unsure else None, remark.note or None
    for name, value in zip(_COLUMNS, values, strict=True):
        cells[layout.header.index(name)] = value
