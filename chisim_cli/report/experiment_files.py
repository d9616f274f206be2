"""The tables and plots in one experiment's folder."""

from pathlib import Path

from chisim_cli.report.experiment_tables import render
from chisim_cli.results.schema import Record
from chisim_cli.storage import write_atomically


def write_tables(folder: Path, record: Record) -> None:
    for form, suffix in (("markdown", "md"), ("latex", "tex"), ("csv", "csv")):
        write_atomically(folder / f"table.{suffix}", render([record], form))
    if record.points[0].at:
        from chisim_cli.report.plots import sweep_curves  # matplotlib is slow to import

        write_atomically(folder / "curve.png", sweep_curves(record))
