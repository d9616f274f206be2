"""Shares and scores with their 95% intervals."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy  # which loads its parts when they are first used

from chisim_cli.analysis.scores import resampled
from chisim_cli.arrays import Array, Labels

Z = NormalDist().inv_cdf(0.975)


class Shares(NamedTuple):
    """For each class: its share, and the ends of the 95% interval."""

    share: Array
    low: Array
    high: Array


def plain_shares(counts: Array, total: float | Array) -> Shares:
    """With Wilson's intervals."""
    centre = (counts + Z**2 / 2) / (total + Z**2)
    radius = Z * np.sqrt(counts * (total - counts) / total + Z**2 / 4) / (total + Z**2)
    return Shares(counts / total, (centre - radius).clip(0), (centre + radius).clip(max=1))


def lowest_share(counts: Array, totals: Array) -> Array:
    """Clopper and Pearson's one-sided bound: the true share is higher in 95% of samples."""
    bounds = scipy.special.betaincinv(counts.clip(1e-9), totals - counts + 1, 0.05)
    return np.where(counts > 0, bounds, 0)


def share_with_interval(count: float, total: int) -> tuple[float, float, float]:
    """The share, and Wilson's 95% interval."""
    share, low, high = map(float, plain_shares(np.array(count), total))
    return share, low, high


class Score(NamedTuple):
    """Accuracy, or with several labels micro-F1."""

    value: float
    low: float
    high: float
    n_tested: int


def score_with_interval(truth: Labels, given: Labels, multilabel: bool) -> Score:
    """The interval is Wilson's for accuracy, and a bootstrap's for F1."""
    if not multilabel:
        n_right = int((truth & given).any(axis=1).sum())
        return Score(*share_with_interval(n_right, len(truth)), len(truth))
    [scores] = resampled("micro_f1", truth, [given])
    low, high = np.quantile(scores[1:], [0.025, 0.975]).tolist()
    return Score(float(scores[0]), low, high, len(truth))
