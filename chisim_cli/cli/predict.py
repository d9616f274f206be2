"""`chisim predict`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.cli import options


@click.command(
    short_help="Label new documents with a saved model.",
    epilog=options.examples("predict hobbies.chisim data/example-new.csv --out answers.csv"),
)
@click.argument("model", type=options.PATH)
@click.argument("new", type=options.PATH, nargs=-1, required=True)
@options.rows_output
@options.answering
@options.scheduler
@options.reading
def predict(
    model: Path,
    new: tuple[Path, ...],
    out: Path | None,
    form: str | None,
    scheduler: str | None,
    **flags: Any,
) -> None:
    """Label the documents in NEW with a MODEL that `chisim train` saved.

    With a model that `chisim cluster` saved, it gives their groups. NEW is one file or several, a
    folder, or - for standard input.
    """
    from chisim_cli.files.readers.frames import source_of_files
    from chisim_cli.files.writers.outputs import require_rows_output
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.answers import running_job
    from chisim_cli.jobs.predict import AnswerOptions, apply_model
    from chisim_cli.jobs.reading import Reading

    reading, asked = options.take(flags, Reading), options.take(flags, AnswerOptions)
    require_rows_output(out, form, model, *new)
    source = source_of_files(new)
    with running_job():
        answers = apply_model(model, source, reading, asked, scheduler)
        deliver(answers, out, form, f"Answers for {source.name}")
