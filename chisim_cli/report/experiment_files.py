"""The tables and plots in one experiment's folder."""

from collections.abc import Sequence
from pathlib import Path

from chisim_cli.errors import ChisimError
from chisim_cli.report.experiment_tables import pooled_class_table, render
from chisim_cli.report.ranks import Ranking
from chisim_cli.report.table import to_csv, to_latex, to_markdown
from chisim_cli.results.schema import Record
from chisim_cli.storage import write_atomically
from chisim_cli.terminal import note

_MOST_PLOTTED_CLASSES = 100


def write_tables(folder: Path, record: Record) -> dict[str, str]:
    """Returns the pictures among them: each file's name, and what it shows."""
    for form, suffix in (("markdown", "md"), ("latex", "tex"), ("csv", "csv")):
        write_atomically(folder / f"table.{suffix}", render([record], form))
    if not record.points[0].at:
        return {}
    from chisim_cli.report import plots  # matplotlib is slow to import

    write_atomically(folder / "curve.png", plots.sweep_curves(record))
    pictures = {"curve.png": "Curves"}
    if ranking := Ranking.of(record):
        try:
            write_atomically(
                folder / "ranks.png", plots.critical_differences(ranking, record.title)
            )
            pictures["ranks.png"] = "Mean ranks"
        except ImportError:
            note('The critical-difference diagram needs: pip install ".[ranks]" in a checkout')
    return pictures


def write_classes(folder: Path, record: Record) -> None:
    table = pooled_class_table(record)
    if table.rows:
        write_atomically(folder / "classes.md", to_markdown(table))
        write_atomically(folder / "classes.tex", to_latex(table))
        write_atomically(
            folder / "classes.csv",
            to_csv([table.header, *([x.text for x in row] for row in table.rows)]),
        )


def write_confusions(folder: Path, record: Record, ids: Sequence[str] = ()) -> dict[str, str]:
    """A picture for each point that has confusion matrices, of the methods named or else all."""
    from chisim_cli.report import plots

    pictures = {}
    for position, point in enumerate(record.points, start=1):
        if point.confusion and len(point.data.classes) <= _MOST_PLOTTED_CLASSES:
            if missing := set(ids) - point.confusion.keys():
                raise ChisimError(f"{folder} has no scores of {', '.join(sorted(missing))}")
            name = f"confusion-{position}.png" if point.at else "confusion.png"
            title = ", ".join([record.title, *point.at.values()])
            write_atomically(
                folder / name, plots.confusion_matrices(point, title, ids or list(point.confusion))
            )
            pictures[name] = "Confusion matrices"
    return pictures
