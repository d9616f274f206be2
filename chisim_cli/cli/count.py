"""`chisim count`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.cli import options


@click.command(
    short_help="Estimate each class's share of an archive.",
    epilog=options.examples(
        "count labelled.csv --by date --per month",
        "count hobbies.chisim data/example-archive.csv --by date --per month",
    ),
)
@click.argument("first", type=options.PATH, required=False, metavar="[MODEL]")
@click.argument("others", type=options.PATH, nargs=-1, metavar="DOCS...")
@options.by
@options.plot("shares")
@options.rows_output
@options.predicting
@options.scheduler
@options.reading
@options.labels
def count(
    first: Path | None,
    others: tuple[Path, ...],
    by: tuple[str, ...],
    per: str | None,
    date_order: str | None,
    plot: Path | None,
    out: Path | None,
    form: str | None,
    scheduler: str | None,
    **flags: Any,
) -> None:
    """Estimate each class's share of the documents in DOCS.

    If DOCS holds a random labelled sample, as `chisim label` draws one, no MODEL is needed. For
    documents without a sample, give a MODEL, whose known errors then correct its counts.

    The column `documents` counts the predicted labels, before any correction. `share` is corrected,
    and `low` and `high` are its 95% interval.
    """
    from chisim_cli.files.readers.frames import source_of_files
    from chisim_cli.files.writers.outputs import (
        means_a_model,
        plot_format,
        require_output,
        require_rows_output,
    )
    from chisim_cli.files.writers.rows import deliver, deliver_table, is_for_reading
    from chisim_cli.jobs.answers import running_job
    from chisim_cli.jobs.count import count_shares
    from chisim_cli.jobs.reading import Reading
    from chisim_cli.jobs.sampled_archive import Predicting
    from chisim_cli.jobs.subsets import By

    if first is None:
        raise click.UsageError("Missing argument 'DOCS...'.")
    files = (first, *others)
    model, docs = (first, others) if means_a_model(first) else (None, files)
    if not docs:
        raise ChisimError(f"{model} is a model: name the documents to count after it")
    require_rows_output(out, form, *files)
    if plot:
        require_output(plot, plot_format(plot), *files, out, flag="--plot")
    source = source_of_files(docs)
    reading, predicting = options.take(flags, Reading), options.take(flags, Predicting)
    groups = By(columns=by, per=per, date_order=date_order)
    with running_job():
        table = count_shares(model, source, reading, groups, predicting, scheduler)
        if plot:
            from chisim_cli.pages.share_plot import write_share_plot

            write_share_plot(plot, table.for_reading())
            note(f"Wrote {plot}")
        if is_for_reading(out, form):
            deliver_table(table.for_reading().in_percent(), out, form)
        else:
            deliver(table.sheet(), out, form, table.title)
    note(f"\n{table.paragraph}")
