"""`chisim label`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.cli import options

if TYPE_CHECKING:
    from chisim_cli.jobs.reading import Reading
    from chisim_cli.jobs.settings import Learning
    from chisim_cli.jobs.subsets import By


@click.command(
    short_help="Label documents, on a page or in a spreadsheet.",
    epilog=options.examples(
        "label data/example-archive.csv --out labelled.csv",
        "label data/example-archive.csv --next 40 --out list.csv",
        "label data/example-archive.csv --by date --per month --next 40 --out months.csv",
        "label data/example-archive.csv --answers list.csv --out labelled.csv",
    ),
)
@click.argument("docs", type=options.PATH)
@click.option(
    "--out",
    type=options.PATH,
    metavar="FILE",
    help="The file to write: DOCS with your labels or, with --next, the list.",
)
@click.option(
    "--next",
    "count",
    type=click.IntRange(1),
    metavar="N",
    help="Open no page, but list the next N documents to label.",
)
@click.option(
    "--answers",
    type=options.PATH,
    metavar="FILE",
    help="Open no page, but take in such a list, in which you have filled in the column `label`.",
)
@click.option(
    "--choose/--only-random",
    help="Choose the documents that teach a model most, and draw only every fifth at random."
    " Or draw all at random, which gives the narrowest intervals of the shares.",
)
@click.option(
    "--by",
    multiple=True,
    metavar="COLUMN",
    help="Draw equally from each value or date in this column. Repeat it to cross columns."
    " It is remembered, until you give --by none.",
)
@options.periods
@options.output_format(
    None, "The form of the list.  [default: that of --out, or csv]", options.ROW_FORMATS
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="The port to serve the page on. 0 picks a free one.",
)
@click.option("--no-browser", is_flag=True, help="Print the page's address, but open no browser.")
@options.classes
@options.learning("methods.chisim-text.C=1")
@options.only_the_default_method
@options.reading
@options.labels
@options.guesses
def label(
    docs: Path,
    out: Path | None,
    count: int | None,
    answers: Path | None,
    choose: bool,
    by: tuple[str, ...],
    per: str | None,
    date_order: str | None,
    form: str | None,
    port: int,
    no_browser: bool,
    **flags: Any,
) -> None:
    """Label the documents in DOCS on a local web page.

    They are drawn at random, so that each label both teaches a model and counts towards the
    classes' shares. If you want only a model, --choose gets there with fewer labels. With
    --choose and --guess-column, it asks where the guess is most likely wrong.

    Each answer is saved at once. Ctrl+C stops, and the same command goes on from there.
    """
    from chisim_cli.annotate.grouping import asked_grouping
    from chisim_cli.jobs.reading import Reading
    from chisim_cli.jobs.settings import Learning

    groups = asked_grouping(by, per, date_order)
    reading, learning = options.take(flags, Reading), options.take(flags, Learning)
    if count and answers:
        raise ChisimError("give --answers first, and then ask the labelled file for --next")
    if count:
        _write_list(docs, count, out, form, reading, learning, choose, groups)
    elif out is None:
        raise ChisimError("give --out FILE for the labels, or --next N for a list")
    elif form:
        raise ChisimError("--format is for --next; the labelled file goes by the ending of --out")
    elif answers:
        _take_list(docs, answers, out, reading, learning, groups)
    else:
        _open_page(docs, out, reading, learning, choose, groups, port, not no_browser)


def _write_list(
    docs: Path,
    count: int,
    out: Path | None,
    form: str | None,
    reading: "Reading",
    learning: "Learning",
    choose: bool,
    by: "By | None",
) -> None:
    from chisim_cli.annotate.next_documents import next_documents
    from chisim_cli.files.writers.outputs import require_rows_output
    from chisim_cli.files.writers.rows import deliver
    from chisim_cli.jobs.answers import running_job

    require_rows_output(out, form, docs, *learning.files())
    with running_job():
        listed = next_documents(docs, count, reading, learning, choose, by, replaced=out)
        deliver(listed, out, form, f"To label in {docs.name}")


def _take_list(
    docs: Path, answers: Path, out: Path, reading: "Reading", learning: "Learning", by: "By | None"
) -> None:
    from chisim_cli.annotate.entries import grouping_of_list, read_list, require_answers
    from chisim_cli.annotate.hints import print_closing_notes, print_opening_notes
    from chisim_cli.annotate.labelled_file import require_safe_output
    from chisim_cli.annotate.ledger import Ledger, drawn_rows, resumed
    from chisim_cli.files.documents.draws import CHOSEN
    from chisim_cli.jobs.reading import print_notes

    require_safe_output(out, docs, answers)
    collection = resumed(docs, out, reading, learning, by)
    entries = read_list(answers, collection)
    require_answers(answers, entries, collection)
    if by := grouping_of_list(entries, by, drawn_rows(out, collection)):
        collection.group(by)
    with closing(Ledger(collection, out, coming_list=(answers, entries))) as ledger:
        print_opening_notes(ledger, reading, learning, by)
        print_notes(answers, ledger.take_list(answers, entries))
    was_chosen = any(entry.document.drawn == CHOSEN for entry in entries)
    print_closing_notes(ledger, by_list=True, choose=was_chosen)


def _open_page(
    docs: Path,
    out: Path,
    reading: "Reading",
    learning: "Learning",
    choose: bool,
    by: "By | None",
    port: int,
    opens_browser: bool,
) -> None:
    from chisim_cli.annotate.hints import labels_needed, print_closing_notes, print_opening_notes
    from chisim_cli.annotate.ledger import resumed
    from chisim_cli.annotate.page.server import serve
    from chisim_cli.annotate.session import Session
    from chisim_cli.jobs.answers import running_job

    with running_job():
        session = Session(resumed(docs, out, reading, learning, by), out, choose)
    with closing(session):
        print_opening_notes(session.ledger, reading, learning, by)
        note(labels_needed(session.ledger.frame, session.progress.sample, choose))
        serve(session, port, opens_browser)
    print_closing_notes(session.ledger, by_list=False, choose=choose)
