"""Tables that sum up others: the verdicts, the cells that differ, and several studies' means."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from chisim_cli.experiments.results.record import Record
from chisim_cli.experiments.results.verdicts import VERDICTS
from chisim_cli.experiments.tables.paper_tables import COMPARED_COLUMNS, PaperTable, Recorded
from chisim_cli.experiments.tables.scores import BLANK, marks_note, score_cells
from chisim_cli.files.writers.cells import Cell, Table, figure

_QUOTED = "Baselines that a paper quotes from other splits"


def verdict_counts(papers: Iterable[PaperTable], results: Recorded) -> Table:
    """Count each table's verdicts. Scores that a paper quotes from others get their own row."""
    meaning = (
        "A score is reproduced if our mean is within 2 points of it, and within noise if our mean"
        " is further off but not significantly so."
    )
    header = ["table", *VERDICTS]
    table = Table("Published scores, by verdict", header, [], notes=[meaning], added_title=_QUOTED)
    for paper in papers:
        judged = paper.judged(results)
        for part, is_quoted in ((table.rows, False), (table.added_rows, True)):
            counts = Counter(own.verdict for entry, own in judged if entry.is_quoted == is_quoted)
            if counts:
                part.append([Cell(paper.short_title), *(figure(str(counts[x])) for x in VERDICTS)])
    return table


def differing_cells(paper: PaperTable, results: Recorded) -> Table:
    """List the cells that are lower than published, and then those that are higher."""
    header = ["method", "column", *COMPARED_COLUMNS]
    table = Table(paper.layout["title"], header, rows=[], added_title=_QUOTED)
    for entry, own in sorted(paper.judged(results), key=lambda x: x[1].verdict == "higher"):
        if own.differs:
            part = table.added_rows if entry.is_quoted else table.rows
            part.append([Cell(entry.row), Cell(entry.column), *own.cells()])
    return table


def digest_table(records: list[Record]) -> Table:
    """Return a table of means, with experiments as columns and a row for each point and method."""
    cells: defaultdict[str, dict[str, Cell]] = defaultdict(dict)
    for record in records:
        for point in record.points:
            for id, cell in score_cells(record, point, record.metric, with_std=False).items():
                cells[", ".join([*point.at.values(), id])][record.name] = cell
    header = ["", *(f"{x.name.removeprefix('studies/')}: {x.metric}" for x in records)]
    rows = [[Cell(row), *(own.get(x.name, BLANK) for x in records)] for row, own in cells.items()]
    notes = marks_note([point for record in records for point in record.points], " in its column")
    return Table("Mean scores", header, rows, notes=notes)
