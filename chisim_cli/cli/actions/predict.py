"""`chisim predict`."""

from pathlib import Path
from typing import Any

from chisim_cli.files.readers.frames import source_of_files
from chisim_cli.files.writers.outputs import require_rows_output
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.answers import working
from chisim_cli.jobs.predict import AnswerOptions
from chisim_cli.jobs.predict import predict as predict_job
from chisim_cli.jobs.settings import Options


def predict(
    model: Path,
    new: tuple[Path, ...],
    out: Path | None,
    form: str | None,
    scheduler: str | None,
    **given: Any,
) -> None:
    require_rows_output(out, form, model, *new)
    asked = AnswerOptions.taken_from(given)
    source = source_of_files(new)
    with working():
        answers = predict_job(model, source, Options(**given), asked, scheduler)
        deliver(answers, out, form, f"Answers for {source.name}")
