"""Tables about the papers' tables: how many cells reproduce, and what was tried on the rest."""

from collections import Counter
from collections.abc import Mapping

from chisim_cli.report.cells import axis_name, mean_and_std, number
from chisim_cli.report.paper_tables import Entry, PaperTable, Results
from chisim_cli.report.table import Cell, Table
from chisim_cli.results.schema import Record
from chisim_cli.results.verdicts import MEANING, VERDICTS


def verdict_counts(tables: Mapping[str, PaperTable], results: Results) -> Table:
    rows = []
    for paper in tables.values():
        counts = Counter(e.verdict for row in paper.entries(results).values() for e in row)
        if any(counts[name] for name in VERDICTS):
            label = paper.layout["title"].partition(":")[0]
            rows.append([Cell(label), *(Cell(str(counts[name])) for name in VERDICTS)])
    note = f"Our mean against the published one: {MEANING}."
    return Table("Published scores, by verdict", ["table", *VERDICTS], rows, notes=[note])


def readings(paper: PaperTable, results: Results, studies: list[Record]) -> Table:
    """Each cell that is higher or lower, with its score under every reading in the studies."""
    rows = []
    for label, entries in paper.entries(results).items():
        for column, entry in zip(paper.layout["columns"], entries, strict=True):
            if entry.verdict in ("higher", "lower"):
                tried = "; ".join(text for study in studies for text in _tried(entry, study))
                cells = (
                    f"{label}: {column['label']}",
                    entry.printed,
                    number(entry.point, entry.mean),
                )
                rows.append([*map(Cell, cells), Cell(tried)])
    title = paper.layout["title"].partition(":")[0]
    return Table(title, ["cell", "published", "ours", "other readings"], rows)


def _tried(entry: Entry, study: Record) -> list[str]:
    found = []
    for point in study.points:
        if point.at.get("dataset") == entry.experiment:
            place = [
                label if len(label) > 4 else f"{axis_name(key)} {label}"
                for key, label in point.at.items()
                if key != "dataset"
            ]
            for id in (id for id in point.scores if id in (entry.method, *entry.variants)):
                mean = mean_and_std(point.scores[id][entry.metric])[0]
                found.append(
                    f"{', '.join([id] * (id != entry.method) + place)}: {number(point, mean)}"
                )
    return found
