"""The flags that several commands share.

A command's module imports its job only inside the function, so that `--help` is quick.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]

PATH = click.Path(path_type=Path, readable=False)
FORMATS = ["text", "markdown", "latex", "csv", "json"]
ROW_FORMATS = [*FORMATS, "jsonl"]


def combined(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def examples(*calls: str) -> str:
    """Return the end of a help page. The `\\b` keeps click from wrapping the calls."""
    title = "Examples:" if len(calls) > 1 else "Example:"
    return "\n".join(["\b", title, *(f"  chisim {call}" for call in calls)])


def output_format(
    default: str | None, help: str = "The form of the output.", forms: Sequence[str] = FORMATS
) -> Decorator:
    choice = click.Choice(forms, case_sensitive=False)
    return click.option("--format", "form", type=choice, default=default, help=help)


def folds(default: int, help: str, fewest: int = 0) -> Decorator:
    def refuse_one(ctx: click.Context, parameter: click.Parameter, value: int) -> int:
        if value == 1:
            raise click.BadParameter("one fold leaves nothing to learn from")
        return value

    kind = click.IntRange(fewest, 100)
    return click.option("--folds", type=kind, default=default, callback=refuse_one, help=help)


def plot(what: str) -> Decorator:
    help = f"Draw the {what} in this .png, .pdf or .svg file."
    return click.option("--plot", type=PATH, metavar="FILE", help=help)


def assignments(help: str) -> Decorator:
    return click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help=help)


def learning(example: str) -> Decorator:
    """Return the flags of `jobs.settings.Learning`, but for `--classes`."""
    return combined(
        _of_texts,
        seed,
        assignments(
            f"Change a setting that has no flag, as in {example}. `chisim methods` lists each"
            " method's parameters. Repeat it to change several."
        ),
    )


def _finite(ctx: click.Context, parameter: click.Parameter, value: float) -> float:
    if not math.isfinite(value):
        raise click.BadParameter("must be a finite number")
    return value


def _refuse_other_method(ctx: click.Context, parameter: click.Parameter, value: str) -> None:
    if value and value.replace("_", "-") != "chisim-text":
        raise click.BadParameter(
            f"this command works only with chisim-text. To try {value}, use"
            f" `chisim classify --method {value}` or `chisim run`"
        )


# How to read a file. These are the fields of `jobs.reading.Reading`.
reading = combined(
    click.option(
        "--text-column",
        multiple=True,
        metavar="NAME",
        help="The column that holds the text, by name or by number from 1. Repeat it to join"
        " several columns.",
    ),
    click.option("--no-header", is_flag=True, help="Read the first row as a document."),
    click.option(
        "--separator", metavar="CHAR", help="The character between cells, such as ; or tab."
    ),
    click.option("--quote", metavar="CHAR|none", help="The character that encloses a cell."),
    click.option("--encoding", metavar="NAME", help="The file's encoding, such as gbk or cp1251."),
    click.option("--sheet", metavar="NAME", help="The sheet to read, if a workbook has several."),
)
labels = combined(
    click.option(
        "--label-column",
        multiple=True,
        metavar="NAME",
        help="The column that holds the labels, by name or by number from 1. Repeat it if each"
        " class has a column of 0 and 1.",
    ),
    click.option(
        "--label-separator", metavar="TEXT", help="What stands between several labels in one cell."
    ),
)
guesses = combined(
    click.option(
        "--guess-column",
        metavar="NAME",
        help="The column that holds guesses at the labels, such as an LLM's. People's labels always"
        " count for more.",
    ),
    click.option(
        "--guess-confidence",
        metavar="NAME",
        help="The column that says how sure each guess is, on any scale.",
    ),
)
random_sample = click.option(
    "--random-sample",
    is_flag=True,
    help="Say that you drew the file's labelled rows from it at random. A file that `chisim label`"
    " wrote does not need this.",
)

# How to learn.
_of_texts = combined(
    click.option(
        "--encoder",
        metavar="auto|none|NAME",
        help="The sentence encoder, which knows what words mean. `auto` picks one that suits"
        " the texts, and `none` goes by the words alone and needs no download. Any other name"
        " is a Hugging Face repository or a folder.  [default: auto]",
    ),
    click.option(
        "--keep-boilerplate",
        is_flag=True,
        help="Read the passages that many texts repeat, such as signatures and notices. By"
        " default the model ignores them.",
    ),
)
# These are the fields of `jobs.sampled_archive.Predicting`, and the guesses.
predicting = combined(random_sample, guesses, _of_texts)
seed = click.option("--seed", type=int, help="The seed of all random choices.")
classes = click.option(
    "--classes",
    metavar="FILE",
    help="A file that names the classes, with `name` or `name: description` on each line. With it,"
    " the documents need no labels.",
)
training = combined(
    click.option(
        "--unlabelled",
        type=PATH,
        multiple=True,
        metavar="FILE",
        help="More texts, from which the model learns which words are alike. Repeat it for"
        " several files.",
    ),
    click.option(
        "--group-column",
        metavar="NAME",
        help="Keep rows with the same value in this column, such as the author, in one fold.",
    ),
    classes,
    learning("methods.chisim-text.C=1"),
)
# People who know `classify --method` try it on the other commands, and are told where it works.
only_the_default_method = click.option(
    "--method", hidden=True, expose_value=False, callback=_refuse_other_method
)

# The other methods. These are the fields of `api.methods.MethodChoice`.
preprocessing = combined(
    click.option(
        "--stemming",
        metavar="NAME",
        help="The stemmer of the papers' methods: porter, none, or a language such as french.",
    ),
    click.option(
        "--stopwords",
        metavar="NAME",
        help="The words to leave out: none, those of a language, or a file of words.",
    ),
)
memory_limit = click.option(
    "--memory-limit",
    type=click.FloatRange(0, min_open=True),
    default=2.0,
    envvar="CHISIM_MEMORY_LIMIT",
    callback=_finite,
    metavar="GIB",
    help="Refuse to run one of the papers' methods if a dense matrix of it would be larger.",
)
other_method = combined(
    click.option(
        "--method",
        metavar="ID",
        help="Use another method than the default. `chisim methods` lists them.",
    ),
    preprocessing,
    memory_limit,
)

# Where to work.
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")

# What to write.
rows_output = combined(
    click.option(
        "--out",
        type=PATH,
        metavar="FILE",
        help="Write the result to this .csv, .xlsx, .json, .parquet, .md or .tex file.",
    ),
    output_format(None, "The form of the output.  [default: that of --out, or csv]", ROW_FORMATS),
)
# These are the fields of `jobs.predict.AnswerOptions`.
answering = combined(
    click.option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        default=0.0,
        callback=_finite,
        help="Flag the documents whose confidence is lower, so that you can review them.",
    ),
    click.option(
        "--no-reasons", is_flag=True, help="Leave the column `because` empty, which is quicker."
    ),
    click.option(
        "--top",
        type=click.IntRange(1),
        metavar="K",
        help="Add each document's K likeliest labels, and their probabilities.",
    ),
    click.option("--allow-none", is_flag=True, help="Leave the label empty where no class fits."),
)
scores = combined(
    click.option("--details", is_flag=True, help="Show every class, and not just ten."),
    click.option(
        "--html",
        type=PATH,
        metavar="FILE",
        help="Write a web page of the scores, with the confusion matrix and the calibration curve.",
    ),
    click.option("--with-texts", is_flag=True, help="Put the documents on that page too."),
)
date_order = click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
    help="How to read a date such as 01/02/03, where the other dates do not show it.",
)
periods = combined(
    click.option(
        "--per",
        type=click.Choice(["day", "week", "month", "year"], case_sensitive=False),
        help="The period by which dates are grouped.  [default: day, or month if there are many]",
    ),
    date_order,
)
by = combined(
    click.option(
        "--by",
        multiple=True,
        metavar="COLUMN",
        help="Give shares for each value or date in this column. Repeat it to cross columns.",
    ),
    periods,
)


def take(flags: dict[str, Any], group: Any) -> Any:
    """Build a dataclass from those of the flags that are its fields."""
    return group(**{name: flags[name] for name in group.__dataclass_fields__ if name in flags})
