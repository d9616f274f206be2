"""Plot class shares with their intervals: as bars, by a column's values, or over time."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from chisim_cli.base.arrays import Array, Rows
from chisim_cli.base.strings import shortened
from chisim_cli.files.storage import write_atomically
from chisim_cli.files.writers.figures import COLOUR, figure_bytes, styled
from chisim_cli.files.writers.outputs import plot_format
from chisim_cli.jobs.subsets import EMPTY, ShareTable

_MOST_BARS = 30  # bars in one chart; only the largest classes or subsets are drawn
_MOST_PANELS = 12  # classes that get a panel, where the shares are by subset
_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366}  # at most


@styled
def write_share_plot(path: Path, table: ShareTable) -> None:
    shares: Array = np.array(table.shares)  # subsets × (share, low, high) × classes
    sizes = np.array(table.sizes)
    largest_first = np.argsort(-sizes @ shares[:, 0], kind="stable")
    if table.subsets.column:
        shown = largest_first[:_MOST_PANELS]
        figure = _panels(table, shares, sizes, shown)
    else:
        shown = largest_first[:_MOST_BARS]
        figure = Figure((7, 1.2 + 0.25 * len(shown)), layout="constrained")
        _bars(figure.subplots(), [table.labels[i] for i in shown], shares[0][:, shown])
    title = table.title
    if table.subsets.column:
        title += f" by {table.subsets.per or shortened(table.subsets.column, 30)}"
    if len(shown) < len(table.labels):
        title += f", the {len(shown)} largest of {len(table.labels)} classes"
    figure.suptitle(f"{title}, with 95% intervals")
    write_atomically(path, figure_bytes(figure, plot_format(path)))


def _panels(table: ShareTable, shares: Array, sizes: Array, classes: Rows) -> Figure:
    """Return a figure with a panel for each of `classes`, all on one scale."""
    names = np.array(list(table.subsets.rows), object)
    per = table.subsets.per
    largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_BARS])
    kept = np.flatnonzero(names != EMPTY) if per else largest
    n_columns = min(len(classes), 2 if len(classes) == 4 else 3)
    n_rows = math.ceil(len(classes) / n_columns)
    height = 2.0 if per else 0.7 + 0.2 * len(kept)
    figure = Figure((1 + 3 * n_columns, 0.5 + height * n_rows), layout="constrained")
    grid = figure.subplots(n_rows, n_columns, sharex=not per, sharey=True, squeeze=False).ravel()
    for axes, column in zip(grid, classes, strict=False):
        axes.set_title(shortened(table.labels[column], 40), fontsize=9)
        own = shares[kept, :, column].T
        if per:
            days = np.array(list(table.subsets.first_days().values()), "datetime64[D]")
            _over_time(axes, days, per, own)
        else:
            _bars(axes, names[kept].tolist(), own)
    for axes in grid[len(classes) :]:
        axes.remove()
    if per:
        grid[0].set_ylim(bottom=0)
    elif len(kept) < len(names):
        figure.supxlabel(f"The {len(kept)} largest of {len(names):,} groups", fontsize=9)
    return figure


def _bars(axes: Axes, names: list[str], shares: Array) -> None:
    share, low, high = shares
    errors = np.array([share - low, high - share]).clip(0)
    axes.barh(range(len(names)), share, xerr=errors, color=COLOUR, alpha=0.6)
    axes.set_yticks(range(len(names)), [shortened(name, 40) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(labelbottom=True)
    axes.grid(axis="x", alpha=0.3)


def _over_time(axes: Axes, days: Array, per: str, shares: Array) -> None:
    """Draw a line with a band. Both break at a period without documents, which has no share."""
    after_gaps = np.flatnonzero(np.diff(days).astype(int) > _DAYS_IN[per]) + 1
    for run in np.split(np.arange(len(days)), after_gaps):
        share, low, high = shares[:, run]
        if len(run) == 1:
            axes.vlines(days[run], low, high, color=COLOUR, alpha=0.2, linewidth=4)
        else:
            axes.fill_between(days[run], low, high, color=COLOUR, alpha=0.2, linewidth=0)
        marker = "o" if len(days) <= 40 or len(run) == 1 else ""
        axes.plot(days[run], share, color=COLOUR, marker=marker, markersize=3)
    locator = AutoDateLocator(minticks=2, maxticks=6)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
