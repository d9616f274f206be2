"""How each reading of a paper fared, and the low cells that are left."""

from chisim_cli.experiments.tables.cells import number
from chisim_cli.experiments.tables.paper_tables import Entry
from chisim_cli.experiments.tables.readings import Judged, Paper
from chisim_cli.files.writers.table import Table, plain_table

_HOW = (
    "Each cell has the choices that fit the other datasets' cells best. It is fixed if it was"
    " higher or lower and is now neither, and broken if the reverse. A reading holds if it fixes"
    " more than it breaks."
)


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
        [paper.title, *_place(entry), entry.printed, number(entry.point, entry.mean.value)]
        for paper in papers
        for entry in paper.unexplained
    ]
    header = ["paper", "experiment", "method", "score", "published", "ours"]
    return plain_table("Low cells that no reading explains", header, rows)


def side_by_side(paper: Paper) -> Table:
    """The cells as printed, and under the paper's best reading."""
    header = ["experiment", "method", "score", "published", "as printed", "held out", "choices", ""]
    rows = [
        [
            *_place(cell.as_printed),
            cell.as_printed.printed,
            *map(_with_verdict, (cell.as_printed, cell.held_out)),
            cell.choice,
            _change(cell),
        ]
        for cell in paper.best.cells
    ]
    return plain_table(f"{paper.title}: as printed, and with {paper.best.name}", header, rows)


def _place(entry: Entry) -> list[str]:
    return [entry.experiment, entry.method, entry.metric]


def _with_verdict(entry: Entry) -> str:
    return f"{number(entry.point, entry.mean.value)}, {entry.verdict}"


def _change(cell: Judged) -> str:
    return "fixed" if cell.is_fixed else "broken" if cell.is_broken else ""
