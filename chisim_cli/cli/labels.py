"""`train`, `predict`, `classify`, `audit` and `evaluate`: labels for the user's documents."""

from typing import Any

import click

from chisim_cli.cli import options
from chisim_cli.cli.loading import act

_learning = options.combined(
    click.option(
        "--unlabelled",
        type=options.PATH,
        multiple=True,
        metavar="FILE",
        help="More texts from which to learn which words are alike. Repeatable.",
    ),
    options.classes,
    options.method,
    options.reading,
    options.labels,
)
_asking = options.combined(
    click.option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        default=0.0,
        callback=options.finite,
        help="Flag the documents with less, for review.",
    ),
    click.option("--no-reasons", is_flag=True, help="Leave `because` empty, which is quicker."),
    click.option(
        "--top",
        type=click.IntRange(1),
        metavar="K",
        help="Add the K likeliest labels and their probabilities.",
    ),
    click.option("--allow-none", is_flag=True, help="Leave the label empty where none fits."),
)


def _folds(default: int, can_skip: bool = True) -> Any:
    def check(ctx: click.Context, parameter: click.Parameter, value: int) -> int:
        if value == 1:
            raise click.BadParameter("one fold leaves nothing to learn from")
        return value

    return click.option(
        "--folds",
        type=click.IntRange(0 if can_skip else 2, 100),
        default=default,
        callback=check,
        help="Held-out folds." + (" 0 skips the table of what to expect." if can_skip else ""),
    )


_html = options.combined(
    click.option(
        "--html",
        type=options.PATH,
        metavar="FILE",
        help="Write a page with the confusion matrix and the calibration curve.",
    ),
    click.option("--with-texts", is_flag=True, help="Put the documents on that page too."),
)


@click.command()
@click.argument("data", type=options.PATH)
@click.option("--out", type=options.PATH, required=True, metavar="MODEL", help="The file to write.")
@_folds(5)
@options.random_sample
@_html
@_learning
def train(**arguments: Any) -> None:
    """Learn from DATA's labels or from --classes, save the model, and say what to expect of it."""
    act("train:train", arguments)


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("new", type=options.PATH, nargs=-1, required=True)
@options.answers
@_asking
@options.scheduler
@options.reading
def predict(**arguments: Any) -> None:
    """Label or group the documents in NEW (- for standard input) with a saved MODEL."""
    act("predict:predict", arguments)


@click.command()
@click.argument("train", type=options.PATH)
@click.argument("new", type=options.PATH)
@options.answers
@_asking
@_folds(0)
@_learning
@options.preprocessing
@options.memory_limit
def classify(**arguments: Any) -> None:
    """Label the documents in NEW, learning from those in TRAIN: `train` and `predict` in one."""
    act("classify:classify", arguments)


@click.command()
@click.argument("data", type=options.PATH)
@options.answers
@click.option(
    "--apply",
    "reviewed",
    type=options.PATH,
    metavar="FILE",
    help="An earlier output, reviewed: write DATA with the suggestions left in it as its labels.",
)
@_folds(5, can_skip=False)
@_learning
def audit(**arguments: Any) -> None:
    """List the rows of DATA whose label is probably wrong, the likeliest mistake first."""
    act("audit:audit", arguments)


@click.command()
@click.argument("files", type=options.PATH, nargs=-1, required=True, metavar="MODEL... [DATA...]")
@options.answers
@_html
@click.option(
    "--changes",
    type=options.PATH,
    metavar="FILE",
    help="Write the rows on which the models differ.",
)
@click.option(
    "--min-accuracy",
    type=click.FloatRange(0, 100),
    metavar="X",
    help="Exit with 1 if the accuracy is lower, or cannot be told. As 0.85 or 85.",
)
@options.reading
@options.labels
def evaluate(**arguments: Any) -> None:
    """Score saved MODELs on the labelled documents in DATA; without it, say what each holds.

    Each class's scores go to standard output or --out, and a report to read goes beside them.
    If DATA has no labels, it says what to expect of them, and how they have drifted.
    """
    act("evaluate:evaluate", arguments)


COMMANDS = [train, predict, classify, audit, evaluate]
