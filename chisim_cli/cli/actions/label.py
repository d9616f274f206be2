"""`chisim label`."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from chisim_cli.annotate.filled_in import read_list, require_answers
from chisim_cli.annotate.hints import closing_notes, opening_notes
from chisim_cli.annotate.labelled_file import require_safe_output
from chisim_cli.annotate.ledger import Ledger, resumed
from chisim_cli.annotate.next_documents import next_documents
from chisim_cli.annotate.session import Session
from chisim_cli.base.errors import ChisimError, missing_extra
from chisim_cli.base.terminal import note
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.files.writers.outputs import require_rows_output
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.answers import tell, working
from chisim_cli.jobs.settings import Options


def label(
    docs: Path,
    count: int | None,
    answers: Path | None,
    only_random: bool,
    out: Path | None,
    form: str | None,
    port: int,
    no_browser: bool,
    **given: Any,
) -> None:
    options = Options(**given)
    if count and answers:
        raise ChisimError("give --answers first, and then ask the labelled file for --next")
    if count:
        require_rows_output(out, form, docs, *options.files())
        with working():
            listed = next_documents(docs, count, options, only_random, replaced=out)
            deliver(listed, out, form, f"To label in {docs.name}")
    elif out is None:
        raise ChisimError("give --out FILE for the labels, or --next N for a list")
    elif form:
        raise ChisimError("--format is for --next; the labelled file goes by the ending of --out")
    elif answers:
        _take_answers(docs, answers, out, options)
    else:
        _open_page(docs, out, options, only_random, port, not no_browser)


def _take_answers(docs: Path, answers: Path, out: Path, given: Options) -> None:
    require_safe_output(out, docs, answers)
    collection = resumed(docs, out, given)
    entries = read_list(answers, collection)
    require_answers(answers, entries, collection)
    with closing(Ledger(collection, out)) as ledger:
        _say(opening_notes(ledger, given))
        tell(answers, ledger.take_list(answers, entries))
    is_only_random = all(entry.document.drawn == RANDOM for entry in entries)
    _say(closing_notes(ledger, by_list=True, only_random=is_only_random))


def _open_page(
    docs: Path, out: Path, given: Options, only_random: bool, port: int, opens_browser: bool
) -> None:
    try:
        from chisim_cli.annotate.page.server import serve
    except ModuleNotFoundError as error:
        raise missing_extra("the page", "label") from error

    with working():
        session = Session(docs, out, given, only_random)
    with closing(session):
        _say(opening_notes(session.ledger, given))
        serve(session, port, opens_browser)
    _say(closing_notes(session.ledger, by_list=False, only_random=only_random))


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        note(line)
