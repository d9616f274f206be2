"""`count`: how much of an archive is about each class."""

from typing import Any

import click

from chisim_cli.cli import options
from chisim_cli.cli.loading import act


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("new", type=options.PATH, nargs=-1, required=True)
@options.by
@options.random_sample
@click.option("--plot", type=options.PATH, metavar="FILE", help="Draw them, as .png, .pdf or .svg.")
@options.answers
@options.scheduler
@options.reading
@options.labels
def count(**arguments: Any) -> None:
    """Each class's share of the documents in NEW, corrected for the errors of MODEL."""
    act("count:count", arguments)


COMMANDS = [count]
