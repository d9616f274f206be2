"""Several experiments in one short table, for the manual."""

from collections import defaultdict

from chisim_cli.experiments.results.schema import Record
from chisim_cli.experiments.results.significance import mean_scores
from chisim_cli.experiments.tables.cells import number
from chisim_cli.files.writers.table import Table, plain_table


def digest_table(records: list[Record]) -> Table:
    """A column for each experiment, and a row for each point and method. Cells are means."""
    cells: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for record in records:
        for point in record.points:
            for id, mean in mean_scores(point, record.metric, point.scores).items():
                cells[", ".join([*point.at.values(), id])][record.name] = number(point, mean)
    names = [record.name for record in records]
    header = [
        "",
        *(f"{record.name.removeprefix('studies/')}: {record.metric}" for record in records),
    ]
    rows = [[row, *map(own.get, names)] for row, own in cells.items()]
    return plain_table("Mean scores", header, rows)
