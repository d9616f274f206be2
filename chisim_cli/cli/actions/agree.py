"""`chisim agree`."""

from pathlib import Path
from typing import Any

from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.agree import agree as agree_job
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.working import working


def agree(files: tuple[Path, ...], out: Path | None, form: str | None, **given: Any) -> None:
    with working():
        deliver(agree_job(files, Options(**given), out), None, form, "Agreement")
