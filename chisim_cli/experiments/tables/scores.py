"""How a score is shown in any table, and the notes that explain it."""

from chisim_cli.analysis.significance import ALPHA
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.protocols.tasks.task import Design
from chisim_cli.experiments.registry import METHODS
from chisim_cli.experiments.results.record import PointResult, Record
from chisim_cli.experiments.results.significance import is_tested, standings
from chisim_cli.experiments.results.verdicts import Mean
from chisim_cli.files.writers.cells import Cell, figure

CURVE = "protocol.train_per_class"  # a grid over this key is a learning curve
BLANK = Cell("")


def number(point: PointResult, value: float, sign: str = "") -> str:
    """Format a score as the papers do: in percent for classification, or else as a fraction."""
    in_percent = TASKS[point.config.task].in_percent
    return f"{100 * value:{sign}z.2f}" if in_percent else f"{value:{sign}z.3f}"


def score_cells(
    record: Record, point: PointResult, metric: str, with_std: bool = True
) -> dict[str, Cell]:
    """Return each method's mean and deviation, by its id.

    Only the record's own metric is marked, and always among all the point's methods. A score thus
    has the same mark in every table, whichever methods that table shows.
    """
    marks = standings(point, metric, point.scores) if metric == record.metric else {}
    cells = {}
    for id, scores in point.scores.items():
        if metric in scores:
            mean = Mean.of(scores[metric])
            shown = [mean.value, mean.std] if with_std and mean.std is not None else [mean.value]
            text = " ± ".join(number(point, value) for value in shown)
            cells[id] = figure(text, "†" * (marks.get(id) == "tied"), marks.get(id) == "best")
    return cells


def design_of(point: PointResult) -> Design:
    return TASKS[point.config.task].design(point.config)


def name_of_test(point: PointResult) -> str:
    return point.document_tests.name if point.document_tests else design_of(point).test


def spread_note(point: PointResult, what: str = "") -> str:
    """Say what a cell holds. `what` names the metric, for a table whose header doesn't."""
    unit = ", in percent" if TASKS[point.config.task].in_percent else ""
    if point.n_splits == 1:
        return f"The {what or 'scores'} of one run{unit}."
    of = f" of {what}" if what else ""
    return f"Mean ± std{of} over {point.n_splits} {design_of(point).varied}{unit}."


def marks_note(points: list[PointResult], where: str = "") -> list[str]:
    """Explain the marks, if there are any. `where` follows "best", as " in its row" does."""
    compared = [point for point in points if len(point.scores) > 1]
    tests = " or ".join(dict.fromkeys(name_of_test(x) for x in compared if is_tested(x)))
    if tests:
        return [f"Bold: best{where}. †: not significantly worse ({tests}, {ALPHA:.0%})."]
    return [f"Bold: best{where}. A test would take two runs or more."] if compared else []


def design_notes(points: list[PointResult]) -> list[str]:
    return list(dict.fromkeys(note for point in points for note in design_of(point).warnings))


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
