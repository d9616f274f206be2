"""What a table holds, whichever form it is written in."""

import re
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Cell:
    text: str
    is_figure: bool = False  # a number such as "97.22 ± 1.08", which is aligned on its point
    mark: str = ""  # a sign after a figure, which a note explains
    best: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[Cell]]
    added_rows: list[list[Cell]] = field(default_factory=list)  # these stand below a rule
    notes: list[str] = field(default_factory=list)
    added_title: str = "Not in the papers"
    groups: list[str] = field(default_factory=list)  # for each column, a heading above its own
    name: str = ""  # what LaTeX's label is made of, in place of the title


def figure(text: str, mark: str = "", best: bool = False) -> Cell:
    return Cell(text, bool(text), mark, best)


def columns_of(table: Table) -> list[list[Cell]]:
    rows = table.rows + table.added_rows
    return [[row[i] for row in rows] for i in range(len(table.header))]


def has_figures(column: list[Cell]) -> bool:
    return any(cell.is_figure for cell in column)


# These stand for blanks that are as wide as a digit, a point and a ±.
NO_DIGIT, NO_POINT, NO_SIGN = "\u2007", "\u2008", "\u2003"
_FIGURE = re.compile(r"([^. ]*)(\.?)(\d*)(?: (±) (\d*)(\.?)(\d*))?")


def aligned(column: list[Cell]) -> list[Cell]:
    """Pad a column's figures, so that their points line up when they are set flush right."""
    found = [_FIGURE.fullmatch(cell.text) if cell.is_figure else None for cell in column]
    parts = [match.groups("") for match in found if match]
    widths = [max(map(len, own)) for own in zip(*parts, strict=True)]

    def padded(match: re.Match[str]) -> str:
        whole, point, decimals, sign, std_whole, std_point, std_decimals = match.groups("")
        return (
            whole
            + point.ljust(widths[1], NO_POINT)
            + decimals.ljust(widths[2], NO_DIGIT)
            + sign.ljust(widths[3], NO_SIGN)
            + std_whole.rjust(widths[4], NO_DIGIT)
            + std_point.ljust(widths[5], NO_POINT)
            + std_decimals.ljust(widths[6], NO_DIGIT)
        )

    return [
        replace(cell, text=padded(match)) if match else cell
        for cell, match in zip(column, found, strict=True)
    ]
