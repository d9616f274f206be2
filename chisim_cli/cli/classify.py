"""`chisim classify`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.cli import options


@click.command(
    short_help="Train and predict in one call.",
    epilog=options.examples(
        "classify data/example.csv data/example-new.csv",
        "classify data/example.csv data/example-new.csv --method svm",
    ),
)
@click.argument("train", type=options.PATH)
@click.argument("new", type=options.PATH)
@options.rows_output
@options.answering
@options.folds(0, "Also say how well the model does, on this many held-out folds.")
@options.training
@options.other_method
@options.reading
@options.labels
@options.guesses
def classify(
    train: Path,
    new: Path,
    out: Path | None,
    form: str | None,
    folds: int,
    unlabelled: tuple[Path, ...],
    group_column: str | None,
    **flags: Any,
) -> None:
    """Learn from the labelled documents in TRAIN, and label those in NEW. No model is saved."""
    from chisim_cli.api.methods import MethodChoice, classifier_for
    from chisim_cli.cli.scores import print_scores
    from chisim_cli.files.writers.outputs import require_rows_output
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.answers import running_job
    from chisim_cli.jobs.classify import classify_documents
    from chisim_cli.jobs.predict import AnswerOptions
    from chisim_cli.jobs.reading import Reading
    from chisim_cli.jobs.settings import Learning

    reading, learning = options.take(flags, Reading), options.take(flags, Learning)
    choice, asked = options.take(flags, MethodChoice), options.take(flags, AnswerOptions)
    require_rows_output(out, form, train, new, *unlabelled, *learning.files(), *choice.files())
    with running_job():
        method = classifier_for(train, reading, learning, choice, group_column)
        answers, expected = classify_documents(
            train, new, method, asked, folds=folds, unlabelled=unlabelled
        )
        if expected:
            print_scores(expected, details=True, to_stderr=True)
        deliver(answers, out, form, f"Labels of {new.name}")
