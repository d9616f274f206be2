"""Shares and scores with their 95% intervals."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy  # which loads its parts when they are first used

from chisim_cli.analysis.scores import resampled
from chisim_cli.base.arrays import Array, Labels

Z = NormalDist().inv_cdf(0.975)  # a 95% interval reaches this many standard errors to each side


class Shares(NamedTuple):
    """Each class's share, and the two ends of its 95% interval."""

    share: Array
    low: Array
    high: Array

    def widened(self, unknown: float) -> "Shares":
        """Allow for a share of the documents whose classes are unknown.

        Any of those may have been counted for a class wrongly, or be missing from it.
        """
        return Shares(self.share, (self.low - unknown).clip(0), (self.high + unknown).clip(max=1))


def plain_shares(counts: Array, total: float | Array) -> Shares:
    """Return each count's share of the total, with Wilson's interval."""
    centre = (counts + Z**2 / 2) / (total + Z**2)
    radius = Z * np.sqrt(counts * (total - counts) / total + Z**2 / 4) / (total + Z**2)
    return Shares(counts / total, (centre - radius).clip(0), (centre + radius).clip(max=1))


def lowest_share(counts: Array, totals: Array) -> Array:
    """Return Clopper and Pearson's lower bounds, which the true shares exceed in 95% of samples."""
    bounds = scipy.special.betaincinv(counts.clip(1e-9), totals - counts + 1, 0.05)
    return np.where(counts > 0, bounds, 0)


def share_with_interval(count: float, total: float) -> tuple[float, float, float]:
    """Return one count's share of the total, and the two ends of Wilson's interval."""
    share, low, high = map(float, plain_shares(np.array(count), total))
    return share, low, high


class Score(NamedTuple):
    """The accuracy, or micro-F1 if documents have several labels, with its 95% interval."""

    value: float
    low: float
    high: float
    n_tested: int


def with_raised_end(score: Score, truth: Labels, held_out_share: float) -> Score:
    """Raise a cross-validated score's upper end by what the final model may have gained.

    The tested models lacked `held_out_share` of the labelled texts. With twice the texts, a model
    at best halves its mistakes, and at best doubles its lead over giving the commonest class.
    """
    if not held_out_share:
        return score
    mistakes = 1 - score.high
    lead = max(score.high - truth.mean(axis=0).max(), 0)
    gain = min(mistakes * held_out_share, lead * held_out_share / (1 - held_out_share))
    return score._replace(high=float(score.high + gain))


def score_with_interval(
    truth: Labels,
    given: Labels,
    multilabel: bool,
    weights: Array | None = None,
    unanswered: Array | None = None,
) -> Score:
    """Score the given labels. The interval is Wilson's for accuracy, and a bootstrap's for F1.

    In a sample with unequal chances, `weights` says how many documents each one stands for.
    `unanswered` has the weights of documents that were drawn too, but whose truth is unknown.
    The interval then reaches from all of those being wrong to all of them being right.
    """
    weights = np.ones(len(truth)) if weights is None else weights
    value, low, high = _weighted_score(truth, given, multilabel, weights)
    if unanswered is not None and len(unanswered):
        weights = np.append(weights, unanswered)
        # Pretend that they all belong to the first class, so that giving the second is wrong.
        first_two_classes = np.eye(2, truth.shape[1], dtype=bool)
        right, wrong = (np.tile(row, (len(unanswered), 1)) for row in first_two_classes)
        truth = np.vstack([truth, right])
        _, low, _ = _weighted_score(truth, np.vstack([given, wrong]), multilabel, weights)
        _, _, high = _weighted_score(truth, np.vstack([given, right]), multilabel, weights)
    return Score(value, low, high, len(given))


def accuracy_with_interval(
    is_right: Array, weights: Array, unanswered: Array
) -> tuple[float, float, float]:
    """Return the accuracy and the ends of its interval, from whether each answer is right.

    `weights` and `unanswered` are as in `score_with_interval`.
    """
    truth = np.tile([True, False], (len(is_right), 1))
    given = np.column_stack([is_right, ~is_right])
    return score_with_interval(truth, given, False, weights, unanswered)[:3]


def effective_size(weights: Array) -> float:
    """Return the size of an equally weighted sample that is as precise (Kish, 1965)."""
    return weights.sum() ** 2 / (weights**2).sum()


def _weighted_score(
    truth: Labels, given: Labels, multilabel: bool, weights: Array
) -> tuple[float, float, float]:
    """Return the score of documents whose truth is known, and the ends of its interval."""
    if multilabel:
        [scores] = resampled("micro_f1", truth, [given], weights)
        low, high = np.quantile(scores[1:], [0.025, 0.975]).tolist()
        return float(scores[0]), low, high
    size = effective_size(weights)
    accuracy = np.average((truth & given).any(axis=1), weights=weights)
    _, low, high = share_with_interval(accuracy * size, size)
    return float(accuracy), low, high
