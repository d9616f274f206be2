"""Which methods are not significantly worse than the best."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import stdtr

ALPHA = 0.05


def corrected_t_test(a: Sequence[float], b: Sequence[float], test_to_train: float) -> float:
    """The two-sided p of Nadeau and Bengio's (2003) paired test for overlapping training sets."""
    differences = np.subtract(a, b).round(12)
    runs, mean = len(differences), differences.mean()
    variance = differences.var(ddof=1) * (1 / runs + test_to_train)
    if variance == 0:
        return float(mean == 0)
    return float(2 * stdtr(runs - 1, -abs(mean) / np.sqrt(variance)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1).tolist()


def standings(scores: Mapping[str, Sequence[float]], test_to_train: float) -> dict[str, str]:
    """Each method is "best", "tied" with the best, or "worse". One run allows no test."""
    means = {id: round(float(np.mean(runs)), 10) for id, runs in scores.items()}
    best = max(means, key=means.__getitem__)
    result = {id: "best" if mean == means[best] else "worse" for id, mean in means.items()}
    if len(scores[best]) > 1:
        others = [id for id in scores if id != best]
        p_values = holm(
            [corrected_t_test(scores[best], scores[id], test_to_train) for id in others]
        )
        for id, p in zip(others, p_values, strict=True):
            if p >= ALPHA and result[id] == "worse":
                result[id] = "tied"
    return result
