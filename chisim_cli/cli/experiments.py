"""`run`, `tables`, `report` and `check`."""

from typing import Any

import click

from chisim_cli.cli import options
from chisim_cli.cli.loading import act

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
def run(**arguments: Any) -> None:
    """Run experiments and print mean ± std tables.

    CONFIG is a YAML file, the name of a shipped config, or your own labelled documents (a
    file or folder), which get the standard comparison.
    """
    act("experiments:run", arguments)


@click.command()
@click.argument("names", nargs=-1, metavar="[TABLE]...")
@_out
@options.plot_formats
@options.resources
def tables(**arguments: Any) -> None:
    """Make the papers' tables, beside the published values.

    TABLE is one such as chisim-table-1, or benchmarks. Without any, all the papers' are made.
    """
    act("experiments:tables", arguments)


@click.command()
@click.argument("named", type=options.PATH, required=False, metavar="[FOLDER]")
@_results
@click.option(
    "--update", type=options.PATH, multiple=True, help="Refill this Markdown file's tables."
)
@options.plot_formats
def report(**arguments: Any) -> None:
    """Rewrite the tables, plots and report from the scores in a results FOLDER."""
    act("experiments:report", arguments)


@click.command()
@click.argument("names", nargs=-1, metavar="[EXPERIMENT]...")
@_results
@click.option("--runs", type=click.IntRange(1), help="Only the first so many runs of each.")
@click.option("--method", "ids", multiple=True, metavar="ID", help="Only this one. Repeatable.")
@options.resources
def check(**arguments: Any) -> None:
    """Run experiments again, and exit with 1 if their recorded results have drifted.

    EXPERIMENT is a config, its name, or a record's folder. A config is run as it now stands, and
    the keys that have changed are listed. A record without a config is run with its own settings.

    Without names, every experiment directly in the results folder is checked. No cached score
    is used.
    """
    act("experiments:check", arguments)


COMMANDS = [run, tables, report, check]
