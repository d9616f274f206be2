"""`chisim cluster`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.base.terminal import note
from chisim_cli.cli import options


@click.command(
    short_help="Find the topics of unlabelled documents.",
    epilog=options.examples("cluster data/example-archive.csv --html topics.html --out groups.csv"),
)
@click.argument("docs", type=options.PATH)
@click.option(
    "-k",
    "--clusters",
    "n_clusters",
    type=click.IntRange(1),
    help="The number of groups, counting those of --classes.  [default: chosen from the data]",
)
@click.option(
    "--depth",
    type=click.IntRange(1),
    metavar="N",
    help="The most levels of topics. 1 gives no sub-topics.  [default: 3]",
)
@options.rows_output
@click.option(
    "--html",
    type=options.PATH,
    metavar="FILE",
    help="Write a web page on which to explore the topics.",
)
@click.option(
    "--save",
    type=options.PATH,
    metavar="MODEL",
    help="Save the topics as a model, for `chisim predict` and `chisim count`.",
)
@click.option(
    "--classes",
    metavar="FILE",
    help="Keep the topics that this classes file names, and find others in the rest.",
)
@options.by
@click.option(
    "--shares", type=options.PATH, metavar="FILE", help="Write each group's share of the documents."
)
@options.learning("methods.chisim-okm.min_strength=0.4")
@options.other_method
@options.reading
def cluster(
    docs: Path,
    n_clusters: int | None,
    depth: int | None,
    out: Path | None,
    form: str | None,
    html: Path | None,
    save: Path | None,
    by: tuple[str, ...],
    per: str | None,
    date_order: str | None,
    shares: Path | None,
    **flags: Any,
) -> None:
    """Sort the documents in DOCS into named groups, and those into sub-topics.

    It needs no labels, and a document may be in several groups. The result has a row for each
    document. A summary of the groups goes to standard error, or with --out to standard output.
    """
    from chisim_cli.api.methods import MethodChoice, clusterer_for
    from chisim_cli.files.writers.outputs import PAGE, require_output, require_rows_output
    from chisim_cli.files.writers.rows import as_table, deliver
    from chisim_cli.files.writers.table import to_text
    from chisim_cli.jobs.answers import running_job
    from chisim_cli.jobs.cluster import find_topics
    from chisim_cli.jobs.reading import Reading
    from chisim_cli.jobs.settings import Learning
    from chisim_cli.jobs.subsets import By

    reading, learning = options.take(flags, Reading), options.take(flags, Learning)
    choice = options.take(flags, MethodChoice)
    groups = By(columns=by, per=per, date_order=date_order)
    inputs = [docs, *learning.files(), *choice.files()]
    require_rows_output(out, form, *inputs, save)
    require_output(html, PAGE, *inputs, out, save, flag="--html")
    require_rows_output(shares, None, *inputs, out, save, html, flag="--shares")
    with running_job():
        method = clusterer_for(docs, reading, learning, choice, n_clusters=n_clusters, depth=depth)
        topics = find_topics(docs, method, groups, save=save, other_inputs=inputs)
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
    if by and not (shares or html):
        tables.append(as_table(topics.shares().sheet(), f"Their shares by {groups}"))
    click.echo("\n".join(to_text(x) for x in tables if x.rows), nl=False, err=out is None)
