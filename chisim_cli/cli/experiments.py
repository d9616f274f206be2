"""`run`, `tables`, `report` and `check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chisim_cli.cli import options
from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.terminal import note

if TYPE_CHECKING:
    from chisim_cli.experiments.runner.collecting import Result

_out = click.option("--out", type=options.PATH, default="results", help="Where results go.")
_results = click.option(
    "--results", "--out", "folder", type=options.PATH, default="results", help="Where they are."
)


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="CONFIG...")
@_out
@click.option("--runs", type=int, help="The number of splits or starts.")
@click.option("--method", "methods", multiple=True, metavar="ID", help="Only this one. Repeatable.")
@click.option("--predictions", is_flag=True, help="Save each test document's labels too.")
@options.plot_formats
@options.settings
@options.output_format("text")
@options.reading
@options.preprocessing
@options.labels
@options.resources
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
    """Run experiments and print mean ± std tables.

    CONFIG is a YAML file, the name of a shipped config, or your own labelled documents (a
    file or folder), which get the standard comparison.
    """
    from chisim_cli.api.experiments import run_and_record
    from chisim_cli.experiments.config.loading import load_experiments
    from chisim_cli.experiments.protocols.tasks import TASKS
    from chisim_cli.experiments.runner.planning import Resources
    from chisim_cli.experiments.tables.experiment_tables import render

    experiments = load_experiments(targets, TASKS, Options(**given).overrides())
    resources = Resources(memory_limit, jobs, scheduler)
    recorded = run_and_record(
        experiments, out, resources, predictions=predictions, plot_formats=plot_formats
    )
    results = [result for result, _ in recorded]
    records = [result.record for result in results if result.record.points]
    click.echo(render(records, form), nl=False)
    _exit_on_failure(results)


@click.command()
@click.argument("names", nargs=-1, metavar="[TABLE]...")
@_out
@options.plot_formats
@options.resources
def tables(
    names: tuple[str, ...], out: Path, plot_formats: tuple[str, ...], **resources: Any
) -> None:
    """Make the papers' tables, beside the published values.

    TABLE is one such as chisim-table-1, or benchmarks. Without any, all the papers' are made.
    """
    from chisim_cli.api.experiments import run_and_record
    from chisim_cli.experiments.config.loading import load_experiments
    from chisim_cli.experiments.config.shipped import shipped_configs
    from chisim_cli.experiments.protocols.tasks import TASKS
    from chisim_cli.experiments.runner.planning import Resources
    from chisim_cli.experiments.tables.overview import Overview
    from chisim_cli.experiments.tables.paper_tables import paper_tables
    from chisim_cli.files.writers.table import to_text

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
    click.echo("\n".join(to_text(table.table(overview.results)) for table in wanted), nl=False)
    note(f"The report is {out / 'README.md'}")


@click.command()
@click.argument("named", type=options.PATH, required=False, metavar="[FOLDER]")
@_results
@click.option(
    "--update", type=options.PATH, multiple=True, help="Refill this Markdown file's tables."
)
@options.plot_formats
def report(
    named: Path | None, folder: Path, update: tuple[Path, ...], plot_formats: tuple[str, ...]
) -> None:
    """Rewrite the tables, plots and report from the scores in a results FOLDER."""
    from chisim_cli.experiments.tables.overview import Overview
    from chisim_cli.files.readers.plain_text import read_text
    from chisim_cli.files.storage import write_atomically

    folder = named or folder
    overview = Overview(folder, plot_formats)
    overview.write()
    note(f"The report is {folder / 'README.md'}")
    for path in update:
        write_atomically(path, overview.embed_tables(read_text(path)))


@click.command()
@click.argument("names", nargs=-1, metavar="[EXPERIMENT]...")
@_results
@click.option("--runs", type=click.IntRange(1), help="Only the first so many runs of each.")
@click.option("--method", "ids", multiple=True, metavar="ID", help="Only this one. Repeatable.")
@options.resources
def check(
    names: tuple[str, ...], folder: Path, runs: int | None, ids: tuple[str, ...], **resources: Any
) -> None:
    """Recompute recorded results; exit 1 if any has drifted.

    Without names: every experiment directly in the results folder. No cached score is used.
    """
    from chisim_cli.experiments.results import drift
    from chisim_cli.experiments.results.store import find_records
    from chisim_cli.experiments.runner.planning import Resources, run_experiments
    from chisim_cli.experiments.runner.recorded import experiment_of

    records = [drift.only(record, ids) for record in find_records(folder, names)]
    experiments = [experiment_of(record, runs) for record in records]
    results = run_experiments(experiments, Resources(**resources), reuse_scores=False)
    drifted = 0
    for record, result in zip(records, results, strict=True):
        if drift.other_documents(record, result.record):
            note(f"Warning: {record.name} was recorded on other documents (another fingerprint)")
        cells = list(drift.drifted_cells(record, result.record))
        click.echo("\n".join(f"DRIFT {cell}" for cell in cells) or f"ok {record.name}")
        drifted += len(cells)
    _exit_on_failure(results)
    if drifted:
        note(f"{drifted:,} recorded cell(s) drifted")
        raise SystemExit(1)


def _exit_on_failure(results: "list[Result]") -> None:
    for result in results:
        for failure in result.failures:
            note(f"Error: {result.record.name}: {failure}")
    if any(result.failures for result in results):
        raise SystemExit(1)


COMMANDS = [run, tables, report, check]
