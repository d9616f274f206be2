"""The share of each class among new documents, corrected for the classifier's errors.

It is the EM of Saerens, Latinne and Decaestecker (2002) on probabilities that have a bias for each
class (Alexandari, Kundaje and Shrikumar, 2020). It assumes that a class's texts stay alike while
its share moves. The intervals come from a Bayesian bootstrap of the held-out and the new documents.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from chisim_cli.analysis.intervals import Shares, plain_shares
from chisim_cli.arrays import Array, Labels, evenly_spaced, rows_summing_to_one, softmax

_ENOUGH = 30  # held-out documents
_ENOUGH_PER_CLASS = 2
_REPLICATES = 200
# A held-out document counts as so much evidence: it shows the errors of a fold's model, which are
# only like those of the final one.
_HELD_OUT_WORTH = 0.5
_MOST_RESAMPLED = 5000  # new documents; each then stands for several
_SHARPENING = 1.2  # of the calibrated slope: the model learned from more than its folds did
_MARGIN_STEP = 0.05  # with several labels, margins are counted in bins of this width
_BIAS_STEPS = 30
_MOST_STEPS = 500
_TOLERANCE = 2e-5


@dataclass(frozen=True, eq=False)
class HeldOutMargins:
    """Held-out documents that were drawn as the new ones are, apart from the mix of classes."""

    margins: Array  # documents × classes, in 16 bits
    labels: Labels

    @classmethod
    def of(cls, margins: Array, labels: Labels) -> "HeldOutMargins":
        return cls(margins.astype(np.float16), labels)

    @property
    def is_enough(self) -> bool:
        n_documents, n_classes = self.labels.shape
        return n_documents >= max(_ENOUGH, _ENOUGH_PER_CLASS * n_classes)


class MarginScale(Protocol):
    """How a classifier's margins become log-odds."""

    @property
    def slope(self) -> float: ...

    @property
    def shift(self) -> float: ...

    @property
    def multilabel(self) -> bool: ...


class Quantifier:
    """For one model, and any number of samples of new documents."""

    def __init__(self, held_out: HeldOutMargins, calibration: MarginScale) -> None:
        self._calibration = calibration
        margins = held_out.margins.astype(np.float32)
        weights = _resampled(np.full(len(margins), _HELD_OUT_WORTH), seed=0) / _HELD_OUT_WORTH
        if not calibration.multilabel:
            labels = rows_summing_to_one(held_out.labels.astype(np.float32))
            self._factors = [likelihood_factors(self._exclusive(margins), labels, weights)]
            return
        self._factors = []
        for own, has_label in zip(margins.T, held_out.labels.T, strict=True):
            labels = np.column_stack([~has_label, has_label]).astype(np.float32)
            self._factors.append(likelihood_factors(self._without_and_with(own), labels, weights))

    def shares(self, margins: Array) -> Shares:
        """From the new documents × classes."""
        if self._calibration.multilabel:
            pairs = zip(margins.T, self._factors, strict=True)
            replicates = np.array([self._of_one_label(*pair) for pair in pairs])
        else:
            replicates = self._of_all_classes(margins)
        low, high = np.quantile(replicates[:, 1:], [0.025, 0.975], axis=1).clip(0, 1)
        # The bootstrap cannot draw a class that the sample happens to lack.
        _, _, unseen = plain_shares(np.zeros(1), len(margins))
        share = replicates[:, 0].clip(0, 1)
        return Shares(share, low.clip(0, share).clip(max=1 - unseen), high.clip(share).clip(unseen))

    def _of_all_classes(self, margins: Array) -> Array:
        """Classes × the estimate and then its replicates."""
        [factors] = self._factors
        probabilities = self._exclusive(margins)
        sample = probabilities[evenly_spaced(len(margins), at_most=_MOST_RESAMPLED)]
        stands_for = np.full(len(sample), len(margins) / len(sample))
        replicates = most_likely_shares(sample, factors, _resampled(stands_for, seed=1))
        if len(sample) == len(margins):
            return replicates
        whole = most_likely_shares(probabilities, factors[:, :1], np.ones((len(margins), 1)))
        return replicates - replicates[:, :1] + whole

    def _of_one_label(self, margins: Array, factors: Array) -> Array:
        bins, counts = np.unique((margins / _MARGIN_STEP).round(), return_counts=True)
        probabilities = self._without_and_with(bins * _MARGIN_STEP)
        return most_likely_shares(probabilities, factors, _resampled(counts, seed=1))[1]

    def _exclusive(self, margins: Array) -> Array:
        return _floored(softmax(_SHARPENING * self._calibration.slope * margins.astype(np.float32)))

    def _without_and_with(self, margins: Array) -> Array:
        logits = self._calibration.slope * margins.astype(np.float32) + self._calibration.shift
        return _floored(softmax(np.column_stack([np.zeros_like(logits), logits])))


def likelihood_factors(probabilities: Array, labels: Array, weights: Array) -> Array:
    """Classes × replicates: what turns P(class | text) into a multiple of P(text | class).

    That is each class's bias, under which the held-out probabilities sum to the labels, over its
    held-out share. One more document on each side keeps the bias of a rare class near 1.
    `weights` is held-out documents × replicates.
    """
    true_counts = labels.T @ weights
    biases = np.ones_like(true_counts)
    for _ in range(_BIAS_STEPS):
        per_unit_bias = probabilities.T @ (weights / (probabilities @ biases))
        biases = (true_counts + 1) / (per_unit_bias + 1)
    expected_counts = biases * (probabilities.T @ (weights / (probabilities @ biases)))
    return biases / expected_counts.clip(1)


def most_likely_shares(probabilities: Array, factors: Array, weights: Array) -> Array:
    """Classes × replicates, by EM. `weights` is new documents × replicates."""
    weights = (weights / weights.sum(axis=0)).astype(np.float32)
    shares = np.full(factors.shape, 1 / len(factors), np.float32)
    for _ in range(_MOST_STEPS):
        scaled = shares * factors
        updated = _floored(scaled * (probabilities.T @ (weights / (probabilities @ scaled))))
        has_settled = np.abs(updated - shares).max() < _TOLERANCE
        shares = updated
        if has_settled:
            break
    return shares.astype(float)


def _resampled(counts: Array, seed: int) -> Array:
    """Rows × replicates: the counts themselves, and then the bootstrap's weights in their place."""
    draws = np.random.default_rng(seed).gamma(counts[:, None], size=(len(counts), _REPLICATES))
    return np.column_stack([counts, draws]).astype(np.float32)


def _floored(values: Array) -> Array:
    """Products of smaller numbers would leave single precision, which is also very slow."""
    return np.maximum(values, 1e-12).astype(np.float32)
