"""Which differences between methods are significant."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy  # which loads its parts when they are first used

from chisim_cli.results.schema import PointResult

ALPHA = 0.05


class PairedTest(NamedTuple):
    p: float  # two-sided
    interval: tuple[float, float] | None  # at 95%, of the difference


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Two methods at one point of an experiment."""

    method: str
    other: str
    difference: float  # the first's mean score minus the other's
    interval: tuple[float, float] | None  # of this pair alone; older records have none
    p: float
    p_holm: float  # adjusted for all pairs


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


def is_tested(point: PointResult) -> bool:
    tests = point.document_tests
    return bool(tests.p_values) if tests else point.n_splits > 1


def mean_scores(point: PointResult, metric: str, ids: Iterable[str]) -> dict[str, float]:
    """Of those methods that have the metric."""
    runs = {id: point.scores[id].get(metric) for id in ids}
    return {id: round(float(np.mean(own)), 10) for id, own in runs.items() if own}


def comparisons(point: PointResult, metric: str, ids: Iterable[str]) -> list[Comparison]:
    """Each pair of the methods once. There are none where no test is possible."""
    means = mean_scores(point, metric, ids)
    pairs = list(combinations(means, 2))
    if not pairs or not is_tested(point):
        return []
    tests = [_test(point, metric, *pair) for pair in pairs]
    adjusted = holm([test.p for test in tests])
    return [
        Comparison(
            method=a,
            other=b,
            difference=round(means[a] - means[b], 10),
            interval=test.interval,
            p=test.p,
            p_holm=p_holm,
        )
        for (a, b), test, p_holm in zip(pairs, tests, adjusted, strict=True)
    ]


def _test(point: PointResult, metric: str, a: str, b: str) -> PairedTest:
    recorded = point.document_tests
    if recorded is None:
        # Runs are alike by the share of the sample that they test on, however much they train on.
        ratio = point.data.test / (point.data.train + (point.data.spare or 0))
        return corrected_t_test(point.scores[a][metric], point.scores[b][metric], ratio)
    if b in recorded.p_values.get(a, {}):
        return PairedTest(recorded.p_values[a][b], recorded.intervals.get(a, {}).get(b))
    reverse = recorded.intervals.get(b, {}).get(a)
    return PairedTest(recorded.p_values[b][a], (-reverse[1], -reverse[0]) if reverse else None)


def standings(point: PointResult, metric: str, ids: Iterable[str]) -> dict[str, str]:
    """Each method is "best", "tied" with the best, or "worse". Without a test, none is tied.

    The best is picked after the fact, so Holm's correction covers all pairs, not only its own.
    """
    means = mean_scores(point, metric, ids)
    if len(means) < 2:
        return {}
    best = max(means, key=means.__getitem__)
    result = {id: "best" if mean == means[best] else "worse" for id, mean in means.items()}
    for pair in comparisons(point, metric, means):
        both = pair.method, pair.other
        if best in both and pair.p_holm >= ALPHA:
            result |= {id: "tied" for id in both if result[id] == "worse"}
    return result
