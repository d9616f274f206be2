"""How a score is shown in any table, and the notes that explain it."""

from collections.abc import Iterable, Sequence

import numpy as np

from chisim_cli.experiment.tasks import TASKS
from chisim_cli.registry import METHODS
from chisim_cli.report.table import Cell
from chisim_cli.results.schema import PointResult
from chisim_cli.results.significance import ALPHA, standings


def mean_and_std(runs: Sequence[float]) -> tuple[float, float | None]:
    """The sample deviation, which one run doesn't have."""
    std = round(float(np.std(runs, ddof=1)), 10) if len(runs) > 1 else None
    return round(float(np.mean(runs)), 10), std


def score_cell(
    point: PointResult, id: str, metric: str, standing: str = "", aside: str = ""
) -> Cell:
    """Classification in percent and clustering in fractions, as in the papers."""
    if metric not in point.scores[id]:
        return Cell("")
    form = "{:z.2%}" if TASKS[point.config.task].in_percent else "{:z.3f}"
    numbers = (x for x in mean_and_std(point.scores[id][metric]) if x is not None)
    text = " ± ".join(form.format(x).rstrip("%") for x in numbers)
    return Cell(text + " †" * (standing == "tied"), standing == "best", aside)


def standings_in(point: PointResult, metric: str, ids: Iterable[str]) -> dict[str, str]:
    scores = {id: point.scores[id][metric] for id in ids if metric in point.scores[id]}
    return standings(scores, point.data.test / point.data.train) if len(scores) > 1 else {}


def in_papers(point: PointResult, id: str) -> bool:
    method = METHODS.get(point.config.methods[id]["algorithm"])
    return method is not None and method.in_papers


def legend(point: PointResult, compared: str) -> list[str]:
    """`compared` says where the best is marked: "in each column", for instance."""
    runs = point.config.protocol["runs"]
    varied, test, warnings = TASKS[point.config.task].design(point.config)
    if runs == 1:
        notes = ["One run, so no deviation and no test.", f"Bold: the best {compared}."]
    else:
        notes = [
            f"Mean ± sample standard deviation over {runs} {varied}.",
            f"Bold: the best {compared}. †: not significantly worse than it"
            f" ({test}, two-sided, Holm's correction, {ALPHA:.0%}).",
        ]
    return notes + warnings


def axis_name(key: str) -> str:
    return key.partition(".")[2].removeprefix("*.") or key
