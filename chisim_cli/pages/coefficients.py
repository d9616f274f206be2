"""Show a regression's coefficients to a reader, as a table and as a plot."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from chisim_cli.analysis.regression import Coefficients
from chisim_cli.base.strings import shortened
from chisim_cli.features.class_names import classes_to_show
from chisim_cli.files.storage import write_atomically
from chisim_cli.files.writers.cells import Cell, Table, figure
from chisim_cli.files.writers.figures import COLOUR, MARKERS, figure_bytes, styled
from chisim_cli.files.writers.outputs import plot_format
from chisim_cli.jobs.regress import Regressions

_MOST_PLOTTED = 6  # classes that a plot has room for


def coefficient_table(found: Regressions) -> Table:
    shown = _shown(found)
    rows = []
    for label, own in shown.items():
        of_class = [Cell(label)] if len(shown) > 1 else []
        for number, term in enumerate(found.design.terms):
            figures = _figures(*np.array(own)[:, number]) if own else [Cell("")] * 5
            rows.append([*of_class, Cell(term.name), *figures])
    header = ["class"] * (len(shown) > 1) + ["term", "estimate", "se", "low", "high", "p"]
    size = (
        f"{len(found.design.rows):,} documents, {found.n_labels:,} of them in the labelled sample."
        " Low and high are the ends of the 95% interval."
    )
    notes = [
        " ".join([size, *found.interval_notes, *found.design.meanings, *found.design.left_out])
    ]
    return Table(_title(found, list(shown)), header, rows, notes=notes, name="regression")


@styled
def write_coefficient_plot(path: Path, found: Regressions) -> None:
    """Draw all differences on one scale, and each slope in a panel with a scale of its own."""
    estimated = {label: own for label, own in _shown(found).items() if own}
    plotted = dict(list(estimated.items())[:_MOST_PLOTTED])
    terms = found.design.terms
    indicators = [number for number in range(1, len(terms)) if terms[number].is_indicator]
    slopes = [[number] for number in range(1, len(terms)) if number not in indicators]
    by_panel = [indicators, *slopes] if indicators else slopes
    heights = [len(numbers) * (0.2 + 0.12 * len(plotted)) for numbers in by_panel]
    plot = Figure((7, 0.8 + sum(heights) + 0.35 * len(heights)), layout="constrained")
    panels = plot.subplots(len(by_panel), squeeze=False, height_ratios=heights)[:, 0]
    for axes, numbers in zip(panels, by_panel, strict=True):
        marks = _draw_intervals(axes, list(plotted.values()), numbers)
        axes.set_yticks(range(len(numbers)), [shortened(terms[i].name, 40) for i in numbers])
    if len(plotted) > 1:
        names = [shortened(label, 25) for label in plotted]
        plot.legend(marks, names, loc="outside lower center", ncols=4, frameon=False)
    title = f"{_title(found, list(_shown(found)))}, with 95% intervals"
    if len(plotted) < len(estimated):
        title += f"\nThe first {len(plotted)} of {len(estimated)} classes"
    plot.suptitle(title)
    write_atomically(path, figure_bytes(plot, plot_format(path)))


def _draw_intervals(axes: Axes, by_class: list[Coefficients], numbers: list[int]) -> list[Line2D]:
    """Draw the terms with those numbers under each other, and return each class's mark."""
    axes.axvline(0, color="0.4", linewidth=0.8)
    marks = []
    for place, own in enumerate(by_class):
        lines = np.arange(len(numbers)) + 0.7 * ((place + 0.5) / len(by_class) - 0.5)
        colour = f"C{place}" if len(by_class) > 1 else COLOUR
        axes.hlines(lines, own.low[numbers], own.high[numbers], color=colour)
        marks += axes.plot(own.estimate[numbers], lines, MARKERS[place], color=colour, markersize=5)
    reach = max(np.abs(axes.get_xlim()))
    axes.set_xlim(-reach, reach)  # so that all panels have their 0 in one line
    axes.set_ylim(len(numbers) - 0.5, -0.5)
    axes.grid(axis="x", alpha=0.3)
    return marks


def _shown(found: Regressions) -> dict[str, Coefficients | None]:
    """Return the classes to show, with their coefficients in the units of the title."""

    def in_points(own: Coefficients) -> Coefficients:
        return Coefficients(*(100 * np.array(own)))._replace(p=own.p)

    shown = {x: found.by_class[x] for x in classes_to_show(list(found.by_class), found.multilabel)}
    return {x: in_points(own) if own and not found.logistic else own for x, own in shown.items()}


def _title(found: Regressions, labels: list[str]) -> str:
    what = f"'{shortened(labels[0], 40)}'" if len(labels) == 1 else "each class"
    return f"What goes with {what}, in {'log-odds' if found.logistic else 'points of share'}"


def _figures(estimate: float, se: float, low: float, high: float, p: float) -> list[Cell]:
    """Round a term's figures to the second digit of its standard error."""
    decimals = int(np.clip(1 - math.floor(math.log10(se)), 1, 15)) if se else 1
    rounded = [figure(f"{value:z.{decimals}f}") for value in (estimate, se, low, high)]
    return [*rounded, figure("<0.001" if p < 0.001 else f"{p:.3f}")]
