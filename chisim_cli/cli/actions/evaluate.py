"""`chisim evaluate`."""

import sys
from pathlib import Path
from typing import Any

import click

from chisim_cli.cli.actions.scores import require_page, show_scores, write_scores_page
from chisim_cli.errors import ChisimError
from chisim_cli.files.file_kinds import PAGE, is_model_file
from chisim_cli.files.writers.outputs import require_output, require_rows_output
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.evaluate import describe_models, paragraph_of
from chisim_cli.jobs.evaluate import evaluate as evaluate_job
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.working import working
from chisim_cli.terminal import printable


def evaluate(
    files: tuple[Path, ...],
    out: Path | None,
    form: str | None,
    html: Path | None,
    with_texts: bool,
    changes: Path | None,
    **given: Any,
) -> None:
    require_page(html, with_texts)
    require_rows_output(out, form, *files)
    require_output(html, PAGE, *files, out, flag="--html")
    require_rows_output(changes, None, *files, out, html, flag="--changes")
    *models, data = files
    if not models or is_model_file(data):
        if html or changes:
            raise ChisimError("--html and --changes need labelled documents after the models")
        deliver(describe_models(files), out, form or (None if out else "text"), "Model files")
        for path in files:
            _cite(paragraph_of(path), to_stderr=bool(form) and not out)
        return
    if changes and len(models) < 2:
        raise ChisimError("--changes needs two models or more")
    with working():
        evaluation = evaluate_job(models, data, Options(**given))
    is_read_by_a_person = sys.stdout.isatty() and not (out or form)
    if not is_read_by_a_person:
        deliver(evaluation.per_class(), out, form, f"Scores on {data.name}")
    show_scores(evaluation, to_stderr=not (out or is_read_by_a_person))
    write_scores_page(html, evaluation, f"Scores on {data.name}", with_texts)
    if changes:
        deliver(evaluation.changed_rows(), changes, None, "Rows that changed")
    if len(models) == 1:
        _cite(paragraph_of(models[0], evaluation), to_stderr=not (out or is_read_by_a_person))


def _cite(paragraph: str, to_stderr: bool) -> None:
    click.echo(f"\n{printable(paragraph)}", err=to_stderr)
