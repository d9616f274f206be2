"""Which methods are not significantly worse than the best."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from scipy.special import stdtr

from chisim_cli.results.schema import PointResult

ALPHA = 0.05


def corrected_t_test(a: Sequence[float], b: Sequence[float], test_to_train: float) -> float:
    """The two-sided p of Nadeau and Bengio's (2003) paired test for overlapping training sets."""
    differences = np.subtract(a, b).round(12)
    runs = len(differences)
    mean = differences.mean()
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


def standings(point: PointResult, metric: str, ids: Iterable[str]) -> dict[str, str]:
    """Each method is "best", "tied" with the best, or "worse". Without a test, none is tied.

    The best is picked after the fact, so Holm's correction covers all pairs, not only its own.
    """
    scores = {id: point.scores[id][metric] for id in ids if metric in point.scores[id]}
    if len(scores) < 2:
        return {}
    means = {id: round(float(np.mean(runs)), 10) for id, runs in scores.items()}
    best = max(means, key=means.__getitem__)
    pairs = list(combinations(scores, 2))
    result = {id: "best" if mean == means[best] else "worse" for id, mean in means.items()}
    if not is_tested(point):
        return result
    if tests := point.document_tests:
        known = {frozenset((a, b)): p for a, x in tests.p_values.items() for b, p in x.items()}
        p_values = [known[frozenset(pair)] for pair in pairs]
    else:
        # Runs are alike by the share of the sample that they test on, however much they train on.
        ratio = point.data.test / (point.data.train + (point.data.spare or 0))
        p_values = [corrected_t_test(scores[a], scores[b], ratio) for a, b in pairs]
    for pair, p in zip(pairs, holm(p_values), strict=True):
        if best in pair and p >= ALPHA:
            result |= {id: "tied" for id in pair if result[id] == "worse"}
    return result


def is_tested(point: PointResult) -> bool:
    tests = point.document_tests
    return bool(tests.p_values) if tests else point.n_splits > 1
