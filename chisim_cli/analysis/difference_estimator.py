"""The share of each class in an archive of which a random sample has labels.

A residual is a document's label less the model's probability. The estimate is the archive's mean
probability plus the sample's mean residual, so it is unbiased however poor the model is (Särndal,
Swensson and Wretman, 1992). The probabilities are first multiplied by the weight that makes the
residuals vary least, as in PPI++ (Angelopoulos, Duchi and Zrnic, 2023).
"""

from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.intervals import Shares, Z, effective_size, lowest_share, plain_shares
from chisim_cli.base.arrays import Array, Labels

# Each fold's model has learned from the other folds' labels, so the residuals are a little
# correlated. Their variance is multiplied by this to allow for that.
_CROSS_FITTING = 1.15
# This is added to the sums of squares, since a sample without mistakes does not prove that the
# model makes none.
_UNSEEN_ERRORS = 0.5


class Sample(NamedTuple):
    """The documents that were drawn at random and labelled."""

    labels: Labels  # documents × classes
    probabilities: Array  # documents × classes, from a model that did not learn from the document
    weights: Array  # how many rows of the archive each document stands for


def best_weight(sample: Sample) -> float:
    """Return the weight of the probabilities, from 0 to 1, that makes the residuals vary least.

    All classes get the same weight, so that shares which sum to 1 still do.
    """
    if not len(sample.labels):
        return 0.0
    centred = sample.probabilities - sample.probabilities.mean(axis=0)
    spread = (centred**2).sum()
    return float(np.clip((centred * sample.labels).sum() / spread, 0, 1)) if spread else 0.0


class DifferenceEstimate:
    """Each class's estimated share of an archive, and how precise that estimate is."""

    def __init__(self, sample: Sample, size: int, mean_probabilities: Array, weight: float) -> None:
        """Estimate the shares from a sample that is not empty.

        `size` and `mean_probabilities` describe the whole archive, with the sample in it.
        `weight` multiplies the probabilities, so 0 ignores the model.
        """
        self._n = n = len(sample.labels)
        self._size = size
        self._effective_n = effective_size(sample.weights)
        residuals = sample.labels - weight * sample.probabilities
        mean_residual = np.average(residuals, axis=0, weights=sample.weights)
        self.share = (weight * mean_probabilities + mean_residual).clip(0, 1)

        label_squares = n * self.share * (1 - self.share)
        residual_squares = label_squares
        if n > 1 and weight:
            # A document adds to the error of a weighted mean by the square of its weight.
            squares = (residuals - mean_residual) ** 2
            mean_square = np.average(squares, axis=0, weights=sample.weights**2)
            residual_squares = n * mean_square * n / (n - 1)
        without_model = label_squares + _UNSEEN_ERRORS
        with_model = _CROSS_FITTING * residual_squares + _UNSEEN_ERRORS
        # With the model's help, one label is as informative as this many would be without it.
        self._label_worth = (without_model / with_model).clip(1)

    def shares(self) -> Shares:
        """Return the shares, with Wilson's intervals for a plain sample that is as precise."""
        # Only the unlabelled part of the archive is uncertain: the finite population correction.
        unlabelled_share = max(1 - self._effective_n / self._size, 1e-9)
        total = self._effective_n * self._label_worth / unlabelled_share
        counts = self.share * total
        _, low, high = plain_shares(counts, total)
        # Wilson's interval is too narrow where up to three documents have the class, or lack it
        # (Brown, Cai and DasGupta, 2001), so an exact bound replaces that end.
        low = np.where(counts <= 3, np.minimum(low, lowest_share(counts, total)), low)
        others = total - counts
        high = np.where(others <= 3, np.maximum(high, 1 - lowest_share(others, total)), high)
        return Shares(self.share, low, high)

    def labels_needed(self, radius: float) -> int:
        """Return the size of a sample whose intervals would all be within ± `radius`."""
        # A small sample may show a share of 0, which would seem to need no labels. So add two
        # documents that have the class and two that lack it.
        share = (self.share * self._n + 2) / (self._n + 4)
        variance = (share * (1 - share) / self._label_worth).max()
        return int(np.ceil(1 / ((radius / Z) ** 2 / variance + 1 / self._size)))
