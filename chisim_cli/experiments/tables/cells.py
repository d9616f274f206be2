"""How a score is shown in any table, and the notes that explain it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from chisim_cli.analysis.significance import ALPHA
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.registry import METHODS
from chisim_cli.experiments.results.record import PointResult, Record
from chisim_cli.experiments.results.significance import is_tested, mean_scores, standings
from chisim_cli.experiments.results.verdicts import MEANING, METHOD, Difference, Mean
from chisim_cli.files.writers.table import Cell

CURVE = "protocol.train_per_class"  # a grid over this key is a learning curve
VERDICT_NOTE = (
    "Second line: the published value, ours minus it with its interval, and the verdict:"
    f" {MEANING}. {METHOD}"
)
_WORTH_SHOWING = 0.02  # a design is weak if a gap this large is not significant


def number(point: PointResult, value: float, sign: str = "") -> str:
    """Format a score as the papers do: in percent for classification, or else as a fraction."""
    in_percent = TASKS[point.config.task].in_percent
    return f"{100 * value:{sign}z.2f}" if in_percent else f"{value:{sign}z.3f}"


def mean_text(point: PointResult, mean: Mean) -> str:
    shown = [mean.value] if mean.std is None else [mean.value, mean.std]
    return " ± ".join(number(point, value) for value in shown)


def difference_text(point: PointResult, difference: Difference) -> str:
    """Format a difference with its interval, such as "-5.70 (-8.19 to -3.21)"."""
    text = number(point, difference.value, "+")
    if difference.interval is None:
        return text
    low, high = (number(point, end, "+") for end in difference.interval)
    return f"{text} ({low} to {high})"


def score_cell(
    point: PointResult, id: str, metric: str, standing: str = "", aside: str = ""
) -> Cell:
    """Return a method's mean and deviation, marked by its standing. `aside` is a second line."""
    if metric not in point.scores[id]:
        return Cell("")
    text = mean_text(point, Mean.of(point.scores[id][metric]))
    if standing == "tied":
        text += " †"
    return Cell(text, best=standing == "best", aside=aside)


@dataclass(frozen=True)
class Published:
    """A score that a paper reports."""

    printed: str  # as the paper has it
    mean: Mean

    @classmethod
    def of(cls, printed: str, point: PointResult, runs: int) -> "Published":
        """Parse a score such as "97.8 ± 0.2", in percent or as a fraction, taken over `runs`."""
        value, _, std = printed.partition("±")
        scale = 100 if TASKS[point.config.task].in_percent and float(value) > 1 else 1
        deviation = round(float(std) / scale, 10) if std else None
        return cls(printed, Mean(round(float(value) / scale, 10), deviation, runs))

    def beside(self, point: PointResult, ours: Mean) -> str:
        """Return a cell's second line: this score, our difference from it, and the verdict."""
        difference = Difference.of(ours, self.mean)
        return f"{self.printed}, {difference_text(point, difference)}, {difference.verdict}"


def caption(record: Record) -> str:
    """Return the experiment's title, followed by what options changed in its config."""
    return f"{record.title}, with {', '.join(record.changes)}" if record.changes else record.title


def method_ids(record: Record) -> list[str]:
    """Return the methods' ids in the config's order, taken from the point that has the most."""
    fullest_first = sorted(record.points, key=lambda point: -len(point.scores))
    return list(dict.fromkeys(id for point in fullest_first for id in point.scores))


def is_added(record: Record, id: str) -> bool:
    """Return whether we added this method to a comparison of the papers' methods.

    Tables set such a method apart. A user's own method never counts as added.
    """
    specs = {id: spec for point in record.points for id, spec in point.config.methods.items()}
    in_papers = {
        other: METHODS[spec["algorithm"]].is_published(spec)
        for other, spec in specs.items()
        if spec["algorithm"] in METHODS
    }
    return any(in_papers.values()) and not in_papers.get(id, True)


def place_of(point: PointResult) -> str:
    return ", ".join(point.at.values())


def legend(point: PointResult, compared: str) -> list[str]:
    """Return the notes under a table. `compared` ends "Bold: the best", as "in each row" does."""
    design = TASKS[point.config.task].design(point.config)
    if point.n_splits > 1:
        notes = [f"Mean ± sample standard deviation over {point.n_splits} {design.varied}."]
    else:
        notes = ["One run, so no deviation."]
    notes.append(f"Bold: the best {compared}.")
    if is_tested(point):
        test = point.document_tests.name if point.document_tests else design.test
        how = f"{test}, two-sided, {ALPHA:.0%}, Holm's correction over all pairs"
        notes.append(f"†: not significantly worse than the best ({how}).")
    elif len(point.scores) > 1:
        notes.append("No test is possible: that takes two runs or more.")
    return notes + design.warnings


def joint_legend(points: Sequence[tuple[str, PointResult]], compared: str) -> list[str]:
    """Return the notes for a table of several points, each given with its row or column's label.

    A note that holds for only some of the points names them.
    """
    labels_of: dict[str, list[str]] = {}
    for label, point in points:
        for note in legend(point, compared):
            labels_of.setdefault(note, []).append(label)
    every = {label for label, _ in points}
    return [
        note if set(labels) == every else f"On {', '.join(dict.fromkeys(labels))}: {note}"
        for note, labels in labels_of.items()
    ]


def weak_design_note(scored: Iterable[tuple[PointResult, str]]) -> list[str]:
    """Return a warning if a method far behind the best is still not significantly worse."""
    gaps = []
    for point, metric in scored:
        means = mean_scores(point, metric, point.scores)
        for id, standing in standings(point, metric, means).items():
            if standing == "tied":
                gaps.append((max(means.values()) - means[id], point))
    if not gaps:
        return []
    gap, point = max(gaps, key=lambda pair: pair[0])
    if gap < _WORTH_SHOWING:
        return []
    advice = TASKS[point.config.task].design(point.config).stronger
    if len(point.scores) > 2:
        advice += " So would comparing fewer methods."
    return [
        f"This design is too weak to show a gap as large as {number(point, gap)},"
        f" so † does not mean equal. {advice}"
    ]


def sweep_points(record: Record) -> list[tuple[PointResult, dict[str, str]]]:
    """Return the points to show, each with its labels.

    A learning curve ends at the first point that trains on all the documents.
    """
    points = []
    ended_curves = set()
    for point in record.points:
        labels = dict(point.at)
        if CURVE in labels and point.data.spare == 0:
            curve = tuple(label for key, label in labels.items() if key != CURVE)
            if curve in ended_curves:
                continue
            ended_curves.add(curve)
            is_limited = point.config.protocol["train_per_class"] is not None
            labels[CURVE] = f"{labels[CURVE]} (all)" if is_limited else "all"
        points.append((point, labels))
    return points


def axis_name(key: str) -> str:
    """Return a grid's key without its section: `label_weight` for `methods.*.label_weight`."""
    return key.partition(".")[2].removeprefix("*.") or key
