"""A sheet's rows as documents."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from chisim_cli.corpora.columns import Columns, cell_text, is_blank
from chisim_cli.corpora.documents import PARTS, Document, whole_characters
from chisim_cli.corpora.labels import FLAGS, parse_labels
from chisim_cli.corpora.sheet import HEADER_ROWS, Row, Sheet
from chisim_cli.errors import ChisimError, listed

_TITLES = {"title", "subject", "headline", "summary"}
_remembered_labels = lru_cache(4096)(parse_labels)


class TableRows:
    def __init__(self, sheet: Sheet, path: Path, columns: Columns) -> None:
        if sheet.is_fixed:
            columns = replace(columns, text_column=(), label_column=())
        rows = iter(sheet.rows)
        self._has_header = not sheet.is_fixed
        top = list(islice(rows, HEADER_ROWS))
        self._path = path
        self._columns = columns
        self._rows = chain(top, rows)
        self._header = header = [cell_text(name) for name in sheet.header]
        self._texts = columns.positions("text", header, path)
        self._labels = (
            columns.positions("label", header, path, self._flag_hint(top))
            if columns.labelled
            else []
        )
        self._split, self._group = (columns.positions(x, header, path) for x in ("split", "group"))
        self._id = columns.matches("id", header)[:1]
        # Several text columns are joined, so each is also kept as it was.
        self._others = [i for i in range(len(header)) if [i] != self._texts]
        self.other_columns = [header[i] for i in self._others]
        self.notes = list(sheet.notes)
        if not columns.text_column and (
            titles := [
                x for i, x in enumerate(header) if x.lower() in _TITLES and i not in self._texts
            ]
        ):
            both = " ".join(f"--text-column '{x}'" for x in (titles[0], header[self._texts[0]]))
            self.notes.append(f"the column {titles[0]} is not read; to add it, give {both}")

    def roles(self) -> str:
        def names(positions: list[int]) -> str:
            return listed((self._header[i] for i in positions), 6)

        used = self._texts + self._labels + self._split + self._group + self._id
        unused = [i for i in range(len(self._header)) if i not in used]
        parts = {"text from": self._texts, "labels from": self._labels, "not used:": unused}
        return "; ".join(f"{role} {names(at)}" for role, at in parts.items() if at)

    def __iter__(self) -> Iterator[Document]:
        """An empty row is no document, but between the texts of a single column it is one."""
        size = len(self._header)
        folded = [name.casefold() for name in self._header]
        number = empty = waiting = headers = 0
        for row in self._rows:
            if all(map(is_blank, row)):
                waiting += 1
                continue
            row = [*row, *[None] * (size - len(row))]
            if self._is_header(row, folded):  # it comes again where files were joined
                headers += 1
                continue
            kept = waiting if size == 1 and number else 0
            for cells in [*[[""]] * kept, row]:
                yield self._document(cells, number := number + 1)
            empty = empty + waiting - kept
            waiting = 0
        self.notes += [f"skipped {empty:,} empty row(s)"] * bool(empty)
        self.notes += [f"skipped {headers:,} repeat(s) of the header"] * bool(headers)

    def _is_header(self, row: Row, folded: list[str]) -> bool:
        at = self._texts[0]
        return (
            self._has_header
            and isinstance(row[at], str)
            and row[at].strip().casefold() == folded[at]
            and all(
                is_blank(x) or cell_text(x).casefold() == name
                for x, name in zip(row, folded, strict=False)
            )
            and sum(not is_blank(x) for x in row) >= min(2, len(row))
        )

    def _document(self, row: Row, number: int) -> Document:
        texts = [str(row[i]) for i in self._texts if not is_blank(row[i])]
        return Document(
            whole_characters("\n".join(texts)),
            self._labels_of(row, number),
            (self._id and cell_text(row[self._id[0]])) or str(number),
            self._part(row[self._split[0]], number) if self._split else "train",
            cell_text(row[self._group[0]]) if self._group else "",
            tuple([row[i] for i in self._others]),
        )

    def _labels_of(self, row: Row, number: int) -> frozenset[str]:
        if len(self._labels) < 2:
            cell = row[self._labels[0]] if self._labels else ""
            parse = _remembered_labels if isinstance(cell, str) else parse_labels
            return parse(cell, self._columns.label_separator)
        for i in self._labels:
            if _flag(row[i]) is None:
                raise ChisimError(
                    f"{self._path}: with several label columns each holds 0 or 1, but row {number}"
                    f" has {cell_text(row[i])[:40]!r} under {self._header[i]}"
                )
        return frozenset(self._header[i] for i in self._labels if _flag(row[i]))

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


def _flag(cell: Any) -> bool | None:
    return FLAGS.get(cell_text(cell).casefold())
