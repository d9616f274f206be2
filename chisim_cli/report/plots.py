"""Plots, as the bytes of PNG files."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from chisim_cli.report.cells import axis_name, is_added, mean_and_std, sweep_points
from chisim_cli.report.paper_tables import Entry
from chisim_cli.report.ranks import Ranking
from chisim_cli.results.schema import PointResult, Record

_style = mpl.rc_context({"font.size": 9, "text.parse_math": False, "axes.axisbelow": True})
_MARKERS = "os^Dv<>p"


@_style
def sweep_curves(record: Record) -> bytes:
    """The last grid key along x, and a panel for each combination of the others."""
    *panel_keys, x_key = record.points[0].at
    panels: defaultdict[str, dict[str, PointResult]] = defaultdict(dict)
    for point, at in sweep_points(record):
        panels[", ".join(at[key] for key in panel_keys)][at[x_key]] = point
    ids = list(dict.fromkeys(id for point in record.points for id in point.scores))
    n_columns = min(len(panels), 3)
    n_rows = -(-len(panels) // n_columns)
    figure = Figure(figsize=(max(3.6 * n_columns, 6.5), 2.9 * n_rows + 0.9), layout="constrained")
    lines: dict[str, Any] = {}
    for position, (title, panel) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(n_rows, n_columns, position, title=title)
        labels = list(panel)
        points = list(panel.values())
        x = np.arange(len(labels))
        for i, id in enumerate(ids):
            runs = [point.scores.get(id, {}).get(record.metric, [np.nan]) for point in points]
            mean, std = np.array([mean_and_std(values) for values in runs], dtype=float).T
            style: dict[str, Any] = {"marker": _MARKERS[i % len(_MARKERS)], "ms": 4, "c": f"C{i}"}
            if is_scale(x_key, labels):
                dashes = "--" if is_added(record, id) else "-"
                [lines[id]] = axes.plot(x, mean, dashes, **style)
                axes.fill_between(x, mean - std, mean + std, color=f"C{i}", alpha=0.15, lw=0)
            else:
                shift = 0.6 * (i - (len(ids) - 1) / 2) / len(ids)
                lines[id] = axes.errorbar(x + shift, mean, std, ls="", elinewidth=1, **style)
        is_crowded = sum(map(len, labels)) > 40
        axes.set_xticks(x, [text.replace(" ", "\n") if is_crowded else text for text in labels])
        axes.set(xlabel=axis_name(x_key), ylabel=f"{record.metric} ± 1 std")
        axes.grid(alpha=0.3)
    figure.suptitle(record.title)
    figure.legend(
        list(lines.values()), list(lines), loc="outside lower center", ncols=min(len(ids), 4)
    )
    return _png(figure)


def is_scale(key: str, labels: list[str]) -> bool:
    """Whether a line may join these values. Between names or seeds it would suggest a trend."""
    is_seed = key.rpartition(".")[2] in ("seed", "random_state")
    return not is_seed and all(
        re.fullmatch(r"-?\d[\d.e+-]*( \(all\))?|all", label) for label in labels
    )


@_style
def published_against_measured(tables: Mapping[str, list[Entry]]) -> bytes:
    figure = Figure(figsize=(6.4, 6.2), layout="constrained")
    axes = figure.add_subplot(xlabel="published", ylabel="measured, ± 1 std", aspect="equal")
    ends = np.array([0.2, 1.02])
    axes.fill_between(ends, ends - 0.02, ends + 0.02, color="0.88", label="within 2 points")
    for marker, (name, entries) in zip(_MARKERS, tables.items(), strict=False):
        x, y, std = np.array([(e.published, e.mean, e.std) for e in entries if e.printed], float).T
        axes.errorbar(x, y, std, fmt=marker, markersize=4, elinewidth=0.6, alpha=0.8, label=name)
    axes.set(xlim=ends, ylim=ends, title="Every published score against ours")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    return _png(figure)


@_style
def confusion_matrices(point: PointResult, title: str, ids: Sequence[str]) -> bytes:
    classes = point.data.classes
    n_columns = min(len(ids), 3 if len(point.data.classes) < 25 else 1)
    n_rows = -(-len(ids) // n_columns)
    has_numbers = len(classes) < 25
    side = 1.6 + (0.25 if has_numbers else 0.13) * len(classes)
    size = max(side * n_columns + 1.8, 7), (side + 1.2) * n_rows + 0.5
    figure = Figure(figsize=size, layout="constrained")
    for position, id in enumerate(ids):
        axes = figure.add_subplot(n_rows, n_columns, position + 1, title=id)
        counts = np.array(point.confusion[id])
        shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
        for (i, j), share in np.ndenumerate(shares) if has_numbers else ():
            color = "white" if share > 55 else "black"
            axes.text(j, i, f"{share:.0f}", ha="center", va="center", color=color, size=8)
        names = [name[:30] for name in classes]
        axes.set_xticks(
            range(len(names)),
            names,
            rotation=40 if has_numbers else 90,
            ha="right" if has_numbers else "center",
        )
        axes.set_yticks(range(len(names)), [""] * len(names) if position % n_columns else names)
    figure.suptitle(f"{title}:\npredicted class (columns) in percent of each true class (rows)")
    return _png(figure)


@_style
def critical_differences(ranking: Ranking, title: str) -> bytes:
    import pandas as pd
    from scikit_posthocs import critical_difference_diagram, posthoc_nemenyi_friedman

    p_values = posthoc_nemenyi_friedman(pd.DataFrame(ranking.means, columns=ranking.ids))
    figure = Figure(figsize=(8, 1.6 + 0.22 * len(ranking.ids)), layout="constrained")
    ranks = dict(zip(ranking.ids, ranking.mean_ranks, strict=True))
    critical_difference_diagram(
        ranks,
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
    return _png(figure)


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in a script the font lacks
        figure.savefig(buffer, format="png", dpi=100, metadata={"Software": None})
    return buffer.getvalue()
