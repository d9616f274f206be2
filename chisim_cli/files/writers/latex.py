"""A table as a LaTeX float that needs only booktabs, and fits an article of one or two columns.

Without another package, LaTeX can neither scale a table nor break it. So we estimate its width and
take the largest type that fits. If none does, its text wraps, and then its columns are divided
among blocks that stand under each other. A table that is too long continues in further floats.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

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
from chisim_cli.files.writers.escaping import latex_text


class _Style(NamedTuple):
    """A way to set a table. All lengths are in points."""

    environment: str
    room: int  # the width of the class article's column, or of its text if it has one column
    size: int
    em: float  # twice a digit's width, which is more than the size in small type
    gap: int  # between two columns


_STYLES = (
    _Style("table", 229, 9, 9.25, 10),
    _Style("table", 229, 8, 8.5, 8),
    _Style("table*", 345, 9, 9.25, 10),
    _Style("table*", 345, 8, 8.5, 8),
    _Style("table*", 345, 7, 8.0, 5),
)
_SMALLEST = _STYLES[-1]
_NARROWEST_TEXT = 52  # the points to which a column of text may be wrapped
_HEIGHT = 420  # the points that a page has for rows, beside a caption and a note

# The widths of Computer Modern's characters, in ems and rounded up. Others have _USUAL_WIDTH.
_WIDTHS = (
    dict.fromkeys("ABCDEFGHJKLNOPQRSTUVXYZw+=±" + NO_SIGN, 0.78)
    | dict.fromkeys("mMW%&@", 1.0)
    | dict.fromkeys("0123456789acegoz" + NO_DIGIT, 0.5)
    | dict.fromkeys("Ifrst()-_ ", 0.39)
    | dict.fromkeys("ijl.,:;'" + NO_POINT, 0.28)
)
_USUAL_WIDTH = 0.58
_FIGURE_AS_LATEX = str.maketrans(
    {
        "±": r"$\pm$",
        "+": "$+$",
        "<": "$<$",
        "-": "$-$",
        NO_DIGIT: r"\phantom{0}",
        NO_POINT: r"\phantom{.}",
        NO_SIGN: r"\phantom{$\pm$}",
    }
)


@dataclass(frozen=True)
class _Column:
    group: str
    heading: str
    cells: list[Cell]

    @cached_property
    def is_of_figures(self) -> bool:
        return has_figures(self.cells)

    @cached_property
    def ems(self) -> float:
        return max(_ems(self.heading), max(map(_cell_ems, self.cells), default=0))

    @cached_property
    def least_width(self) -> float:
        """The points that the column needs in the smallest type, with its text wrapped."""
        width = self.ems * _SMALLEST.em
        if self.is_of_figures:
            return width
        words = re.findall(r"[^ -]+-?", " ".join([self.heading, *(x.text for x in self.cells)]))
        longest_word = (max(map(_ems, words), default=0) + 0.5) * _SMALLEST.em  # with its indent
        return min(width, max(_NARROWEST_TEXT, longest_word))


def to_latex(table: Table) -> str:
    groups = table.groups or [""] * len(table.header)
    columns = list(map(_Column, groups, table.header, map(aligned, columns_of(table))))
    ems = sum(column.ems for column in columns)
    fitting = (x for x in _STYLES if ems * x.em + len(columns) * x.gap <= x.room)
    style = next(fitting, _SMALLEST)
    blocks = _blocks(columns) if style is _SMALLEST else [columns]
    label = "-".join(re.findall("[a-z0-9]+", (table.name or table.title).lower()))
    floats: list[str] = []
    for rows in _pages(blocks, style):
        if floats:
            caption = (
                rf"\addtocounter{{table}}{{-1}}\caption[]{{{latex_text(table.title)} (continued)}}"
            )
        else:
            caption = rf"\caption{{{latex_text(table.title)}}}\label{{tab:{label}}}"
        lines = [
            rf"\begin{{{style.environment}}}",
            rf"{caption}\smallskip",
            rf"\centering\fontsize{{{style.size}}}{{{style.size + 2}}}\selectfont",
            rf"\setlength{{\tabcolsep}}{{{style.gap / 2:g}pt}}",
            "\n\\par\\medskip\n".join(_tabular(table, block, rows, style) for block in blocks),
        ]
        if table.notes:
            lines += [r"\par\medskip\raggedright", *map(latex_text, table.notes)]
        floats.append("\n".join([*lines, rf"\end{{{style.environment}}}", ""]))
    return "\\clearpage\n".join(floats)  # LaTeX can hold only so many floats back


def _ems(text: str) -> float:
    return sum(_WIDTHS.get(character, _USUAL_WIDTH) for character in text)


def _cell_ems(cell: Cell) -> float:
    return _ems(cell.text.replace("-", "+") if cell.is_figure else cell.text)  # a minus is wider


def _spare(block: list[_Column]) -> float:
    """Return the points that are left of a line if the columns take the least that they can."""
    return _SMALLEST.room - sum(column.least_width + _SMALLEST.gap for column in block)


def _blocks(columns: list[_Column]) -> list[list[_Column]]:
    """Divide the columns among the fewest blocks that fit. Each repeats the rows' labels."""
    first_figure = next((i for i, x in enumerate(columns) if x.is_of_figures), 1)
    labels, rest = columns[:first_figure], columns[first_figure:]
    blocks = [columns]
    for n_blocks in range(1, len(rest) + 1):
        size = math.ceil(len(rest) / n_blocks)
        blocks = [labels + rest[start : start + size] for start in range(0, len(rest), size)]
        if all(_spare(block) >= 0 for block in blocks):
            break
    return blocks


def _wrapped_widths(block: list[_Column], style: _Style) -> dict[int, float]:
    """Return the width of each column that must wrap, by its position. They share what is spare."""
    lacking = [column.ems * style.em - column.least_width for column in block]
    spare = max(_spare(block), 0)
    if style is not _SMALLEST or sum(lacking) <= spare:
        return {}
    return {
        i: block[i].least_width + spare * own / sum(lacking) for i, own in enumerate(lacking) if own
    }


def _pages(blocks: list[list[_Column]], style: _Style) -> Iterator[range]:
    """Yield the rows of each float."""
    n_rows = len(blocks[0][0].cells)
    widths = [_wrapped_widths(block, style) for block in blocks]
    most_lines = _HEIGHT // (style.size + 2) - 3 * len(blocks)  # a header takes about three
    start = n_lines = 0
    for row in range(n_rows):
        own_lines = 0
        for block, wrapped in zip(blocks, widths, strict=True):
            fills = [_cell_ems(block[i].cells[row]) * style.em / x for i, x in wrapped.items()]
            own_lines += math.ceil(1.2 * max([0.5, *fills]))  # ragged lines are not full
        n_lines += own_lines
        if n_lines > most_lines and row > start:
            yield range(start, row)
            start, n_lines = row, own_lines
    yield range(start, n_rows)


def _tabular(table: Table, block: list[_Column], rows: range, style: _Style) -> str:
    wrapped = _wrapped_widths(block, style)
    kinds = ["r" if column.is_of_figures else "l" for column in block]
    for i, width in wrapped.items():
        # On a wider page, the wrapped columns get half of the extra width.
        share = 0.5 / len(wrapped)
        kinds[i] = rf"p{{\dimexpr{share:.2f}\linewidth{width - share * style.room:+.0f}pt}}"

    def line(texts: list[str]) -> str:
        cells = [
            rf"\raggedright\hangindent0.5em {x}" if i in wrapped else x for i, x in enumerate(texts)
        ]
        return " & ".join(cells) + (r" \tabularnewline" if len(block) - 1 in wrapped else r" \\")

    lines = [r"\toprule", *_group_lines(block), line([latex_text(x.heading) for x in block])]
    lines.append(r"\midrule")
    for row in rows:
        if table.rows and row == len(table.rows):
            title = rf"\multicolumn{{{len(block)}}}{{@{{}}l}}{{\emph{{{table.added_title}}}}}"
            lines += [r"\midrule", rf"{title} \\"]
        lines.append(line([_shown(column.cells[row]) for column in block]))
    lines.append(r"\bottomrule")
    spec = "".join(kinds) + r"@{\hspace{2\tabcolsep}}"  # the last column's marks need that room
    if style is _SMALLEST:  # its columns are tight, so they spread over whatever room there is
        opening = rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{spec}}}"
        return "\n".join([opening, *lines, r"\end{tabular*}"])
    return "\n".join([rf"\begin{{tabular}}{{@{{}}{spec}}}", *lines, r"\end{tabular}"])


def _group_lines(block: list[_Column]) -> list[str]:
    """Return the line of the headings that span columns, and the line of their rules."""
    cells, rules = [], []
    last = 0
    for group, columns in groupby(block, key=lambda column: column.group):
        first, last = last + 1, last + len(list(columns))
        cells.append(rf"\multicolumn{{{last - first + 1}}}{{c}}{{{latex_text(group)}}}")
        if group:
            rules.append(rf"\cmidrule(lr){{{first}-{last}}}")
    return [" & ".join(cells) + r" \\", " ".join(rules)] if rules else []


def _shown(cell: Cell) -> str:
    if not cell.is_figure:
        return latex_text(cell.text)
    text = cell.text
    if cell.best:  # \textbf has much wider digits, which would move the point
        text = re.sub("^[^±]*", r"{\\fontseries{b}\\selectfont \g<0>}", text)
    text = text.translate(_FIGURE_AS_LATEX)
    return rf"{text}\rlap{{{latex_text(cell.mark)}}}" if cell.mark else text
