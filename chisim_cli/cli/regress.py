"""`chisim regress`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.base.terminal import note
from chisim_cli.cli import options


@click.command(
    short_help="Estimate what goes with each class.",
    epilog=options.examples("regress labelled.csv --on date --plot trend.png"),
)
@click.argument("docs", type=options.PATH, nargs=-1, required=True)
@click.option(
    "--on",
    multiple=True,
    required=True,
    metavar="COLUMN",
    help="A column to regress on. Words give differences from the commonest one, numbers a slope,"
    " and dates the change in a year. Repeat it for several columns.",
)
@click.option("--logistic", is_flag=True, help="Give log-odds, and not differences of share.")
@click.option(
    "--group-column",
    metavar="NAME",
    help="Cluster the standard errors by this column, such as the author.",
)
@options.date_order
@options.plot("coefficients")
@options.rows_output
@options.predicting
@options.reading
@options.labels
def regress(
    docs: tuple[Path, ...], plot: Path | None, out: Path | None, form: str | None, **flags: Any
) -> None:
    """Regress each class on columns of DOCS, which holds a random labelled sample.

    `chisim label` draws such a sample. The unlabelled documents are predicted from their text and
    any guesses, and the sample corrects those predictions. So the coefficients are those that
    labelling every document would give, within the 95% interval from `low` to `high`.
    """
    from chisim_cli.files.readers.frames import source_of_files
    from chisim_cli.files.writers.outputs import plot_format, require_output, require_rows_output
    from chisim_cli.files.writers.rows import deliver, deliver_table, is_for_reading
    from chisim_cli.files.writers.table import to_text
    from chisim_cli.jobs.answers import running_job
    from chisim_cli.jobs.reading import Reading
    from chisim_cli.jobs.regress import Question, regress_classes
    from chisim_cli.jobs.sampled_archive import Predicting
    from chisim_cli.pages.coefficients import coefficient_table, write_coefficient_plot

    require_rows_output(out, form, *docs)
    if plot:
        require_output(plot, plot_format(plot), *docs, out, flag="--plot")
    reading, question, predicting = (
        options.take(flags, x) for x in (Reading, Question, Predicting)
    )
    with running_job():
        found = regress_classes(source_of_files(docs), reading, question, predicting)
        table = coefficient_table(found)
        if plot:
            write_coefficient_plot(plot, found)
            note(f"Wrote {plot}")
        if is_for_reading(out, form):
            deliver_table(table, out, form)
        else:
            deliver(found.sheet(), out, form, table.title)
    if out or not is_for_reading(out, form):
        note(f"\n{to_text(table).rstrip()}")
    note(f"\n{found.paragraph}")
