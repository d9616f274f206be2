"""Options that several commands share."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path, readable=False)
FORMATS = ["text", "markdown", "latex", "csv", "json"]
ROW_FORMATS = [*FORMATS, "jsonl"]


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
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
resources = combined(
    click.option("--jobs", type=click.IntRange(1), help="Worker processes.  [default: all cores]"),
    scheduler,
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
    click.option("--sheet", metavar="NAME", help="Of a workbook that has several."),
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
    default: str | None, help: str = "The form of the output.", forms: Sequence[str] = FORMATS
) -> Callable[[Any], Any]:
    choice = click.Choice(forms, case_sensitive=False)
    return click.option("--format", "form", type=choice, default=default, help=help)


method = combined(
    click.option(
        "--encoder",
        metavar="auto|none|NAME",
        help="A sentence encoder: one that suits the texts, none, or a repository or folder."
        "  [default: auto]",
    ),
    click.option("--method", metavar="ID", help="A method id or algorithm (`chisim methods`)."),
    settings,
)
answers = combined(
    click.option(
        "--out", type=PATH, metavar="FILE", help="Write a .csv, .xlsx, .json or .parquet file."
    ),
    output_format(None, "The form of the output.  [default: that of --out, or csv]", ROW_FORMATS),
)


plot_formats = click.option(
    "--plot-format",
    "plot_formats",
    type=click.Choice(["png", "pdf", "svg"], case_sensitive=False),
    multiple=True,
    help="Write each plot in this form too, beside the PNG. Repeatable.",
)


classes = click.option(
    "--classes",
    metavar="FILE",
    help="The classes, one `name` or `name: description` a line. Labels are then optional.",
)


by = combined(
    click.option(
        "--by",
        multiple=True,
        metavar="COLUMN",
        help="Give shares for each value or date in this column. Repeat it to cross columns.",
    ),
    click.option(
        "--per",
        type=click.Choice(["day", "week", "month", "year"], case_sensitive=False),
        help="The period of dates.  [default: day, or month if there are many]",
    ),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
        help="How to read 01/02/03, where the other dates don't show it.",
    ),
)


random_sample = click.option(
    "--random-sample",
    is_flag=True,
    help="The file's labelled rows were drawn from it at random.",
)
