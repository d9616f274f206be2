"""The share of each class in an archive of which a random sample has labels.

It is the archive's mean probability plus the sample's mean residual, and so is right however poor
the model is (Särndal, Swensson and Wretman, 1992). The model's part has the weight that makes the
residuals smallest, as in PPI++ (Angelopoulos, Duchi and Zrnic, 2023).
"""

from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.intervals import Shares, Z, effective_size, lowest_share, plain_shares
from chisim_cli.base.arrays import Array, Labels

# Each fold's model has learned from the other folds' labels, so residuals vary together a little.
_CROSS_FITTING = 1.15
_UNSEEN_ERRORS = 0.5  # a sample without mistakes does not prove that there are none


class Sample(NamedTuple):
    labels: Labels  # documents × classes
    probabilities: Array  # the same, from a model that did not learn from the document
    weights: Array  # how many rows of the archive each document stands for


def best_weight(sample: Sample) -> float:
    """One for all classes, so that shares which sum to 1 still do."""
    if not len(sample.labels):
        return 0.0
    centred = sample.probabilities - sample.probabilities.mean(axis=0)
    spread = (centred**2).sum()
    return float(np.clip((centred * sample.labels).sum() / spread, 0, 1)) if spread else 0.0


class DifferenceEstimate:
    def __init__(self, sample: Sample, size: int, mean_probabilities: Array, weight: float) -> None:
        """For an archive of that `size`, the sample included. The sample is not empty."""
        self._n = n = len(sample.labels)
        self._size = size
        self._effective_n = effective_size(sample.weights)
        residuals = sample.labels - weight * sample.probabilities
        mean_residual = np.average(residuals, axis=0, weights=sample.weights)
        self.share = (weight * mean_probabilities + mean_residual).clip(0, 1)

        of_labels = n * self.share * (1 - self.share)
        of_residuals = of_labels
        if n > 1 and weight:
            # A document adds to the error of a weighted mean by the square of its weight.
            squares = (residuals - mean_residual) ** 2
            of_residuals = n * np.average(squares, axis=0, weights=sample.weights**2) * n / (n - 1)
        gain = (of_labels + _UNSEEN_ERRORS) / (_CROSS_FITTING * of_residuals + _UNSEEN_ERRORS)
        self._label_worth = gain.clip(1)  # in labels that have no model's help

    def shares(self) -> Shares:
        """With Wilson's intervals at the effective sample size."""
        unlabelled = max(1 - self._effective_n / self._size, 1e-9)
        total = self._effective_n * self._label_worth / unlabelled
        counts = self.share * total
        _, low, high = plain_shares(counts, total)
        # Wilson's is too narrow for a few cases (Brown, Cai and DasGupta, 2001).
        low = np.where(counts <= 3, np.minimum(low, lowest_share(counts, total)), low)
        others = total - counts
        high = np.where(others <= 3, np.maximum(high, 1 - lowest_share(others, total)), high)
        return Shares(self.share, low, high)

    def labels_needed(self, radius: float) -> int:
        """The size of a sample whose intervals would all be within ± `radius`."""
        # As if two more had each class, and two not, since a small sample may show a share of 0.
        share = (self.share * self._n + 2) / (self._n + 4)
        variance = (share * (1 - share) / self._label_worth).max()
        return int(np.ceil(1 / ((radius / Z) ** 2 / variance + 1 / self._size)))
