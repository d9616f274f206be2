"""The tables of one experiment."""

from dataclasses import replace
from typing import Any

import numpy as np

from chisim_cli.analysis.scores import class_scores
from chisim_cli.experiments.config.validation import with_defaults
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.registry import METHODS
from chisim_cli.experiments.results.record import PointResult, Record, to_json
from chisim_cli.experiments.results.significance import HOW_TESTED, comparisons, unseen_gap
from chisim_cli.experiments.results.verdicts import HOW_JUDGED, Mean
from chisim_cli.experiments.tables.paper_tables import COMPARED_COLUMNS
from chisim_cli.experiments.tables.published import published_for
from chisim_cli.experiments.tables.ranks import Ranking
from chisim_cli.experiments.tables.scores import (
    BLANK,
    axis_name,
    caption,
    design_notes,
    design_of,
    is_added,
    marks_note,
    method_ids,
    name_of_test,
    number,
    score_cells,
    spread_note,
    sweep_points,
)
from chisim_cli.files.sheet import Sheet
from chisim_cli.files.writers.cells import Cell, Table, figure
from chisim_cli.files.writers.table import FORMS, to_csv

SUMMARY_COLUMNS = ("experiment", "method", "metric", "mean", "std", "runs", "published", "verdict")
_PAIR_COLUMNS = ("metric", "method", "other", "difference", "low", "high", "p", "p_holm", "test")
_MAIN_METRICS = 3  # the columns of scores that fit on a screen
_WORTH_SHOWING = 0.02  # a design is weak if a gap this large is not significant
_QUOTED = "Published values are quoted from the config, not measured."


def render(records: list[Record], form: str, details: bool = False) -> str:
    """Return the records' tables as text. The forms "csv" and "json" have a row for each score."""
    if form in FORMS:
        tables = []
        for record in records:
            *first, last = tables_of(record, details).values()
            long_notes = [*facts_of(record), HOW_TESTED, HOW_JUDGED] if details else []
            tables += [*first, replace(last, notes=[*last.notes, *long_notes])]
        return "\n".join(map(FORMS[form], tables))
    rows = [
        row for record in records for point in record.points for row in summary_rows(record, point)
    ]
    if form == "csv":
        return to_csv([SUMMARY_COLUMNS, *rows])
    return to_json([dict(zip(SUMMARY_COLUMNS, row, strict=True)) for row in rows])


def summary_rows(record: Record, point: PointResult) -> list[list[Any]]:
    """Return a row of SUMMARY_COLUMNS for each method and metric of a point."""
    place = "; ".join(f"{key}={label}" for key, label in point.at.items())
    name = f"{record.name} [{place}]" if place else record.name
    compared = published_for(record, point).compared
    verdicts = {key: (x.published.value, x.verdict) for key, x in compared.items()}
    return [
        [name, id, metric, *Mean.of(runs), *verdicts.get((id, metric), (None, None))]
        for id, metrics in point.scores.items()
        for metric, runs in metrics.items()
    ]


def comparison_sheet(record: Record) -> Sheet:
    """Return the significance test of each pair of methods at each point, one to a row."""
    rows = []
    for point in record.points:
        test = name_of_test(point)
        for pair in comparisons(point, record.metric, point.scores):
            names = record.metric, pair.method, pair.other
            p_values = (float(f"{p:.4g}") for p in (pair.p, pair.p_holm))
            interval = pair.interval or (None, None)
            rows.append([*point.at.values(), *names, pair.difference, *interval, *p_values, test])
    return Sheet([*record.points[0].at, *_PAIR_COLUMNS], rows)


def tables_of(record: Record, details: bool = False) -> dict[str, Table]:
    """Return the tables that suit a record, by the names of their files. The main one is first."""
    first = record.points[0]
    if not TASKS[first.config.task].has_best_method:
        tables = {"table": _means_table(record)}
    elif first.at:
        tables = {"table": _sweep_table(record), "published": _interval_table(record)}
        if ranking := Ranking.of(record):
            tables["ranks"] = ranking.table(record)
    else:
        tables = {"table": _method_table(record, details)}
        if details:
            tables |= {"published": _interval_table(record), "classes": _class_table(record)}
    return {
        key: replace(table, name=record.name if key == "table" else f"{record.name}-{key}")
        for key, table in tables.items()
        if table.rows or table.added_rows
    }


def facts_of(record: Record) -> list[str]:
    """Return the sentences on a record's documents, and on where its published scores are from."""
    point = record.points[0]
    task = TASKS[point.config.task]
    if point.at or not task.has_best_method:
        return []
    return [task.describe(point.data), *published_for(record, point).sources]


def advice_on(record: Record) -> list[str]:
    """Return what the experiment's author should know about its design."""
    if not TASKS[record.points[0].config.task].has_best_method:
        return []
    advice = []
    point = max(record.points, key=lambda point: unseen_gap(point, record.metric))
    if (gap := unseen_gap(point, record.metric)) >= _WORTH_SHOWING:
        fewer = " So would comparing fewer methods." if len(point.scores) > 2 else ""
        advice.append(
            f"This design is too weak to show a gap as large as {number(point, gap)},"
            f" so † does not mean equal. {design_of(point).stronger}{fewer}"
        )
    if any(key.startswith(("methods", "preprocessing")) for key in point.at):
        advice.append("To pick a setting from a grid is to pick it on test scores. Use `tune`.")
    return advice


def pooled_class_table(record: Record) -> Table:
    """Return each class's scores over all runs together, from the confusion matrices."""
    rows = []
    for point in record.points:
        for id, counts in point.confusion.items():
            true = np.sum(counts, axis=1)
            scores = class_scores(np.diagonal(counts), true, np.sum(counts, axis=0))
            for name, size, *own in zip(point.data.classes, true, *scores, strict=True):
                figures = [str(size), *(number(point, x) for x in own)]
                rows.append([*map(Cell, [*point.at.values(), id, name]), *map(figure, figures)])
    header = [*_axes(record), "method", "class", "tested", "precision", "recall", "f1"]
    notes = ["In percent, over all runs together."]
    title = f"{caption(record)}, by class"
    return Table(title, header, rows, notes=notes, name=f"{record.name}-classes")


def _axes(record: Record) -> list[str]:
    return [axis_name(key) for key in record.points[0].at]


def _method_table(record: Record, details: bool) -> Table:
    """Return the table of an experiment without a grid, which has a line for each method."""
    point = record.points[0]
    published = published_for(record, point)
    verdicts = {id: x for (id, metric), x in published.compared.items() if metric == record.metric}
    metrics = TASKS[point.config.task].columns(next(iter(point.scores.values())), record.metric)
    if not details:
        metrics = [] if verdicts else metrics[:_MAIN_METRICS]
    columns = {"method": {id: Cell(id) for id in [*point.scores, *published.quoted]}}
    columns["name"] = {id: Cell(_name(spec)) for id, spec in point.config.methods.items()}
    columns |= {metric: score_cells(record, point, metric) for metric in [*metrics, record.metric]}
    columns[record.metric] |= {name: figure(x) for name, x in published.quoted.items()}
    notes = [spread_note(point)]
    if verdicts and not details:  # the details have a table of their own for this
        columns["published"] = {id: figure(x.printed.split()[0]) for id, x in verdicts.items()}
        columns["difference"] = {id: figure(x.shown_difference) for id, x in verdicts.items()}
        columns["verdict"] = {id: Cell(x.verdict) for id, x in verdicts.items()}
        notes[0] += " Reproduced: within 2 points."
    notes += [*marks_note([point]), *design_of(point).warnings, *published.caveats]
    n_unshown = sum(x.differs for (_, key), x in published.compared.items() if key not in columns)
    if n_unshown:
        notes.append(f"In other metrics, {n_unshown} more score(s) are higher or lower.")
    notes += [_QUOTED] if published.quoted else []
    columns = {name: x for name, x in columns.items() if any(cell.text for cell in x.values())}
    table = Table(caption(record), list(columns), rows=[], notes=notes)
    for id in columns["method"]:
        part = table.added_rows if is_added(record, id) else table.rows
        part.append([column.get(id, BLANK) for column in columns.values()])
    return table


def _name(spec: dict[str, Any]) -> str:
    """Return a method's readable name. A user's own method has only its id."""
    method = METHODS.get(spec["algorithm"])
    return method.readable_name(with_defaults(spec)) if method else ""


def _interval_table(record: Record) -> Table:
    """Return a table of every score that has a published one, with the difference's interval."""
    rows = [
        [*map(Cell, [*point.at.values(), *method_and_metric]), *own.cells()]
        for point in record.points
        for method_and_metric, own in published_for(record, point).compared.items()
    ]
    header = [*_axes(record), "method", "metric", *COMPARED_COLUMNS]
    notes = ["Low and high are the ends of the difference's 95% interval."]
    return Table(f"{caption(record)}, beside the published scores", header, rows, notes=notes)


def _class_table(record: Record) -> Table:
    """Return each class's precision and recall, which are recorded for imbalanced classes."""
    point = record.points[0]
    rows = []
    for name in point.data.classes:
        precision = score_cells(record, point, f"precision:{name}")
        recall = score_cells(record, point, f"recall:{name}")
        rows += [[Cell(name), Cell(id), precision[id], recall[id]] for id in recall]
    header = ["class", "method", "precision", "recall"]
    return Table(f"{caption(record)}, by class", header, rows, notes=[spread_note(point)])


def _sweep_table(record: Record) -> Table:
    """Return a table with a row for each point of the grid, and a column for each method."""
    ids = method_ids(record)
    added = [id for id in ids if is_added(record, id)]
    points = [(x, labels, published_for(record, x).quoted) for x, labels in sweep_points(record)]
    quoted = {name: name for *_, own in points for name in own}
    headings = {id: id for id in ids if id not in added} | {id: f"{id} ‡" for id in added} | quoted
    rows = []
    for point, labels, own in points:
        cells = score_cells(record, point, record.metric)
        cells |= {name: figure(printed) for name, printed in own.items()}
        rows.append([*map(Cell, labels.values()), *(cells.get(id, BLANK) for id in headings)])
    notes = list(dict.fromkeys(spread_note(point, record.metric) for point in record.points))
    notes += marks_note(record.points, " in its row")
    notes += design_notes(record.points)
    notes += ["‡: not in the papers."] if added else []
    notes += [_QUOTED] if quoted else []
    return Table(caption(record), [*_axes(record), *headings.values()], rows, notes=notes)


def _means_table(record: Record) -> Table:
    """Return a table with a row for each point and method, and the mean of every score."""
    first = record.points[0]
    metrics = TASKS[first.config.task].metrics
    rows = [
        [
            *map(Cell, [*point.at.values(), id]),
            *(figure(f"{100 * np.mean(scores[metric]):z.1f}") for metric in metrics),
        ]
        for point in record.points
        for id, scores in point.scores.items()
    ]
    design = design_of(first)
    notes = [f"Means over {first.n_splits} {design.varied}, in percent.", *design.warnings]
    return Table(caption(record), [*_axes(record), "method", *metrics], rows, notes=notes)
