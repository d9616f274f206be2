"""How a score is shown in any table, and the notes that explain it."""

from collections.abc import Iterable, Sequence

import numpy as np

from chisim_cli.experiment.algorithms import ALGORITHMS
from chisim_cli.experiment.records import PointResult
from chisim_cli.report.significance import ALPHA, standings
from chisim_cli.report.table import Cell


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
    form = "{:z.2%}" if point.config.task == "classification" else "{:z.3f}"
    numbers = (x for x in mean_and_std(point.scores[id][metric]) if x is not None)
    text = " ± ".join(form.format(x).rstrip("%") for x in numbers)
    return Cell(text + " †" * (standing == "tied"), standing == "best", aside)


def standings_in(point: PointResult, metric: str, ids: Iterable[str]) -> dict[str, str]:
    scores = {id: point.scores[id][metric] for id in ids if metric in point.scores[id]}
    return standings(scores, point.data.test / point.data.train) if len(scores) > 1 else {}


def in_papers(point: PointResult, id: str) -> bool:
    algorithm = ALGORITHMS.get(point.config.methods[id]["algorithm"])
    return algorithm is not None and algorithm.in_papers


def legend(point: PointResult, compared: str) -> list[str]:
    """`compared` says where the best is marked: "in each column", for instance."""
    config, runs = point.config, point.config.protocol.runs
    is_sampled = (
        config.dataset.per_class or config.dataset.fraction
    ) and config.dataset.seed is None
    if config.task == "classification":
        varied = (
            "random splits" if config.protocol.split == "random" else "runs on the standard split"
        )
        test = "Nadeau and Bengio's corrected t-test"
    else:
        varied = "samples" if is_sampled else "random starts on the same documents"
        test = "paired t-test"
    if runs == 1:
        notes = ["One run, so no deviation and no test.", f"Bold: the best {compared}."]
    else:
        notes = [
            f"Mean ± sample standard deviation over {runs} {varied}.",
            f"Bold: the best {compared}. †: not significantly worse than it"
            f" ({test}, two-sided, Holm's correction, {ALPHA:.0%}).",
        ]
    select = config.preprocessing.select
    if config.task == "clustering" and select and select.by != "frequency":
        notes.append(
            "Words were selected with the labels, which therefore leak into the clustering."
        )
    if config.task == "clustering" and config.dataset.documents:
        notes.append("The documents are a seeded stand-in, not the paper's.")
    return notes
