"""`chisim evaluate`."""

import sys
from itertools import takewhile
from pathlib import Path
from typing import Any

import click

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import printable
from chisim_cli.cli.actions.scores import require_page, show_scores, write_scores_page
from chisim_cli.files.readers.frames import source_of_files
from chisim_cli.files.writers.outputs import (
    PAGE,
    is_model_file,
    require_output,
    require_rows_output,
)
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.answers import working
from chisim_cli.jobs.drift import drift_sheet
from chisim_cli.jobs.evaluate import describe_models, paragraph_of, require_accuracy
from chisim_cli.jobs.evaluate import evaluate as evaluate_job
from chisim_cli.jobs.evaluation import Evaluation
from chisim_cli.jobs.settings import Options


def evaluate(
    files: tuple[Path, ...],
    out: Path | None,
    form: str | None,
    html: Path | None,
    with_texts: bool,
    changes: Path | None,
    min_accuracy: float | None,
    **given: Any,
) -> None:
    require_page(html, with_texts)
    require_rows_output(out, form, *files)
    require_output(html, PAGE, *files, out, flag="--html")
    require_rows_output(changes, None, *files, out, html, flag="--changes")
    n_models = max(1, len(list(takewhile(is_model_file, files))))
    models, data = files[:n_models], files[n_models:]
    if not data:
        if html or changes or min_accuracy is not None:
            raise ChisimError(
                "--html, --changes and --min-accuracy need documents after the models"
            )
        deliver(describe_models(models), out, form or (None if out else "text"), "Model files")
        for path in models:
            _cite(paragraph_of(path), to_stderr=bool(form) and not out)
        return
    if changes and len(models) < 2:
        raise ChisimError("--changes needs two models or more")

    source = source_of_files(data)
    with working():
        found = evaluate_job(models, source, Options(**given), keeps_all=bool(changes))
    is_read_by_a_person = sys.stdout.isatty() and not (out or form)
    if isinstance(found, Evaluation):
        title = f"Scores on {source.name}"
        if not is_read_by_a_person:
            deliver(found.per_class(), out, form, title)
        to_stderr = not (out or is_read_by_a_person)
        show_scores(found, to_stderr)
        write_scores_page(html, found, title, with_texts)
        if changes:
            deliver(found.changed_rows(), changes, None, "Rows that changed")
        if len(models) == 1:
            _cite(paragraph_of(models[0], found), to_stderr)
    elif html or changes:
        raise ChisimError(f"--html and --changes need labels, and {source.name} has none")
    else:
        form = "text" if is_read_by_a_person else form
        deliver(drift_sheet(found), out, form, f"What to expect of {source.name}")
    if min_accuracy is not None:
        require_accuracy(found, min_accuracy)


def _cite(paragraph: str, to_stderr: bool) -> None:
    click.echo(f"\n{printable(paragraph)}", err=to_stderr)
