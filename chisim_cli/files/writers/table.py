"""A table for people to read, and its forms: terminal text, Markdown, LaTeX and CSV."""

import io
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tabulate import tabulate

from chisim_cli.files.sheet import Row
from chisim_cli.files.writers.csv_rows import plain_value, write_csv
from chisim_cli.files.writers.escaping import latex_text, markdown_text, one_line


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False
    aside: str = ""  # a second line: the published value and the verdict


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[Cell]]
    added_rows: list[list[Cell]] = field(default_factory=list)  # set apart from the papers' own
    notes: list[str] = field(default_factory=list)
    added_title: str = "Not in the papers"


def plain_table(title: str, header: Sequence[str], rows: Iterable[Row], *notes: str) -> Table:
    """Make a table whose cells are the values as text, with none marked as best."""
    cells = [[Cell(str(plain_value(value, ""))) for value in row] for row in rows]
    return Table(title, list(header), cells, notes=list(notes))


def _body(table: Table, show: Callable[[Cell], str], divider: str) -> list[list[str]]:
    """Return the rows as text. If there are added rows too, a row with `divider` precedes them."""
    rows = [[show(cell) for cell in row] for row in table.rows]
    added = [[show(cell) for cell in row] for row in table.added_rows]
    if rows and added:
        rows.append([divider] + [""] * (len(table.header) - 1))
    return rows + added


def to_text(table: Table) -> str:
    def show(cell: Cell) -> str:
        mark = " *" if cell.best else ""
        return f"{one_line(cell.text)}{mark}\n{cell.aside}".strip()

    header = [one_line(name) for name in table.header]
    grid = tabulate(_body(table, show, f"{table.added_title}:"), header, disable_numparse=True)
    notes = [textwrap.fill(one_line(x.replace("Bold:", "*:")), 100) for x in table.notes]
    return "\n\n".join(filter(None, [one_line(table.title), grid, "\n".join(notes)])) + "\n"


def to_markdown(table: Table) -> str:
    def show(cell: Cell) -> str:
        text = markdown_text(cell.text)
        if cell.best:
            text = f"**{text}**"
        return f"{text}<br>{cell.aside}" if cell.aside else text

    header = [markdown_text(name) for name in table.header]
    rows = [header, ["---"] * len(header), *_body(table, show, f"*{table.added_title}*")]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    notes = " ".join(map(markdown_text, table.notes))
    return "\n\n".join(filter(None, [f"**{markdown_text(table.title)}**", grid, notes])) + "\n"


def to_latex(table: Table) -> str:
    """Return the table as a LaTeX float, which needs the booktabs package and no other."""

    def show(cell: Cell) -> str:
        text = rf"\textbf{{{latex_text(cell.text)}}}" if cell.best else latex_text(cell.text)
        lines = r"\\".join([text, *map(latex_text, re.split(r", | (?=\()", cell.aside))])
        return rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{lines}\end{{tabular}}" if cell.aside else text

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    # A header breaks at its comma, which keeps wide tables on the page.
    header = [
        show(Cell(name.partition(", ")[0], aside=name.partition(", ")[2])) for name in table.header
    ]
    return "\n".join(
        [
            r"\begin{table}\centering\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{latex_text(table.title)}}}",
            r"\smallskip\makebox[\linewidth]{%",  # centred, even if wider than the text
            rf"\begin{{tabular}}{{{'l' * len(table.header)}}}",
            r"\toprule",
            line(header),
            r"\midrule",
            *map(line, _body(table, show, rf"\midrule \emph{{{table.added_title}}}")),
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\par\medskip\raggedright {' '.join(map(latex_text, table.notes))}",
            "\\end{table}\n",
        ]
    )


def to_csv(rows: Iterable[Sequence[Any]]) -> str:
    """Return rows as the text of a CSV file. The first row is the header."""
    header, *rest = rows
    text = io.StringIO()
    write_csv(text, header, rest)
    return text.getvalue()


FORMS = {"text": to_text, "markdown": to_markdown, "latex": to_latex}
