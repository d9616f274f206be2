"""The tables of one experiment."""

from typing import Any

import numpy as np

from chisim_cli.arrays import reciprocal
from chisim_cli.experiment.tasks import TASKS
from chisim_cli.report.cells import (
    VERDICT_NOTE,
    Published,
    axis_name,
    is_added,
    joint_legend,
    legend,
    mean_and_std,
    number,
    place_of,
    score_cell,
    sweep_points,
)
from chisim_cli.report.ranks import Ranking
from chisim_cli.report.table import FORMS, Cell, Table, to_csv
from chisim_cli.results.schema import PointResult, Record
from chisim_cli.results.significance import standings
from chisim_cli.results.store import to_json

SUMMARY_COLUMNS = ("experiment", "method", "metric", "mean", "std", "runs")
_PICKING = (
    "To pick a setting from this table is to pick it on test scores; tuning does without them."
)
_QUOTED = "Published values are quoted from the config, not measured."


def render(records: list[Record], form: str) -> str:
    if form in FORMS:
        return "\n".join(FORMS[form](table) for record in records for table in tables_of(record))
    rows = [row for record in records for row in summary_rows(record)]
    if form == "csv":
        return to_csv([SUMMARY_COLUMNS, *rows])
    return to_json([dict(zip(SUMMARY_COLUMNS, row, strict=True)) for row in rows])


def summary_rows(record: Record) -> list[list[Any]]:
    rows = []
    for point in record.points:
        place = "; ".join(f"{key}={label}" for key, label in point.at.items())
        name = f"{record.name} [{place}]" if place else record.name
        for id, metrics in point.scores.items():
            rows += [[name, id, m, *mean_and_std(runs), len(runs)] for m, runs in metrics.items()]
    return rows


def tables_of(record: Record) -> list[Table]:
    if record.points[0].at:
        ranking = Ranking.of(record)
        return [_sweep_table(record), *([ranking.table(record)] if ranking else [])]
    recorded = next(iter(record.points[0].scores.values()))
    is_imbalanced = any(metric.startswith("recall:") for metric in recorded)
    return [_method_table(record), *([_class_table(record)] if is_imbalanced else [])]


def _headline_cells(record: Record, point: PointResult, place: str) -> dict[str, Cell]:
    """The scores of the record's metric, and the published values of methods not run."""
    marks = standings(point, record.metric, point.scores)
    cells = {}
    printed = {name: values[place] for name, values in record.published.items() if place in values}
    for id, scores in point.scores.items():
        aside = ""
        if id in printed and record.metric in scores:
            aside = Published.of(printed[id], point).beside(
                point, *mean_and_std(scores[record.metric])
            )
        cells[id] = score_cell(point, id, record.metric, marks.get(id, ""), aside)
    return {name: Cell(value) for name, value in printed.items()} | cells


def _quoted(record: Record) -> tuple[list[str], list[str]]:
    """The published names that are no method's id, and the notes on all published values."""
    names = [x for x in record.published if not any(x in point.scores for point in record.points)]
    return names, [VERDICT_NOTE] * (len(names) < len(record.published)) + [_QUOTED] * bool(names)


def _method_table(record: Record) -> Table:
    point = record.points[0]
    task = TASKS[record.points[0].config.task]
    metrics = task.columns(next(iter(point.scores.values())), record.metric)
    headline = _headline_cells(record, point, "")
    (quoted, notes) = _quoted(record)
    rows: dict[bool, list[list[Cell]]] = {False: [], True: []}
    for id in point.scores:
        cells = (headline[id] if m == record.metric else score_cell(point, id, m) for m in metrics)
        rows[is_added(record, id)].append([Cell(id), *cells])
    for name in quoted:
        cells = (headline[name] if m == record.metric else Cell("") for m in metrics)
        rows[False].append([Cell(f"{name} (published)"), *cells])
    notes = [task.describe(point.data), *legend(point, record.metric), *notes]
    return Table(record.title, ["method", *metrics], rows[False], rows[True], notes)


def _class_table(record: Record) -> Table:
    point = record.points[0]
    rows: dict[bool, list[list[Cell]]] = {False: [], True: []}
    for id in point.scores:
        for name in point.data.classes:
            cells = (score_cell(point, id, f"{m}:{name}") for m in ("precision", "recall"))
            rows[is_added(record, id)].append([Cell(id), Cell(name), *cells])
    header = ["method", "class", "precision", "recall"]
    notes = ["In percent.", legend(point, "")[0]]
    return Table(f"{record.title}, by class", header, rows[False], rows[True], notes)


def pooled_class_table(record: Record) -> Table:
    """From the confusion matrices, of those points that have them."""
    rows = []
    for point in record.points:
        for id, counts in point.confusion.items():
            right = np.diagonal(counts)
            true = np.sum(counts, 1)
            given = np.sum(counts, 0)
            scores = right * reciprocal(np.array([given, true, (true + given) / 2]))
            for name, size, own in zip(point.data.classes, true, scores.T, strict=True):
                texts = *point.at.values(), id, name, str(size), *(number(point, x) for x in own)
                rows.append([*map(Cell, texts)])
    header = [
        *map(axis_name, record.points[0].at),
        "method",
        "class",
        "tested",
        "precision",
        "recall",
        "f1",
    ]
    return Table(
        f"{record.title}, by class", header, rows, notes=["In percent, over all runs together."]
    )


def _sweep_table(record: Record) -> Table:
    first = record.points[0]
    (quoted, published_notes) = _quoted(record)
    ids = list(dict.fromkeys(id for point in record.points for id in point.scores))
    names = {
        id: id + " ‡" * is_added(record, id)
        for id in sorted(ids, key=lambda id: is_added(record, id))
    }
    names |= {name: f"{name} (published)" for name in quoted}
    rows = []
    for point, labels in sweep_points(record):
        cells = _headline_cells(record, point, place_of(point))
        rows.append([*map(Cell, labels.values()), *(cells.get(id, Cell("")) for id in names)])
    notes = [f"Cells are {record.metric}{' in percent' * TASKS[first.config.task].in_percent}."]
    notes += joint_legend([(x.at.get("dataset", ""), x) for x in record.points], "in each row")
    notes += [_PICKING, *published_notes] + ["‡: not in the papers."] * any(
        "‡" in x for x in names.values()
    )
    return Table(record.title, [*map(axis_name, first.at), *names.values()], rows, notes=notes)
