"""`chisim agree`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.cli import options


@click.command(
    short_help="Measure how well coders agree.",
    epilog=options.examples(
        "agree data/example.csv corrected.csv --out disagreements.csv",
        "agree data/example-guesses.csv --coder-column label --coder-column llm",
    ),
)
@click.argument("files", type=options.PATH, nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--coder-column",
    multiple=True,
    metavar="COLUMN",
    help="A column of FILE that holds one coder's labels, or an LLM's. Repeat it for each coder.",
)
@click.option(
    "--out",
    type=options.PATH,
    metavar="DISAGREEMENTS",
    help="Write the documents on which they differ. Once you have settled those,"
    " `chisim label --answers` takes the file in.",
)
@options.output_format(None, "The form of the output.  [default: csv]", options.ROW_FORMATS)
@options.reading
@options.labels
def agree(
    files: tuple[Path, ...],
    coder_column: tuple[str, ...],
    out: Path | None,
    form: str | None,
    **flags: Any,
) -> None:
    """Measure how well coders agree, by Cohen's kappa and Krippendorff's alpha.

    Each FILE holds one coder's labels, or is a saved model. With --coder-column, the coders are
    the columns of one FILE.
    """
    from chisim_cli.files.writers.rows import deliver, is_for_reading
    from chisim_cli.jobs.agree import measure_agreement
    from chisim_cli.jobs.answers import running_job
    from chisim_cli.jobs.reading import Reading

    with running_job():
        rows = measure_agreement(
            files, Reading(**flags), out, coder_column, is_for_reading(None, form)
        )
        deliver(rows, None, form, "Agreement")
