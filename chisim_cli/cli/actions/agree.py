"""`chisim agree`."""

from pathlib import Path
from typing import Any

from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.agree import agree as agree_job
from chisim_cli.jobs.answers import working
from chisim_cli.jobs.settings import Options


def agree(files: tuple[Path, ...], out: Path | None, form: str | None, **given: Any) -> None:
    with working():
        deliver(agree_job(files, Options(**given), out), None, form, "Agreement")
