"""Which documents are unlike those that a classifier learned from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chisim_cli.base.arrays import Array, offsets_after_dropping
from chisim_cli.features.views import Views

FALSE_ALARMS = 0.03  # the share of held-out training documents that would be flagged
GIVEN_UP = 0.1  # and the share that would get no label, where a caller allows that
UNCLAIMED_MARGIN = -0.3  # a best margin below it gets none, for want of held-out documents
_ENOUGH = 30  # held-out documents


class NoveltyScores(NamedTuple):
    """For each document. Both are low for a novel text."""

    known_word_share: Array
    best_margin: Array


def novelty_scores(views: Views, squared_weights: Array, margins: Array) -> NoveltyScores:
    is_known = (views.numbers >= 0) & (squared_weights[views.numbers] > 0)  # for each spelling
    words = views.words[views.rows]
    n_known = np.diff(offsets_after_dropping(words.indptr, is_known[words.indices]))
    return NoveltyScores(n_known / np.diff(words.indptr).clip(1), margins.max(axis=1))


@dataclass(frozen=True)
class Novelty:
    """A document is novel if its two scores, weighted, sum to too little."""

    weights: list[float]
    threshold: float

    @classmethod
    def of_wording(cls, held_out: NoveltyScores) -> "Novelty":
        """For the flag on texts from another field, which have other words."""
        if len(held_out.best_margin) < _ENOUGH:
            return cls(weights=[0.0, 0.0], threshold=0.0)
        return cls._learn(np.column_stack(held_out), [1.0, 1.0], FALSE_ALARMS)

    @classmethod
    def of_class(cls, held_out: NoveltyScores) -> "Novelty":
        """For "none of these": texts from the same field have known words, but a low margin."""
        if len(held_out.best_margin) < _ENOUGH:
            return cls(weights=[0.0, 1.0], threshold=UNCLAIMED_MARGIN)
        return cls._learn(np.column_stack(held_out), [0.25, 1.0], GIVEN_UP)

    @classmethod
    def _learn(cls, scores: Array, importance: list[float], share: float) -> "Novelty":
        """Each score counts in standard deviations, and that share of these texts is novel."""
        weights = (importance / scores.std(axis=0).clip(0.02)).round(4)
        sums = (scores * weights).sum(axis=1)
        lowest_usual = float(np.quantile(sums, share, method="lower"))
        return cls(weights=weights.tolist(), threshold=round(lowest_usual, 4) - 1e-3)

    def is_novel(self, scores: NoveltyScores) -> Array:
        return (np.column_stack(scores) * self.weights).sum(axis=1) < self.threshold
