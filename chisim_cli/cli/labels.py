"""`train`, `predict`, `classify` and `audit`: labels for the user's own documents."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chisim_cli.apply.working import require_output, working
from chisim_cli.cli import options
from chisim_cli.config.options import Options

if TYPE_CHECKING:
    from chisim_cli.apply.cross_validation import CrossValidation

_learning = options.combined(
    click.option(
        "--unlabelled",
        type=options.PATH,
        multiple=True,
        metavar="FILE",
        help="More texts from which to learn which words are alike. Repeatable.",
    ),
    options.method,
    options.reading,
    options.labels,
)
_min_confidence = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.0,
    callback=options.finite,
    help="Flag the documents with less, for review.",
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


@click.command()
@click.argument("data", type=options.PATH)
@click.option("--out", type=options.PATH, required=True, metavar="MODEL", help="The file to write.")
@_folds(5)
@_learning
def train(data: Path, out: Path, folds: int, unlabelled: tuple[Path, ...], **given: Any) -> None:
    """Learn from the labelled documents in DATA, save the model, and say what to expect of it."""
    from chisim_cli.apply.train import train

    with working():
        held_out = train(data, out, Options(**given), folds=folds, unlabelled=unlabelled)
    _show_expectations(held_out, to_stderr=False)


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("new", type=options.PATH)
@options.answers
@_min_confidence
@options.reading
def predict(
    model: Path, new: Path, out: Path | None, form: str | None, min_confidence: float, **given: Any
) -> None:
    """Label or group the documents in NEW (- for standard input) with a saved MODEL."""
    from chisim_cli.apply.labelling import AnswerOptions
    from chisim_cli.apply.predict import predict
    from chisim_cli.report.answers import deliver

    require_output(out, model, new)
    asked = AnswerOptions(min_confidence=min_confidence)
    with working():
        deliver(predict(model, new, Options(**given), asked), out, form, f"Answers for {new.name}")


@click.command()
@click.argument("train", type=options.PATH)
@click.argument("new", type=options.PATH)
@options.answers
@_min_confidence
@_folds(0)
@_learning
@options.preprocessing
@options.memory_limit
def classify(
    train: Path,
    new: Path,
    out: Path | None,
    form: str | None,
    min_confidence: float,
    folds: int,
    unlabelled: tuple[Path, ...],
    **given: Any,
) -> None:
    """Label the documents in NEW, learning from those in TRAIN: `train` and `predict` in one."""
    from chisim_cli.apply.classify import classify
    from chisim_cli.apply.labelling import AnswerOptions
    from chisim_cli.report.answers import deliver

    require_output(out, train, new, *unlabelled)
    asked = AnswerOptions(min_confidence=min_confidence)
    with working():
        answers, held_out = classify(
            train, new, Options(**given), asked, folds=folds, unlabelled=unlabelled
        )
        _show_expectations(held_out, to_stderr=True)
        deliver(answers, out, form, f"Labels of {new.name}")


@click.command()
@click.argument("data", type=options.PATH)
@options.answers
@_folds(5, can_skip=False)
@_learning
def audit(
    data: Path,
    out: Path | None,
    form: str | None,
    folds: int,
    unlabelled: tuple[Path, ...],
    **given: Any,
) -> None:
    """List the rows of DATA whose label is probably wrong, the likeliest mistake first."""
    from chisim_cli.apply.audit import audit
    from chisim_cli.report.answers import deliver

    require_output(out, data, *unlabelled)
    with working():
        doubtful = audit(data, Options(**given), folds=folds, unlabelled=unlabelled)
        deliver(doubtful, out, form, f"Doubtful labels of {data.name}")


def _show_expectations(held_out: "CrossValidation | None", to_stderr: bool) -> None:
    if held_out is None:
        return
    from chisim_cli.report.expectations import expectations
    from chisim_cli.report.table import to_text

    tables = [to_text(table) for table in expectations(held_out.training, held_out) if table.rows]
    click.echo("\n".join(tables), nl=False, err=to_stderr)


COMMANDS = [train, predict, classify, audit]
