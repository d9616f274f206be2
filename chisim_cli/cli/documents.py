"""`classify`, `cluster` and `similar`: answers about the user's own documents."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chisim_cli.cli import options
from chisim_cli.errors import ChisimError
from chisim_cli.terminal import note

if TYPE_CHECKING:
    from chisim_cli.experiment.config import Config
    from chisim_cli.report.answers import Rows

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
    """Label NEW documents, learning from those in TRAIN.

    The default method is chisim-svm, and its score is the margin: higher is surer.
    """
    from chisim_cli.experiment import applying

    _require_output(out, train, new)
    config = _config(train, "classifiers", "chisim-svm", **changes)
    with _method_errors():
        rows = applying.classify(config, new, memory_limit)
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

    The default method is spectral-okm. Each group's size and telling words go to standard
    output with --out, and otherwise to standard error.
    """
    from chisim_cli.experiment import applying
    from chisim_cli.report.answers import render_rows

    _require_output(out, docs)
    config = _config(docs, "overlap", "spectral-okm", **changes)
    with _method_errors():
        rows, groups = applying.cluster(config, clusters, memory_limit)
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
    from chisim_cli.experiment.applying import similar_words
    from chisim_cli.report.answers import render_rows

    flags = {"text_column": text_column, "stemming": stemming, "stopwords": stopwords}
    config = _config(docs, "overlap", "okm", None, **flags)
    rows = similar_words(config, word, **search)
    click.echo(render_rows(rows, form, f"Words nearest to {word}"), nl=False)


def _config(path: Path, shared: str, default: str, method: str | None, **changes: Any) -> "Config":
    """One method of a shared config, or else an algorithm under its own name."""
    from chisim_cli.experiment.loading import load_for_documents

    id = method or default
    overrides = replace(options.overrides(**changes), methods=[id], define_methods=True)
    config = load_for_documents(path, shared, overrides).points[0].config
    return config.model_copy(update={"methods": {id: config.methods[id]}})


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
