"""Tests of a mean difference, and their correction for many pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # which loads its parts when they are first used

ALPHA = 0.05


class PairedTest(NamedTuple):
    p: float  # two-sided
    interval: tuple[float, float] | None  # at 95%, of the difference


def t_interval(mean: float, variance: float, freedom: float) -> tuple[float, float]:
    """Student's 95% interval. `variance` is that of the mean."""
    half = float(scipy.special.stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(variance))
    return round(float(mean) - half, 6) + 0.0, round(float(mean) + half, 6) + 0.0


def t_test(mean: float, variance: float, freedom: float) -> PairedTest:
    """Whether a mean difference with this variance is other than 0."""
    if variance < 1e-20:
        return PairedTest(float(mean == 0), (float(mean), float(mean)))
    p = 2 * scipy.special.stdtr(freedom, -abs(mean) / np.sqrt(variance))
    return PairedTest(float(p), t_interval(mean, variance, freedom))


def corrected_t_test(a: Sequence[float], b: Sequence[float], test_to_train: float) -> PairedTest:
    """Nadeau and Bengio's (2003) paired test for runs whose training sets overlap."""
    differences = np.subtract(a, b).round(12)
    runs = len(differences)
    variance = differences.var(ddof=1) * (1 / runs + test_to_train)
    return t_test(differences.mean(), variance, freedom=runs - 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1).tolist()
