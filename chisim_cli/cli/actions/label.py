"""`chisim label`."""

from contextlib import closing
from pathlib import Path
from typing import Any

from chisim_cli.annotate.next_documents import next_documents
from chisim_cli.errors import ChisimError, missing_extra
from chisim_cli.files.writers.outputs import require_rows_output
from chisim_cli.files.writers.rows import deliver
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.working import working
from chisim_cli.terminal import note


def label(
    docs: Path,
    count: int | None,
    out: Path | None,
    form: str | None,
    port: int,
    no_browser: bool,
    **given: Any,
) -> None:
    if count:
        _write_next(docs, count, out, form, Options(**given))
    elif out is None:
        raise ChisimError("give --out FILE to label on a page, or --next N for a list")
    elif form:
        raise ChisimError("--format is for --next; the page goes by the ending of --out")
    else:
        _open_page(docs, out, port, not no_browser, Options(**given))


def _write_next(docs: Path, count: int, out: Path | None, form: str | None, given: Options) -> None:
    require_rows_output(out, form, docs, *given.files())
    with working():
        deliver(next_documents(docs, count, given), out, form, f"To label in {docs.name}")


def _open_page(docs: Path, out: Path, port: int, opens_browser: bool, given: Options) -> None:
    try:
        from chisim_cli.annotate.page.server import serve
    except ModuleNotFoundError as error:
        raise missing_extra("the page", "label") from error
    from chisim_cli.annotate.hints import closing_notes, opening_notes
    from chisim_cli.annotate.session import Session

    with working():
        session = Session(docs, out, given)
    with closing(session):
        for line in opening_notes(session, given):
            note(line)
        serve(session, port, opens_browser)
    for line in closing_notes(session):
        note(line)
