"""What a model remembers of its training: which texts it saw, and how it was made.

A model is too sure of a text that it learned from, even if the label was only its own guess. So it
keeps the margins that each such text got from the fold that held it out. Those stand in for its
own margins wherever these would mislead: in confidence, in accuracy and in class shares.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.intervals import Score
from chisim_cli.base.arrays import Array, Csr, Labels, Rows, evenly_spaced
from chisim_cli.features.counts import positions_in
from chisim_cli.features.words import Words
from chisim_cli.files.documents.draws import CHOSEN, RANDOM

GUESSED = "guessed"
# How a text came by its label: from a person, after a draw that is unknown, random or by active
# learning; or as a guess. A model file stores the positions in this tuple.
ORIGINS = ("", RANDOM, CHOSEN, GUESSED)

# The documents that a model's score was measured on.
OF_RANDOM_SAMPLE = "random"
OF_FOLDS = "folds"
OF_TEST_PART = "test"

_MOST_ARCHIVE_MARGINS = 4000  # bounds the texts that each correction of class shares goes through


class HeldOutTexts(NamedTuple):
    """The training texts that a fold held out. Each array has a row for each of them."""

    fingerprints: Array  # sorted
    margins: Array  # texts × classes, from the SVMs of the fold that held the text out
    labels: Labels  # texts × classes; a guessed text has none
    origins: Array  # positions in ORIGINS

    @property
    def drawn(self) -> Array:
        """Return each text's origin by its name."""
        return np.array(ORIGINS, object)[self.origins]


class Recognised(NamedTuple):
    """What a model remembers of some texts. Each array has a truth value for each of them."""

    is_learned: Array  # it may have been trained on the text's label
    is_held_out: Array  # it was, and it has the margins of the fold that held the text out

    @property
    def is_by_heart(self) -> Array:
        """The model's answer to such a text says nothing about how good the model is."""
        return self.is_learned & ~self.is_held_out


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainingMemory:
    """A model's one record of the texts that it was trained on.

    It knows a text by its fingerprint, a hash from which the text cannot be read. The fields are
    for building and saving the record. Other code asks the methods.
    """

    labelled: Array | None  # the labelled texts' fingerprints, sorted; None if they are unknown
    disputed: Array  # the fingerprints of those whose copies were given different labels, sorted
    disputed_votes: Array  # disputed texts × classes: how often each label was given
    held_out: HeldOutTexts
    # Texts × classes, for an even sample of the archive. It has no rows if the held-out texts can
    # serve as such a sample.
    sample_margins: Array

    @classmethod
    def of(
        cls, labelled: Array, votes: Csr, held_out: HeldOutTexts, multilabel: bool
    ) -> "TrainingMemory":
        """Build the record, as yet without `sample_margins`, from arrays in any order.

        `labelled` has the fingerprints of the distinct labelled texts, and `votes` (texts ×
        classes) says how often each was given each label. If `multilabel`, no text is disputed.
        """
        order = np.argsort(labelled)
        has_several_labels = np.diff(votes.indptr)[order] > 1
        disputed = order[:0] if multilabel else order[has_several_labels]
        held_out_order = np.argsort(held_out.fingerprints, kind="stable")
        held_out = HeldOutTexts(*(values[held_out_order] for values in held_out))
        return cls(
            labelled=labelled[order],
            disputed=labelled[disputed],
            disputed_votes=votes[disputed].toarray(),
            held_out=held_out._replace(margins=held_out.margins.astype(np.float16)),
            sample_margins=np.zeros((0, votes.shape[1]), np.float16),
        )

    @property
    def n_labelled(self) -> int | None:
        """Return the number of distinct labelled texts, or None if it is unknown."""
        return None if self.labelled is None else len(self.labelled)

    @property
    def n_held_out_labels(self) -> int:
        """Return the number of held-out texts whose label was given, and not guessed."""
        return int((~self._is_guessed).sum())

    def recognise(self, words: Words) -> Recognised:
        """Say of each text whether the model may have learned its label, and a fold held it out.

        If the labelled texts are unknown, any text may be one. So none passes for unseen.
        """
        fingerprints = words.fingerprints()
        is_learned = np.ones(len(words), bool)
        if self.labelled is not None:
            is_learned = positions_in(self.labelled, fingerprints) >= 0
        has_margins = positions_in(self.held_out.fingerprints, fingerprints) >= 0
        return Recognised(is_learned, is_held_out=is_learned & has_margins)

    def unseen_margins(self, words: Words, margins: Array) -> Array:
        """Return a copy of `margins` in which each held-out text has the margins from its fold."""
        found = self._held_out_rows(words)
        is_held_out = found >= 0
        margins = margins.copy()
        margins[is_held_out] = self.held_out.margins[found[is_held_out]]
        return margins

    def margins_for_confidence(self, words: Words, margins: Array) -> Array:
        """Return `margins` without the certainty that came from learning the model's own guesses.

        A guessed text gets the values of its held-out margins. They are dealt to its classes in
        the order of `margins`, so that its best class stays the same.
        """
        if not self._is_guessed.any():
            return margins
        found = self._held_out_rows(words)
        rows = np.flatnonzero((found >= 0) & self._is_guessed[found])
        best_class_first = np.argsort(-margins[rows], axis=1, kind="stable")
        largest_first = -np.sort(-self.held_out.margins[found[rows]], axis=1)
        margins = margins.copy()
        margins[rows[:, None], best_class_first] = largest_first
        return margins

    def settle_disputes(self, words: Words, probabilities: Array) -> Rows:
        """Set each disputed text's probabilities to the shares of its votes, and return its row.

        `probabilities` is changed in place. The model's own opinion counts as one more vote.
        """
        if not len(self.disputed):
            return np.zeros(0, np.intp)
        positions = positions_in(self.disputed, words.fingerprints())
        rows = np.flatnonzero(positions >= 0)
        votes = self.disputed_votes[positions[rows]] + probabilities[rows]
        probabilities[rows] = votes / votes.sum(axis=1, keepdims=True)
        return rows

    @property
    def archive_margins(self) -> Array:
        """Return the margins of an even sample of the training archive, as if it were unseen."""
        margins = self.sample_margins if len(self.sample_margins) else self.held_out.margins
        return margins[evenly_spaced(len(margins), at_most=_MOST_ARCHIVE_MARGINS)]

    @cached_property
    def _is_guessed(self) -> Array:
        return self.held_out.origins == ORIGINS.index(GUESSED)

    def _held_out_rows(self, words: Words) -> Array:
        """Return each text's row among the held-out texts, or −1 if it has none."""
        return positions_in(self.held_out.fingerprints, words.fingerprints())


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """How a model was made, for the paragraph that a paper's methods section needs.

    The counts are of distinct texts. Whatever is unknown is empty, 0 or None.
    """

    chisim_version: str
    n_random: int  # labelled texts that were drawn at random
    n_chosen: int  # labelled texts that were chosen by active learning
    n_unlabelled: int
    n_guessed: int  # unlabelled texts whose given guess it learned from
    has_class_names: bool
    score: Score | None  # on held-out texts that are representative of the others
    scored_on: str  # OF_RANDOM_SAMPLE, OF_FOLDS or OF_TEST_PART
    held_out_share: float  # of the labelled texts, which a tested model lacked on average
    # The share of its random sample that got no label. Nobody knows how it does on such documents.
    unanswered_share: float = 0.0
