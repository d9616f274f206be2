"""`chisim train`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.cli.actions.scores import require_page, show_scores, write_scores_page
from chisim_cli.files.writers.outputs import PAGE, require_output
from chisim_cli.files.writers.table import to_text
from chisim_cli.jobs.answers import working
from chisim_cli.jobs.settings import Options
from chisim_cli.jobs.train import train as train_job
from chisim_cli.pages.score_tables import class_overview_table


def train(
    data: Path,
    out: Path,
    folds: int,
    html: Path | None,
    with_texts: bool,
    random_sample: bool,
    unlabelled: tuple[Path, ...],
    **given: Any,
) -> None:
    require_page(html, with_texts)
    if html and not folds:
        raise ChisimError("--html shows the held-out folds, and --folds 0 has none")
    require_output(html, PAGE, data, out, *unlabelled, *Options(**given).files(), flag="--html")
    with working():
        expected, classes = train_job(
            data,
            out,
            Options(**given),
            folds=folds,
            unlabelled=unlabelled,
            random_sample=random_sample,
        )
    if classes:
        click.echo(to_text(class_overview_table(classes, is_tested=bool(expected))))
    if expected:
        show_scores(expected, to_stderr=False)
        write_scores_page(html, expected, f"What to expect of {out.name}", with_texts)
    elif html:
        note(f"{html} is not written: the page needs held-out labels")
