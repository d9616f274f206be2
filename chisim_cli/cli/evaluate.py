"""`chisim evaluate`."""

import sys
from itertools import takewhile
from pathlib import Path
from typing import Any

import click

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import printable
from chisim_cli.cli import options


@click.command(
    short_help="Score saved models, or look for drift.",
    epilog=options.examples(
        "evaluate hobbies.chisim data/example-new.csv",
        "evaluate hobbies.chisim data/example-archive.csv --format text",
        "evaluate data/example-guesses.csv --guess-column llm",
    ),
)
@click.argument("files", type=options.PATH, nargs=-1, required=True, metavar="[MODEL...] [DATA...]")
@options.rows_output
@options.scores
@click.option(
    "--changes",
    type=options.PATH,
    metavar="FILE",
    help="Write the labelled rows on which the models disagree.",
)
@click.option(
    "--min-accuracy",
    type=click.FloatRange(0, 100),
    metavar="X",
    help="Exit with 1 if the accuracy is below X (0.85 or 85), or cannot be estimated.",
)
@options.reading
@options.labels
@options.guesses
def evaluate(
    files: tuple[Path, ...],
    out: Path | None,
    form: str | None,
    details: bool,
    html: Path | None,
    with_texts: bool,
    changes: Path | None,
    min_accuracy: float | None,
    **flags: Any,
) -> None:
    """Score one saved MODEL or several on the labelled documents in DATA.

    If DATA has no labels, it says what accuracy to expect there, and how the documents differ from
    those that the model learned from. Without DATA, it says what each model file holds.

    With --guess-column, that column is scored as one more model, and no MODEL is needed.

    A terminal or --format text gets a report to read. A pipe or --out gets each class's scores as a
    table, and the report is printed as well, on standard error if the table is piped.
    """
    from chisim_cli.cli.scores import print_scores, require_page, write_scores_page
    from chisim_cli.files.readers.frames import source_of_files
    from chisim_cli.files.writers.outputs import is_model_file, require_rows_output
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.answers import running_job
    from chisim_cli.jobs.drift import drift_sheet, drift_text
    from chisim_cli.jobs.evaluate import evaluate_models, paragraph_of, require_accuracy
    from chisim_cli.jobs.reading import Reading

    require_rows_output(out, form, *files)
    require_page(html, with_texts, *files, out)
    require_rows_output(changes, None, *files, out, html, flag="--changes")
    has_guesses = bool(flags["guess_column"])
    n_models = max(0 if has_guesses else 1, len(list(takewhile(is_model_file, files))))
    models, data = files[:n_models], files[n_models:]
    if not data and (html or changes or min_accuracy is not None):
        raise ChisimError("--html, --changes and --min-accuracy need documents after the models")
    if not data and has_guesses:
        raise ChisimError("--guess-column needs documents after the models")
    if not data:
        _describe(models, out, form)
        return
    if changes and len(models) + has_guesses < 2:
        raise ChisimError("--changes needs two models or more, or a model and --guess-column")

    source = source_of_files(data)
    with running_job():
        found = evaluate_models(models, source, Reading(**flags), keeps_all=bool(changes))
    is_read_by_a_person = not out and (form == "text" if form else sys.stdout.isatty())
    if isinstance(found, list):
        if html or changes:
            raise ChisimError(f"--html and --changes need labels, and {source.name} has none")
        title = f"What to expect of {source.name}"
        if is_read_by_a_person:
            click.echo(printable(drift_text(found, details, title)), nl=False)
        else:
            deliver(drift_sheet(found, details), out, form, title)
    else:
        title = f"Scores on {source.name}"
        if not is_read_by_a_person:
            deliver(found.per_class(), out, form, title)
        to_stderr = not (out or is_read_by_a_person)
        print_scores(found, details, to_stderr)
        if html:
            write_scores_page(html, found, title, with_texts)
        if changes:
            deliver(found.changed_rows(), changes, None, "Rows that changed")
        if len(models) == 1:
            click.echo(f"\n{printable(paragraph_of(models[0], found))}", err=to_stderr)
    if min_accuracy is not None:
        require_accuracy(found, min_accuracy)


def _describe(models: tuple[Path, ...], out: Path | None, form: str | None) -> None:
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.evaluate import describe_models, paragraph_of

    deliver(describe_models(models), out, form or (None if out else "text"), "Model files")
    for path in models:
        click.echo(f"\n{printable(paragraph_of(path))}", err=bool(form) and not out)
