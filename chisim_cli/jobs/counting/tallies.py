"""Sums of a model's answers by group, which take no more memory for more documents."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.arrays import Array, Csr, Labels
from chisim_cli.classifier.model import TextModel
from chisim_cli.errors import ChisimError
from chisim_cli.features.batch import TextBatch
from chisim_cli.files.dates import day_part
from chisim_cli.files.documents.document import Document
from chisim_cli.jobs.answers.subsets import MOST_SUBSETS, By, Subsets, hashable
from chisim_cli.topics.model import TopicModel

_MOST_DAYS = 100_000


class Judged(NamedTuple):
    """What counting needs of a batch. Each has a row for each text."""

    given: Labels
    probabilities: Array  # as if the model had not learned from the text
    is_known_by_heart: Array  # where it cannot act so
    is_novel: Array


def judge(model: TextModel | TopicModel, texts: list[str]) -> Judged:
    if isinstance(model, TopicModel):
        given = model.strengths(texts) > 0
        return Judged(given, given, *np.zeros((2, len(texts)), bool))
    scored = model.score(TextBatch.of(texts))
    return Judged(
        given=model.decide(scored).chosen,
        probabilities=model.calibration.probabilities(model.unseen_margins(scored)).astype(
            np.float32
        ),
        is_known_by_heart=model.knows_by_heart(scored.words),
        is_novel=model.novelty.is_novel(model.novelty_scores(scored)),
    )


class Labelled(NamedTuple):
    """A document that came with labels."""

    labels: frozenset[str]
    drawn: str
    probabilities: Array
    is_known_by_heart: bool


@dataclass
class Tally:
    """Of one group. The arrays are sums over its documents, for each class."""

    size: int = 0
    given: Any = 0
    probabilities: Any = 0.0
    labelled: list[Labelled] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.size += other.size
        self.given = self.given + other.given
        self.probabilities = self.probabilities + other.probabilities
        self.labelled += other.labelled

    @classmethod
    def sum_of(cls, tallies: Iterable["Tally"]) -> "Tally":
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total


class Tallies:
    """One for each value in the column to count by. Only at the end is it known which are one."""

    def __init__(self, by: By, position: int | None) -> None:
        """`position` is that of the column, among a document's `others`."""
        self.n_novel = 0
        self._by = by
        self._position = position
        self._by_cell: dict[Hashable, Tally] = {}
        self._drops_times = False

    def add(self, documents: Sequence[Document], judged: Judged) -> None:
        self.n_novel += int(judged.is_novel.sum())
        numbers: dict[Hashable, int] = {}
        groups = [numbers.setdefault(cell, len(numbers)) for cell in self._cells(documents)]
        members = Csr((np.ones(len(groups), int), (groups, np.arange(len(groups)))))
        sums = members.sum(axis=1).tolist(), members @ judged.given, members @ judged.probabilities
        tallies = [Tally(*own) for own in zip(*sums, strict=True)]
        for row, document in enumerate(documents):
            if document.is_labelled:
                answers = judged.probabilities[row].copy(), judged.is_known_by_heart[row]
                tallies[groups[row]].labelled.append(
                    Labelled(document.labels, document.drawn, *answers)
                )
        self._add_all(zip(numbers, tallies, strict=True))
        if len(self._by_cell) > MOST_SUBSETS and not self._drops_times:
            self._drop_times()
        if len(self._by_cell) > _MOST_DAYS:
            raise ChisimError(
                f"--by {self._by.by} makes more groups than the limit of {MOST_SUBSETS:,}"
            )

    def _cells(self, documents: Sequence[Document]) -> list[Hashable]:
        if self._position is None:
            return [None] * len(documents)
        cells = [hashable(document.others[self._position]) for document in documents]
        return [day_part(x, self._by.date_order) for x in cells] if self._drops_times else cells

    def _add_all(self, tallies: Iterable[tuple[Hashable, Tally]]) -> None:
        for cell, tally in tallies:
            self._by_cell.setdefault(cell, Tally()).add(tally)

    def _drop_times(self) -> None:
        """So many values can only be moments, and no period is shorter than a day."""
        self._drops_times = True
        by_moment, self._by_cell = self._by_cell, {}
        self._add_all((day_part(cell, self._by.date_order), x) for cell, x in by_moment.items())

    def by_subset(self) -> tuple[Subsets, list[Tally]]:
        """The subsets' rows are not those of documents."""
        tallies = list(self._by_cell.values())
        subsets = Subsets({"": np.arange(len(tallies))})
        if self._position is not None:
            subsets = Subsets.of(list(self._by_cell), self._by, [tally.size for tally in tallies])
        return subsets, [Tally.sum_of(tallies[i] for i in rows) for rows in subsets.rows.values()]
