"""Writing a table for people to read: as terminal text, Markdown, LaTeX or CSV."""

import io
import textwrap
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from tabulate import tabulate

from chisim_cli.files.sheet import Row
from chisim_cli.files.writers.cells import (
    NO_DIGIT,
    NO_POINT,
    NO_SIGN,
    Cell,
    Table,
    aligned,
    columns_of,
    has_figures,
)
from chisim_cli.files.writers.csv_rows import plain_value, write_csv
from chisim_cli.files.writers.escaping import markdown_text, one_line
from chisim_cli.files.writers.latex import to_latex

__all__ = ["FORMS", "Table", "plain_table", "to_csv", "to_markdown", "to_text"]

_KEPT_BLANK = "\u2800"  # tabulate would strip real spaces from the end of a cell
_FIGURE_AS_TEXT = str.maketrans(
    {"±": " ± ", NO_DIGIT: _KEPT_BLANK, NO_POINT: _KEPT_BLANK, NO_SIGN: 3 * _KEPT_BLANK}
)


def plain_table(title: str, header: Sequence[str], rows: Iterable[Row], *notes: str) -> Table:
    """Make a table whose cells are the values as text, with none marked as best."""
    cells = [[Cell(str(plain_value(value, ""))) for value in row] for row in rows]
    return Table(title, list(header), cells, notes=list(notes))


def to_text(table: Table) -> str:
    def show(column: list[Cell]) -> list[str]:
        if not has_figures(column):
            return [one_line(cell.text) for cell in column]
        no_mark = _KEPT_BLANK if any(cell.best or cell.mark for cell in column) else ""
        return [
            cell.text.translate(_FIGURE_AS_TEXT) + ("*" if cell.best else cell.mark or no_mark)
            for cell in aligned(column)
        ]

    columns = columns_of(table)
    head = [[one_line(name) for name in table.header]]
    if any(table.groups):
        head.insert(0, [own if own != left else "" for left, own in pairwise(["", *table.groups])])
    grid = tabulate(
        [*head, *zip(*map(show, columns), strict=True)],
        colalign=["right" if has_figures(column) else "left" for column in columns],
        disable_numparse=True,
    )
    rule, *lines, _ = (line.rstrip() for line in grid.replace(_KEPT_BLANK, " ").split("\n"))
    if table.rows and table.added_rows:
        lines.insert(len(head) + len(table.rows), f"-- {table.added_title} ".ljust(len(rule), "-"))
    lines.insert(len(head), rule)
    notes = [textwrap.fill(one_line(x.replace("Bold:", "*:")), 100) for x in table.notes]
    parts = [one_line(table.title), "\n".join(lines), "\n".join(notes)]
    return "\n\n".join(filter(None, parts)) + "\n"


def to_markdown(table: Table) -> str:
    def show(cell: Cell) -> str:
        text = markdown_text(cell.text)
        return f"**{text}**" if cell.best else f"{text} {cell.mark}".strip()

    header = [markdown_text(name) for name in table.header]
    for i, group in enumerate(table.groups):
        header[i] = f"{markdown_text(group)}<br>{header[i]}" if group else header[i]
    # Markdown cannot align on the point. Flush right comes nearest, unless marks follow figures.
    columns = columns_of(table)
    is_marked = any(cell.mark for column in columns for cell in column)
    rows = [header, ["---:" if has_figures(x) and not is_marked else "---" for x in columns]]
    rows += [list(map(show, row)) for row in table.rows]
    if table.rows and table.added_rows:
        rows.append([f"*{table.added_title}*"] + [""] * (len(header) - 1))
    rows += [list(map(show, row)) for row in table.added_rows]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    notes = " ".join(map(markdown_text, table.notes))
    return "\n\n".join(filter(None, [f"**{markdown_text(table.title)}**", grid, notes])) + "\n"


def to_csv(rows: Iterable[Sequence[Any]]) -> str:
    """Return rows as the text of a CSV file. The first row is the header."""
    header, *rest = rows
    text = io.StringIO()
    write_csv(text, header, rest)
    return text.getvalue()


FORMS = {"text": to_text, "markdown": to_markdown, "latex": to_latex}
