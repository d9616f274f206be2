"""Turning a sheet's rows into documents.

`TableRows` first finds which column has which role. It then skips the rows that are empty or
repeat the header, and makes a `Document` of each of the others.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, count
from typing import Any

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.strings import batches, whole_characters
from chisim_cli.files.documents.columns import ONLY_ANSWERS, Columns, cell_text, is_blank, name_key
from chisim_cli.files.documents.document import PARTS, Document
from chisim_cli.files.documents.draws import CHANCE, chance_of, draw_of
from chisim_cli.files.documents.guesses import confidence_in, guess_in
from chisim_cli.files.documents.labels import FLAGS, NONE_APPLIES, is_error, parse_labels
from chisim_cli.files.documents.layout import ACCEPTED, REJECTED, Layout
from chisim_cli.files.markup import visible_text
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.readers.joined import FILE_COLUMN
from chisim_cli.files.sheet import (
    Row,
    Sheet,
    UnsavedFormula,
    labels_in,
    padded,
    text_in,
)

_TITLES = {"title", "subject", "headline", "summary"}
_NO_LABELS = frozenset[str]()
_parse_labels_cached = lru_cache(4096)(parse_labels)  # a label column has few distinct cells


class TableRows:
    """The documents in a sheet. They can be read once, and `notes` is complete after that."""

    def __init__(self, sheet: Sheet, source: Source, columns: Columns) -> None:
        self.kind = sheet.kind
        self.notes = sheet.notes
        self._source = source
        self._columns = columns = sheet.resolve(columns)
        self._may_repeat_header = not sheet.has_fixed_columns
        self._header = header = [cell_text(name) for name in sheet.header]
        top, sheet = sheet.peek()

        guess = _first(columns.positions("guess", header, source))
        guess_confidence = _first(columns.positions("guess_confidence", header, source))
        if guess is None and guess_confidence is not None and not columns.guess_column:
            raise ChisimError("--guess-confidence is that of the guesses: give --guess-column too")
        texts = columns.positions("text", header, source)
        drawn = _sample_position("drawn", draw_of, header, top)
        chance = None if drawn is None else _sample_position("chance", chance_of, header, top)
        verdict = _verdict_position(header, top)
        if verdict is not None and "accept" in header and not columns.label_column:
            columns = replace(columns, label_column=("accept",))  # what Prodigy's user ticked
        wants_labels = columns.labelled or (columns.labelled_if_drawn and drawn is not None)
        labels = []
        if wants_labels:
            labels = columns.positions("label", header, source, _flag_hint(header, top))
        _require_one_role(header, source, texts + labels, [guess, guess_confidence])
        if verdict in texts + labels:  # the user asks for the verdicts themselves
            verdict = None
        self._split = _first(columns.positions("split", header, source))
        self._group = _first(columns.positions("group", header, source))
        id_position = _first(columns.matches("id", header))
        if id_position is not None:
            first_rows, sheet = _peek_at_batch(sheet)
            if not _are_ids(first_rows, len(header), id_position, texts):
                id_position = None

        self.layout = Layout(
            header=header,
            texts=texts,
            labels=labels,
            id=id_position,
            verdict=verdict,
            guess=guess,
            guess_confidence=guess_confidence,
            drawn=drawn,
            chance=chance,
            stamp=_first(columns.matches("stamp", header)),
        )
        self._rows = sheet.rows
        self._other_positions = self.layout.other_positions
        self._n_errors = 0
        self._n_rejected = 0
        if not columns.text_column:
            self.notes += _title_hint(header, texts)
        answers = self.layout.answers
        if wants_labels and answers and guess not in answers and not columns.label_column:
            self.notes.append(ONLY_ANSWERS)

    @property
    def summary(self) -> str:
        """The words that follow the count in "read 20 row(s): text from body; also has date"."""
        layout = self.layout
        used = {*layout.texts, *layout.labels, self._split, self._group, layout.id}
        used |= {layout.drawn, layout.chance, layout.stamp}
        guesses = layout.guess_positions
        used |= {*guesses, *(at for at, name in enumerate(self._header) if name == FILE_COLUMN)}
        parts = {
            "text from": layout.texts,
            "labels from": layout.labels,
            "guesses from": guesses,
            "also has": [at for at in range(len(self._header)) if at not in used],
        }
        return "row(s): " + "; ".join(
            f"{role} {listed(layout.names(positions), 6)}"
            for role, positions in parts.items()
            if positions
        )

    def __iter__(self) -> Iterator[Document]:
        layout = self.layout
        other_roles = self._split, self._group, layout.drawn, layout.guess
        has_other_roles = any(position is not None for position in other_roles)
        is_text_only = len(layout.texts) == 1 and not layout.labels and not has_other_roles
        document_of = self._text_only_document if is_text_only else self._document
        yield from map(document_of, self._document_rows(), count(1))
        if self._n_errors:
            self.notes.append(f"took {self._n_errors:,} error cell(s), such as #N/A, for empty")
        if self._n_rejected:
            self.notes.append(f"{self._n_rejected:,} rejected or ignored row(s) have no label")

    def _document_rows(self) -> Iterator[Row]:
        """Yield the rows that are documents, each at least as wide as the header.

        An empty row is no document, except between the texts of a file with a single column.
        """
        n_columns = len(self._header)
        text_at = self.layout.texts[0]
        # A text that is longer than this is neither an empty cell nor the column's name.
        short = max(len(self._header[text_at].casefold()), len(str(None)))
        has_begun = False
        n_waiting = 0  # the empty rows since the last document
        n_empty = 0
        n_headers = 0
        for row in self._rows:
            if len(row) == n_columns and not n_waiting and len(str(row[text_at]).strip()) > short:
                has_begun = True
                yield row  # as most rows are, without the slower checks below
                continue
            if all(map(is_blank, row)):
                n_waiting += 1
                continue
            if len(row) < n_columns:
                row = padded(row, n_columns)
            if self._repeats_header(row):
                n_headers += 1
                continue
            if n_columns == 1 and has_begun:
                yield from [[""]] * n_waiting
            else:
                n_empty += n_waiting
            n_waiting = 0
            has_begun = True
            yield row
        if n_empty:
            self.notes.append(f"skipped {n_empty:,} empty row(s)")
        if n_headers:
            self.notes.append(f"skipped {n_headers:,} repeat(s) of the header")

    def _repeats_header(self, row: Row) -> bool:
        """Tell whether a row is the header again, as where files were pasted together."""
        text_at = self.layout.texts[0]
        text = row[text_at]
        if not self._may_repeat_header or not isinstance(text, str):
            return False
        if text.strip().casefold() != self._header[text_at].casefold():
            return False
        pairs = zip(row, self._header, strict=False)
        agrees = [name_key(cell) == name.casefold() for cell, name in pairs if not is_blank(cell)]
        return all(agrees) and len(agrees) >= min(2, len(row))

    def _text_only_document(self, row: Row, number: int) -> Document:
        """Return what `_document` would, but sooner, where only one text column is read."""
        text_at = self.layout.texts[0]
        text = row[text_at]
        # Any of these may be a formula, an error such as #N/A, a list or markup.
        if type(text) is not str or not text[:1].isalnum() or "<" in text or "&" in text:
            return self._document(row, number)
        others = (*row[:text_at], *row[text_at + 1 : len(self._header)])
        return Document(whole_characters(text), _NO_LABELS, self._name(row, number), others=others)

    def _document(self, row: Row, number: int) -> Document:
        """Make the document of a row. `number` counts the documents from 1."""
        layout = self.layout
        others = tuple([row[position] for position in self._other_positions])
        row = self._without_errors(row, number)
        texts = (text_in(row[at], self._place(number, at)) for at in layout.texts)
        written = whole_characters("\n".join(filter(None, texts)))
        visible = visible_text(written)
        labels = self._labels(row, number)
        if labels and layout.is_rejected(row):
            labels = _NO_LABELS
            self._n_rejected += 1
        fits_no_label = labels == {NONE_APPLIES} or (not labels and self._has_flags(row))
        confidence_at = layout.guess_confidence
        return Document(
            text=visible,
            markup=None if visible == written else written,
            labels=_NO_LABELS if fits_no_label else labels,
            fits_no_label=fits_no_label,
            name=self._name(row, number),
            part="train" if self._split is None else self._part(row[self._split], number),
            group="" if self._group is None else cell_text(row[self._group]),
            drawn="" if layout.drawn is None else draw_of(row[layout.drawn]),
            chance=0.0 if layout.chance is None else self._chance(row[layout.chance], number),
            others=others,
            guess=_NO_LABELS if layout.guess is None else guess_in(row[layout.guess]),
            guess_confidence=math.nan
            if confidence_at is None
            else confidence_in(row[confidence_at]),
        )

    def _without_errors(self, row: Row, number: int) -> Row:
        """Return the row with each text or label that is an error, such as #N/A, made empty."""
        for at in self.layout.texts + self.layout.labels:
            if isinstance(row[at], UnsavedFormula):
                raise ChisimError(
                    f"{self._source}: row {number} has a formula under {self._header[at]}, but the"
                    " file doesn't hold its result: open it in a spreadsheet program and save it"
                )
            if is_error(row[at]):
                row = [*row[:at], None, *row[at + 1 :]]
                self._n_errors += 1
        return row

    def _name(self, row: Row, number: int) -> str:
        """Return the row's id, or its number if it has none."""
        if self.layout.id is None:
            return str(number)
        return cell_text(row[self.layout.id]) or str(number)

    def _labels(self, row: Row, number: int) -> frozenset[str]:
        """Return the labels in the one label column, or the names of the 0/1 columns with a 1."""
        positions = self.layout.labels
        if not positions:
            return _NO_LABELS
        if len(positions) == 1:
            cell = labels_in(row[positions[0]], self._place(number, positions[0]))
            parse = _parse_labels_cached if isinstance(cell, str) else parse_labels
            return parse(cell, self._columns.label_separator)
        for at in positions:
            if _flag(row[at]) is None:
                raise ChisimError(
                    f"{self._source}: with several label columns each holds 0 or 1, but row"
                    f" {number} has {cell_text(row[at])[:40]!r} under {self._header[at]}"
                )
        return frozenset(self._header[at] for at in positions if _flag(row[at]))

    def _has_flags(self, row: Row) -> bool:
        """Tell whether the labels are 0/1 columns, and somebody has filled in one of them."""
        positions = self.layout.labels
        return len(positions) > 1 and not all(is_blank(row[at]) for at in positions)

    def _part(self, cell: Any, number: int) -> str:
        """Return the part of the split that a cell names."""
        name = name_key(cell)
        if name not in PARTS:
            raise ChisimError(
                f"{self._source}: the split of row {number} is {name[:40]!r},"
                f" not one of {listed(PARTS)}"
            )
        return PARTS[name]

    def _chance(self, cell: Any, number: int) -> float:
        chance = chance_of(cell)
        if chance is None:
            raise ChisimError(
                f"{self._source}: row {number} has {cell_text(cell)[:40]!r} under `{CHANCE}`, which"
                " must be empty, or the row's probability of having been drawn, from 0 to 1"
            )
        return chance

    def _place(self, number: int, position: int) -> str:
        """Name a cell for an error message."""
        return f"{self._source}: the field '{self._header[position]}' of row {number}"


def _first(positions: list[int]) -> int | None:
    return positions[0] if positions else None


def _require_one_role(
    header: list[str], source: Source, others: list[int], of_guesses: list[int | None]
) -> None:
    """Refuse a column of the guesses that was also named as another column."""
    for position in of_guesses:
        if position is not None and (others + of_guesses).count(position) > 1:
            raise ChisimError(
                f"{source}: the column {header[position]} is named for two things. The guesses and"
                " their confidence each need a column of their own, apart from texts and labels"
            )


def _peek_at_batch(sheet: Sheet) -> tuple[list[Row], Sheet]:
    """Do as `Sheet.peek`, with as many rows as a batch holds. A pipe is not waited for so long."""
    if sheet.is_live:
        return sheet.peek()

    def n_characters(row: Row) -> int:
        return sum(len(cell) for cell in row if isinstance(cell, str))

    rows = iter(sheet.rows)
    first = next(batches(rows, size=n_characters), [])
    return first, replace(sheet, rows=chain(first, rows))


def _are_ids(rows: list[Row], n_columns: int, id_position: int, texts: list[int]) -> bool:
    """Tell whether no two texts share an id. One text may come again, as once for each label."""
    full_rows = (padded(row, n_columns) for row in rows)
    distinct = {tuple(cell_text(row[at]) for at in (id_position, *texts)) for row in full_rows}
    ids = [id for id, *_ in distinct if id]
    return len(set(ids)) == len(ids)


def _sample_position(
    role: str, read: Callable[[Any], object], header: list[str], top: list[Row]
) -> int | None:
    """Find the column `drawn` or `chance`, unless it is a user's own, with other values."""
    position = _first(Columns().matches(role, header))
    if position is None:
        return None
    cells = [row[position] for row in top if len(row) > position and row != header]
    is_unfilled = all(is_blank(cell) or read(cell) == 0 for cell in cells)
    return position if is_unfilled or any(map(read, cells)) else None


def _verdict_position(header: list[str], top: list[Row]) -> int | None:
    """Find the column in which Prodigy says whether a row's label was accepted."""
    names = [name.casefold() for name in header]
    if "answer" not in names:
        return None
    position = names.index("answer")
    found = {cell_text(row[position]) for row in top if len(row) > position} - {""}
    return position if found and found <= {ACCEPTED, *REJECTED} else None


def _title_hint(header: list[str], texts: list[int]) -> list[str]:
    """Return a note if a column that is not read seems to hold the documents' titles."""
    titles = [name for at, name in enumerate(header) if at not in texts and name.lower() in _TITLES]
    if not titles:
        return []
    both = f"--text-column '{titles[0]}' --text-column '{header[texts[0]]}'"
    return [f"the column {titles[0]} is not read; to add it, give {both}"]


def _flag_hint(header: list[str], top: list[Row]) -> str:
    """Suggest the options that read 0/1 columns as labels, if the file has several of them."""
    flags = [
        name
        for at, name in enumerate(header)
        if {_flag(row[at]) for row in top if len(row) > at} in ({True, False}, {False})
    ]
    options = " ".join(f"--label-column '{name}'" for name in flags[:20])
    return f" If each 0/1 column is a label, give {options}" if len(flags) > 1 else ""


def _flag(cell: Any) -> bool | None:
    """Read a cell of a 0/1 column. Return None if it holds anything else."""
    return FLAGS.get(name_key(cell))
