"""How a score is shown in any table, and the notes that explain it."""

from collections.abc import Sequence

import numpy as np

from chisim_cli.experiment.tasks import TASKS
from chisim_cli.registry import METHODS
from chisim_cli.report.table import Cell
from chisim_cli.results.schema import PointResult, Record
from chisim_cli.results.significance import ALPHA, is_tested

_CURVE = "protocol.train_per_class"


def mean_and_std(runs: Sequence[float]) -> tuple[float, float | None]:
    """The sample deviation, which one run doesn't have."""
    std = round(float(np.std(runs, ddof=1)), 10) if len(runs) > 1 else None
    return round(float(np.mean(runs)), 10), std


def number(point: PointResult, value: float, sign: str = "") -> str:
    """Classification in percent and clustering in fractions, as in the papers."""
    in_percent = TASKS[point.config.task].in_percent
    return f"{100 * value:{sign}z.2f}" if in_percent else f"{value:{sign}z.3f}"


def score_cell(
    point: PointResult, id: str, metric: str, standing: str = "", aside: str = ""
) -> Cell:
    if metric not in point.scores[id]:
        return Cell("")
    numbers = (x for x in mean_and_std(point.scores[id][metric]) if x is not None)
    text = " ± ".join(number(point, x) for x in numbers)
    return Cell(text + " †" * (standing == "tied"), standing == "best", aside)


def in_papers(point: PointResult, id: str) -> bool:
    method = METHODS.get(point.config.methods[id]["algorithm"])
    return method is not None and method.is_published(point.config.methods[id])


def legend(point: PointResult, compared: str) -> list[str]:
    """`compared` says where the best is marked: "in each column", for instance."""
    runs = point.config.protocol["runs"]
    varied, test, warnings = TASKS[point.config.task].design(point.config)
    spread = f"Mean ± sample standard deviation over {runs} {varied}."
    marks = f"Bold: the best {compared}."
    if is_tested(point):
        test = point.document_tests.name if point.document_tests else test
        marks += f" †: not significantly worse than it ({test}, two-sided, {ALPHA:.0%},"
        marks += " Holm's correction over all pairs)."
    elif len(point.scores) > 1:
        marks += " No test is possible."
    return [spread if runs > 1 else "One run, so no deviation.", marks, *warnings]


def sweep_points(record: Record) -> list[PointResult]:
    """A learning curve ends at its first point with all training documents, marked "all"."""
    points, ended = [], set()
    for point in record.points:
        if (
            _CURVE in point.at
            and point.config.protocol["train_per_class"]
            and point.data.spare == 0
        ):
            if (others := tuple(x for key, x in point.at.items() if key != _CURVE)) in ended:
                continue
            ended.add(others)
            point = point.model_copy(
                update={"at": point.at | {_CURVE: f"{point.at[_CURVE]} (all)"}}
            )
        points.append(point)
    return points


def axis_name(key: str) -> str:
    return key.partition(".")[2].removeprefix("*.") or key
