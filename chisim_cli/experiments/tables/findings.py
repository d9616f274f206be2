"""Tables about the papers' tables: how many cells reproduce, and what was tried on the rest."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from chisim_cli.experiments.results.record import Record
from chisim_cli.experiments.results.verdicts import MEANING, METHOD, VERDICTS, Difference, Mean
from chisim_cli.experiments.tables.cells import difference_text, number
from chisim_cli.experiments.tables.paper_tables import Entry, PaperTable, Recorded
from chisim_cli.files.writers.table import Cell, Table


@dataclass(frozen=True)
class Miss:
    """A cell that is higher or lower than published."""

    entry: Entry
    difference: Difference
    others: list[float]  # its mean under each of the other settings that the studies tried


def verdict_counts(tables: Mapping[str, PaperTable], results: Recorded) -> Table:
    """Count each table's verdicts. Scores that a paper quotes from others get their own row."""
    table = Table(
        "Published scores, by verdict",
        ["table", *VERDICTS],
        rows=[],
        notes=[f"Our mean against the published one: {MEANING}. {METHOD}"],
        added_title="Baselines that a paper quotes from other splits",
    )
    for paper in tables.values():
        for part, is_quoted in ((table.rows, False), (table.added_rows, True)):
            counts = Counter(x.verdict for x in paper.judged(results) if x.is_quoted == is_quoted)
            if counts:
                part.append([Cell(paper.short_title), *(Cell(str(counts[x])) for x in VERDICTS)])
    return table


def misses(paper: PaperTable, results: Recorded, studies: list[Record]) -> list[Miss]:
    """Return the cells that differ from the paper: lower ones, higher ones, then quoted ones."""
    found = [
        Miss(entry, entry.difference, [x for study in studies for x in _other_means(entry, study)])
        for entry in paper.judged(results)
        if entry.difference and entry.differs
    ]
    return sorted(found, key=lambda miss: (miss.entry.is_quoted, miss.difference.value > 0))


def _other_means(entry: Entry, study: Record) -> list[float]:
    return [
        Mean.of(scores[entry.metric]).value
        for point in study.points
        if point.at.get("dataset") == entry.experiment
        for id, scores in point.scores.items()
        if id in (entry.method, *entry.variants)
    ]


def miss_table(title: str, found: list[Miss]) -> Table:
    header = ["method", "column", "published", "ours", "difference", "verdict", "other choices"]
    table = Table(title, header, rows=[], added_title="Quoted from other splits")
    for miss in found:
        entry = miss.entry
        point = entry.point
        others = ""
        if miss.others:
            others = f"{number(point, min(miss.others))} to {number(point, max(miss.others))}"
        scores = entry.printed, number(point, entry.mean.value)
        texts = entry.row, entry.column, *scores, difference_text(point, miss.difference)
        part = table.added_rows if entry.is_quoted else table.rows
        part.append([*map(Cell, texts), Cell(entry.verdict), Cell(others)])
    return table
