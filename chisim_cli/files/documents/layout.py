"""Where a file has its texts and labels, so that its rows can be written back with new labels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import answer_positions
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.labels import label_cell

# Prodigy's verdicts on a row's label.
ACCEPTED = "accept"
REJECTED = ("reject", "ignore")


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A file's header, and the position from 0 of the columns in each role."""

    header: list[str]
    texts: list[int]
    labels: list[int]  # the label column, or several 0/1 columns; empty if there is none
    id: int | None = None
    verdict: int | None = None  # Prodigy's column `answer`
    guess: int | None = None
    guess_confidence: int | None = None
    # The columns that `chisim label` adds.
    drawn: int | None = None
    chance: int | None = None
    stamp: int | None = None

    @cached_property
    def answers(self) -> list[int]:
        """The positions of a model's answers, in a file that `predict` wrote."""
        return answer_positions(self.header)

    @property
    def text(self) -> int | None:
        """The position of the text column, or None if several are joined.

        Joined columns cannot be told apart again, so each is also kept in `Document.others`.
        """
        return self.texts[0] if len(self.texts) == 1 else None

    @property
    def guess_positions(self) -> list[int]:
        """The positions of the guesses and of their confidence, as far as the file has them."""
        return [at for at in (self.guess, self.guess_confidence) if at is not None]

    def names(self, positions: list[int]) -> list[str]:
        return [self.header[position] for position in positions]

    def is_rejected(self, row: Sequence[Any]) -> bool:
        """Tell whether Prodigy's user rejected or ignored the row's label."""
        return self.verdict is not None and row[self.verdict] in REJECTED

    @property
    def other_positions(self) -> list[int]:
        """The positions of the cells that `Document.others` holds."""
        return [position for position in range(len(self.header)) if position != self.text]

    def without_labels(self, cells: Sequence[Any]) -> tuple[Any, ...]:
        """Take labels, answers, guesses and the record of draws out of a document's `others`."""
        left_out = {*self.labels, *self.answers, self.drawn, self.chance, self.stamp}
        left_out.update(self.guess_positions)
        pairs = zip(self.other_positions, cells, strict=True)
        return tuple(cell for position, cell in pairs if position not in left_out)

    def with_column(self, name: str) -> "Layout":
        """Return the layout with a last column of that name, unless it has such a column."""
        return self if name in self.header else replace(self, header=[*self.header, name])

    def row(self, document: Document) -> list[Any]:
        """Return the document's cells, as the file had them."""
        cells = list(document.others)
        if self.text is not None:
            cells.insert(self.text, document.as_written)
        return cells + [None] * (len(self.header) - len(cells))

    def relabelled(
        self, document: Document, labels: Collection[str], separator: str | None
    ) -> list[Any]:
        """Return the document's cells with new labels, which the same options will read back."""
        cells = self.row(document)
        if self.verdict is not None:
            cells[self.verdict] = ACCEPTED
        if len(self.labels) > 1:
            for label in set(labels).difference(self.header[i] for i in self.labels):
                raise ChisimError(f"there is no 0/1 column for the label '{label}'")
            for position in self.labels:
                cells[position] = int(self.header[position] in labels)
        else:
            cells[self.labels[0]] = label_cell(labels, separator)
        return cells
