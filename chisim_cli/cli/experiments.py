"""`chisim run`, `tables`, `report` and `check`: from configs to recorded tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.terminal import note
from chisim_cli.cli import options

if TYPE_CHECKING:
    from chisim_cli.experiments.runner.checking import Check
    from chisim_cli.experiments.runner.collecting import Result

_out = click.option(
    "--out", type=options.PATH, default="results", help="The folder to save the results in."
)
_results = click.option(
    "--results",
    "--out",
    "folder",
    type=options.PATH,
    default="results",
    help="The folder that holds the results.",
)
_methods = click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="ID",
    help="Run only this method. Repeat it to run several.",
)
_plot_formats = click.option(
    "--plot-format",
    "plot_formats",
    type=click.Choice(["png", "pdf", "svg"], case_sensitive=False),
    multiple=True,
    help="Write each plot in this form too, beside the PNG. Repeat it for several forms.",
)
# These are the fields of the runner's `Resources`.
_resources = options.combined(
    click.option(
        "--jobs",
        type=click.IntRange(1),
        help="The number of worker processes.  [default: one for each core]",
    ),
    options.scheduler,
    options.memory_limit,
)


@click.command(
    short_help="Run experiments, and print their tables.",
    epilog=options.examples("run demo", "run data/example.csv --method svm --runs 3"),
)
@click.argument("targets", nargs=-1, required=True, metavar="CONFIG...")
@_out
@click.option("--runs", type=int, help="The number of random splits, or of starts for clustering.")
@_methods
@click.option(
    "--predictions", is_flag=True, help="Also save the labels that each test document got."
)
@click.option(
    "--details",
    is_flag=True,
    help="Show every metric, the intervals, each class's scores and all the notes.",
)
@_plot_formats
@options.seed
@options.assignments(
    "Change a key of the config, as in preprocessing.select.top=2000. Repeat it to change several."
)
@options.output_format("text")
@options.reading
@options.preprocessing
@options.labels
@_resources
def run(
    targets: tuple[str, ...],
    out: Path,
    runs: int | None,
    methods: tuple[str, ...],
    predictions: bool,
    details: bool,
    plot_formats: tuple[str, ...],
    form: str,
    stemming: str | None,
    stopwords: str | None,
    **flags: Any,
) -> None:
    """Run experiments, and print each method's mean ± standard deviation.

    CONFIG is a YAML file, or the name of a config that comes with chisim. It can also be a file or
    folder of your own labelled documents, on which the usual methods are then compared.
    """
    from chisim_cli.api.experiments import run_and_record
    from chisim_cli.api.methods import as_config_keys
    from chisim_cli.experiments.config.loading import Overrides, load_experiments
    from chisim_cli.experiments.protocols.tasks import TASKS
    from chisim_cli.experiments.runner.planning import Resources
    from chisim_cli.experiments.tables.experiment_tables import advice_on, render
    from chisim_cli.jobs.reading import Reading
    from chisim_cli.jobs.settings import Learning

    reading, learning = options.take(flags, Reading), options.take(flags, Learning)
    keys = as_config_keys(reading, learning, runs=runs, stemming=stemming, stopwords=stopwords)
    experiments = load_experiments(targets, TASKS, Overrides(keys, methods))
    resources = options.take(flags, Resources)
    recorded = run_and_record(
        experiments, out, resources, predictions=predictions, plot_formats=plot_formats
    )
    results = [result for result, _ in recorded]
    records = [result.record for result in results if result.record.points]
    click.echo(render(records, form, details), nl=False)
    for record in records:
        for advice in advice_on(record):
            note(f"{record.name}: {advice}")
    _exit_on_failure(results)


@click.command(
    short_help="Remake the papers' tables.", epilog=options.examples("tables overlap-table-1")
)
@click.argument("names", nargs=-1, metavar="[TABLE]...")
@_out
@_plot_formats
@_resources
def tables(
    names: tuple[str, ...], out: Path, plot_formats: tuple[str, ...], **resources: Any
) -> None:
    """Remake the papers' tables, and compare each score with the published one.

    TABLE is a name such as chisim-table-1, or `benchmarks` for chisim's own. Without any, all the
    tables of the papers are made.
    """
    from chisim_cli.api.experiments import run_and_record
    from chisim_cli.experiments.config.loading import load_experiments
    from chisim_cli.experiments.config.shipped import shipped_configs
    from chisim_cli.experiments.protocols.tasks import TASKS
    from chisim_cli.experiments.runner.planning import Resources
    from chisim_cli.experiments.tables.findings import verdict_counts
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
    fresh = {result.record.name: (result.record, result.timings) for result, _ in recorded}
    shown = [table for paper in wanted for table in paper.tables(fresh)]
    shown.append(verdict_counts(wanted, fresh))
    click.echo("\n".join(to_text(table) for table in shown if table.rows), nl=False)
    note(f"The report is {out / 'README.md'}")


@click.command(
    short_help="Rewrite the tables from recorded scores.", epilog=options.examples("report results")
)
@click.argument("named", type=options.PATH, required=False, metavar="[FOLDER]")
@_results
@click.option(
    "--update",
    type=options.PATH,
    multiple=True,
    help="Also refill the generated tables in this Markdown file. Repeat it for several files.",
)
@_plot_formats
def report(
    named: Path | None, folder: Path, update: tuple[Path, ...], plot_formats: tuple[str, ...]
) -> None:
    """Rewrite the tables, plots and pages of a results FOLDER from its scores. Nothing is run."""
    from chisim_cli.experiments.tables.overview import Overview
    from chisim_cli.files.readers.text import read_text
    from chisim_cli.files.storage import write_atomically

    source = click.get_current_context().get_parameter_source("folder")
    if named and source is not ParameterSource.DEFAULT and named.resolve() != folder.resolve():
        raise ChisimError(f"two results folders are named, {named} and {folder}: give only one")
    folder = named or folder
    overview = Overview(folder, plot_formats)
    overview.write()
    note(f"The report is {folder / 'README.md'}")
    for path in update:
        write_atomically(path, overview.embed_tables(read_text(path)))


@click.command(
    short_help="Check that recorded scores still hold.",
    epilog=options.examples("check demo --runs 1"),
)
@click.argument("names", nargs=-1, metavar="[EXPERIMENT]...")
@_results
@click.option(
    "--runs", type=click.IntRange(1), help="Check only this many runs of each experiment."
)
@_methods
@_resources
def check(
    names: tuple[str, ...],
    folder: Path,
    runs: int | None,
    methods: tuple[str, ...],
    **resources: Any,
) -> None:
    """Run experiments again, and exit with 1 if a score differs from its record.

    EXPERIMENT is a config or its name, which is run as it now stands, or the folder of a record,
    which is run with the settings that it recorded. Without any, every experiment directly in the
    results folder is checked. No cached score is used.
    """
    from chisim_cli.experiments.runner.checking import check_experiments
    from chisim_cli.experiments.runner.planning import Resources

    checks = check_experiments(
        folder, names, Resources(**resources), most_runs=runs, methods=methods
    )
    for found in checks:
        _print_check(found)
    _exit_on_failure([found.result for found in checks])
    if drifted := sum(len(found.drifted) for found in checks):
        note(f"{drifted:,} result(s) drifted")
        raise SystemExit(1)


def _print_check(found: "Check") -> None:
    if found.has_other_documents:
        note(f"Warning: {found.name} was recorded on other documents (another fingerprint)")
    for allowance in found.allowances:
        note(allowance)
    for change in found.changed_keys:
        # Without drift, a change is only a note, and the result stays the one line `ok NAME`.
        click.echo(f"CHANGED {found.name}: {change}", err=not found.drifted)
    click.echo("\n".join(f"DRIFT {line}" for line in found.drifted) or f"ok {found.name}")
    if found.changed_keys:
        note(
            f"{found.config} differs from the record, and only what is recorded was checked."
            " To record the config as it stands, remove the record's folder and run it again."
        )


def _exit_on_failure(results: list["Result"]) -> None:
    for result in results:
        for failure in result.failures:
            note(f"Error: {result.record.name}: {failure}")
    if any(result.failures for result in results):
        raise SystemExit(1)
