"""Apply a fitted method to a stream of documents, and make an output row for each.

Documents are read, answered and written a batch at a time, so memory does not grow with the file.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from chisim_cli.base.arrays import Labels
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import progress_bar, progress_notes
from chisim_cli.base.threads import alone, in_threads
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.sheet import Block, Row, RowsInBlocks, Sheet
from chisim_cli.jobs.reading import print_notes

Answers = dict[str, Sequence[Any]]  # by output column, a value for each text of a batch

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")

# Batches that are answered at once. More threads would only wait for the interpreter's lock, and
# take memory.
THREADS = 2


class Answerer(Protocol):
    """A fitted method of any kind, which fills some output columns for a batch of texts."""

    @property
    def columns(self) -> Sequence[str]: ...

    @property
    def is_thread_safe(self) -> bool: ...

    @property
    def row_size(self) -> int:
        """The number of values that it computes for each text, which limits a batch's size."""

    def answer(self, texts: list[str]) -> Answers: ...


def answer_all(file: DocumentFile, answerer: Answerer, scheduler: str | None = None) -> Sheet:
    """Return a row for each document: the answers, and then the user's other columns.

    The file is only read as the rows are consumed.
    """

    def finish(n_flagged: int) -> None:
        print_notes(file.path, file.notes())
        if n_flagged:
            print_notes(file.path, [f"flagged {n_flagged:,} for review"])

    batches = file.batches(answerer.row_size)
    return answer_batches(batches, file.other_columns, answerer, finish, scheduler)


def answer_batches(
    batches: Iterable[list[Document]],
    other_columns: Sequence[str],
    answerer: Answerer,
    finish: Callable[[int], None] | None = None,
    scheduler: str | None = None,
) -> Sheet:
    """Return a lazy sheet with a row for each document of the batches.

    After the last row, `finish` is called with the number of documents that were flagged.
    """

    def blocks() -> Iterator[Block]:
        flagged = 0
        threads = THREADS if answerer.is_thread_safe else 1
        for batch, answers in streamed(answerer.answer, batches, scheduler, threads):
            yield _block_of(batch, answerer.columns, answers)
            flagged += sum(map(bool, answers.get("flag", ())))
        if finish:
            finish(flagged)

    return Sheet(header_of(answerer.columns, other_columns), RowsInBlocks(blocks()))


def rows_of(documents: list[Document], columns: Sequence[str], answers: Answers) -> Iterable[Row]:
    """Return a row for each document: its cells under `columns`, and then its other cells."""
    return RowsInBlocks([_block_of(documents, columns, answers)])


def header_of(columns: Sequence[str], others: Sequence[str]) -> list[str]:
    """Return `columns` and then `others`. A name that is taken gets the prefix `input_`."""
    header = list(columns)
    for name in others:
        while name.casefold() in map(str.casefold, header):
            name = f"input_{name}"
        header.append(name)
    return header


def joined(names: Sequence[Any], chosen: Labels) -> list[str]:
    """Return each row's chosen names, joined by semicolons. `chosen` is rows × names."""
    known = np.array([str(name) for name in names], object)
    cells = np.where(chosen.any(axis=1), known[chosen.argmax(axis=1)], "")
    for row in np.flatnonzero(chosen.sum(axis=1) > 1):
        cells[row] = ";".join(known[chosen[row]])
    return cells.tolist()


def streamed(
    work: Callable[[list[str]], _Result],
    batches: Iterable[list[Document]],
    scheduler: str | None = None,
    threads: int = THREADS,
) -> Iterator[tuple[list[Document], _Result]]:
    """Yield each batch that is not empty, in order, with the result of `work` on its texts.

    The work is done in threads, or on a Dask cluster if `scheduler` gives its address.
    """
    waiting: deque[list[Document]] = deque()

    def texts() -> Iterator[list[str]]:
        for batch in batches:
            waiting.append(batch)
            yield [document.text for document in batch]

    function = partial(_unless_empty, work)
    if scheduler:
        from chisim_cli.base.dask_cluster import on_cluster

        results = on_cluster(function, texts(), scheduler)
    else:
        results = in_threads(function, texts(), threads)
    n_done = 0
    with progress_bar(unit=" documents", unit_scale=True, delay=2) as bar:
        for result in results:
            if batch := waiting.popleft():
                yield batch, result
                n_done += len(batch)
                bar.update(len(batch))
                if bar.disable:
                    _log.info("Answered %s", f"{n_done:,}")


@contextmanager
def running_job() -> Iterator[None]:
    """Show progress, and turn an estimator's refusal of the documents into a message."""
    try:
        with progress_notes():
            yield
    except ValueError as error:
        raise ChisimError(f"the method cannot use these documents: {error}") from error


def _block_of(documents: list[Document], columns: Sequence[str], answers: Answers) -> Block:
    """Return the output for one batch, as a list of columns."""
    by_column = {
        "document": [document.name for document in documents],
        "text": [document.markup or document.text for document in documents],
        **answers,
    }
    others = zip(*[document.others for document in documents], strict=True)
    return [*(by_column[name] for name in columns), *others]


def _unless_empty(work: Callable[[list[str]], Any], texts: list[str]) -> Any:
    with alone():
        return work(texts) if texts else None
