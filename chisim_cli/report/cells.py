"""How a score is shown in any table, and the notes that explain it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chisim_cli.experiment.tasks import TASKS
from chisim_cli.registry import METHODS
from chisim_cli.report.table import Cell
from chisim_cli.results.schema import PointResult, Record
from chisim_cli.results.significance import ALPHA, is_tested
from chisim_cli.results.verdicts import MEANING, verdict

CURVE = "protocol.train_per_class"
VERDICT_NOTE = f"Second line: the published value, ours minus it, and the verdict: {MEANING}."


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


@dataclass(frozen=True)
class Published:
    printed: str  # as the paper has it
    mean: float  # fractions
    std: float

    @classmethod
    def of(cls, printed: str, point: PointResult) -> "Published":
        mean, *std = map(float, printed.split("±"))
        scale = 100 if TASKS[point.config.task].in_percent and mean > 1 else 1
        return cls(printed, round(mean / scale, 10), round(sum(std) / scale, 10))

    def verdict(self, mean: float, std: float | None) -> str:
        return verdict(mean, std or 0, self.mean, self.std)

    def beside(self, point: PointResult, mean: float, std: float | None) -> str:
        return f"{self.printed}, {number(point, mean - self.mean, '+')}, {self.verdict(mean, std)}"


def is_added(record: Record, id: str) -> bool:
    """Whether it is one of ours that a table sets apart from the papers' methods beside it."""
    specs = {id: spec for point in record.points for id, spec in point.config.methods.items()}
    ours = {
        x: METHODS[spec["algorithm"]].is_published(spec)
        for x, spec in specs.items()
        if spec["algorithm"] in METHODS
    }
    return any(ours.values()) and not ours.get(id, True)


def place_of(point: PointResult) -> str:
    return ", ".join(point.at.values())


def legend(point: PointResult, compared: str) -> list[str]:
    """`compared` says where the best is marked: "in each column", for instance."""
    runs = point.n_splits
    varied, test, warnings = TASKS[point.config.task].design(point.config)
    spread = f"Mean ± sample standard deviation over {runs} {varied}."
    marks = [f"Bold: the best {compared}."]
    if is_tested(point):
        test = point.document_tests.name if point.document_tests else test
        how = f"{test}, two-sided, {ALPHA:.0%}, Holm's correction over all pairs"
        marks.append(f"†: not significantly worse than the best ({how}).")
    elif len(point.scores) > 1:
        marks.append("No test is possible.")
    return [spread if runs > 1 else "One run, so no deviation.", *marks, *warnings]


def joint_legend(points: Sequence[tuple[str, PointResult]], compared: str) -> list[str]:
    """Of labelled rows or columns. A note that is not about them all says which it is about."""
    labels_of: dict[str, list[str]] = {}
    for label, point in points:
        for note in legend(point, compared):
            labels_of.setdefault(note, []).append(label)
    every = {label for label, _ in points}
    return [
        note if set(on) == every else f"On {', '.join(dict.fromkeys(on))}: {note}"
        for note, on in labels_of.items()
    ]


def sweep_points(record: Record) -> list[tuple[PointResult, dict[str, str]]]:
    """With their labels. A learning curve ends at its first point with all training documents."""
    points = []
    ended = set()
    for point in record.points:
        labels = dict(point.at)
        if CURVE in labels and point.data.spare == 0:
            others = tuple(x for key, x in labels.items() if key != CURVE)
            if others in ended:
                continue
            ended.add(others)
            labels[CURVE] = (
                f"{labels[CURVE]} (all)" if point.config.protocol["train_per_class"] else "all"
            )
        points.append((point, labels))
    return points


def axis_name(key: str) -> str:
    return key.partition(".")[2].removeprefix("*.") or key
