"""The tables of one experiment."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from chisim_cli.analysis.scores import class_scores
from chisim_cli.experiments.config.loading import load_experiment
from chisim_cli.experiments.config.schema import Config
from chisim_cli.experiments.config.shipped import shipped_configs
from chisim_cli.experiments.config.validation import with_defaults
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.results.record import PointResult, Record, to_json
from chisim_cli.experiments.results.significance import comparisons, standings
from chisim_cli.experiments.results.verdicts import VERDICTS, Difference, Mean
from chisim_cli.experiments.tables.cells import (
    VERDICT_NOTE,
    Published,
    axis_name,
    caption,
    is_added,
    joint_legend,
    legend,
    method_ids,
    number,
    place_of,
    score_cell,
    sweep_points,
    weak_design_note,
)
from chisim_cli.experiments.tables.paper_tables import PUBLISHED_RUNS, PaperTable, paper_tables
from chisim_cli.experiments.tables.ranks import Ranking
from chisim_cli.files.sheet import Sheet
from chisim_cli.files.writers.table import FORMS, Cell, Table, plain_table, to_csv

SUMMARY_COLUMNS = ("experiment", "method", "metric", "mean", "std", "runs", "published", "verdict")
COMPARISON_COLUMNS = (
    "metric",
    "method",
    "other",
    "difference",
    "low",
    "high",
    "p",
    "p_holm",
    "test",
)
_PICKING = (
    "To pick a setting from this table is to pick it on test scores; tuning does without them."
)
_QUOTED = "Published values are quoted from the config, not measured."

_OTHER_PROTOCOL = "No published values are shown: these settings differ from the paper's protocol."


def render(records: list[Record], form: str) -> str:
    """Return the records' tables as text. The forms "csv" and "json" have a row for each score."""
    if form in FORMS:
        return "\n".join(FORMS[form](table) for record in records for table in tables_of(record))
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
    published = published_values(record, point)
    return [
        [name, id, metric, *Mean.of(runs), *published.columns(id, metric)]
        for id, metrics in point.scores.items()
        for metric, runs in metrics.items()
    ]


def comparison_sheet(record: Record) -> Sheet:
    """Return the significance test of each pair of methods at each point, one to a row."""
    rows = []
    for point in record.points:
        tests = point.document_tests
        test = tests.name if tests else TASKS[point.config.task].design(point.config).test
        for pair in comparisons(point, record.metric, point.scores):
            names = record.metric, pair.method, pair.other
            p_values = (float(f"{p:.4g}") for p in (pair.p, pair.p_holm))
            interval = pair.interval or (None, None)
            rows.append([*point.at.values(), *names, pair.difference, *interval, *p_values, test])
    return Sheet([*record.points[0].at, *COMPARISON_COLUMNS], rows)


def tables_of(record: Record) -> list[Table]:
    """Return the tables that suit a record's task and grid, the main one first."""
    first = record.points[0]
    if not TASKS[first.config.task].has_best_method:
        return [_means_table(record)]
    if first.at:
        ranking = Ranking.of(record)
        return [_sweep_table(record), ranking.table(record)] if ranking else [_sweep_table(record)]
    recorded = next(iter(first.scores.values()))
    if any(metric.startswith("recall:") for metric in recorded):  # only for imbalanced classes
        return [_method_table(record), _class_table(record)]
    return [_method_table(record)]


def pooled_class_table(record: Record) -> Table:
    """Return each class's scores over all runs together, from the confusion matrices."""
    rows = []
    for point in record.points:
        for id, counts in point.confusion.items():
            true = np.sum(counts, axis=1)
            scores = class_scores(np.diagonal(counts), true, np.sum(counts, axis=0))
            for name, size, *own in zip(point.data.classes, true, *scores, strict=True):
                rows.append([*point.at.values(), id, name, size, *(number(point, x) for x in own)])
    keys = [axis_name(key) for key in record.points[0].at]
    header = [*keys, "method", "class", "tested", "precision", "recall", "f1"]
    title = f"{caption(record)}, by class"
    return plain_table(title, header, rows, "In percent, over all runs together.")


@dataclass(frozen=True)
class PublishedValues:
    """The published scores that can be compared with those of one point."""

    point: PointResult
    values: dict[tuple[str, str], Published] = field(default_factory=dict)  # by method and metric
    notes: list[str] = field(default_factory=list)

    def aside(self, id: str, metric: str) -> str:
        """Return the second line of a method's cell, or "" if no score is published."""
        published = self.values.get((id, metric))
        return published.beside(self.point, self._ours(id, metric)) if published else ""

    def columns(self, id: str, metric: str) -> tuple[float | None, str | None]:
        """Return the published score, as a fraction, and its verdict; or None for both."""
        published = self.values.get((id, metric))
        if not published:
            return None, None
        return published.mean.value, Difference.of(self._ours(id, metric), published.mean).verdict

    def summary(self) -> list[str]:
        counts = Counter(self.columns(*key)[1] for key in self.values)
        parts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
        return [f"Of {len(self.values)} published score(s): {parts}."] if self.values else []

    def _ours(self, id: str, metric: str) -> Mean:
        return Mean.of(self.point.scores[id][metric])


def published_values(record: Record, point: PointResult) -> PublishedValues:
    """Collect a point's published scores, from the papers' tables and from its own config."""
    found = PublishedValues(point)
    if point.config.dataset.get("corpus") and not point.at:
        _add_scores_of_papers(found, record.name)
    for id, by_place in record.published.items():
        printed = by_place.get(place_of(point))
        if printed and record.metric in point.scores.get(id, ()):
            # A config doesn't say over how many runs a published deviation is: take our number.
            found.values[id, record.metric] = Published.of(printed, point, point.n_splits)
    return found


def _means_table(record: Record) -> Table:
    """Return a table with a row for each point and method, and the mean of every score."""
    first = record.points[0]
    task = TASKS[first.config.task]
    rows = [
        [*point.at.values(), id, *(f"{100 * np.mean(scores[x]):z.1f}" for x in task.metrics)]
        for point in record.points
        for id, scores in point.scores.items()
    ]
    header = [*map(axis_name, first.at), "method", *task.metrics]
    design = task.design(first.config)
    how = f"Means over {first.n_splits} {design.varied}, in percent."
    return plain_table(caption(record), header, rows, how, *design.warnings)


def _headline_cells(record: Record, point: PointResult) -> dict[str, Cell]:
    """Return the cells of the record's main metric, by method.

    A method that was not run, but has a published score, gets a cell with that score.
    """
    place = place_of(point)
    marks = standings(point, record.metric, point.scores)
    printed = {name: values[place] for name, values in record.published.items() if place in values}
    cells = {name: Cell(value) for name, value in printed.items()}
    published = published_values(record, point)
    for id in point.scores:
        aside = published.aside(id, record.metric)
        cells[id] = score_cell(point, id, record.metric, marks.get(id, ""), aside)
    return cells


def _quoted_names(record: Record) -> list[str]:
    """Return the names under `published` that belong to no method that was run."""
    ids = {id for point in record.points for id in point.scores}
    return [name for name in record.published if name not in ids]


def _closing_notes(record: Record) -> list[str]:
    notes = weak_design_note((point, record.metric) for point in record.points)
    published = [published_values(record, point) for point in record.points]
    if any(own.values for own in published):
        notes.append(VERDICT_NOTE)
    if _quoted_names(record):
        notes.append(_QUOTED)
    return notes + published[0].notes


def _method_table(record: Record) -> Table:
    """Return the table of an experiment without a grid: methods as rows, metrics as columns."""
    point = record.points[0]
    task = TASKS[point.config.task]
    metrics = task.columns(next(iter(point.scores.values())), record.metric)
    headline = _headline_cells(record, point)
    published = published_values(record, point)
    notes = [*published.summary(), task.describe(point.data), *legend(point, record.metric)]
    notes += _closing_notes(record)
    table = Table(caption(record), ["method", *metrics], rows=[], notes=notes)
    for id in point.scores:
        own = {x: score_cell(point, id, x, aside=published.aside(id, x)) for x in metrics}
        cells = [headline[id] if x == record.metric else own[x] for x in metrics]
        part = table.added_rows if is_added(record, id) else table.rows
        part.append([Cell(id), *cells])
    for name in _quoted_names(record):
        cells = [headline[name] if x == record.metric else Cell("") for x in metrics]
        table.rows.append([Cell(f"{name} (published)"), *cells])
    return table


def _class_table(record: Record) -> Table:
    point = record.points[0]
    spread, *_ = legend(point, "")
    header = ["method", "class", "precision", "recall"]
    table = Table(f"{caption(record)}, by class", header, rows=[], notes=["In percent.", spread])
    for id in point.scores:
        part = table.added_rows if is_added(record, id) else table.rows
        for name in point.data.classes:
            cells = [score_cell(point, id, f"{x}:{name}") for x in ("precision", "recall")]
            part.append([Cell(id), Cell(name), *cells])
    return table


def _sweep_table(record: Record) -> Table:
    """Return a table with a row for each point of the grid, and a column for each method."""
    first = record.points[0]
    ids = method_ids(record)
    added = [id for id in ids if is_added(record, id)]
    headings = {id: id for id in ids if id not in added}
    headings |= {id: f"{id} ‡" for id in added}
    headings |= {name: f"{name} (published)" for name in _quoted_names(record)}
    rows = []
    for point, labels in sweep_points(record):
        cells = _headline_cells(record, point)
        rows.append([*map(Cell, labels.values()), *(cells.get(id, Cell("")) for id in headings)])
    unit = " in percent" if TASKS[first.config.task].in_percent else ""
    if any(point.config.protocol["train_per_class"] == 0 for point in record.points):
        unit += "; a method that needs labels has a blank where there are none"
    by_dataset = [(point.at.get("dataset", ""), point) for point in record.points]
    notes = [f"Cells are {record.metric}{unit}.", *joint_legend(by_dataset, "in each row")]
    notes += [_PICKING, *_closing_notes(record)]
    if added:
        notes.append("‡: not in the papers.")
    return Table(
        caption(record), [*map(axis_name, first.at), *headings.values()], rows, notes=notes
    )


def _add_scores_of_papers(found: PublishedValues, name: str) -> None:
    """Add a paper's score for each method that was run with the paper's settings, under any id."""
    point = found.point
    protocol = _protocol(Config.model_validate(point.config.model_dump()))
    is_papers_own = False
    for table in _score_tables():
        cells = [cell for cell in table.cells() if cell.get("published")]
        is_papers_own |= any(cell["experiment"] == name for cell in cells)
        matches = [
            (id, cell)
            for cell in cells
            if _protocol(paper := _config_of(cell["experiment"])) == protocol
            for id, spec in point.config.methods.items()
            if with_defaults(spec) == paper.methods[cell["method"]]
            and cell["metric"] in point.scores[id]
        ]
        for id, cell in matches:
            found.values[id, cell["metric"]] = Published.of(
                cell["published"], point, PUBLISHED_RUNS
            )
        if matches:
            found.notes.extend(table.source_notes)
    if is_papers_own and not found.values and protocol != _protocol(_config_of(name)):
        found.notes.append(_OTHER_PROTOCOL)


def _protocol(config: Config) -> dict[str, Any]:
    """Return the settings that must equal a paper's. The seed is free, as no paper names one."""
    return config.model_dump(exclude={"methods": True, "protocol": {"seed"}})


@cache
def _score_tables() -> list[PaperTable]:
    return [table for table in paper_tables().values() if not table.is_timing]


@cache
def _config_of(experiment: str) -> Config:
    return load_experiment(str(shipped_configs()[experiment]), TASKS).points[0].config
