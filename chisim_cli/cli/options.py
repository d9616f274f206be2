"""Options that several commands share."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chisim_cli.errors import ChisimError
from chisim_cli.registry import default_id, method_of
from chisim_cli.terminal import note

if TYPE_CHECKING:
    from chisim_cli.config.loading import Overrides
    from chisim_cli.config.schema import Config, TaskRules
    from chisim_cli.corpora.columns import Columns

PATH = click.Path(path_type=Path, readable=False)
FORMATS = ["text", "markdown", "latex", "csv", "json"]

# The options that stand for a config key.
_KEYS = {
    "runs": "protocol.runs",
    "seed": "protocol.seed",
    "text_column": "dataset.text_column",
    "label_column": "dataset.label_column",
    "label_separator": "dataset.label_separator",
    "no_header": "dataset.no_header",
    "separator": "dataset.separator",
    "quote": "dataset.quote",
    "encoding": "dataset.encoding",
    "encoder": "methods.*.encoder",
    "stemming": "preprocessing.stemming",
    "stopwords": "preprocessing.stopwords",
}


def combined(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def finite(ctx: click.Context, parameter: click.Parameter, value: float) -> float:
    if not math.isfinite(value):
        raise click.BadParameter("must be a finite number")
    return value


memory_limit = click.option(
    "--memory-limit",
    type=click.FloatRange(0, min_open=True),
    default=2.0,
    envvar="CHISIM_MEMORY_LIMIT",
    callback=finite,
    metavar="GIB",
    help="Refuse a job with a larger dense word or Gram matrix.",
)
resources = combined(
    click.option("--jobs", type=click.IntRange(1), help="Worker processes.  [default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    memory_limit,
)
reading = combined(
    click.option(
        "--text-column",
        multiple=True,
        metavar="NAME",
        help="Or its number from 1. Several are joined.",
    ),
    click.option("--no-header", is_flag=True, help="The first row is a document."),
    click.option("--separator", metavar="CHAR", help="Between cells, such as ; or tab."),
    click.option("--quote", metavar="CHAR|none", help="Around cells."),
    click.option("--encoding", metavar="NAME", help="Such as gbk or cp1251."),
)
preprocessing = combined(
    click.option("--stemming", metavar="NAME", help="porter, none, or a language such as french."),
    click.option("--stopwords", metavar="NAME", help="none, a language, or a file of words."),
)
labels = combined(
    click.option(
        "--label-column",
        multiple=True,
        metavar="NAME",
        help="Or its number. Several are 0/1 columns, one for each label.",
    ),
    click.option("--label-separator", metavar="TEXT", help="What separates several labels."),
)
settings = combined(
    click.option("--seed", type=int, help="The seed of all random choices."),
    click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="KEY.PATH=YAML",
        help="Change any config key, as in preprocessing.select.top=2000. Repeatable.",
    ),
)


def output_format(
    default: str | None, help: str = "The form of the output."
) -> Callable[[Any], Any]:
    choice = click.Choice(FORMATS, case_sensitive=False)
    return click.option("--format", "form", type=choice, default=default, help=help)


method = combined(
    click.option(
        "--encoder", metavar="NAME", help="Add a sentence encoder, such as all-MiniLM-L6-v2."
    ),
    click.option("--method", metavar="ID", help="A method id or algorithm (`chisim methods`)."),
    settings,
)
answers = combined(
    click.option("--out", type=PATH, metavar="FILE", help="Write a .csv, .xlsx or .json file."),
    output_format(None, "The form of the output.  [default: that of --out, or csv]"),
)


def columns(
    text_column: tuple[str, ...],
    no_header: bool,
    separator: str | None,
    quote: str | None,
    encoding: str | None,
) -> "Columns":
    """For a command that has no config, and reads no labels."""
    from chisim_cli.corpora.columns import Columns, quote_of, separator_of

    try:
        separator, quote = separator and separator_of(separator), quote and quote_of(quote)
    except ValueError as error:
        raise ChisimError(f"--separator or --quote: {error}") from error
    return Columns(
        text_column,
        no_header=no_header,
        separator=separator,
        quote=quote,
        encoding=encoding,
        labelled=False,
    )


def overrides(
    assignments: tuple[str, ...] = (), methods: tuple[str, ...] = (), **flags: Any
) -> "Overrides":
    from chisim_cli.config.loading import Overrides, parse_assignment

    given = [
        (
            _KEYS[name],
            list(value) if isinstance(value, tuple) else value,
            f"--{name.replace('_', '-')}",
        )
        for name, value in flags.items()
        if value is not None and value is not False and value != ()
    ]
    return Overrides([*map(parse_assignment, assignments), *given], methods)


def method_config(
    path: Path, tasks: Sequence["TaskRules"], need: str, method: str | None, **changes: Any
) -> "Config":
    """`need` says what is wrong with a method that keeps no model, if the call needs one."""
    from chisim_cli.config.loading import load_method

    given = overrides(**changes)
    config = load_method(path, {task.name: task for task in tasks}, method, given)
    [(id, spec)] = config.methods.items()
    entry = method_of(spec)
    if changes.get("encoder") and "encoder" not in spec:
        need = "takes no encoder"
    if need and not entry.keeps_model:
        raise ChisimError(f"{id} {need}: use {default_id(entry.task)}, the default")
    for key in (key for key, _, _ in given.values if key.startswith("preprocessing")):
        if (name := key.partition(".")[2]) in spec:
            from chisim_cli.experiment.pipelines import build_vectorizer

            spec[name] = getattr(build_vectorizer(config.preprocessing), name)
        elif entry.reads(spec) == "text":
            note(f"{id} reads the text as it is, so {key} has no effect")
    return config
