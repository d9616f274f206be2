"""`chisim cluster`."""

from pathlib import Path
from typing import Any

import click

from chisim_cli.api.methods import other_clusterer
from chisim_cli.base.terminal import note
from chisim_cli.files.writers.outputs import PAGE, require_output, require_rows_output
from chisim_cli.files.writers.rows import as_table, deliver
from chisim_cli.files.writers.table import to_text
from chisim_cli.jobs.answers import working
from chisim_cli.jobs.cluster import cluster as cluster_job
from chisim_cli.jobs.settings import Options
from chisim_cli.jobs.subsets import By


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
    by = By.taken_from(given)
    inputs = [docs, *Options(**given).files()]
    require_rows_output(out, form, *inputs, save)
    require_output(html, PAGE, *inputs, out, save, flag="--html")
    require_rows_output(shares, None, *inputs, out, save, html, flag="--shares")
    with working():
        other = other_clusterer(docs, Options(**given), clusters)
        topics = cluster_job(
            docs, Options(**given), n_clusters=clusters, save=save, by=by, other=other
        )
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
    if by.columns and not (shares or html):
        tables.append(as_table(topics.shares().sheet(), f"Their shares by {by}"))
    click.echo("\n".join(to_text(x) for x in tables if x.rows), nl=False, err=out is None)
