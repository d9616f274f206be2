"""Which documents are unlike those that a classifier learned from."""

from dataclasses import dataclass

import numpy as np

from chisim_cli.text.views import Array, Csr
from chisim_cli.text.words import Words

FALSE_ALARMS = 0.03  # the share of held-out training documents that would be flagged
_ENOUGH = 30


def familiarity(words: Words, features: Csr, squared_weights: Array, margins: Array) -> Array:
    """Documents × 2: how much of a text's wording the model knows, and its best margin."""
    own = features[: len(words)]
    known = np.diff(np.append(0, np.cumsum(squared_weights[own.indices] > 0))[own.indptr])
    return np.column_stack([known / words.distinct_counts().clip(1), margins.max(axis=1)])


@dataclass(frozen=True)
class Novelty:
    """A document is novel if its two signs of familiarity, in standard units, sum to too little."""

    weights: list[float]
    least: float

    @classmethod
    def learn(cls, held_out: Array) -> "Novelty":
        if len(held_out) < _ENOUGH:
            return cls([0.0, 0.0], 0.0)
        weights = (1 / held_out.std(axis=0).clip(0.02)).round(4)
        least = np.quantile((held_out * weights).sum(axis=1), FALSE_ALARMS, method="lower")
        return cls(weights.tolist(), round(float(least), 4) - 1e-3)

    def flags(self, signs: Array) -> Array:
        return (signs * self.weights).sum(axis=1) < self.least
