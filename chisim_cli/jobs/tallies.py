"""Add up a model's answers by group, in memory that does not grow with the documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.analysis.intervals import Shares
from chisim_cli.analysis.quantification import Quantifier
from chisim_cli.base.arrays import Array, Csr, Labels, reciprocal
from chisim_cli.base.errors import ChisimError
from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.novelty import FALSE_ALARMS
from chisim_cli.features.archive import TextBatch
from chisim_cli.files.dates import day_part
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.jobs.subsets import MOST_SUBSETS, By, Cells, Subsets, cells_of
from chisim_cli.topics.model import TopicModel

_MOST_VALUES = 100_000  # distinct values of the --by columns that are held in memory
# Some documents look unlike the training ones by chance. They are heeded at three times their usual
# share, and only if there are enough that one or two in a small file do not count.
_UNUSUAL_NOVEL_SHARE = 3 * FALSE_ALARMS
_FEWEST_NOVEL = 5


class BatchAnswers(NamedTuple):
    """A model's answers about a batch. Each array has a row for each text."""

    given: Labels
    probabilities: Array  # as if the model had not learned from the text
    is_held_out: Array  # whether it learned the label and has a held-out answer
    is_known_by_heart: Array  # whether it learned the label and has none
    is_novel: Array  # whether the text is unlike the training documents


def batch_answers(model: TextModel | TopicModel, texts: list[str]) -> BatchAnswers:
    """Apply a classifier or a model of topics to the texts, and return what counting needs."""
    if isinstance(model, TopicModel):
        given = model.strengths(texts) > 0
        never = np.zeros(len(texts), bool)
        return BatchAnswers(
            given, probabilities=given, is_held_out=never, is_known_by_heart=never, is_novel=never
        )
    scored = model.score(TextBatch.of(texts))
    recognised = model.memory.recognise(scored.words)
    return BatchAnswers(
        given=model.decide(scored).predicted,
        probabilities=model.calibration.probabilities(model.unseen_margins(scored)).astype(
            np.float32
        ),
        is_held_out=recognised.is_held_out,
        is_known_by_heart=recognised.is_by_heart,
        is_novel=model.novelty.is_novel(model.novelty_scores(scored)),
    )


class Known(NamedTuple):
    """A document that has a label, or that was drawn at random to get one."""

    labels: frozenset[str] | None  # None if it got no answer
    drawn: str
    chance: float
    probabilities: Array
    is_known_by_heart: bool
    learned_text: str | None  # kept only if the model learned it and has a held-out answer


@dataclass
class Sums:
    """The model's answers about some documents. The arrays have a sum for each class."""

    size: int = 0
    given: Any = 0
    probabilities: Any = 0.0
    n_novel: int = 0  # of the documents that are unlike the training ones
    chances: float = 0.0  # of having been drawn
    weights: float = 0.0  # the inverses of those chances

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.size + other.size,
            self.given + other.given,
            self.probabilities + other.probabilities,
            self.n_novel + other.n_novel,
            self.chances + other.chances,
            self.weights + other.weights,
        )

    @property
    def novel_share(self) -> float:
        """The share of the documents that are unlike the training ones, or 0 if it is as usual."""
        is_unusual = self.n_novel > _UNUSUAL_NOVEL_SHARE * self.size
        return self.n_novel / self.size if is_unusual and self.n_novel >= _FEWEST_NOVEL else 0.0

    def corrected_shares(self, quantifier: Quantifier) -> Shares:
        """Correct the shares for the model's errors on held-out texts.

        Those errors say nothing about documents of another kind, so the intervals allow for such
        documents to be of any class.
        """
        means = self.probabilities / self.size, self.given / self.size
        return quantifier.shares(self.size, *means).widened(self.novel_share)


@dataclass
class Tally:
    """What counting needs of one group of documents."""

    of_all: Sums = field(default_factory=Sums)
    known: list[Known] = field(default_factory=list)  # the rows that are labelled or were drawn
    # All the other rows, by whether they had a chance of being drawn.
    undrawn: Sums = field(default_factory=Sums)
    without_chance: Sums = field(default_factory=Sums)

    def add(self, other: "Tally") -> None:
        self.of_all += other.of_all
        self.known += other.known
        self.undrawn += other.undrawn
        self.without_chance += other.without_chance

    @classmethod
    def sum_of(cls, tallies: Iterable["Tally"]) -> "Tally":
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total


class Tallies:
    """A tally for each distinct value in the columns to count by.

    Which values belong to one group, such as the days of a month, is only known at the end.
    """

    def __init__(self, by: By, positions: list[int]) -> None:
        """Start empty. `positions` locate the --by columns among a document's `others`."""
        self._by = by
        self._positions = positions
        self._by_cells: dict[Cells, Tally] = {}
        self._drops_times = False

    def add(self, documents: Sequence[Document], answers: BatchAnswers) -> None:
        """Add a batch of documents, with the model's answers about them."""
        numbers: dict[Cells, int] = {}
        groups = np.array([numbers.setdefault(x, len(numbers)) for x in self._cells(documents)])
        is_known = np.array([x.is_labelled or x.drawn == RANDOM for x in documents])
        chances = np.array([document.chance for document in documents], float)
        sums_of = partial(_sums_by_group, groups, answers, chances)
        tallies = [
            Tally(of_all=of_all, undrawn=undrawn, without_chance=without_chance)
            for of_all, undrawn, without_chance in zip(
                sums_of(np.ones(len(documents), bool)),
                sums_of(~is_known & (chances > 0)),
                sums_of(~is_known & (chances == 0)),
                strict=True,
            )
        ]
        for row in np.flatnonzero(is_known).tolist():
            document = documents[row]
            known = Known(
                labels=document.labels if document.is_labelled else None,
                drawn=document.drawn,
                chance=document.chance,
                probabilities=answers.probabilities[row].copy(),
                is_known_by_heart=answers.is_known_by_heart[row],
                learned_text=document.text if answers.is_held_out[row] else None,
            )
            tallies[groups[row]].known.append(known)
        self._add_all(zip(numbers, tallies, strict=True))
        if len(self._by_cells) > MOST_SUBSETS and not self._drops_times:
            self._drop_times()
        if len(self._by_cells) > _MOST_VALUES:
            raise ChisimError(
                f"--by {self._by} makes more groups than the limit of {MOST_SUBSETS:,}"
            )

    def _cells(self, documents: Sequence[Document]) -> list[Cells]:
        if not self._positions:
            return [()] * len(documents)
        cells = [cells_of(document, self._positions) for document in documents]
        return list(map(self._without_times, cells)) if self._drops_times else cells

    def _without_times(self, cells: Cells) -> Cells:
        return tuple(day_part(cell, self._by.date_order) for cell in cells)

    def _add_all(self, tallies: Iterable[tuple[Cells, Tally]]) -> None:
        for cells, tally in tallies:
            self._by_cells.setdefault(cells, Tally()).add(tally)

    def _drop_times(self) -> None:
        """Merge the tallies of each day's timestamps, to save memory.

        So many distinct values are probably timestamps, and no period is shorter than a day.
        """
        self._drops_times = True
        by_moment, self._by_cells = self._by_cells, {}
        self._add_all((self._without_times(cells), x) for cells, x in by_moment.items())

    def by_subset(self) -> tuple[Subsets, list[Tally]]:
        """Return the subsets and the tally of each.

        The subsets' `rows` number the distinct values of the columns, not the documents.
        """
        tallies = list(self._by_cells.values())
        sizes = [tally.of_all.size for tally in tallies]
        subsets = Subsets.of(list(self._by_cells), self._by, sizes)
        return subsets, [Tally.sum_of(tallies[i] for i in rows) for rows in subsets.rows.values()]


def _sums_by_group(
    groups: Array, answers: BatchAnswers, chances: Array, is_counted: Array
) -> Iterator[Sums]:
    """Sum the answers of the counted documents in each group. `groups` numbers them from 0."""
    members = Csr((is_counted.astype(int), (groups, np.arange(len(groups)))))
    return map(
        Sums,
        members.sum(axis=1).tolist(),
        members @ answers.given,
        members @ answers.probabilities,
        (members @ answers.is_novel).tolist(),
        (members @ chances).tolist(),
        (members @ reciprocal(chances)).tolist(),
    )
