"""`classify`, `cluster` and `similar`: answers about the user's own documents."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chisim_cli.cli import options
from chisim_cli.errors import ChisimError
from chisim_cli.terminal import note

if TYPE_CHECKING:
    from chisim_cli.apply.rows import Rows

_SUFFIX_FORMS = {".xlsx": "xlsx", ".json": "json", ".md": "markdown", ".tex": "latex"}

_answers = options.combined(
    click.option(
        "--out", type=options.PATH, metavar="FILE", help="Write a .csv, .xlsx or .json file."
    ),
    options.output_format(None, "The form of the output.  [default: that of --out, or csv]"),
    click.option("--method", metavar="ID", help="A method id or algorithm (`chisim methods`)."),
    options.settings,
    options.reading,
    options.memory_limit,
)


@click.command()
@click.argument("train", type=options.PATH)
@click.argument("new", type=options.PATH)
@_answers
@options.labels
def classify(
    train: Path, new: Path, out: Path | None, form: str | None, memory_limit: float, **changes: Any
) -> None:
    """Label NEW documents, learning from those in TRAIN. A higher score is surer."""
    from chisim_cli.apply import labelling
    from chisim_cli.experiment.tasks import CLASSIFICATION

    _require_output(out, train, new)
    config = options.method_config(train, CLASSIFICATION, **changes)
    with _method_errors():
        rows = labelling.classify(config, new, memory_limit)
    _deliver(rows, out, form, f"Labels of {new.name}")


@click.command()
@click.argument("docs", type=options.PATH)
@click.option("-k", "--clusters", type=click.IntRange(1), required=True, help="How many groups.")
@_answers
def cluster(
    docs: Path,
    clusters: int,
    out: Path | None,
    form: str | None,
    memory_limit: float,
    **changes: Any,
) -> None:
    """Sort DOCS into groups that may overlap. Needs no labels.

    Each group's size and telling words go to standard output with --out, else to standard error.
    """
    from chisim_cli.apply import clustering
    from chisim_cli.experiment.tasks import CLUSTERING
    from chisim_cli.report.answers import render_rows

    _require_output(out, docs)
    config = options.method_config(docs, CLUSTERING, **changes)
    with _method_errors():
        rows, groups = clustering.cluster(config, clusters, memory_limit)
    _deliver(rows, out, form, f"Groups of each document of {docs.name}")
    click.echo(render_rows(groups, "text", f"Groups of {docs.name}"), nl=False, err=out is None)


@click.command()
@click.argument("docs", type=options.PATH)
@click.argument("word")
@click.option("-n", "--top", "count", type=click.IntRange(1), default=20, help="Words to list.")
@click.option("--words", "n_words", type=click.IntRange(1), default=2000, help="Words to compare.")
@click.option("--iterations", "n_iter", type=click.IntRange(1), default=3, help="Of χ-Sim.")
@options.output_format("text")
@options.reading
@options.memory_limit
def similar(
    docs: Path,
    word: str,
    form: str,
    text_column: str | None,
    stemming: str | None,
    stopwords: str | None,
    **search: Any,
) -> None:
    """List the words of DOCS nearest to WORD under χ-Sim."""
    from chisim_cli.apply.similar import similar_words
    from chisim_cli.config.validation import preprocessing_from_flags
    from chisim_cli.corpora.columns import Columns
    from chisim_cli.experiment.pipelines import build_vectorizer
    from chisim_cli.report.answers import render_rows

    words = build_vectorizer(preprocessing_from_flags(stemming=stemming, stopwords=stopwords))
    rows = similar_words(docs, Columns(text_column, labelled=False), words, word, **search)
    click.echo(render_rows(rows, form, f"Words nearest to {word}"), nl=False)


@contextmanager
def _method_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:  # how estimators refuse data
        raise ChisimError(f"the method cannot use these documents: {error}") from error


def _require_output(out: Path | None, *inputs: Path) -> None:
    from chisim_cli.storage import require_writable

    if out is None:
        return
    if out.is_dir():
        raise ChisimError(f"--out {out} is a folder: name a file")
    if any(out.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise ChisimError(f"--out {out} would change the input: name another file")
    require_writable(out.parent)


def _deliver(rows: "Rows", out: Path | None, form: str | None, title: str) -> None:
    from chisim_cli.report.answers import render_rows, write_rows

    if out is None:
        click.echo(render_rows(rows, form or "csv", title), nl=False)
    else:
        write_rows(out, rows, form or _SUFFIX_FORMS.get(out.suffix.lower(), "csv"), title)
        note(f"Wrote {len(rows):,} rows to {out}")


COMMANDS = [classify, cluster, similar]
