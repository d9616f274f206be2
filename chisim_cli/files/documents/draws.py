"""The record of how documents were picked for labelling, as a file's columns hold it.

Only a label that was drawn at random says anything about the unlabelled documents. The column
`drawn` says which rows were drawn so, whether or not they got an answer. The column `chance` says
how likely each row was to be drawn, and is empty for a row that came after the last draw.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from chisim_cli.base.arrays import Array
from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import cell_text
from chisim_cli.files.documents.document import Document

DRAWN = "drawn"
CHANCE = "chance"
RANDOM = "random"
CHOSEN = "chosen"  # by the model as worth labelling, so these are the hardest documents

RANDOM_EVERY = 5  # `label --choose` still draws one in so many documents at random
_DEVIATIONS = 4  # the luck of a draw stays within so many standard deviations
_ENOUGH = 30  # with so many random rows, those without a record of their draw are not used


@dataclass
class SampleRecord:
    """What a file says of its random sample, beyond the labels themselves."""

    unanswered: list[Document] = field(default_factory=list)  # drawn at random, but unlabelled
    has_chances: bool = False  # if not, every row is taken to have had the same chance
    _n_without_chance: int = 0
    # These are about the rows that have a chance.
    _n_in_frame: int = 0
    _n_drawn: int = 0
    _n_expected: float = 0.0  # the sum of their chances
    _undrawn_labels: set[frozenset[str]] = field(default_factory=set)  # at most two are kept

    def add(self, document: Document) -> None:
        """Take account of one more document of the file."""
        if document.drawn == RANDOM and not document.is_labelled:
            self.unanswered.append(document)
        if document.chance:
            self.has_chances = True
            self._n_in_frame += 1
            self._n_drawn += document.drawn == RANDOM
            self._n_expected += document.chance
            if not document.drawn and len(self._undrawn_labels) < 2:
                self._undrawn_labels.add(document.labels)
        elif not document.is_labelled:
            self._n_without_chance += 1

    def require_intact(self, name: str) -> None:
        """Refuse a file that was changed since the draw, in a way that would bias an estimate."""
        if not self.has_chances:
            return
        expected = self._n_expected
        by_luck = _DEVIATIONS * math.sqrt(expected * max(1 - expected / self._n_in_frame, 0)) + 2
        if abs(self._n_drawn - expected) > by_luck:
            raise ChisimError(
                f"{name}: the column `{CHANCE}` says that about {expected:,.0f} of its rows were"
                f" drawn, but {self._n_drawn:,} were. Give the whole labelled file, with the rows"
                " of every class, and with the unlabelled rows and their chance too"
            )
        if len(self._undrawn_labels) == 1 and self._n_in_frame > 2 * self._n_drawn:
            [labels] = self._undrawn_labels
            if labels:
                raise ChisimError(
                    f"{name}: every row that was not drawn has the label {';'.join(labels)!r}. If"
                    " that stands for no label, empty those cells"
                )

    @property
    def n_new(self) -> int:
        """The number of unlabelled documents that came after the last draw."""
        return self._n_without_chance if self.has_chances else 0


def sampling_weights(documents: Iterable[Any]) -> Array:
    """Return how many rows of the archive each drawn document stands for."""
    return np.array([1 / (document.chance or 1) for document in documents], float)


def draw_of(cell: Any) -> str:
    """Return RANDOM or CHOSEN, or an empty string for any other cell."""
    word = cell_text(cell).casefold()
    return word if word in (RANDOM, CHOSEN) else ""


def chance_of(cell: Any) -> float | None:
    """Read a probability as spreadsheets save it. An empty cell is 0, and any other is None."""
    text = cell_text(cell).replace(",", ".") or "0"
    try:
        chance = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return chance if 0 <= chance <= 1 else None


def is_representative(drawn: Sequence[str] | Array) -> Array:
    """Return a mask of the labelled rows on which a model's score is a fair estimate.

    These are the rows drawn at random. While there are few of those, the rows without a record
    count too. A chosen row never does.
    """
    draws = np.asarray(drawn, object)
    is_random = draws == RANDOM
    is_unknown = draws == ""
    if is_random.sum() >= min(_ENOUGH, is_unknown.sum()):
        return is_random
    return is_random | is_unknown


def as_random_sample(document: Document) -> Document:
    """Mark a labelled document as drawn at random, which is what `--random-sample` asserts."""
    if not document.is_labelled:
        return document
    if document.drawn == CHOSEN:
        raise ChisimError(
            f"--random-sample: the column `{DRAWN}` says that document {document.name} was chosen."
            " Leave the option out, and the rows marked `random` are the sample"
        )
    return replace(document, drawn=RANDOM)
