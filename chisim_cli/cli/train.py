"""`chisim train`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.cli import options


@click.command(
    short_help="Learn a model from labels or class names.",
    epilog=options.examples(
        "train data/example.csv --out hobbies.chisim",
        "train data/example-guesses.csv --guess-column llm --out guessed.chisim",
        "train data/example-archive.csv --classes data/example-classes.txt --out names.chisim",
    ),
)
@click.argument("data", type=options.PATH, nargs=-1, required=True)
@click.option(
    "--out", type=options.PATH, required=True, metavar="MODEL", help="The model file to write."
)
@options.folds(5, "Score the model on this many held-out folds. 0 skips the scores.")
@options.random_sample
@options.scores
@options.training
@options.only_the_default_method
@options.reading
@options.labels
@options.guesses
def train(
    data: tuple[Path, ...],
    out: Path,
    folds: int,
    random_sample: bool,
    details: bool,
    html: Path | None,
    with_texts: bool,
    unlabelled: tuple[Path, ...],
    group_column: str | None,
    **flags: Any,
) -> None:
    """Learn from the labelled documents in DATA, save the model, and say how well it will do.

    DATA is one file or several, or a folder. With --classes, the model also learns from the
    classes' names, and with --guess-column from an LLM's labels. DATA then needs no labels.
    """
    from chisim_cli.cli.scores import print_scores, require_page, write_scores_page
    from chisim_cli.files.readers.frames import source_of_files
    from chisim_cli.files.writers.table import to_text
    from chisim_cli.jobs.answers import running_job
    from chisim_cli.jobs.reading import Reading
    from chisim_cli.jobs.settings import Learning, classifier_settings
    from chisim_cli.jobs.train import train_model
    from chisim_cli.pages.score_tables import class_overview_table

    reading, learning = options.take(flags, Reading), options.take(flags, Learning)
    require_page(html, with_texts, *data, out, *unlabelled, *learning.files())
    if html and not folds:
        raise ChisimError("--html shows the held-out folds, and --folds 0 has none")
    source = source_of_files(data)
    with running_job():
        expected, classes, agreement = train_model(
            source,
            out,
            classifier_settings(source, reading, learning, group_column),
            folds=folds,
            unlabelled=unlabelled,
            random_sample=random_sample,
            other_inputs=learning.files(),
        )
    if classes:
        click.echo(to_text(class_overview_table(classes, bool(expected), agreement)))
    if expected:
        print_scores(expected, details, to_stderr=False)
    if html and expected:
        write_scores_page(html, expected, f"What to expect of {out.name}", with_texts)
    elif html:
        note(f"{html} is not written: the page needs held-out labels")
