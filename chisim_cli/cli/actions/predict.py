"""`chisim predict`."""

from pathlib import Path
from typing import Any

from chisim_cli.files.writers.outputs import require_rows_output
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.answers.labels import AnswerOptions
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.predict import predict as predict_job
from chisim_cli.jobs.working import working


def predict(model: Path, new: Path, out: Path | None, form: str | None, **given: Any) -> None:
    require_rows_output(out, form, model, new)
    asked = AnswerOptions.taken_from(given)
    with working():
        deliver(
            predict_job(model, new, Options(**given), asked), out, form, f"Answers for {new.name}"
        )
