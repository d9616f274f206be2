"""Options that several commands share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from chisim_cli.config.loading import Overrides
    from chisim_cli.config.schema import Config, TaskRules

PATH = click.Path(path_type=Path, readable=False)
FORMATS = ["text", "markdown", "latex", "csv", "json"]

# The options that stand for a config key.
_KEYS = {
    "runs": "protocol.runs",
    "seed": "protocol.seed",
    "text_column": "dataset.text_column",
    "label_column": "dataset.label_column",
    "label_separator": "dataset.label_separator",
    "stemming": "preprocessing.stemming",
    "stopwords": "preprocessing.stopwords",
}


def combined(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _finite(ctx: click.Context, parameter: click.Parameter, value: float) -> float:
    if not math.isfinite(value):
        raise click.BadParameter("must be a finite number")
    return value


memory_limit = click.option(
    "--memory-limit",
    type=click.FloatRange(0, min_open=True),
    default=2.0,
    envvar="CHISIM_MEMORY_LIMIT",
    callback=_finite,
    metavar="GIB",
    help="Refuse a job with a larger dense word or Gram matrix.",
)
resources = combined(
    click.option("--jobs", type=click.IntRange(1), help="Worker processes.  [default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    memory_limit,
)
reading = combined(
    click.option("--text-column", metavar="NAME", help="The column with the texts."),
    click.option("--stemming", metavar="NAME", help="porter, none, or a language such as french."),
    click.option("--stopwords", metavar="FILE", help="english, none, or a file of words."),
)
labels = combined(
    click.option("--label-column", metavar="NAME", help="The column with the labels."),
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


def overrides(
    assignments: tuple[str, ...] = (), methods: tuple[str, ...] = (), **flags: Any
) -> "Overrides":
    from chisim_cli.config.loading import Overrides, parse_assignment

    given = [
        (_KEYS[name], value, f"--{name.replace('_', '-')}")
        for name, value in flags.items()
        if value is not None
    ]
    return Overrides([*map(parse_assignment, assignments), *given], methods)


def method_config(path: Path, task: "TaskRules", method: str | None, **changes: Any) -> "Config":
    from chisim_cli.config.loading import load_method

    return load_method(path, task, method, overrides(**changes))
