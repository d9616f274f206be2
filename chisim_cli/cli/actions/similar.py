"""`chisim similar`."""

from pathlib import Path
from typing import Any

from chisim_cli.api.methods import other_similarity
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.answers import working
from chisim_cli.jobs.settings import Options
from chisim_cli.jobs.similar import similar as similar_job


def similar(
    docs: Path,
    word: str,
    count: int,
    n_words: int | None,
    n_iter: int | None,
    form: str,
    **given: Any,
) -> None:
    with working():
        other = other_similarity(Options(**given), n_words, n_iter)
        nearest = similar_job(docs, word, Options(**given), count=count, other=other)
        deliver(nearest, None, form, f"Words nearest to {word}")
