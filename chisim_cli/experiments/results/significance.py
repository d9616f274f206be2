"""Which differences between methods are significant."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from chisim_cli.analysis.significance import ALPHA, PairedTest, corrected_t_test, holm
from chisim_cli.experiments.results.record import PointResult

HOW_TESTED = (
    "After ± stands the sample standard deviation of the runs. Only an experiment's main metric is"
    " marked, and always among all the methods that the experiment ran. The tests are two-sided,"
    f" at {ALPHA:.0%}, with Holm's correction over all pairs of those methods. A weak design may"
    " miss a large gap, so not significantly worse does not mean equal."
)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Two methods at one point of an experiment."""

    method: str
    other: str
    difference: float  # the first's mean score minus the other's
    interval: tuple[float, float] | None  # not adjusted for other pairs; None in old records
    p: float
    p_holm: float  # adjusted for all pairs


def is_tested(point: PointResult) -> bool:
    """Return whether the point has what a significance test needs."""
    tests = point.document_tests
    return bool(tests.p_values) if tests else point.n_splits > 1


def mean_scores(point: PointResult, metric: str, ids: Iterable[str]) -> dict[str, float]:
    """Return the mean over the runs for each of those methods that has the metric."""
    runs = {id: point.scores[id].get(metric) for id in ids}
    return {id: round(float(np.mean(own)), 10) for id, own in runs.items() if own}


def comparisons(point: PointResult, metric: str, ids: Iterable[str]) -> list[Comparison]:
    """Test each pair of the methods once. Return [] if no test is possible."""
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
    """Return the recorded test over documents if there is one, or else test over the runs."""
    recorded = point.document_tests
    if recorded is None:
        # The correction is for the overlap between runs. That depends on the share of the sample
        # that is tested, so training documents that were left out still count.
        ratio = point.data.test / (point.data.train + (point.data.spare or 0))
        return corrected_t_test(point.scores[a][metric], point.scores[b][metric], ratio)
    if b in recorded.p_values.get(a, {}):
        return PairedTest(recorded.p_values[a][b], recorded.intervals.get(a, {}).get(b))
    reverse = recorded.intervals.get(b, {}).get(a)
    return PairedTest(recorded.p_values[b][a], (-reverse[1], -reverse[0]) if reverse else None)


def standings(point: PointResult, metric: str, ids: Iterable[str]) -> dict[str, str]:
    """Return "best", "tied" or "worse" for each method. Without a test, none is tied.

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


def unseen_gap(point: PointResult, metric: str) -> float:
    """Return the furthest that a method is behind the best without being significantly worse."""
    means = mean_scores(point, metric, point.scores)
    tied = [id for id, standing in standings(point, metric, means).items() if standing == "tied"]
    return max((max(means.values()) - means[id] for id in tied), default=0.0)
