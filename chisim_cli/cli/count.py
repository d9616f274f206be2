"""`chisim count`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.base.terminal import note
from chisim_cli.cli import options


@click.command(
    short_help="Estimate each class's share of an archive.",
    epilog=options.examples("count hobbies.chisim data/example-archive.csv --by date --per month"),
)
@click.argument("model", type=options.PATH)
@click.argument("new", type=options.PATH, nargs=-1, required=True)
@options.by
@options.random_sample
@click.option(
    "--plot",
    type=options.PATH,
    metavar="FILE",
    help="Draw the shares in this .png, .pdf or .svg file.",
)
@options.rows_output
@options.scheduler
@options.reading
@options.labels
def count(
    model: Path,
    new: tuple[Path, ...],
    by: tuple[str, ...],
    per: str | None,
    date_order: str | None,
    random_sample: bool,
    plot: Path | None,
    out: Path | None,
    form: str | None,
    scheduler: str | None,
    **flags: Any,
) -> None:
    """Estimate each class's share of the documents in NEW, corrected for the errors of MODEL.

    The column `documents` is the model's own count, before any correction. `share` is corrected,
    and `low` and `high` are its 95% interval. The correction is surest if NEW holds a random
    labelled sample, as `chisim label` draws one.
    """
    from chisim_cli.files.readers.frames import source_of_files
    from chisim_cli.files.writers.outputs import require_output, require_rows_output
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.answers import running_job
    from chisim_cli.jobs.count import count_shares
    from chisim_cli.jobs.reading import Reading
    from chisim_cli.jobs.subsets import By

    require_rows_output(out, form, model, *new)
    if plot:
        from chisim_cli.pages.share_plot import plot_format, write_share_plot

        require_output(plot, plot_format(plot), model, *new, out, flag="--plot")
    source = source_of_files(new)
    groups = By(columns=by, per=per, date_order=date_order)
    with running_job():
        table = count_shares(model, source, Reading(**flags), groups, random_sample, scheduler)
        if plot:
            write_share_plot(plot, table)
            note(f"Wrote {plot}")
        title = f"Shares in {source.name} (`documents` is the model's uncorrected count)"
        deliver(table.sheet(), out, form, title)
    note(f"\n{table.paragraph}")
