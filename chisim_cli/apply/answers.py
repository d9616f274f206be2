"""What the commands answer: a row for each document, made a batch at a time."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from chisim_cli.corpora.documents import Document
from chisim_cli.corpora.user_files import DocumentFile
from chisim_cli.terminal import note
from chisim_cli.text.words import batches
from chisim_cli.threads import in_threads

_log = logging.getLogger(__name__)

Answers = dict[str, Sequence[Any]]  # by column, in order, for a batch of texts


@dataclass(frozen=True)
class Rows:
    header: list[str]
    rows: Iterable[Sequence[Any]]  # to be read once


def answer_all(
    file: DocumentFile,
    columns: Sequence[str],
    answer: Callable[[list[str]], Answers],
    threads: int = 1,
) -> Rows:
    def answered(batch: list[Document]) -> tuple[list[Document], Answers]:
        return batch, answer([document.text for document in batch])

    def rows() -> Iterator[Sequence[Any]]:
        done = flagged = 0
        waiting = batches(file, lambda document: len(document.text))
        for batch, answers in in_threads(answered, waiting, threads):
            yield from rows_of(batch, columns, answers)
            done, flagged = done + len(batch), flagged + sum(map(bool, answers.get("flag", ())))
            _log.info("Answered %s", f"{done:,}")
        tell(file, *[f"flagged {flagged:,} for review"] * bool(flagged))

    return Rows(header_of(columns, file.other_columns), rows())


def rows_of(
    documents: list[Document], columns: Sequence[str], answers: Answers
) -> Iterator[Sequence[Any]]:
    own = {"document": [d.name for d in documents], "text": [d.text for d in documents], **answers}
    cells = zip(*(own[name] for name in columns), strict=True)
    return (row + document.others for row, document in zip(cells, documents, strict=True))


def header_of(columns: Sequence[str], others: Sequence[str]) -> list[str]:
    """A user's column whose name is taken gets the prefix `input_`."""
    header = list(columns)
    for name in others:
        while name.casefold() in map(str.casefold, header):
            name = f"input_{name}"
        header.append(name)
    return header


def tell(file: DocumentFile, *more: str) -> None:
    for message in (*file.notes(), *more):
        note(f"{file.path.name}: {message}")
