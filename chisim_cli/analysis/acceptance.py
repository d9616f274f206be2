"""The confidence above which a model's answers can be accepted unread.

A threshold passes if a binomial test shows that the answers above it have the wanted precision.
Testing every threshold and keeping the lowest that passes would give luck many tries. So they are
tested in a fixed sequence, from the highest down, and the first failure ends the sequence
(Angelopoulos, Bates, Candès, Jordan and Lei, "Learn then Test", 2021). One mistake among the surest
documents would then end it at once, so the allowed risk is divided among several starting points.
A sequence that reaches the next starting point adds its risk to that one's (Wiens's fallback
procedure, 2003).
"""

import math

import numpy as np
import scipy  # which loads its parts when they are first used

from chisim_cli.base.arrays import Array

RISK = 0.05  # the greatest probability that a promised precision does not hold


def least_safe_confidence(confidence: Array, is_right: Array, precision: float) -> float | None:
    """Return the lowest confidence that can be promised to give that precision, if any can.

    `confidence` and `is_right` have one value for each held-out document.
    """
    order = np.argsort(-confidence, kind="stable")
    ranked = confidence[order]
    # How many documents each threshold accepts. Those of equal confidence are accepted together.
    sizes = np.flatnonzero(np.diff(ranked, append=-1) < 0) + 1
    n_wrong = (~is_right[order]).cumsum()[sizes - 1]
    p_values = scipy.special.bdtr(n_wrong, sizes, 1 - precision)

    starts = _starting_sizes(len(ranked), fewest_to_promise(precision))
    n_starts_at = np.bincount(np.searchsorted(sizes, starts), minlength=len(sizes) + 1)
    least = None
    risk = 0.0
    for size, p_value, n_starts in zip(sizes, p_values, n_starts_at, strict=False):
        risk += RISK * n_starts / len(starts)
        if risk and p_value <= risk:
            least = float(ranked[size - 1])
        else:
            risk = 0.0
    return least


def fewest_to_promise(precision: float) -> int:
    """Return how many documents it takes to promise the precision, if none of them is wrong."""
    return math.ceil(math.log(RISK) / math.log(precision))


def _starting_sizes(n_documents: int, fewest: int) -> list[int]:
    """Return the numbers of accepted documents at which a sequence of tests starts.

    They are a half of the documents, a quarter, and so on. They must not depend on which answers
    are right, or the tests would not be valid.
    """
    halves = (n_documents // 2**times for times in range(1, n_documents.bit_length()))
    return [size for size in halves if size >= fewest] or [fewest]
