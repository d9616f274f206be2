"""`chisim audit`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.cli import options


@click.command(
    short_help="Find the labels that are probably wrong.",
    epilog=options.examples(
        "audit data/example.csv --out doubtful.csv",
        "audit data/example.csv --apply doubtful.csv --out corrected.csv",
    ),
)
@click.argument("data", type=options.PATH)
@options.rows_output
@click.option(
    "--apply",
    "reviewed",
    type=options.PATH,
    metavar="FILE",
    help="Take an earlier output that you have reviewed, and write DATA with the labels that are"
    " left in its column `suggested`.",
)
@options.folds(5, "Check each row with a model of the other folds, of this many.", fewest=2)
@options.training
@options.only_the_default_method
@options.reading
@options.labels
def audit(
    data: Path,
    out: Path | None,
    form: str | None,
    reviewed: Path | None,
    folds: int,
    unlabelled: tuple[Path, ...],
    group_column: str | None,
    **flags: Any,
) -> None:
    """List the rows of DATA whose label is probably wrong, the likeliest mistake first."""
    from chisim_cli.files.writers.outputs import require_rows_output
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.answers import running_job
    from chisim_cli.jobs.audit import find_wrong_labels
    from chisim_cli.jobs.corrections import apply_corrections
    from chisim_cli.jobs.reading import Reading
    from chisim_cli.jobs.settings import Learning, classifier_settings

    reading, learning = options.take(flags, Reading), options.take(flags, Learning)
    require_rows_output(out, form, data, reviewed, *unlabelled, *learning.files())
    with running_job():
        if reviewed:
            deliver(
                apply_corrections(data, reviewed, reading), out, form, f"{data.name}, corrected"
            )
        else:
            settings = classifier_settings(data, reading, learning, group_column)
            doubtful = find_wrong_labels(data, settings, folds=folds, unlabelled=unlabelled)
            deliver(doubtful, out, form, f"Doubtful labels of {data.name}")
