"""`chisim classify`."""

from pathlib import Path
from typing import Any

from chisim_cli.api.methods import other_classifier
from chisim_cli.cli.actions.scores import show_scores
from chisim_cli.files.writers.outputs import require_rows_output
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.answers import working
from chisim_cli.jobs.classify import classify as classify_job
from chisim_cli.jobs.predict import AnswerOptions
from chisim_cli.jobs.settings import Options


def classify(
    train: Path,
    new: Path,
    out: Path | None,
    form: str | None,
    folds: int,
    unlabelled: tuple[Path, ...],
    **given: Any,
) -> None:
    asked = AnswerOptions.taken_from(given)
    require_rows_output(out, form, train, new, *unlabelled, *Options(**given).files())
    with working():
        other = other_classifier(train, Options(**given))
        answers, expected = classify_job(
            train, new, Options(**given), asked, folds=folds, unlabelled=unlabelled, other=other
        )
        if expected:
            show_scores(expected, to_stderr=True)
        deliver(answers, out, form, f"Labels of {new.name}")
