"""What a model remembers of its labelled texts: which they were, and which were disputed."""

from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array, Csr, Rows
from chisim_cli.features.counts import positions_in
from chisim_cli.features.words import Words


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
