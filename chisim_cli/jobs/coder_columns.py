"""`agree --coder-column`: read several coders' answers from the columns of one file.

Any column may be an LLM's, so all are read as guesses are. What two columns both say is a class as
it stands. Any other answer names one of those, or is a class if it is short and no refusal.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from chisim_cli.base.errors import ChisimError, listed, nearest_name
from chisim_cli.base.strings import shortened, squeeze
from chisim_cli.files.documents.columns import Columns, MissingColumnError, name_key
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.guesses import (
    Guess,
    GuessMatcher,
    classes_among,
    guess_in,
    guess_key,
)
from chisim_cli.files.documents.labels import NONE_APPLIES, label_form, parse_labels
from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.reading import Reading, print_notes

Coding = list[frozenset[str] | None]  # one coder's labels for each document; None if not coded

_FLAG = "--coder-column"
_SHOWN = 3  # answers that a message quotes


class Coded(NamedTuple):
    """Documents, with each coder's name and answers."""

    documents: list[Document]
    names: list[str]
    codings: list[Coding]


def read_coder_columns(source: Source, reading: Reading, columns: tuple[str, ...]) -> Coded:
    """Return the rows that have an answer in any of the columns. The file needs no texts."""
    documents, names, cells = _read_cells(source, reading, columns)
    separator = reading.label_separator
    answers = [[_answer_in(cell, separator) for cell in own] for own in cells]
    multilabel = bool(separator) or any(len(x) > 1 for own in answers for x in own)
    match = GuessMatcher(_classes_of(answers, separator), multilabel, separator)
    codings = []
    for name, own in zip(names, answers, strict=True):
        coding: Coding = [Guess() if x == {NONE_APPLIES} else match(x) or None for x in own]
        _report_unread(source, name, own, coding)
        codings.append(coding)
    _require_shared_classes(source, names, codings)
    rows = [row for row in range(len(documents)) if any(x[row] is not None for x in codings)]
    return Coded([documents[row] for row in rows], names, [[x[r] for r in rows] for x in codings])


def _read_cells(
    source: Source, reading: Reading, columns: tuple[str, ...]
) -> tuple[list[Document], list[str], list[list[Any]]]:
    """Return the documents, the columns' names, and each column's cells."""
    if reading.label_column:
        raise ChisimError(f"{_FLAG} names the columns of the labels, so leave out --label-column")
    options = replace(reading.columns(), label_column=columns)  # these help to find the header
    has_texts = True
    try:
        file = DocumentFile(source, options)
    except MissingColumnError as error:
        if reading.text_column or options.matches("text", error.header):
            raise
        # A reader needs a column of texts, so a coder's stands in for it.
        has_texts = False
        stand_in = [*options.matches("label", error.header), 0][0]
        file = DocumentFile(source, replace(options, text_column=(str(stand_in + 1),)))
    positions = [_position_of(column, file.layout.header, source) for column in columns]
    if len(set(positions)) < len(positions):
        raise ChisimError(f"{_FLAG} names one column twice")
    documents = list(file)
    rows = list(map(file.layout.row, documents))
    if has_texts:
        print_notes(source, file.notes())
    else:
        documents = [replace(document, text="", markup=None) for document in documents]
    return documents, file.layout.names(positions), [[x[at] for x in rows] for at in positions]


def _position_of(column: str, header: list[str], source: Source) -> int:
    try:
        [position] = Columns(label_column=(column,)).positions("label", header, source)
    except MissingColumnError as error:
        several = name_key(column) in map(name_key, header)
        problem = (
            f"several columns '{column}': give a number"
            if several
            else f"no column '{column}'; {nearest_name(column, header)}"
        )
        raise ChisimError(f"{_FLAG}: {source} has {problem}") from error
    return position


def _answer_in(cell: Any, separator: str | None) -> Guess:
    written = guess_in(cell)
    return parse_labels(cell, separator) if written and separator else written


def _classes_of(answers: list[list[Guess]], separator: str | None) -> list[str]:
    uses = Counter(written for own in answers for answer in own for written in answer)
    del uses[NONE_APPLIES], uses["NA"]  # the second is what R writes for an empty cell
    columns = Counter(form for own in answers for form in set(map(label_form, Guess().union(*own))))
    shared: dict[str, str] = {}
    for written in sorted(uses, key=lambda x: (-uses[x], x)):
        if columns[label_form(written)] > 1:
            shared.setdefault(guess_key(written) or written, squeeze(written))
    match = GuessMatcher(shared.values(), multilabel=False, separator=None)
    others = Counter({x: count for x, count in uses.items() if not match(Guess({x}))})
    new = classes_among(others, separator, fewest_uses=1)
    return [*shared.values(), *(name for name in new if guess_key(name) not in shared)]


def _report_unread(source: Source, name: str, answers: list[Guess], coding: Coding) -> None:
    if not any(answers):
        raise ChisimError(f"{source}: the column {name} is empty")
    pairs = zip(answers, coding, strict=True)
    if unread := Counter(";".join(sorted(x)) for x, labels in pairs if x and labels is None):
        missing = f"{unread.total():,} answer(s) under {name} name no class, and count as missing"
        print_notes(source, [f"{missing}, such as {_commonest(unread)}"])


def _require_shared_classes(source: Source, names: Sequence[str], codings: list[Coding]) -> None:
    """Refuse a column that has other names for the classes, as it would never seem to agree."""
    used = [Counter(x for labels in coding for x in labels or ()) for coding in codings]
    for name, own in zip(names, used, strict=True):
        others = sum((x for x in used if x is not own), Counter[str]())
        if own and others and not own & others:
            raise ChisimError(
                f"{source}: the column {name} has no class in common with the others. It has"
                f" {_commonest(own)}, and they have {_commonest(others)}."
                " Write them with the same names"
            )


def _commonest(answers: Counter[str]) -> str:
    return listed(repr(shortened(squeeze(x), 45)) for x, _ in answers.most_common(_SHOWN))
