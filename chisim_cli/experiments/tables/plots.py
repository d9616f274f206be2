"""The plots of the results. Their units and words are those of the tables."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.results.record import PointResult, Record
from chisim_cli.experiments.results.verdicts import NEAR, Mean
from chisim_cli.experiments.tables.paper_tables import Compared, Judged
from chisim_cli.experiments.tables.ranks import Ranking
from chisim_cli.experiments.tables.scores import (
    axis_name,
    caption,
    is_added,
    method_ids,
    sweep_points,
)
from chisim_cli.files.writers.figures import MARKERS, styled

_MOST_NUMBERED_CLASSES = 24  # a larger confusion matrix has no room for numbers in its cells


@styled
def sweep_curves(record: Record) -> Figure:
    """Plot the scores against the grid's last key, in a panel for each value of its other keys."""
    *panel_keys, x_key = record.points[0].at
    panels: defaultdict[str, dict[str, PointResult]] = defaultdict(dict)
    for point, labels in sweep_points(record):
        panels[", ".join(labels[key] for key in panel_keys)][labels[x_key]] = point
    n_columns = min(len(panels), 3)
    n_rows = math.ceil(len(panels) / n_columns)
    figure = Figure(figsize=(max(3.6 * n_columns, 6.5), 2.9 * n_rows + 0.9), layout="constrained")
    lines: dict[str, Any] = {}
    for position, (title, points) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(n_rows, n_columns, position, title=title)
        lines |= _draw_panel(axes, record, x_key, points)
    figure.suptitle(caption(record), wrap=True)
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=min(len(lines), 4))
    return figure


def _draw_panel(
    axes: Any, record: Record, x_key: str, points: dict[str, PointResult]
) -> dict[str, Any]:
    """Draw the points, which are keyed by their label on the x axis. Return each method's line."""
    ids = method_ids(record)
    in_percent = TASKS[record.points[0].config.task].in_percent
    labels = list(points)
    x = np.arange(len(labels))
    lines = {}
    for i, id in enumerate(ids):
        runs = [point.scores.get(id, {}).get(record.metric, [np.nan]) for point in points.values()]
        mean, std, _ = np.array([Mean.of(own) for own in runs], dtype=float).T
        if in_percent:
            mean, std = 100 * mean, 100 * std
        style = {"marker": MARKERS[i % len(MARKERS)], "markersize": 4, "color": f"C{i}"}
        if is_scale(x_key, labels):
            [lines[id]] = axes.plot(x, mean, "--" if is_added(record, id) else "-", **style)
            axes.fill_between(x, mean - std, mean + std, color=f"C{i}", alpha=0.15, linewidth=0)
        else:
            shift = 0.6 * (i - (len(ids) - 1) / 2) / len(ids)
            lines[id] = axes.errorbar(x + shift, mean, std, linestyle="", elinewidth=1, **style)
    is_crowded = sum(map(len, labels)) > 40
    axes.set_xticks(x, [text.replace(" ", "\n") if is_crowded else text for text in labels])
    y_label = f"{record.metric} in percent" if in_percent else record.metric
    if any(point.n_splits > 1 for point in points.values()):
        y_label += ",\nmean ± standard deviation"
    axes.set(xlabel=axis_name(x_key), ylabel=y_label)
    axes.grid(alpha=0.3)
    return lines


def is_scale(key: str, labels: list[str]) -> bool:
    """Return whether a line may join these values. Between names or seeds it implies a trend."""
    is_seed = key.rpartition(".")[2] in ("seed", "random_state")
    are_numbers = all(re.fullmatch(r"-?\d[\d.e+-]*( \(all\))?|all", label) for label in labels)
    return are_numbers and not is_seed


@styled
def confusion_matrices(point: PointResult, title: str, ids: Sequence[str]) -> Figure:
    """Plot the confusion matrix of each method in `ids`, in percent of each true class."""
    names = [name[:30] for name in point.data.classes]
    has_numbers = len(names) <= _MOST_NUMBERED_CLASSES
    n_columns = min(len(ids), 3) if has_numbers else 1
    n_rows = math.ceil(len(ids) / n_columns)
    side = 1.6 + (0.25 if has_numbers else 0.13) * len(names)
    size = max(side * n_columns + 1.8, 7), (side + 1.2) * n_rows + 0.5
    figure = Figure(figsize=size, layout="constrained")
    ticks = range(len(names))
    for position, id in enumerate(ids):
        axes = figure.add_subplot(n_rows, n_columns, position + 1, title=id)
        counts = np.array(point.confusion[id])
        shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
        if has_numbers:
            for (i, j), share in np.ndenumerate(shares):
                color = "white" if share > 55 else "black"
                axes.text(j, i, f"{share:.0f}", ha="center", va="center", color=color, size=8)
            axes.set_xticks(ticks, names, rotation=40, ha="right")
        else:
            axes.set_xticks(ticks, names, rotation=90)
        is_leftmost = position % n_columns == 0
        axes.set_yticks(ticks, names if is_leftmost else [""] * len(names))
    figure.suptitle(f"{title}:\npredicted class (columns) in percent of each true class (rows)")
    return figure


@styled
def critical_differences(ranking: Ranking, title: str) -> Figure:
    """Plot Demšar's diagram of mean ranks, where a bar joins methods that cannot be told apart."""
    import pandas as pd
    from scikit_posthocs import critical_difference_diagram, posthoc_nemenyi_friedman

    p_values = posthoc_nemenyi_friedman(pd.DataFrame(ranking.means, columns=ranking.ids))
    figure = Figure(figsize=(8, 1.6 + 0.22 * len(ranking.ids)), layout="constrained")
    critical_difference_diagram(
        dict(zip(ranking.ids, ranking.mean_ranks, strict=True)),
        p_values,
        ax=figure.add_subplot(),
        label_fmt_left="{label} ({rank:.2f}) ",
        label_fmt_right=" ({rank:.2f}) {label}",
    )
    figure.suptitle(
        f"{title}\nMean rank on {len(ranking.points)} datasets, the best at the left."
        f" A bar joins those that differ by less than {ranking.critical_difference:.2f}.",
        size=9,
    )
    return figure


@styled
def published_against_measured(tables: Mapping[str, Judged]) -> Figure:
    """Plot our scores against the published ones. `tables` has each table's cells by its title."""
    figure = Figure(figsize=(6.4, 6.2), layout="constrained")
    axes = figure.add_subplot(aspect="equal")
    ends = np.array([20, 102])
    band = 100 * NEAR
    axes.fill_between(ends, ends - band, ends + band, color="0.88", label="within 2 points")
    for i, (title, judged) in enumerate(tables.items()):
        style = {"marker": MARKERS[i], "color": f"C{i}"}
        _draw_cells(axes, [own for entry, own in judged if not entry.is_quoted], title, style)
    quoted = [own for judged in tables.values() for entry, own in judged if entry.is_quoted]
    hollow = {"marker": "o", "color": "0.4", "markerfacecolor": "white"}
    _draw_cells(axes, quoted, "baselines quoted from other splits", hollow)
    axes.set(xlim=ends, ylim=ends, title="Every published score against ours")
    axes.set_xlabel("published score, in percent")
    axes.set_ylabel("our score, in percent: mean ± standard deviation")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    return figure


def _draw_cells(axes: Any, cells: list[Compared], label: str, style: dict[str, str]) -> None:
    if cells:
        values = [(cell.published.value, cell.ours.value, cell.ours.std) for cell in cells]
        published, ours, std = 100 * np.array(values, float).T
        lines = {"linestyle": "", "elinewidth": 0.6, "markersize": 4, "alpha": 0.8}
        axes.errorbar(published, ours, std, label=label, **lines, **style)
