"""Show scores on the terminal and as a page, for `train`, `classify` and `evaluate`."""

from pathlib import Path

import click

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.files.writers.outputs import PAGE, require_output
from chisim_cli.files.writers.table import to_text
from chisim_cli.jobs.evaluation import Evaluation
from chisim_cli.pages.score_tables import evaluation_tables


def print_scores(evaluation: Evaluation, details: bool, to_stderr: bool) -> None:
    tables = evaluation_tables(evaluation, details)
    click.echo("\n".join(map(to_text, tables)), nl=False, err=to_stderr)


def require_page(html: Path | None, with_texts: bool, *other_files: Path | None) -> None:
    """Refuse, before any work, a page that cannot be written or would replace another file."""
    if with_texts and not html:
        raise ChisimError("--with-texts is for the page: give --html FILE too")
    require_output(html, PAGE, *other_files, flag="--html")


def write_scores_page(path: Path, evaluation: Evaluation, title: str, with_texts: bool) -> None:
    from chisim_cli.pages.scores import write_evaluation_page

    write_evaluation_page(path, evaluation, title, with_texts)
    note(f"Wrote {path}")
