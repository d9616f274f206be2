"""`init`, `methods` and `data`: what there is to start from."""

from typing import Any

import click

from chisim_cli.cli import options
from chisim_cli.cli.loading import act


@click.command()
@click.argument("config", type=options.PATH, default="experiment.yaml")
@click.option("--data", type=options.PATH, help="Your documents.  [default: the example corpus]")
def init(**arguments: Any) -> None:
    """Write a commented CONFIG to start from (experiment.yaml)."""
    act("catalogue:init", arguments)


@click.command()
@click.argument("names", nargs=-1, metavar="[ALGORITHM]...")
def methods(**arguments: Any) -> None:
    """List the algorithms and their parameters, or explain the ones named."""
    act("catalogue:methods", arguments)


@click.group()
def data() -> None:
    """Show and fetch the public corpora."""


@data.command("list")
def list_corpora(**arguments: Any) -> None:
    """Show each corpus, and where it is on this machine."""
    act("catalogue:list_corpora", arguments)


@data.command()
@click.argument("names", nargs=-1, metavar="[CORPUS]...")
def fetch(**arguments: Any) -> None:
    """Fetch corpora into the cache and check their counts. Without names, all that can be."""
    act("catalogue:fetch", arguments)


@click.command()
@click.argument("action", type=click.Choice(["show", "clear"]), default="show")
@click.option("--clear", is_flag=True, help="The same as `clear`.")
@click.option("--all", "everything", is_flag=True, help="Clear the downloaded corpora too.")
def cache(**arguments: Any) -> None:
    """Show what the cache holds, or clear it. Results and models are not in it."""
    act("catalogue:cache", arguments)


COMMANDS = [init, methods, data, cache]
