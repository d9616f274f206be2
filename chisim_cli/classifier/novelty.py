"""Find the documents that are unlike those that a classifier learned from.

A document is judged by the share of its words that the model knows, and by its best margin.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chisim_cli.base.arrays import Array, offsets_after_dropping
from chisim_cli.features.views import Views

# The share of ordinary documents that are flagged as unlike the training documents.
FALSE_ALARMS = 0.03
# The share of ordinary documents that get no label, where the user allows "none of these".
_GIVEN_UP = 0.1
_ENOUGH = 30  # with fewer held-out documents, those shares cannot be measured
# No document is then flagged, and one gets "none of these" if its best margin is below this.
UNCLAIMED_MARGIN = -0.3
_LEAST_DEVIATION = 0.02  # keeps a score that hardly varies from getting a huge weight


class NoveltyScores(NamedTuple):
    """Two scores for each document. Both are low if the document is novel."""

    known_word_share: Array
    best_margin: Array


def novelty_scores(views: Views, squared_weights: Array, margins: Array) -> NoveltyScores:
    """Return the documents' scores. A word is known if its squared weight is above 0."""
    is_known = (views.numbers >= 0) & (squared_weights[views.numbers] > 0)  # for each spelling
    words = views.words[views.rows]
    n_known = np.diff(offsets_after_dropping(words.indptr, is_known[words.indices]))
    return NoveltyScores(n_known / np.diff(words.indptr).clip(1), margins.max(axis=1))


@dataclass(frozen=True)
class Novelty:
    """A rule: a document is novel if the weighted sum of its two scores is below the threshold."""

    weights: list[float]
    threshold: float

    @classmethod
    def of_wording(cls, held_out: NoveltyScores) -> "Novelty":
        """Learn the rule that flags texts from another field, which use other words."""
        if len(held_out.best_margin) < _ENOUGH:
            return cls(weights=[0.0, 0.0], threshold=0.0)
        # At telling other corpora's texts apart, the sum gains 7.2 ± 1.9 points of AUC over the
        # known words alone. Over the margin alone it gains 5 to 13 on short texts, nothing on R8,
        # and loses 16 on 20 Newsgroups.
        return cls._learn(np.column_stack(held_out), [1.0, 1.0], FALSE_ALARMS)

    @classmethod
    def of_class(cls, held_out: NoveltyScores) -> "Novelty":
        """Learn the rule for "none of these": texts of the same field that fit no class."""
        if len(held_out.best_margin) < _ENOUGH:
            return cls(weights=[0.0, 1.0], threshold=UNCLAIMED_MARGIN)
        # At finding the texts of classes that were left out of training, these weights gain
        # 2.1 ± 0.9 points of AUC over equal ones, and 1.0 ± 0.6 over the margin alone.
        return cls._learn(np.column_stack(held_out), [0.25, 1.0], _GIVEN_UP)

    @classmethod
    def _learn(cls, scores: Array, importance: list[float], share: float) -> "Novelty":
        """Return the rule that calls `share` of these held-out texts novel.

        Each score is divided by its standard deviation, and multiplied by its `importance`.
        """
        weights = (importance / scores.std(axis=0).clip(_LEAST_DEVIATION)).round(4)
        sums = (scores * weights).sum(axis=1)
        lowest_usual = float(np.quantile(sums, share, method="lower"))
        # A little is taken off, so that rounding never flags a text that ties with that one.
        return cls(weights=weights.tolist(), threshold=round(lowest_usual, 4) - 1e-3)

    def is_novel(self, scores: NoveltyScores) -> Array:
        return (np.column_stack(scores) * self.weights).sum(axis=1) < self.threshold
