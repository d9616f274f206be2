"""The papers' tables: measured cells beside the published ones, with verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any

from chisim_cli.config.shipped import CONFIGS
from chisim_cli.config.yaml_source import read_yaml
from chisim_cli.report.cells import in_papers, legend, mean_and_std, score_cell, standings_in
from chisim_cli.report.table import Cell, Table
from chisim_cli.results.schema import PointResult, Record, Timings

Results = Mapping[str, tuple[Record, Timings]]  # by experiment

_VERDICT_NOTE = (
    "Second line: the published value, and whether ours is reproduced (the means differ by at most"
    " 2 points or twice the larger deviation), higher or lower."
)


def verdict(mean: float, std: float, published: float, published_std: float) -> str:
    """All as fractions."""
    if abs(mean - published) <= max(0.02, 2 * std, 2 * published_std) + 1e-12:
        return "reproduced"
    return "higher" if mean > published else "lower"


@dataclass(frozen=True)
class Entry:
    """One cell. Scores are fractions, and times are seconds."""

    point: PointResult
    method: str
    metric: str
    mean: float
    std: float | None
    printed: str  # the published value as the paper has it, or empty
    published: float | None
    verdict: str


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
        }

    def _entry(self, cell: dict[str, Any], results: Results) -> Entry:
        record, timings = results[cell["experiment"]]
        point, method, metric = record.points[0], cell["method"], cell["metric"]
        printed = cell.get("published") or ""
        scale = 100 if cell["unit"] == "percent" else 1
        numbers = [round(float(x) / scale, 10) for x in printed.split("±") if x]
        if self.is_timing:
            seconds = round(median(timings.points[0][method][metric]), 5)
            return Entry(point, method, metric, seconds, None, printed, numbers[0], "")
        mean, std = mean_and_std(point.scores[method][metric])
        if not numbers:
            return Entry(point, method, metric, mean, std, "", None, "")
        found = verdict(mean, std or 0, numbers[0], sum(numbers[1:]))
        return Entry(point, method, metric, mean, std, printed, numbers[0], found)

    def table(self, results: Results) -> Table:
        entries = self.entries(results)
        columns = list(zip(*entries.values(), strict=True))
        cells = zip(*map(self._column_cells, columns), strict=True)
        rows: dict[bool, list[list[Cell]]] = {True: [], False: []}
        for (label, (first, *_)), row in zip(entries.items(), cells, strict=True):
            rows[in_papers(first.point, first.method)].append([Cell(label), *row])
        if self.is_timing:
            hardware = results[self.experiments()[0]][1].hardware
            notes = [
                f"Medians over the runs, on one thread of: {hardware}. Second line: published."
            ]
        else:
            notes = [*legend(columns[0][0].point, "in each column"), _VERDICT_NOTE]
        notes += [*self.layout["notes"], f"Published values: {self.layout['source']}."]
        header = ["", *(column["label"] for column in self.layout["columns"])]
        return Table(self.layout["title"], header, rows[True], rows[False], notes)

    def _column_cells(self, column: tuple[Entry, ...]) -> list[Cell]:
        if self.is_timing:
            return [Cell(f"{entry.mean:.4f}", aside=entry.printed) for entry in column]
        point, metric = column[0].point, column[0].metric
        marks = standings_in(point, metric, [entry.method for entry in column])
        asides = (f"{entry.printed}, {entry.verdict}" if entry.printed else "" for entry in column)
        return [
            score_cell(point, entry.method, metric, marks[entry.method], aside)
            for entry, aside in zip(column, asides, strict=True)
        ]

    def csv_rows(self, results: Results) -> list[list[Any]]:
        fields = ("mean", "std", "published", "verdict")
        header = [
            f"{column['label']} {name}" for column in self.layout["columns"] for name in fields
        ]
        return [["row", "in the papers", *header]] + [
            [label, "yes" if in_papers(row[0].point, row[0].method) else "no"]
            + [getattr(entry, name) for entry in row for name in fields]
            for label, row in self.entries(results).items()
        ]


def paper_tables() -> dict[str, PaperTable]:
    paths = sorted((CONFIGS / "papers").glob("*.yaml"))
    return {path.stem: PaperTable(read_yaml(path).values) for path in paths}
