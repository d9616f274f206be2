"""Shares with Wilson's 95% intervals."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from chisim_cli.arrays import Array

_Z = NormalDist().inv_cdf(0.975)


class Shares(NamedTuple):
    """For each class: its share, and the ends of the 95% interval."""

    share: Array
    low: Array
    high: Array


def plain_shares(counts: Array, total: int) -> Shares:
    """Uncorrected, with Wilson's intervals, which cover the sample alone."""
    centre = (counts + _Z**2 / 2) / (total + _Z**2)
    radius = _Z * np.sqrt(counts * (total - counts) / total + _Z**2 / 4) / (total + _Z**2)
    return Shares(counts / total, (centre - radius).clip(0), (centre + radius).clip(max=1))


def share_with_interval(count: int, total: int) -> tuple[float, float, float]:
    """The share, and Wilson's 95% interval."""
    share, low, high = map(float, plain_shares(np.array(count), total))
    return share, low, high
