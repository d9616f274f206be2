"""What a model remembers of its labelled texts: which they were, and which were disputed.

The margins that a model's texts got from the fold that held them out.

A model is too sure of a text that it learned from, even if only as a guess. These margins stand in
for its own wherever that would mislead: in confidence, in accuracy and in class shares.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chisim_cli.analysis.intervals import Score
from chisim_cli.base.arrays import Array, Csr, Labels, Rows
from chisim_cli.features.words import Words, positions_in
from chisim_cli.files.documents.draws import CHOSEN, RANDOM

GUESSED = "guessed"
KINDS = ("", RANDOM, CHOSEN, GUESSED)  # a model file has their positions

# The documents that a score is of.
OF_RANDOM_SAMPLE = "random"
OF_FOLDS = "folds"
OF_TEST_PART = "test"


@dataclass(frozen=True, eq=False, kw_only=True)
class KnownTexts:
    """It holds fingerprints, from which no text can be read."""

    is_recorded: bool = True  # or else the arrays are empty, whatever it learned from
    fingerprints: Array  # sorted
    disputed: Array  # those of the texts that were given different labels, sorted
    votes: Array  # disputed texts × classes: how often each label was given

    @classmethod
    def of(cls, fingerprints: Array, votes: Csr, multilabel: bool) -> "KnownTexts":
        """From the distinct labelled texts. With several labels a document, none is disputed."""
        order = np.argsort(fingerprints)
        disputed = order[:0] if multilabel else order[np.diff(votes.indptr)[order] > 1]
        return cls(
            fingerprints=fingerprints[order],
            disputed=fingerprints[disputed],
            votes=votes[disputed].toarray(),
        )

    def were_seen(self, words: Words) -> Array:
        return positions_in(self.fingerprints, words.fingerprints()) >= 0

    def settle(self, words: Words, probabilities: Array) -> Rows:
        """Give each disputed text the shares of its labels, in place. Returns the rows changed.

        The model's own opinion counts as one more vote.
        """
        if not len(self.disputed):
            return np.zeros(0, np.intp)
        positions = positions_in(self.disputed, words.fingerprints())
        rows = np.flatnonzero(positions >= 0)
        votes = self.votes[positions[rows]] + probabilities[rows]
        probabilities[rows] = votes / votes.sum(axis=1, keepdims=True)
        return rows


@dataclass(frozen=True, eq=False, kw_only=True)
class HeldOutTexts:
    """Each array has a row for each text."""

    fingerprints: Array  # sorted
    margins: Array  # texts × classes, in 16 bits
    labels: Labels  # none for a guessed text
    kinds: Array  # positions in KINDS

    @classmethod
    def of(
        cls, fingerprints: Array, margins: Array, labels: Labels, drawn: Array
    ) -> "HeldOutTexts":
        """`drawn` has one of KINDS for each text."""
        order = np.argsort(fingerprints, kind="stable")
        return cls(
            fingerprints=fingerprints[order],
            margins=margins[order].astype(np.float16),
            labels=labels[order],
            kinds=np.array([KINDS.index(kind) for kind in drawn[order]], np.uint8),
        )

    @property
    def drawn(self) -> Array:
        return np.array(KINDS, object)[self.kinds]

    @cached_property
    def is_guessed(self) -> Array:
        return self.kinds == KINDS.index(GUESSED)

    @property
    def has_guesses(self) -> bool:
        return bool(self.is_guessed.any())

    def find(self, fingerprints: Array) -> Array:
        """Each text's row here, or −1."""
        return positions_in(self.fingerprints, fingerprints)


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """The numbers are of distinct texts."""

    chisim_version: str
    n_random: int
    n_chosen: int
    n_unlabelled: int
    has_class_names: bool
    score: Score | None  # on held-out texts that stand for the others
    scored_on: str
