"""`label`: from an unlabelled file to a good model, with few labels."""

from typing import Any

import click

from chisim_cli.cli import options
from chisim_cli.cli.loading import act


@click.command()
@click.argument("docs", type=options.PATH)
@click.option(
    "--next",
    "count",
    type=click.IntRange(1),
    metavar="N",
    help="Open no page, but write the N documents that are most worth labelling.",
)
@options.answers
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The page's; 0 for any.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@options.classes
@options.method
@options.reading
@options.labels
def label(**arguments: Any) -> None:
    """Label DOCS on a local page that asks about the most useful first, and save them to --out."""
    act("label:label", arguments)


COMMANDS = [label]
