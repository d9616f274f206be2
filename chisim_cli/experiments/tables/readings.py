"""Readings of a paper: guesses at what its authors' program did, each put to a test.

A reading has free choices, such as a weight. For each dataset in turn, they are set to what best
fits the published scores of the other datasets, and then judged on this one. So no cell is
explained by a choice that was fitted to it.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from chisim_cli.experiments.results.record import SCORES_FILE, Record, read_record
from chisim_cli.experiments.results.verdicts import Mean
from chisim_cli.experiments.tables.paper_tables import Compared, Entry, Judged, PaperTable, Recorded
from chisim_cli.experiments.tables.scores import axis_name, number
from chisim_cli.files.storage import CONFIGS
from chisim_cli.files.writers.cells import Table
from chisim_cli.files.writers.table import plain_table
from chisim_cli.files.yaml_source import read_yaml

Choice = str  # the values of a reading's free choices, such as "label_weight=4"

_HOW = (
    "Each cell has the choices that fit the other datasets' cells best. It is fixed if it was"
    " higher or lower and is now neither, and broken if the reverse. A reading holds if it fixes"
    " more than it breaks."
)


class Reread(NamedTuple):
    """One cell of a paper's table, as we measure it with and without a reading."""

    entry: Entry
    as_printed: Compared  # with the method as the paper describes it
    held_out: Compared  # under the choice that the other datasets made
    choice: Choice

    @property
    def is_fixed(self) -> bool:
        return self.as_printed.differs and not self.held_out.differs

    @property
    def is_broken(self) -> bool:
        return self.held_out.differs and not self.as_printed.differs


@dataclass(frozen=True)
class Reading:
    name: str
    cells: list[Reread]  # the cells that this reading affects

    @property
    def gain(self) -> int:
        """The number of cells that the reading fixes, less the number that it breaks."""
        return sum(cell.is_fixed - cell.is_broken for cell in self.cells)

    @property
    def holds(self) -> bool:
        return self.gain > 0


@dataclass(frozen=True)
class Paper:
    title: str
    judged: Judged  # the cells that its authors measured themselves
    readings: list[Reading]

    @property
    def best(self) -> Reading:
        return max(self.readings, key=lambda reading: reading.gain)

    @property
    def unexplained(self) -> Judged:
        """The cells that are lower than published, and that the best reading does not fix."""
        fixed = [x.entry for x in self.best.cells if x.is_fixed and self.best.holds]
        return [(x, own) for x, own in self.judged if own.verdict == "lower" and x not in fixed]


def judged_reading(name: str, options: list[tuple[Entry, Compared, dict[Choice, Mean]]]) -> Reading:
    """Judge a reading. `options` has each cell, with its mean under each choice.

    A cell gets the choice whose absolute differences from the published scores, summed over the
    other datasets, are smallest.
    """
    cells = []
    for entry, own, means in options:
        errors: defaultdict[Choice, float] = defaultdict(float)
        for _, other, of_other in options:
            if _documents_of(other) != _documents_of(own):
                for choice, mean in of_other.items():
                    errors[choice] += abs(mean.value - other.published.value)
        choice = min(means, key=errors.__getitem__)
        cells.append(Reread(entry, own, replace(own, ours=means[choice]), choice))
    return Reading(name, cells)


def papers_with_readings(
    tables: Mapping[str, PaperTable], results: Recorded, studies: Path
) -> list[Paper]:
    """Judge the readings of each paper whose tables and studies are all recorded."""
    papers = []
    for path in sorted((CONFIGS / "papers" / "readings").glob("*.yaml")):
        layout = read_yaml(path).values
        names = {name for reading in layout["readings"].values() for name in reading["studies"]}
        has_studies = all((studies / name / SCORES_FILE).exists() for name in names)
        if has_studies and tables.keys() >= set(layout["tables"]):
            judged = [x for name in layout["tables"] for x in tables[name].judged(results)]
            records = {name: read_record(studies / name) for name in names}
            papers.append(
                _paper(layout, [(x, own) for x, own in judged if not x.is_quoted], records)
            )
    return papers


def outcome_table(papers: list[Paper]) -> Table:
    rows = [
        [
            f"{paper.title}: {reading.name}",
            len(reading.cells),
            sum(cell.as_printed.verdict == "reproduced" for cell in reading.cells),
            sum(cell.held_out.verdict == "reproduced" for cell in reading.cells),
            sum(cell.is_fixed for cell in reading.cells),
            sum(cell.is_broken for cell in reading.cells),
            "holds" if reading.holds else "fails",
        ]
        for paper in papers
        for reading in paper.readings
    ]
    header = ["reading", "cells", "reproduced as printed", "held out", "fixed", "broken", "outcome"]
    return plain_table("Readings, judged on held-out cells", header, rows, _HOW)


def unexplained_table(papers: list[Paper]) -> Table:
    rows = [
        [paper.title, *_place(entry), own.printed, number(own.point, own.ours.value)]
        for paper in papers
        for entry, own in paper.unexplained
    ]
    header = ["paper", "experiment", "method", "score", "published", "ours"]
    return plain_table("Low cells that no reading explains", header, rows)


def side_by_side(paper: Paper) -> Table:
    """Return a table of the cells as printed, and under the paper's best reading."""
    header = ["experiment", "method", "score", "published", "as printed", "verdict"]
    header += ["held out", "verdict", "choices", "change"]
    rows = [
        [
            *_place(cell.entry),
            cell.as_printed.printed,
            *_with_verdict(cell.as_printed),
            *_with_verdict(cell.held_out),
            cell.choice,
            "fixed" if cell.is_fixed else "broken" if cell.is_broken else "",
        ]
        for cell in paper.best.cells
    ]
    return plain_table(f"{paper.title}: as printed, and with {paper.best.name}", header, rows)


def _documents_of(cell: Compared) -> tuple[Any, ...]:
    """Identify a cell's dataset, ignoring stemming and merged classes, which share documents."""
    dataset = cell.point.config.dataset
    return dataset["corpus"], dataset["classes"]


def _paper(layout: dict[str, Any], judged: Judged, records: dict[str, Record]) -> Paper:
    readings = []
    for name, reading in layout["readings"].items():
        studies = [records[study] for study in reading["studies"]]
        options = [
            (entry, own, means)
            for entry, own in judged
            if entry.method in reading.get("methods", [entry.method])
            and (means := _means(entry, studies))
        ]
        readings.append(judged_reading(name, options))
    return Paper(layout["title"], judged, readings)


def _means(entry: Entry, studies: list[Record]) -> dict[Choice, Mean]:
    """Return a cell's mean under each choice that the studies tried."""
    means = {}
    for point in (point for study in studies for point in study.points):
        if point.at["dataset"] == entry.experiment and entry.method in point.scores:
            free = [f"{axis_name(key)}={x}" for key, x in point.at.items() if key != "dataset"]
            means[", ".join(free)] = Mean.of(point.scores[entry.method][entry.metric])
    return means


def _place(entry: Entry) -> list[str]:
    return [entry.experiment, entry.method, entry.metric]


def _with_verdict(cell: Compared) -> list[str]:
    return [number(cell.point, cell.ours.value), cell.verdict]
