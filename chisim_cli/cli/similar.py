"""`chisim similar`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.cli import options


@click.command(
    short_help="List the words that are nearest to a word.",
    epilog=options.examples("similar data/example.csv oven"),
)
@click.argument("docs", type=options.PATH)
@click.argument("word")
@click.option(
    "-n", "--top", "count", type=click.IntRange(1), default=20, help="The number of words to list."
)
@click.option(
    "--words",
    "n_words",
    type=click.IntRange(1),
    help="Compare only this many of the commonest stems.",
)
@click.option(
    "--iterations",
    "n_iter",
    type=click.IntRange(1),
    help="Iterate χ-Sim's equations this many times.",
)
@options.output_format("text")
@options.reading
@options.preprocessing
@options.memory_limit
def similar(
    docs: Path,
    word: str,
    count: int,
    n_words: int | None,
    n_iter: int | None,
    form: str,
    **flags: Any,
) -> None:
    """List the words of DOCS that χ-Sim finds nearest to WORD.

    By default it compares word vectors, over the whole vocabulary. With --words, --iterations or
    --stemming it iterates the paper's own equations instead, by default three times over the 2,000
    commonest stems.
    """
    from chisim_cli.api.methods import MethodChoice, similarity_for
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.answers import running_job
    from chisim_cli.jobs.reading import Reading
    from chisim_cli.jobs.similar import find_similar_words

    reading, choice = options.take(flags, Reading), options.take(flags, MethodChoice)
    with running_job():
        equations = similarity_for(choice, n_words, n_iter)
        nearest = find_similar_words(
            docs, word, reading, count=count, stopwords=choice.stopwords, equations=equations
        )
        deliver(nearest, None, form, f"Words nearest to {word}")
