"""Plots of measured against published scores. All are in percent, so that they share an axis."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from chisim_cli.experiments.results.verdicts import NEAR
from chisim_cli.experiments.tables.findings import Miss
from chisim_cli.experiments.tables.paper_tables import Entry
from chisim_cli.files.writers.figures import MARKERS, styled


@styled
def published_against_measured(tables: Mapping[str, list[Entry]]) -> Figure:
    """`tables` has the cells with a verdict, by their table's title."""
    figure = Figure(figsize=(6.4, 6.2), layout="constrained")
    axes = figure.add_subplot(aspect="equal")
    ends = np.array([20, 102])
    band = 100 * NEAR
    axes.fill_between(ends, ends - band, ends + band, color="0.88", label="within 2 points")
    for i, (title, entries) in enumerate(tables.items()):
        style = {"marker": MARKERS[i], "color": f"C{i}"}
        _draw_cells(axes, [entry for entry in entries if not entry.is_quoted], title, style)
    quoted = [entry for entries in tables.values() for entry in entries if entry.is_quoted]
    hollow = {"marker": "o", "color": "0.4", "markerfacecolor": "white"}
    _draw_cells(axes, quoted, "baselines quoted from other splits", hollow)
    axes.set(xlim=ends, ylim=ends, title="Every published score against ours")
    axes.set_xlabel("published score, in percent")
    axes.set_ylabel("our score, in percent: mean ± standard deviation")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    return figure


def _draw_cells(axes: Any, entries: list[Entry], label: str, style: dict[str, str]) -> None:
    if entries:
        values = [(entry.published_value, entry.mean.value, entry.mean.std) for entry in entries]
        published, ours, std = 100 * np.array(values, float).T
        lines = {"linestyle": "", "elinewidth": 0.6, "markersize": 4, "alpha": 0.8}
        axes.errorbar(published, ours, std, label=label, **lines, **style)


@styled
def miss_plot(title: str, found: list[Miss]) -> Figure:
    """A row for each cell: its difference from the paper, and that under each other choice."""
    figure = Figure(figsize=(8, 1.5 + 0.25 * len(found)), layout="constrained")
    axes = figure.add_subplot(title=title, xlabel="ours minus published, in percentage points")
    band = axes.axvspan(-100 * NEAR, 100 * NEAR, color="0.9")
    for row, miss in enumerate(found):
        value = miss.difference.value
        others = 100 * (np.array(miss.others) - miss.entry.published_value)
        [ticks] = axes.plot(others, np.full(len(others), row), "|", color="C1")
        low, high = miss.difference.interval or (value, value)
        axes.plot([100 * low, 100 * high], [row, row], color="C0")
        [dot] = axes.plot(100 * value, row, "o", color="C0", markersize=4)
    axes.set_yticks(range(len(found)), [f"{x.entry.row}: {x.entry.column}" for x in found])
    axes.set_ylim(len(found) - 0.5, -0.5)
    axes.grid(axis="x", alpha=0.3)
    labels = ["the table, with its 95% interval", "another choice", "within 2 points"]
    figure.legend([dot, ticks, band], labels, loc="outside lower center", ncols=3)
    return figure
