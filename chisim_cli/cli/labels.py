"""`train`, `predict`, `classify`, `audit` and `evaluate`: labels for the user's documents."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chisim_cli.cli import options
from chisim_cli.errors import ChisimError
from chisim_cli.files.file_kinds import PAGE, is_model_file
from chisim_cli.files.writers.outputs import require_output, require_rows_output
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.working import working
from chisim_cli.terminal import note

if TYPE_CHECKING:
    from chisim_cli.jobs.scoring.evaluation import Evaluation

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
@_html
@_learning
def train(
    data: Path,
    out: Path,
    folds: int,
    html: Path | None,
    with_texts: bool,
    unlabelled: tuple[Path, ...],
    **given: Any,
) -> None:
    """Learn from DATA's labels or from --classes, save the model, and say what to expect of it."""
    from chisim_cli.jobs.train import train

    _require_page(html, with_texts)
    if html and not folds:
        raise ChisimError("--html shows the held-out folds, and --folds 0 has none")
    require_output(html, PAGE, data, out, *unlabelled, *Options(**given).files(), flag="--html")
    with working():
        expected, classes = train(data, out, Options(**given), folds=folds, unlabelled=unlabelled)
    if classes:
        from chisim_cli.files.writers.table import to_text
        from chisim_cli.pages.score_tables import class_overview_table

        click.echo(to_text(class_overview_table(classes, is_tested=bool(expected))))
    if expected:
        _show(expected, to_stderr=False)
        _write_page(html, expected, f"What to expect of {out.name}", with_texts)
    elif html:
        note(f"{html} is not written: the page needs held-out labels")


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("new", type=options.PATH)
@options.answers
@_asking
@options.reading
def predict(model: Path, new: Path, out: Path | None, form: str | None, **given: Any) -> None:
    """Label or group the documents in NEW (- for standard input) with a saved MODEL."""
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.answers.labels import AnswerOptions
    from chisim_cli.jobs.predict import predict

    require_rows_output(out, form, model, new)
    asked = AnswerOptions.taken_from(given)
    with working():
        deliver(predict(model, new, Options(**given), asked), out, form, f"Answers for {new.name}")


@click.command()
@click.argument("train", type=options.PATH)
@click.argument("new", type=options.PATH)
@options.answers
@_asking
@_folds(0)
@_learning
@options.preprocessing
@options.memory_limit
def classify(
    train: Path,
    new: Path,
    out: Path | None,
    form: str | None,
    folds: int,
    unlabelled: tuple[Path, ...],
    **given: Any,
) -> None:
    """Label the documents in NEW, learning from those in TRAIN: `train` and `predict` in one."""
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.answers.labels import AnswerOptions
    from chisim_cli.jobs.classify import classify

    asked = AnswerOptions.taken_from(given)
    require_rows_output(out, form, train, new, *unlabelled, *Options(**given).files())
    with working():
        answers, expected = classify(
            train, new, Options(**given), asked, folds=folds, unlabelled=unlabelled
        )
        if expected:
            _show(expected, to_stderr=True)
        deliver(answers, out, form, f"Labels of {new.name}")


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
def audit(
    data: Path,
    out: Path | None,
    form: str | None,
    reviewed: Path | None,
    folds: int,
    unlabelled: tuple[Path, ...],
    **given: Any,
) -> None:
    """List the rows of DATA whose label is probably wrong, the likeliest mistake first."""
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.audit import audit
    from chisim_cli.jobs.corrections import apply_corrections

    require_rows_output(out, form, data, reviewed, *unlabelled, *Options(**given).files())
    with working():
        if reviewed:
            corrected = apply_corrections(data, reviewed, Options(**given))
            deliver(corrected, out, form, f"{data.name}, corrected")
        else:
            doubtful = audit(data, Options(**given), folds=folds, unlabelled=unlabelled)
            deliver(doubtful, out, form, f"Doubtful labels of {data.name}")


@click.command()
@click.argument("files", type=options.PATH, nargs=-1, required=True, metavar="MODEL... [DATA]")
@options.answers
@_html
@click.option(
    "--changes",
    type=options.PATH,
    metavar="FILE",
    help="Write the rows on which the models differ.",
)
@options.reading
@options.labels
def evaluate(
    files: tuple[Path, ...],
    out: Path | None,
    form: str | None,
    html: Path | None,
    with_texts: bool,
    changes: Path | None,
    **given: Any,
) -> None:
    """Score saved MODELs on the labelled documents in DATA; without it, say what each holds.

    Each class's scores go to standard output or --out, and a report to read goes beside them.
    """
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.evaluate import describe_models, evaluate

    _require_page(html, with_texts)
    require_rows_output(out, form, *files)
    require_output(html, PAGE, *files, out, flag="--html")
    require_rows_output(changes, None, *files, out, html, flag="--changes")
    *models, data = files
    if not models or is_model_file(data):
        if html or changes:
            raise ChisimError("--html and --changes need labelled documents after the models")
        deliver(describe_models(files), out, form or (None if out else "text"), "Model files")
        return
    if changes and len(models) < 2:
        raise ChisimError("--changes needs two models or more")
    with working():
        evaluation = evaluate(models, data, Options(**given))
    is_read_by_a_person = sys.stdout.isatty() and not (out or form)
    if not is_read_by_a_person:
        deliver(evaluation.per_class(), out, form, f"Scores on {data.name}")
    _show(evaluation, to_stderr=not (out or is_read_by_a_person))
    _write_page(html, evaluation, f"Scores on {data.name}", with_texts)
    if changes:
        deliver(evaluation.changed_rows(), changes, None, "Rows that changed")


def _show(evaluation: "Evaluation", to_stderr: bool) -> None:
    from chisim_cli.files.writers.table import to_text
    from chisim_cli.pages.score_tables import evaluation_tables

    click.echo("\n".join(map(to_text, evaluation_tables(evaluation))), nl=False, err=to_stderr)


def _require_page(html: Path | None, with_texts: bool) -> None:
    if with_texts and not html:
        raise ChisimError("--with-texts is for the page: give --html FILE too")


def _write_page(path: Path | None, evaluation: "Evaluation", title: str, with_texts: bool) -> None:
    if path:
        from chisim_cli.pages.scores import write_evaluation_page

        write_evaluation_page(path, evaluation, title, with_texts)
        note(f"Wrote {path}")


COMMANDS = [train, predict, classify, audit, evaluate]
