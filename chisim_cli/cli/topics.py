"""`cluster` and `similar`: the topics and words of the user's own documents."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.cli import options
from chisim_cli.files.file_kinds import PAGE
from chisim_cli.files.writers.outputs import require_output, require_rows_output
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.working import working
from chisim_cli.terminal import note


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
def cluster(
    docs: Path,
    clusters: int | None,
    out: Path | None,
    form: str | None,
    html: Path | None,
    save: Path | None,
    shares: Path | None,
    **given: Any,
) -> None:
    """Sort DOCS into named groups that may overlap, and those into sub-topics. Needs no labels.

    The tables of the groups go to standard output with --out, else to standard error.
    """
    from chisim_cli.files.writers.rows import as_table, deliver
    from chisim_cli.files.writers.table import to_text
    from chisim_cli.jobs.answers.subsets import By
    from chisim_cli.jobs.cluster import cluster

    by = By.taken_from(given)
    inputs = [docs, *Options(**given).files()]
    require_rows_output(out, form, *inputs, save)
    require_output(html, PAGE, *inputs, out, save, flag="--html")
    require_rows_output(shares, None, *inputs, out, save, html, flag="--shares")
    with working():
        topics = cluster(docs, Options(**given), n_clusters=clusters, save=save, by=by)
        if html:
            from chisim_cli.pages.topics import write_page

            write_page(html, topics, f"Topics of {docs.name}")
            note(f"Wrote {html}")
        if shares:
            deliver(topics.shares().sheet(), shares, None, f"Shares in {docs.name}")
        deliver(topics.per_document(), out, form, f"Groups of each document of {docs.name}")
    tables = [
        as_table(topics.per_group(), f"Groups of {docs.name}"),
        as_table(topics.per_subtopic(), "Their sub-topics"),
    ]
    if by.by and not (shares or html):
        tables.append(as_table(topics.shares().sheet(), f"Their shares by {by.by}"))
    click.echo("\n".join(to_text(x) for x in tables if x.rows), nl=False, err=out is None)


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
def similar(
    docs: Path,
    word: str,
    count: int,
    n_words: int | None,
    n_iter: int | None,
    form: str,
    **given: Any,
) -> None:
    """List the words of DOCS nearest to WORD under χ-Sim, over the whole vocabulary.

    With --words, --iterations or --stemming it iterates the paper's equations instead, by default
    three times over the 2,000 commonest stems.
    """
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.similar import similar

    with working():
        nearest = similar(docs, word, Options(**given), count=count, n_words=n_words, n_iter=n_iter)
        deliver(nearest, None, form, f"Words nearest to {word}")


COMMANDS = [cluster, similar]
