"""`label` and `agree`: getting labels from people."""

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
    help="Open no page, but list the next N documents to label.",
)
@click.option(
    "--answers",
    type=options.PATH,
    metavar="FILE",
    help="Open no page, but take in such a list, with its column `label` filled in.",
)
@click.option("--only-random", is_flag=True, help="Draw every document at random, not every fifth.")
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


@click.command()
@click.argument("files", type=options.PATH, nargs=-1, required=True, metavar="FILE FILE...")
@click.option(
    "--out",
    type=options.PATH,
    metavar="DISAGREEMENTS",
    help="List the documents on which they differ, for `label --answers`.",
)
@options.output_format(None, "The form of the output.  [default: csv]", options.ROW_FORMATS)
@options.reading
@options.labels
def agree(**arguments: Any) -> None:
    """How well coders agree: each FILE has one coder's labels, or is a model."""
    act("agree:agree", arguments)


COMMANDS = [label, agree]
