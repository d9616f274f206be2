"""The tables and plots in one experiment's folder."""

from collections.abc import Sequence
from pathlib import Path

from chisim_cli.base.terminal import note
from chisim_cli.experiments.results.record import Record
from chisim_cli.experiments.tables.experiment_tables import (
    comparison_sheet,
    pooled_class_table,
    render,
    tables_of,
)
from chisim_cli.experiments.tables.ranks import Ranking
from chisim_cli.experiments.tables.scores import caption
from chisim_cli.files.storage import write_atomically
from chisim_cli.files.writers.latex import to_latex
from chisim_cli.files.writers.table import to_csv, to_markdown

_MOST_PLOTTED_CLASSES = 100  # a larger confusion matrix would be unreadable

Pictures = dict[str, str]  # what each file shows, by its name


def write_tables(folder: Path, record: Record, plot_formats: Sequence[str] = ()) -> Pictures:
    """Write the tables, the tests of each pair of methods, and a grid's plots. Return the plots."""
    write_atomically(folder / "table.md", render([record], "markdown"))
    write_atomically(folder / "table.csv", render([record], "csv"))
    for name, table in tables_of(record).items():
        write_atomically(folder / f"{name}.tex", to_latex(table))
    pairs = comparison_sheet(record)
    write_atomically(folder / "comparisons.csv", to_csv([pairs.header, *pairs.rows]))
    if not record.points[0].at:
        return {}
    from chisim_cli.experiments.tables import plots
    from chisim_cli.files.writers import figures

    figures.save_plot(plots.sweep_curves(record), folder / "curve.png", plot_formats)
    ranking = Ranking.of(record)
    if ranking is None:
        return {"curve.png": "Curves"}
    try:
        diagram = plots.critical_differences(ranking, caption(record))
        figures.save_plot(diagram, folder / "ranks.png", plot_formats)
    except ImportError:
        note('To draw the critical-difference diagram: pip install ".[ranks]" in a checkout')
    pictures = {"curve.png": "Curves", "ranks.png": "Mean ranks"}
    return {name: what for name, what in pictures.items() if (folder / name).exists()}


def write_classes(folder: Path, record: Record) -> None:
    """Write each class's precision, recall and F1, from the record's confusion matrices."""
    table = pooled_class_table(record)
    rows = [[cell.text for cell in row] for row in table.rows]
    write_atomically(folder / "classes.md", to_markdown(table))
    write_atomically(folder / "classes.tex", to_latex(table))
    write_atomically(folder / "classes.csv", to_csv([table.header, *rows]))


def write_confusions(
    folder: Path, record: Record, plot_formats: Sequence[str], ids: Sequence[str] = ()
) -> Pictures:
    """Plot each point's confusion matrices, for the methods in `ids` or else for all."""
    from chisim_cli.experiments.tables import plots
    from chisim_cli.files.writers import figures

    pictures = {}
    for position, point in enumerate(record.points, start=1):
        if not point.confusion or len(point.data.classes) > _MOST_PLOTTED_CLASSES:
            continue
        name = f"confusion-{position}.png" if point.at else "confusion.png"
        title = ", ".join([caption(record), *point.at.values()])
        shown = [id for id in ids if id in point.confusion] or list(point.confusion)
        figure = plots.confusion_matrices(point, title, shown)
        figures.save_plot(figure, folder / name, plot_formats)
        pictures[name] = "Confusion matrices"
    return pictures
