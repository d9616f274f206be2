"""The papers' tables: measured cells beside the published ones, with verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any

from chisim_cli.experiments.results.record import PointResult, Record, Timings
from chisim_cli.experiments.results.significance import standings
from chisim_cli.experiments.results.verdicts import Difference, Mean
from chisim_cli.experiments.tables.cells import (
    VERDICT_NOTE,
    Published,
    joint_legend,
    score_cell,
    weak_design_note,
)
from chisim_cli.files.storage import CONFIGS
from chisim_cli.files.writers.table import Cell, Table
from chisim_cli.files.yaml_source import read_yaml

Recorded = Mapping[str, tuple[Record, Timings]]  # by experiment

PUBLISHED_RUNS = 10  # the papers take every mean and deviation over ten runs


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One cell of a paper's table. Scores are fractions, and times are seconds."""

    row: str
    column: str
    experiment: str
    point: PointResult
    method: str
    variants: list[str]  # the ids that studies give to this method with other settings
    metric: str
    mean: Mean
    printed: str  # the published value as the paper has it, or empty
    published: Published | None  # None for a time, which gets no verdict
    is_quoted: bool  # whether the paper took its value from another paper, on other splits

    @property
    def difference(self) -> Difference | None:
        return Difference.of(self.mean, self.published.mean) if self.published else None

    @property
    def verdict(self) -> str:
        return self.difference.verdict if self.difference else ""

    @property
    def differs(self) -> bool:
        return self.verdict in ("higher", "lower")

    @property
    def published_value(self) -> float | None:
        if self.published:
            return self.published.mean.value
        return float(self.printed) if self.printed else None


@dataclass(frozen=True)
class PaperTable:
    """One of the papers' tables, as a file of configs/papers lays it out.

    A cell takes each key from its row, or else from its column, or else from the table.
    """

    layout: dict[str, Any]

    @property
    def is_timing(self) -> bool:
        return self.layout["unit"] == "seconds"

    @property
    def short_title(self) -> str:
        return self.layout["title"].partition(":")[0]

    @property
    def source_notes(self) -> list[str]:
        return [*self.layout["notes"], f"Published values: {self.layout['source']}."]

    def cells(self) -> list[dict[str, Any]]:
        """Return the keys of each cell, such as its `experiment`, `method` and `metric`."""
        positions = range(len(self.layout["columns"]))
        return [self._cell(row, position) for row in self.layout["rows"] for position in positions]

    def _cell(self, row: dict[str, Any], position: int) -> dict[str, Any]:
        of_row = {key: x[position] if isinstance(x, list) else x for key, x in row.items()}
        return self.layout | self.layout["columns"][position] | of_row

    def experiments(self) -> list[str]:
        parts = [*self.layout["columns"], *self.layout["rows"]]
        return list(dict.fromkeys(part["experiment"] for part in parts if "experiment" in part))

    def entries(self, results: Recorded) -> dict[str, list[Entry]]:
        """Return the cells of each row, by the row's label."""
        record, _ = results[self.experiments()[0]]
        positions = range(len(self.layout["columns"]))
        return {
            row["label"]: [self._entry(row, position, results) for position in positions]
            for row in self.layout["rows"]
            # An older record lacks the rows that were added since.
            if "published" in row or row["method"] in record.points[0].scores
        }

    def judged(self, results: Recorded) -> list[Entry]:
        """Return the cells that have a verdict."""
        return [entry for row in self.entries(results).values() for entry in row if entry.verdict]

    def _entry(self, row: dict[str, Any], position: int, results: Recorded) -> Entry:
        column = self.layout["columns"][position]
        cell = self._cell(row, position)
        record, timings = results[cell["experiment"]]
        point = record.points[0]
        printed = cell.get("published") or ""
        published = None
        if self.is_timing:
            seconds = timings.points[0][cell["method"]][cell["metric"]]
            mean = Mean(round(median(seconds), 5), None, len(seconds))
        else:
            mean = Mean.of(point.scores[cell["method"]][cell["metric"]])
            published = Published.of(printed, point, PUBLISHED_RUNS) if printed else None
        return Entry(
            row=row["label"],
            column=column["label"],
            experiment=cell["experiment"],
            point=point,
            method=cell["method"],
            variants=cell.get("variants", "").split(),
            metric=cell["metric"],
            mean=mean,
            printed=printed,
            published=published,
            is_quoted=row.get("from_another_paper", False),
        )

    def table(self, results: Recorded) -> Table:
        entries = self.entries(results)
        columns = list(zip(*entries.values(), strict=True))
        cells = zip(*map(self._column_cells, columns), strict=True)
        in_paper: list[list[Cell]] = []
        added: list[list[Cell]] = []
        for label, row in zip(entries, cells, strict=True):
            part = in_paper if _is_published(entries[label]) else added
            part.append([Cell(label), *row])
        title = self.layout["title"]
        header = ["", *(column["label"] for column in self.layout["columns"])]
        notes = self._legend(columns, results, has_verdicts=bool(in_paper))
        notes += self.source_notes
        if quoted := self.layout.get("quoted"):
            others = [[Cell(x or "") for x in (name, *values)] for name, values in quoted.items()]
            return Table(title, header, added, others, notes, added_title="Published")
        return Table(title, header, in_paper, added, notes)

    def _legend(
        self, columns: list[tuple[Entry, ...]], results: Recorded, has_verdicts: bool
    ) -> list[str]:
        if self.is_timing:
            _, timings = results[self.experiments()[0]]
            machine = timings.hardware
            return [f"Medians over the runs, on one thread of: {machine}. Second line: published."]
        firsts = [column[0] for column in columns]
        notes = joint_legend([(entry.column, entry.point) for entry in firsts], "in each column")
        notes += weak_design_note((entry.point, entry.metric) for entry in firsts)
        return [*notes, VERDICT_NOTE] if has_verdicts else notes

    def _column_cells(self, column: tuple[Entry, ...]) -> list[Cell]:
        if self.is_timing:
            return [Cell(f"{entry.mean.value:.4f}", aside=entry.printed) for entry in column]
        point = column[0].point
        metric = column[0].metric
        marks = standings(point, metric, [entry.method for entry in column])
        cells = []
        for entry in column:
            aside = entry.published.beside(point, entry.mean) if entry.published else ""
            cells.append(
                score_cell(point, entry.method, metric, marks.get(entry.method, ""), aside)
            )
        return cells

    def csv_rows(self, results: Recorded) -> list[list[Any]]:
        """Return the table as rows of a CSV file, the header first."""
        labels = [column["label"] for column in self.layout["columns"]]
        # Each set of fields is given for all columns before the next begins.
        field_sets = [("mean", "std", "published", "verdict"), ("difference",), ("low", "high")]
        places = [(i, name) for names in field_sets for i in range(len(labels)) for name in names]
        rows = [["row", "in the papers", *(f"{labels[i]} {name}" for i, name in places)]]
        for label, entries in self.entries(results).items():
            values = [_csv_fields(entry) for entry in entries]
            in_papers = "yes" if _is_published(entries) else "no"
            rows.append([label, in_papers, *(values[i][name] for i, name in places)])
        return rows


def _csv_fields(entry: Entry) -> dict[str, Any]:
    published = entry.published_value
    interval = entry.difference.interval if entry.difference else None
    low, high = interval or (None, None)
    return {
        "mean": entry.mean.value,
        "std": entry.mean.std,
        "published": published,
        "verdict": entry.verdict,
        "difference": None if published is None else round(entry.mean.value - published, 10),
        "low": low,
        "high": high,
    }


def _is_published(row: list[Entry]) -> bool:
    return any(entry.printed for entry in row)


def paper_tables() -> dict[str, PaperTable]:
    paths = sorted((CONFIGS / "papers").glob("*.yaml"))
    return {path.stem: PaperTable(read_yaml(path).values) for path in paths}
