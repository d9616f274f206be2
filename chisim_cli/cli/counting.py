"""`count`: how much of an archive is about each class."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.cli import options
from chisim_cli.files.writers.outputs import require_output, require_rows_output
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.working import working
from chisim_cli.terminal import note


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("new", type=options.PATH)
@options.by
@click.option("--plot", type=options.PATH, metavar="FILE", help="Draw them, as .png, .pdf or .svg.")
@options.answers
@options.reading
def count(
    model: Path,
    new: Path,
    plot: Path | None,
    out: Path | None,
    form: str | None,
    **given: Any,
) -> None:
    """Each class's share of the documents in NEW, corrected for the errors of MODEL."""
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.answers.subsets import By
    from chisim_cli.jobs.count import count

    require_rows_output(out, form, model, new)
    if plot:
        from chisim_cli.pages.share_plot import plot_format, write_share_plot

        require_output(plot, plot_format(plot), model, new, out, flag="--plot")
    with working():
        by = By.taken_from(given)
        table = count(model, new, Options(**given), by)
        if plot:
            write_share_plot(plot, table)
            note(f"Wrote {plot}")
        deliver(table.sheet(), out, form, f"Shares in {new.name}")


COMMANDS = [count]
