"""The tables of one experiment."""

from typing import Any

from chisim_cli.experiment.tasks import TASKS
from chisim_cli.report.cells import (
    axis_name,
    in_papers,
    legend,
    mean_and_std,
    score_cell,
    sweep_points,
)
from chisim_cli.report.table import FORMS, Cell, Table, to_csv
from chisim_cli.results.schema import Record
from chisim_cli.results.significance import standings
from chisim_cli.results.store import to_json

_COLUMNS = ("experiment", "method", "metric", "mean", "std", "runs")


def render(records: list[Record], form: str) -> str:
    if form in FORMS:
        return "\n".join(FORMS[form](table) for record in records for table in tables_of(record))
    rows = [row for record in records for row in _summary_rows(record)]
    if form == "csv":
        return to_csv([_COLUMNS, *rows])
    return to_json([dict(zip(_COLUMNS, row, strict=True)) for row in rows])


def _summary_rows(record: Record) -> list[list[Any]]:
    rows = []
    for point in record.points:
        place = "; ".join(f"{key}={label}" for key, label in point.at.items())
        name = f"{record.name} [{place}]" if place else record.name
        for id, metrics in point.scores.items():
            rows += [[name, id, m, *mean_and_std(runs), len(runs)] for m, runs in metrics.items()]
    return rows


def tables_of(record: Record) -> list[Table]:
    point = record.points[0]
    if point.at:
        return [_sweep_table(record)]
    recorded = next(iter(point.scores.values()))
    is_imbalanced = any(metric.startswith("recall:") for metric in recorded)
    metrics = TASKS[point.config.task].columns(recorded, record.metric)
    return [_method_table(record, metrics), *([_class_table(record)] if is_imbalanced else [])]


def _method_table(record: Record, metrics: list[str]) -> Table:
    point = record.points[0]
    marks = standings(point, record.metric, point.scores)
    rows = {
        id: [Cell(id)]
        + [score_cell(point, id, m, marks.get(id, "") * (m == record.metric)) for m in metrics]
        for id in point.scores
    }
    return Table(
        record.title,
        ["method", *metrics],
        [row for id, row in rows.items() if in_papers(point, id)],
        [row for id, row in rows.items() if not in_papers(point, id)],
        [TASKS[point.config.task].describe(point.data), *legend(point, record.metric)],
    )


def _class_table(record: Record) -> Table:
    point = record.points[0]

    def rows(papers_own: bool) -> list[list[Cell]]:
        return [
            [
                Cell(id),
                Cell(name),
                *(score_cell(point, id, f"{m}:{name}") for m in ("precision", "recall")),
            ]
            for id in point.scores
            if in_papers(point, id) == papers_own
            for name in point.data.classes
        ]

    header = ["method", "class", "precision", "recall"]
    notes = ["In percent.", legend(point, "")[0]]
    return Table(f"{record.title}, by class", header, rows(True), rows(False), notes)


def _sweep_table(record: Record) -> Table:
    first = record.points[0]
    holder = {id: point for point in record.points for id in point.scores}
    ids = sorted(holder, key=lambda id: not in_papers(holder[id], id))
    added = [id for id in ids if not in_papers(holder[id], id)]
    rows = []
    for point in sweep_points(record):
        marks = standings(point, record.metric, point.scores)
        cells = {id: score_cell(point, id, record.metric, marks.get(id, "")) for id in point.scores}
        rows.append([*map(Cell, point.at.values()), *(cells.get(id, Cell("")) for id in ids)])
    legends = [note for point in record.points for note in legend(point, "in each row")]
    unit = " in percent" * TASKS[first.config.task].in_percent
    notes = [f"Cells are {record.metric}{unit}.", *dict.fromkeys(legends)]
    header = [*map(axis_name, first.at), *(id + " ‡" * (id in added) for id in ids)]
    return Table(record.title, header, rows, notes=notes + ["‡: not in the papers."] * bool(added))
