"""`run`, `tables`, `report` and `check`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from chisim_cli.api.experiments import run_and_record
from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.terminal import note
from chisim_cli.experiments.config.loading import Overrides, load_experiments
from chisim_cli.experiments.config.shipped import shipped_configs
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.runner.checking import Check, check_experiments
from chisim_cli.experiments.runner.collecting import Result
from chisim_cli.experiments.runner.planning import Resources
from chisim_cli.experiments.tables.experiment_tables import render
from chisim_cli.experiments.tables.findings import verdict_counts
from chisim_cli.experiments.tables.paper_tables import paper_tables
from chisim_cli.files.readers.text import read_text
from chisim_cli.files.storage import write_atomically
from chisim_cli.files.writers.table import to_text
from chisim_cli.jobs.settings import Options, overrides_of


def run(
    targets: tuple[str, ...],
    out: Path,
    form: str,
    predictions: bool,
    plot_formats: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    memory_limit: float,
    **given: Any,
) -> None:
    asked = Options(**given)
    experiments = load_experiments(targets, TASKS, Overrides(overrides_of(asked), asked.methods))
    resources = Resources(memory_limit, jobs, scheduler)
    recorded = run_and_record(
        experiments, out, resources, predictions=predictions, plot_formats=plot_formats
    )
    results = [result for result, _ in recorded]
    records = [result.record for result in results if result.record.points]
    click.echo(render(records, form), nl=False)
    _exit_on_failure(results)


def tables(
    names: tuple[str, ...], out: Path, plot_formats: tuple[str, ...], **resources: Any
) -> None:
    from chisim_cli.experiments.tables.overview import Overview

    known = paper_tables()
    for name in names:
        if name not in known:
            raise ChisimError(f"no table '{name}'; {nearest_name(name, known)}")
    wanted = [known[name] for name in names]
    wanted = wanted or [table for table in known.values() if "on_request" not in table.layout]
    needed = [str(shipped_configs()[name]) for table in wanted for name in table.experiments()]
    recorded = run_and_record(load_experiments(needed, TASKS), out, Resources(**resources))
    _exit_on_failure([result for result, _ in recorded])
    overview = Overview(out, plot_formats)
    overview.write()
    fresh = {result.record.name: (result.record, result.timings) for result, _ in recorded}
    shown = [table.table(fresh) for table in wanted]
    counts = verdict_counts({table.short_title: table for table in wanted}, fresh)
    click.echo("\n".join(to_text(table) for table in [*shown, counts] if table.rows), nl=False)
    note(f"The report is {out / 'README.md'}")


def report(
    named: Path | None, folder: Path, update: tuple[Path, ...], plot_formats: tuple[str, ...]
) -> None:
    from chisim_cli.experiments.tables.overview import Overview

    source = click.get_current_context().get_parameter_source("folder")
    if named and source is not ParameterSource.DEFAULT and named.resolve() != folder.resolve():
        raise ChisimError(f"two results folders are named, {named} and {folder}: give only one")
    folder = named or folder
    overview = Overview(folder, plot_formats)
    overview.write()
    note(f"The report is {folder / 'README.md'}")
    for path in update:
        write_atomically(path, overview.embed_tables(read_text(path)))


def check(
    names: tuple[str, ...], folder: Path, runs: int | None, ids: tuple[str, ...], **resources: Any
) -> None:
    checks = check_experiments(folder, names, Resources(**resources), most_runs=runs, methods=ids)
    for found in checks:
        _print_check(found)
    _exit_on_failure([found.result for found in checks])
    if drifted := sum(len(found.drifted) for found in checks):
        note(f"{drifted:,} result(s) drifted")
        raise SystemExit(1)


def _print_check(found: Check) -> None:
    if found.has_other_documents:
        note(f"Warning: {found.name} was recorded on other documents (another fingerprint)")
    for change in found.changed_keys:
        # Without drift, a change is only a note, and the result stays the one line `ok NAME`.
        click.echo(f"CHANGED {found.name}: {change}", err=not found.drifted)
    click.echo("\n".join(f"DRIFT {line}" for line in found.drifted) or f"ok {found.name}")
    if found.changed_keys:
        note(
            f"{found.config} differs from the record, and only what is recorded was checked."
            " To record the config as it stands, remove the record's folder and run it again."
        )


def _exit_on_failure(results: list[Result]) -> None:
    for result in results:
        for failure in result.failures:
            note(f"Error: {result.record.name}: {failure}")
    if any(result.failures for result in results):
        raise SystemExit(1)
