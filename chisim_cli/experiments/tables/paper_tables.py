"""The papers' tables in their own shape: our scores, their differences, and the published ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any

from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.results.record import PointResult, Record, Timings
from chisim_cli.experiments.results.verdicts import Difference, Mean
from chisim_cli.experiments.tables.scores import (
    BLANK,
    design_notes,
    marks_note,
    number,
    score_cells,
    spread_note,
)
from chisim_cli.files.storage import CONFIGS
from chisim_cli.files.writers.cells import Cell, Table, figure
from chisim_cli.files.yaml_source import read_yaml

Recorded = Mapping[str, tuple[Record, Timings]]  # by experiment

PUBLISHED_RUNS = 10  # the papers take every mean and deviation over ten runs
COMPARED_COLUMNS = ("ours", "published", "difference", "low", "high", "verdict")
_VERDICT_MARKS = {"reproduced": "", "within noise": "≈", "higher": "↑", "lower": "↓"}
_VERDICT_NOTE = (
    "No mark: reproduced, which is within 2 points. ≈: within noise. ↑: higher. ↓: lower."
)


@dataclass(frozen=True)
class Compared:
    """Our score beside the published one, both as fractions."""

    point: PointResult
    ours: Mean
    published: Mean
    printed: str  # the published score as the paper has it

    @classmethod
    def of(cls, point: PointResult, scores: list[float], printed: str, runs: int) -> "Compared":
        """Parse a score such as "97.8 ± 0.2", in percent or as a fraction, taken over `runs`."""
        value, _, std = printed.partition("±")
        scale = 100 if TASKS[point.config.task].in_percent and float(value) > 1 else 1
        deviation = round(float(std) / scale, 10) if std else None
        published = Mean(round(float(value) / scale, 10), deviation, runs)
        return cls(point, Mean.of(scores), published, printed)

    @property
    def difference(self) -> Difference:
        return Difference.of(self.ours, self.published)

    @property
    def verdict(self) -> str:
        return self.difference.verdict

    @property
    def differs(self) -> bool:
        return self.verdict in ("higher", "lower")

    @property
    def shown_difference(self) -> str:
        """The difference of the two scores as tables round them, so that a reader's sum agrees."""
        scale = 100 if TASKS[self.point.config.task].in_percent else 1
        shown = float(number(self.point, self.ours.value)) / scale
        return number(self.point, shown - self.published.value, "+")

    def cells(self) -> list[Cell]:
        """Return a cell for each of COMPARED_COLUMNS."""
        ends = [number(self.point, end, "+") for end in self.difference.interval or ()] or ["", ""]
        ours = number(self.point, self.ours.value)
        return [
            *map(figure, [ours, self.printed, self.shown_difference, *ends]),
            Cell(self.verdict),
        ]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One cell of a paper's table. Scores are fractions, and times are seconds."""

    label: str  # its row's name in the CSV file
    row: str
    column: str
    experiment: str
    method: str
    metric: str
    mean: Mean
    cell: Cell
    printed: str  # the published value as the paper has it, or empty
    compared: Compared | None  # None without a published score; a time gets no verdict either
    is_quoted: bool  # whether the paper took its value from another paper, on other splits


_Rows = list[list[Cell]]
Judged = list[tuple[Entry, Compared]]  # the cells that have a verdict


@dataclass(frozen=True)
class PaperTable:
    """One of the papers' tables, as a file of configs/papers lays it out.

    A cell takes each key from its row, or else from its column, or else from the table.
    """

    name: str
    layout: dict[str, Any]

    @property
    def is_timing(self) -> bool:
        return self.layout["unit"] == "seconds"

    @property
    def short_title(self) -> str:
        return self.layout["title"].partition(":")[0]

    @property
    def source_note(self) -> str:
        return f"Published values: {self.layout['source']}."

    def cells(self) -> list[dict[str, Any]]:
        """Return the keys of each cell, such as its `experiment`, `method` and `metric`."""
        positions = range(len(self.layout["columns"]))
        return [self._cell(row, position) for row in self.layout["rows"] for position in positions]

    def _cell(self, row: dict[str, Any], position: int) -> dict[str, Any]:
        of_row = {key: x[position] if isinstance(x, list) else x for key, x in row.items()}
        return self.layout | self.layout["columns"][position] | of_row

    def experiments(self) -> list[str]:
        return list(dict.fromkeys(cell["experiment"] for cell in self.cells()))

    def entries(self, results: Recorded) -> list[list[Entry]]:
        """Return the cells, row by row."""
        record, _ = results[self.experiments()[0]]
        positions = range(len(self.layout["columns"]))
        return [
            [self._entry(row, position, results) for position in positions]
            for row in self.layout["rows"]
            # An older record lacks the rows that were added since.
            if "published" in row or row["method"] in record.points[0].scores
        ]

    def judged(self, results: Recorded) -> Judged:
        return [(x, x.compared) for row in self.entries(results) for x in row if x.compared]

    def _entry(self, row: dict[str, Any], position: int, results: Recorded) -> Entry:
        keys = self._cell(row, position)
        method, metric, printed = keys["method"], keys["metric"], keys.get("published") or ""
        record, timings = results[keys["experiment"]]
        point = record.points[0]
        compared = None
        if self.is_timing:
            seconds = timings.points[0][method][metric]
            mean = Mean(round(median(seconds), 5), None, len(seconds))
            cell = figure(f"{mean.value:.4f}")
        else:
            scores = point.scores[method][metric]
            mean = Mean.of(scores)
            cell = score_cells(record, point, metric)[method]
            compared = Compared.of(point, scores, printed, PUBLISHED_RUNS) if printed else None
        return Entry(
            label=row["label"],
            row=row.get("heading", row["label"]),
            column=self.layout["columns"][position]["label"],
            experiment=keys["experiment"],
            method=method,
            metric=metric,
            mean=mean,
            cell=cell,
            printed=printed,
            compared=compared,
            is_quoted=row.get("from_another_paper", False),
        )

    def tables(self, results: Recorded) -> list[Table]:
        """Return our scores, then the comparison and the published values if it has any."""
        entries = self.entries(results)
        in_paper = [row for row in entries if _is_published(row)]
        added = [row for row in entries if not _is_published(row)]
        columns = self.layout["columns"]
        header = [self.layout.get("corner", ""), *(x.get("heading", x["label"]) for x in columns)]
        groups = ["", *(column.get("group", "") for column in columns)]

        def table(end: str, title: str, rows: _Rows, notes: list[str], **more: Any) -> Table:
            name = self.name + end
            return Table(title, header, rows, notes=notes, groups=groups, name=name, **more)

        title = self.layout["title"]
        legend, caveats = self._notes(results)
        if quoted := self.layout.get("quoted"):
            rows = [[Cell(name), *(figure(x or "") for x in own)] for name, own in quoted.items()]
            notes = [*legend, *caveats, self.source_note]
            return [table("", title, _rows(added), notes, added_rows=rows, added_title="Published")]
        if self.is_timing:
            what, comparison, how = "published time divided by ours", _speedup, []
        else:
            what, comparison, how = "ours minus published", _difference, [_VERDICT_NOTE]
        compared, published = _rows(in_paper, comparison), _rows(in_paper, _printed)
        sources = [*self.layout.get("as_printed", []), self.source_note]
        return [
            table("", title, _rows(in_paper), legend + caveats, added_rows=_rows(added)),
            table("-comparison", f"{self.short_title}: {what}", compared, how + caveats),
            table("-published", f"{self.short_title}, as published", published, sources),
        ]

    def _notes(self, results: Recorded) -> tuple[list[str], list[str]]:
        """Return the notes that explain the cells, and those that limit what they show."""
        caveats = self.layout.get("caveats", [])
        _, timings = results[self.experiments()[0]]
        if self.is_timing:
            return [f"Medians over the runs, on one thread of: {timings.hardware}."], caveats
        points = [results[name][0].points[0] for name in self.experiments()]
        marks = marks_note(points, f" {self.layout.get('marked', 'in its column')}")
        return [spread_note(points[0]), *marks], design_notes(points) + caveats

    def csv_rows(self, results: Recorded) -> list[list[Any]]:
        """Return the table as rows of a CSV file, the header first."""
        labels = [column["label"] for column in self.layout["columns"]]
        # Each set of fields is given for all columns before the next begins.
        field_sets = [("mean", "std", "published", "verdict"), ("difference",), ("low", "high")]
        places = [(i, name) for names in field_sets for i in range(len(labels)) for name in names]
        header = ["row", "in the papers", *(f"{labels[i]} {name}" for i, name in places)]
        rows: list[list[Any]] = [header]
        for entries in self.entries(results):
            values = [_csv_fields(entry) for entry in entries]
            in_papers = "yes" if _is_published(entries) else "no"
            rows.append([entries[0].label, in_papers, *(values[i].get(name) for i, name in places)])
        return rows


def _rows(
    entries: list[list[Entry]], show: Callable[[Entry], Cell] = lambda entry: entry.cell
) -> _Rows:
    return [[Cell(row[0].row), *map(show, row)] for row in entries]


def _printed(entry: Entry) -> Cell:
    return figure(entry.printed)


def _difference(entry: Entry) -> Cell:
    own = entry.compared
    return figure(own.shown_difference, _VERDICT_MARKS[own.verdict]) if own else BLANK


def _speedup(entry: Entry) -> Cell:
    return figure(f"{float(entry.printed) / entry.mean.value:.0f}")


def _csv_fields(entry: Entry) -> dict[str, Any]:
    fields: dict[str, Any] = {"mean": entry.mean.value, "std": entry.mean.std}
    if entry.printed:
        published = entry.compared.published.value if entry.compared else float(entry.printed)
        fields |= {"published": published, "difference": round(entry.mean.value - published, 10)}
    if entry.compared:
        low, high = entry.compared.difference.interval or (None, None)
        fields |= {"verdict": entry.compared.verdict, "low": low, "high": high}
    return fields


def _is_published(row: list[Entry]) -> bool:
    return any(entry.printed for entry in row)


def paper_tables() -> dict[str, PaperTable]:
    paths = sorted((CONFIGS / "papers").glob("*.yaml"))
    return {path.stem: PaperTable(path.stem, read_yaml(path).values) for path in paths}
