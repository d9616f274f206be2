"""A sheet's rows as documents."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, count, islice
from typing import Any

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.strings import batches, whole_characters
from chisim_cli.files.documents.columns import ONLY_ANSWERS, Columns, cell_text, is_blank
from chisim_cli.files.documents.document import PARTS, Document
from chisim_cli.files.documents.draws import CHANCE, chance_of, draw_of
from chisim_cli.files.documents.labels import FLAGS, NONE_APPLIES, is_error, parse_labels
from chisim_cli.files.documents.layout import ACCEPTED, REJECTED, Layout
from chisim_cli.files.markup import visible_text
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import (
    HEADER_ROWS,
    Row,
    Sheet,
    UnsavedFormula,
    labels_in,
    padded,
    text_in,
)

_TITLES = {"title", "subject", "headline", "summary"}
_NONE = frozenset[str]()
_SAYS_NONE = {NONE_APPLIES}
_remembered_labels = lru_cache(4096)(parse_labels)


class TableRows:
    def __init__(self, sheet: Sheet, path: Source, columns: Columns) -> None:
        if sheet.is_fixed:
            columns = replace(columns, text_column=(), label_column=())
        columns = columns.for_sheet(sheet.usual, sheet.aliases)
        top, sheet = sheet.peeked()
        self.kind = sheet.kind
        header = [cell_text(name) for name in sheet.header]
        self._path = path
        self._columns = columns
        self._rows = sheet.rows
        self._header = header
        self._has_header = not sheet.is_fixed

        # The positions of the columns in each role.
        self._texts = columns.positions("text", header, path)
        self._labels = []
        verdict = _verdict_position(header, top)
        if verdict is not None and "accept" in header and not columns.label_column:
            columns = replace(columns, label_column=("accept",))  # what Prodigy's user ticked
        self._drawn = _record_positions("drawn", draw_of, header, top)
        self._chance = _record_positions("chance", chance_of, header, top) if self._drawn else []
        wants_labels = columns.labelled or bool(columns.labelled_if_drawn and self._drawn)
        if wants_labels:
            self._labels = columns.positions("label", header, path, self._flag_hint(top))
        self._split = columns.positions("split", header, path)
        self._group = columns.positions("group", header, path)
        self._read = self._texts + self._labels
        if verdict in self._read:  # the user asks for the verdicts themselves
            verdict = None
        self._n_errors = 0
        self._n_rejected = 0
        self._id = self._id_position(sheet.is_live)
        self.layout = Layout(
            header=header,
            texts=self._texts,
            labels=self._labels,
            id=self._id[0] if self._id else None,
            verdict=verdict,
            drawn=self._drawn[0] if self._drawn else None,
            chance=self._chance[0] if self._chance else None,
            stamp=next(iter(columns.matches("stamp", header)), None),
        )
        self._others = self.layout.other_positions
        self.notes = sheet.notes
        self.notes += self._title_hint()
        if wants_labels and self.layout.answers and not columns.label_column:
            self.notes.append(ONLY_ANSWERS)

    def _id_position(self, is_live: bool) -> list[int]:
        """Of the column that names the documents, if it tells the first rows apart."""
        found = self._columns.matches("id", self._header)[:1]
        if not found:
            return []
        rows = iter(self._rows)
        if is_live:
            first = list(islice(rows, HEADER_ROWS))
        else:
            first = next(
                batches(rows, size=lambda row: sum(len(x) for x in row if isinstance(x, str))), []
            )
        self._rows = chain(first, rows)
        # A text may come again under its own id, as once for each of its labels.
        cells = (padded(row, len(self._header)) for row in first)
        named = {tuple(cell_text(row[i]) for i in (*found, *self._texts)) for row in cells}
        ids = [id for id, *_ in named if id]
        return found if len(set(ids)) == len(ids) else []

    def _title_hint(self) -> list[str]:
        """A note, if a column looks like the documents' titles and is not read."""
        unread = [name for i, name in enumerate(self._header) if i not in self._texts]
        titles = [name for name in unread if name.lower() in _TITLES]
        if self._columns.text_column or not titles:
            return []
        both = f"--text-column '{titles[0]}' --text-column '{self._header[self._texts[0]]}'"
        return [f"the column {titles[0]} is not read; to add it, give {both}"]

    @property
    def what(self) -> str:
        def names(positions: list[int]) -> str:
            return listed((self._header[i] for i in positions), 6)

        record = [self.layout.drawn, self.layout.chance, self.layout.stamp]
        used = [*self._texts, *self._labels, *self._split, *self._group, *self._id, *record]
        unused = [i for i in range(len(self._header)) if i not in used]
        parts = {"text from": self._texts, "labels from": self._labels, "not used:": unused}
        return "row(s): " + "; ".join(f"{role} {names(at)}" for role, at in parts.items() if at)

    def __iter__(self) -> Iterator[Document]:
        is_plain = not (
            self._labels or self._split or self._group or self._drawn or self._texts[1:]
        )
        document_of = self._plain_document if is_plain else self._document
        yield from map(document_of, self._document_rows(), count(1))
        if self._n_errors:
            self.notes.append(f"took {self._n_errors:,} error cell(s), such as #N/A, for empty")
        if self._n_rejected:
            self.notes.append(f"{self._n_rejected:,} rejected or ignored row(s) have no label")

    def _values(self, row: Row, number: int) -> Row:
        """The row without the errors of formulas in its texts and labels."""
        for i in self._read:
            if isinstance(row[i], UnsavedFormula):
                raise ChisimError(
                    f"{self._path}: row {number} has a formula under {self._header[i]}, but the"
                    " file doesn't hold its result: open it in a spreadsheet program and save it"
                )
            if is_error(row[i]):
                row = [*row[:i], None, *row[i + 1 :]]
                self._n_errors += 1
        return row

    def _document_rows(self) -> Iterator[Row]:
        """An empty row is no document, but between the texts of a single column it is one."""
        size = len(self._header)
        folded = [name.casefold() for name in self._header]
        text_at = self._texts[0]
        longest_name = max(len(folded[text_at]), len("None"))
        has_begun = False
        empty_run = 0
        empty_rows = 0
        headers = 0
        for row in self._rows:
            # Most rows show at once that they are documents. No header's name is so long.
            if len(row) == size and not empty_run and len(str(row[text_at]).strip()) > longest_name:
                has_begun = True
                yield row
                continue
            if all(map(is_blank, row)):
                empty_run += 1
                continue
            if len(row) < size:
                row = padded(row, size)
            if self._is_header(row, folded):  # it comes again where files were joined
                headers += 1
                continue
            if size == 1 and has_begun:
                yield from [[""]] * empty_run
            else:
                empty_rows += empty_run
            empty_run = 0
            has_begun = True
            yield row
        if empty_rows:
            self.notes.append(f"skipped {empty_rows:,} empty row(s)")
        if headers:
            self.notes.append(f"skipped {headers:,} repeat(s) of the header")

    def _is_header(self, row: Row, folded: list[str]) -> bool:
        """`folded` is the header in lower case."""
        text = row[self._texts[0]]
        if not self._has_header or not isinstance(text, str):
            return False
        if text.strip().casefold() != folded[self._texts[0]]:
            return False
        filled = [
            (cell, name) for cell, name in zip(row, folded, strict=False) if not is_blank(cell)
        ]
        all_match = all(cell_text(cell).casefold() == name for cell, name in filled)
        return all_match and len(filled) >= min(2, len(row))

    def _plain_document(self, row: Row, number: int) -> Document:
        """The same as `_document`, but quicker, for a row of one ordinary text and no labels."""
        at = self._texts[0]
        text = row[at]
        if type(text) is not str or not text[:1].isalnum() or "<" in text or "&" in text:
            return self._document(row, number)
        name = (self._id and cell_text(row[self._id[0]])) or str(number)
        others = (*row[:at], *row[at + 1 : len(self._header)])
        return Document(
            text if text.isascii() else whole_characters(text), _NONE, name, others=others
        )

    def _document(self, row: Row, number: int) -> Document:
        others = tuple([row[i] for i in self._others])
        row = self._values(row, number)
        cells = (text_in(row[i], self._place(number, i)) for i in self._texts)
        texts = list(filter(None, cells))
        id = cell_text(row[self._id[0]]) if self._id else ""
        written = whole_characters("\n".join(texts))
        visible = visible_text(written)
        labels = self._labels_of(row, number)
        if labels and self.layout.is_rejected(row):
            labels = frozenset()
            self._n_rejected += 1
        has_only_zeros = len(self._labels) > 1 and not labels and self._has_flags(row)
        fits_no_label = has_only_zeros or labels == _SAYS_NONE
        return Document(
            text=visible,
            markup=None if visible == written else written,
            labels=_NONE if fits_no_label else labels,
            fits_no_label=fits_no_label,
            name=id or str(number),
            part=self._part(row[self._split[0]], number) if self._split else "train",
            group=cell_text(row[self._group[0]]) if self._group else "",
            drawn=draw_of(row[self._drawn[0]]) if self._drawn else "",
            chance=self._chance_of(row[self._chance[0]], number) if self._chance else 0.0,
            others=others,
        )

    def _chance_of(self, cell: Any, number: int) -> float:
        chance = chance_of(cell)
        if chance is None:
            raise ChisimError(
                f"{self._path}: row {number} has {cell_text(cell)[:40]!r} under `{CHANCE}`, which"
                " must be empty, or the row's probability of having been drawn, from 0 to 1"
            )
        return chance

    def _labels_of(self, row: Row, number: int) -> frozenset[str]:
        if len(self._labels) < 2:
            cell = ""
            if self._labels:
                cell = labels_in(row[self._labels[0]], self._place(number, self._labels[0]))
            parse = _remembered_labels if isinstance(cell, str) else parse_labels
            return parse(cell, self._columns.label_separator)
        for i in self._labels:
            if _flag(row[i]) is None:
                raise ChisimError(
                    f"{self._path}: with several label columns each holds 0 or 1, but row {number}"
                    f" has {cell_text(row[i])[:40]!r} under {self._header[i]}"
                )
        return frozenset(self._header[i] for i in self._labels if _flag(row[i]))

    def _place(self, number: int, position: int) -> str:
        return f"{self._path}: the field '{self._header[position]}' of row {number}"

    def _has_flags(self, row: Row) -> bool:
        return not all(is_blank(row[i]) for i in self._labels)

    def _part(self, cell: Any, number: int) -> str:
        name = cell_text(cell).casefold()
        if name not in PARTS:
            raise ChisimError(
                f"{self._path}: the split of row {number} is {name[:40]!r},"
                f" not one of {listed(PARTS)}"
            )
        return PARTS[name]

    def _flag_hint(self, top: list[Row]) -> str:
        flags = [
            name
            for i, name in enumerate(self._header)
            if {_flag(row[i]) for row in top if len(row) > i} in ({True, False}, {False})
        ]
        options = " ".join(f"--label-column '{name}'" for name in flags[:20])
        return f" If each 0/1 column is a label, give {options}" if len(flags) > 1 else ""


def _record_positions(
    role: str, read: Callable[[Any], object], header: list[str], top: list[Row]
) -> list[int]:
    """Find the column `drawn` or `chance`, unless it is a user's own, with other values."""
    for position in Columns().matches(role, header)[:1]:
        cells = [row[position] for row in top if len(row) > position and row != header]
        if any(map(read, cells)) or all(is_blank(cell) or read(cell) == 0 for cell in cells):
            return [position]
    return []


def _verdict_position(header: list[str], top: list[Row]) -> int | None:
    """Of the column in which Prodigy says whether a row's label was accepted."""
    names = [name.casefold() for name in header]
    if "answer" not in names:
        return None
    position = names.index("answer")
    found = {cell_text(row[position]) for row in top if len(row) > position} - {""}
    return position if found and found <= {ACCEPTED, *REJECTED} else None


def _flag(cell: Any) -> bool | None:
    return FLAGS.get(cell_text(cell).casefold())
