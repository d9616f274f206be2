"""`chisim audit`."""

from pathlib import Path
from typing import Any

from chisim_cli.files.writers.outputs import require_rows_output
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.answers import working
from chisim_cli.jobs.audit import audit as audit_job
from chisim_cli.jobs.corrections import apply_corrections
from chisim_cli.jobs.settings import Options


def audit(
    data: Path,
    out: Path | None,
    form: str | None,
    reviewed: Path | None,
    folds: int,
    unlabelled: tuple[Path, ...],
    **given: Any,
) -> None:
    require_rows_output(out, form, data, reviewed, *unlabelled, *Options(**given).files())
    with working():
        if reviewed:
            corrected = apply_corrections(data, reviewed, Options(**given))
            deliver(corrected, out, form, f"{data.name}, corrected")
        else:
            doubtful = audit_job(data, Options(**given), folds=folds, unlabelled=unlabelled)
            deliver(doubtful, out, form, f"Doubtful labels of {data.name}")
