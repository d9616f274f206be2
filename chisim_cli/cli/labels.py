"""`train`, `predict`, `classify` and `audit`: labels for the user's own documents."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chisim_cli.cli import options
from chisim_cli.cli.working import require_output, working
from chisim_cli.terminal import note

if TYPE_CHECKING:
    from chisim_cli.apply.training import Training
    from chisim_cli.config.schema import Config

_NO_MODEL = "has no calibrated model that can be saved"

_learning = options.combined(
    click.option(
        "--unlabelled", type=options.PATH, multiple=True, metavar="FILE",
        help="More texts from which to learn which words are alike. Repeatable.",
    ),
    options.method,
    options.reading,
    options.labels,
)  # fmt: skip
_min_confidence = click.option(
    "--min-confidence", type=click.FloatRange(0, 1), default=0.0, callback=options.finite,
    help="Flag the documents with less, for review.",
)  # fmt: skip


def _folds(default: int, fewest: int = 0) -> Any:
    def check(ctx: click.Context, parameter: click.Parameter, value: int) -> int:
        if value == 1:
            raise click.BadParameter("one fold leaves nothing to learn from")
        return value

    help = "Held-out folds." + " 0 skips the table of what to expect." * (not fewest)
    return click.option(
        "--folds", type=click.IntRange(fewest, 100), default=default, callback=check, help=help
    )


@click.command()
@click.argument("data", type=options.PATH)
@click.option("--out", type=options.PATH, required=True, metavar="MODEL", help="The file to write.")
@_folds(5)
@_learning
def train(data: Path, out: Path, folds: int, unlabelled: tuple[Path, ...], **changes: Any) -> None:
    """Learn from the labelled documents in DATA, save the model, and say what to expect of it."""
    from chisim_cli.apply.model_file.store import save_model

    require_output(out, data, *unlabelled)
    with working():
        training = _training(_config(data, _NO_MODEL, unlabelled, changes), unlabelled, changes)
        save_model(out, training.saved())
        note(f"Wrote {out}. Next: chisim predict {out} NEW")
        _expect(training, folds, to_stderr=False)


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("new", type=options.PATH)
@options.answers
@_min_confidence
@options.reading
def predict(
    model: Path,
    new: Path,
    out: Path | None,
    form: str | None,
    min_confidence: float,
    **reading: Any,
) -> None:
    """Label or group the documents in NEW (- for standard input) with a saved MODEL."""
    from chisim_cli.apply import predicting
    from chisim_cli.apply.model_file.store import load_model
    from chisim_cli.report.answers import deliver

    require_output(out, model, new)
    with working():
        saved = load_model(model)
        file = predicting.open_for(saved, new, options.columns(**reading))
        deliver(
            predicting.predict(saved, file, min_confidence), out, form, f"Answers for {new.name}"
        )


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
    train: Path, new: Path, out: Path | None, form: str | None, min_confidence: float, folds: int,
    unlabelled: tuple[Path, ...], memory_limit: float, **changes: Any,
) -> None:  # fmt: skip
    """Label the documents in NEW, learning from those in TRAIN: `train` and `predict` in one."""
    from chisim_cli.apply import labelling, other_methods, predicting
    from chisim_cli.apply.answers import answer_all
    from chisim_cli.corpora.user_files import DocumentFile
    from chisim_cli.registry import method_of
    from chisim_cli.report.answers import deliver

    require_output(out, train, new, *unlabelled)
    with working():
        need = "has no confidence to test or flag by" * bool(folds or min_confidence)
        config = _config(train, need, unlabelled, changes)
        file = DocumentFile(new, config.dataset.columns(labelled=False))
        training = _training(config, unlabelled, changes)
        _expect(training, folds, to_stderr=True)
        if method_of(training.spec).keeps_model:
            rows = predicting.predict(training.saved(), file, min_confidence)
        else:
            rows = answer_all(
                file, labelling.COLUMNS, other_methods.labeller(training, memory_limit)
            )
        deliver(rows, out, form, f"Labels of {new.name}")


@click.command()
@click.argument("data", type=options.PATH)
@options.answers
@_folds(5, fewest=2)
@_learning
def audit(
    data: Path,
    out: Path | None,
    form: str | None,
    folds: int,
    unlabelled: tuple[Path, ...],
    **changes: Any,
) -> None:
    """List the rows of DATA whose label is probably wrong, the likeliest mistake first."""
    from chisim_cli.apply import audit
    from chisim_cli.report.answers import deliver

    require_output(out, data, *unlabelled)
    with working():
        training = _training(_config(data, _NO_MODEL, unlabelled, changes), unlabelled, changes)
        for conflict in audit.conflicts(training):
            note(f"{data.name}: {conflict}")
        deliver(audit.audit(training, folds), out, form, f"Doubtful labels of {data.name}")


def _config(
    data: Path, need: str, unlabelled: tuple[Path, ...], changes: dict[str, Any]
) -> "Config":
    from chisim_cli.experiment.tasks import CLASSIFICATION, MULTILABEL

    need = need or "learns nothing from unlabelled texts" * bool(unlabelled)
    return options.method_config(data, [CLASSIFICATION, MULTILABEL], need, **changes)


def _training(
    config: "Config", unlabelled: tuple[Path, ...], changes: dict[str, Any]
) -> "Training":
    from chisim_cli.apply.training import Training

    task_is_given = any(x.partition("=")[0].strip() == "task" for x in changes["assignments"])
    return Training.read(config, unlabelled, task_is_given)


def _expect(training: "Training", folds: int, to_stderr: bool) -> None:
    if folds:
        from chisim_cli.apply.held_out import hold_out
        from chisim_cli.report.expectations import expectations
        from chisim_cli.report.table import to_text

        tables = expectations(training, hold_out(training, folds, with_rivals=True))
        click.echo("\n".join(to_text(x) for x in tables if x.rows), nl=False, err=to_stderr)


COMMANDS = [train, predict, classify, audit]
