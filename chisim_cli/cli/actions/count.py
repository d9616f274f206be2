"""`chisim count`."""

from pathlib import Path
from typing import Any

from chisim_cli.base.terminal import note
from chisim_cli.files.readers.frames import source_of_files
from chisim_cli.files.writers.outputs import require_output, require_rows_output
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.answers import working
from chisim_cli.jobs.count import count as count_job
from chisim_cli.jobs.settings import Options
from chisim_cli.jobs.subsets import By


def count(
    model: Path,
    new: tuple[Path, ...],
    scheduler: str | None,
    plot: Path | None,
    random_sample: bool,
    out: Path | None,
    form: str | None,
    **given: Any,
) -> None:
    require_rows_output(out, form, model, *new)
    source = source_of_files(new)
    if plot:
        from chisim_cli.pages.share_plot import plot_format, write_share_plot

        require_output(plot, plot_format(plot), model, *new, out, flag="--plot")
    with working():
        by = By.taken_from(given)
        table = count_job(model, source, Options(**given), by, random_sample, scheduler)
        if plot:
            write_share_plot(plot, table)
            note(f"Wrote {plot}")
        deliver(table.sheet(), out, form, f"Shares in {source.name}")
    note(f"\n{table.paragraph}")
