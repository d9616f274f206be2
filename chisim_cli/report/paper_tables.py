"""The papers' tables: measured cells beside the published ones, with verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any

from chisim_cli.config.shipped import CONFIGS
from chisim_cli.config.yaml_source import read_yaml
from chisim_cli.report.cells import (
    VERDICT_NOTE,
    Published,
    joint_legend,
    mean_and_std,
    score_cell,
)
from chisim_cli.report.table import Cell, Table
from chisim_cli.results.schema import PointResult, Record, Timings
from chisim_cli.results.significance import standings

Results = Mapping[str, tuple[Record, Timings]]  # by experiment


@dataclass(frozen=True)
class Entry:
    """One cell. Scores are fractions, and times are seconds."""

    point: PointResult
    method: str
    metric: str
    mean: float
    std: float | None
    experiment: str
    variants: list[str]  # the ids that other readings of the method have in the studies
    printed: str  # the published value as the paper has it, or empty
    published: float | None
    verdict: str

    @property
    def difference(self) -> float | None:
        return None if self.published is None else round(self.mean - self.published, 10)

    def aside(self) -> str:
        return self.printed and Published.of(self.printed, self.point).beside(
            self.point, self.mean, self.std
        )


@dataclass(frozen=True)
class PaperTable:
    """A file of configs/papers. A cell takes each key from its row, column or table."""

    layout: dict[str, Any]

    @property
    def is_timing(self) -> bool:
        return self.layout["unit"] == "seconds"

    def experiments(self) -> list[str]:
        parts = [*self.layout["columns"], *self.layout["rows"]]
        return list(dict.fromkeys(part["experiment"] for part in parts if "experiment" in part))

    def entries(self, results: Results) -> dict[str, list[Entry]]:
        """By the row's label."""
        recorded = results[self.experiments()[0]][0].points[0].scores
        return {
            row["label"]: [
                self._entry(
                    self.layout
                    | column
                    | {k: v[i] if isinstance(v, list) else v for k, v in row.items()},
                    results,
                )
                for i, column in enumerate(self.layout["columns"])
            ]
            for row in self.layout["rows"]
            # An older record lacks the rows that were added since.
            if "published" in row or row["method"] in recorded
        }

    def _entry(self, cell: dict[str, Any], results: Results) -> Entry:
        record, timings = results[cell["experiment"]]
        point = record.points[0]
        method = cell["method"]
        metric = cell["metric"]
        printed = cell.get("published") or ""
        origin = cell["experiment"], cell.get("variants", "").split(), printed
        if self.is_timing:
            seconds = round(median(timings.points[0][method][metric]), 5)
            return Entry(point, method, metric, seconds, None, *origin, float(printed), "")
        mean, std = mean_and_std(point.scores[method][metric])
        if not printed:
            return Entry(point, method, metric, mean, std, *origin, None, "")
        published = Published.of(printed, point)
        return Entry(
            point, method, metric, mean, std, *origin, published.mean, published.verdict(mean, std)
        )

    def table(self, results: Results) -> Table:
        entries = self.entries(results)
        columns = list(zip(*entries.values(), strict=True))
        cells = zip(*map(self._column_cells, columns), strict=True)
        rows: dict[bool, list[list[Cell]]] = {True: [], False: []}
        for label, row in zip(entries, cells, strict=True):
            rows[_is_published(entries[label])].append([Cell(label), *row])
        header = ["", *(column["label"] for column in self.layout["columns"])]
        if self.is_timing:
            hardware = results[self.experiments()[0]][1].hardware
            notes = [
                f"Medians over the runs, on one thread of: {hardware}. Second line: published."
            ]
        else:
            points = [(x, column[0].point) for x, column in zip(header[1:], columns, strict=True)]
            notes = [*joint_legend(points, "in each column"), *[VERDICT_NOTE] * bool(rows[True])]
        notes += [*self.layout["notes"], f"Published values: {self.layout['source']}."]
        if quoted := self.layout.get("quoted"):
            others = [[Cell(x or "") for x in (name, *values)] for name, values in quoted.items()]
            return Table(self.layout["title"], header, rows[False], others, notes, "Published")
        return Table(self.layout["title"], header, rows[True], rows[False], notes)

    def _column_cells(self, column: tuple[Entry, ...]) -> list[Cell]:
        if self.is_timing:
            return [Cell(f"{entry.mean:.4f}", aside=entry.printed) for entry in column]
        point = column[0].point
        metric = column[0].metric
        marks = standings(point, metric, [entry.method for entry in column])
        return [
            score_cell(point, entry.method, metric, marks.get(entry.method, ""), entry.aside())
            for entry in column
        ]

    def csv_rows(self, results: Results) -> list[list[Any]]:
        fields = ("mean", "std", "published", "verdict")
        header = [
            f"{column['label']} {name}" for column in self.layout["columns"] for name in fields
        ]
        header += [f"{column['label']} difference" for column in self.layout["columns"]]
        return [["row", "in the papers", *header]] + [
            [label, "yes" if _is_published(row) else "no"]
            + [getattr(entry, name) for entry in row for name in fields]
            + [entry.difference for entry in row]
            for label, row in self.entries(results).items()
        ]


def _is_published(row: list[Entry]) -> bool:
    return any(entry.printed for entry in row)


def paper_tables() -> dict[str, PaperTable]:
    paths = sorted((CONFIGS / "papers").glob("*.yaml"))
    return {path.stem: PaperTable(read_yaml(path).values) for path in paths}
