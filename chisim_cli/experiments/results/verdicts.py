"""The verdict on a published score: whether our measured mean reproduces it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.significance import t_interval

VERDICTS = ("reproduced", "within noise", "higher", "lower")
NEAR = 0.02  # by our convention, a score within 2 points of the published one is reproduced
HOW_JUDGED = (
    "A published score is reproduced if our mean is within 2 points of it. If our mean is further"
    " off, the verdict is within noise where the interval of the difference holds 0, and otherwise"
    " higher or lower. The interval is Welch's, at 95%, from the standard errors of both means. A"
    " published value without a deviation is taken as exact."
)


class Mean(NamedTuple):
    """The mean of a score over some runs, as a fraction."""

    value: float
    std: float | None  # the standard deviation of the runs, not of their mean
    runs: int

    @classmethod
    def of(cls, scores: Sequence[float]) -> "Mean":
        """Return the mean with its sample standard deviation, which is None for a single run."""
        std = round(float(np.std(scores, ddof=1)), 10) if len(scores) > 1 else None
        return cls(round(float(np.mean(scores)), 10), std, len(scores))


@dataclass(frozen=True)
class Difference:
    """Our mean minus the published one."""

    value: float
    interval: tuple[float, float] | None  # None if neither has a deviation

    @classmethod
    def of(cls, ours: Mean, published: Mean) -> "Difference":
        """Return the difference with Welch's interval. A mean without a deviation is exact."""
        value = round(ours.value - published.value, 10)
        varying = [(x.std**2 / x.runs, x.runs) for x in (ours, published) if x.std and x.runs > 1]
        if not varying:
            return cls(value, None)
        variance = sum(part for part, _ in varying)
        freedom = variance**2 / sum(part**2 / (runs - 1) for part, runs in varying)
        return cls(value, t_interval(value, variance, freedom))

    @property
    def verdict(self) -> str:
        if abs(self.value) <= NEAR:
            return "reproduced"
        if self.interval and self.interval[0] <= 0 <= self.interval[1]:
            return "within noise"
        return "higher" if self.value > 0 else "lower"
