"""An evaluation on the terminal and as a page, for several commands."""

from pathlib import Path

import click

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.files.writers.table import to_text
from chisim_cli.jobs.evaluation import Evaluation
from chisim_cli.pages.score_tables import evaluation_tables


def show_scores(evaluation: Evaluation, to_stderr: bool) -> None:
    click.echo("\n".join(map(to_text, evaluation_tables(evaluation))), nl=False, err=to_stderr)


def require_page(html: Path | None, with_texts: bool) -> None:
    if with_texts and not html:
        raise ChisimError("--with-texts is for the page: give --html FILE too")


def write_scores_page(
    path: Path | None, evaluation: Evaluation, title: str, with_texts: bool
) -> None:
    if path:
        from chisim_cli.pages.scores import write_evaluation_page

        write_evaluation_page(path, evaluation, title, with_texts)
        note(f"Wrote {path}")
