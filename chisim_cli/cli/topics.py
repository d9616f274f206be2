"""`cluster` and `similar`: the topics and words of the user's own documents."""

from typing import Any

import click

from chisim_cli.cli import options
from chisim_cli.cli.loading import act


@click.command()
@click.argument("docs", type=options.PATH)
@click.option(
    "-k",
    "--clusters",
    type=click.IntRange(1),
    help="How many groups, with those of --classes.  [default: chosen from the data]",
)
@options.answers
@click.option("--html", type=options.PATH, metavar="FILE", help="Write a page to explore them in.")
@click.option("--save", type=options.PATH, metavar="MODEL", help="For `chisim predict`.")
@click.option("--classes", metavar="FILE", help="Keep these topics, and find others in the rest.")
@options.by
@click.option("--shares", type=options.PATH, metavar="FILE", help="Write each group's share.")
@options.method
@options.reading
@options.preprocessing
@options.memory_limit
def cluster(**arguments: Any) -> None:
    """Sort DOCS into named groups that may overlap, and those into sub-topics. Needs no labels.

    The tables of the groups go to standard output with --out, else to standard error.
    """
    act("cluster:cluster", arguments)


@click.command()
@click.argument("docs", type=options.PATH)
@click.argument("word")
@click.option("-n", "--top", "count", type=click.IntRange(1), default=20, help="Words to list.")
@click.option("--words", "n_words", type=click.IntRange(1), help="The commonest stems to compare.")
@click.option("--iterations", "n_iter", type=click.IntRange(1), help="Of χ-Sim's equations.")
@options.output_format("text")
@options.reading
@options.preprocessing
@options.memory_limit
def similar(**arguments: Any) -> None:
    """List the words of DOCS nearest to WORD under χ-Sim, over the whole vocabulary.

    With --words, --iterations or --stemming it iterates the paper's equations instead, by default
    three times over the 2,000 commonest stems.
    """
    act("similar:similar", arguments)


COMMANDS = [cluster, similar]
