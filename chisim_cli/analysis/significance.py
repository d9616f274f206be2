"""Whether two methods' scores differ by more than chance.

The tests compare them over repeated runs or over shared test documents. Holm's correction allows
for testing many pairs at once.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy  # which loads its parts when they are first used
from pydantic import BaseModel

from chisim_cli.analysis.scores import resampled
from chisim_cli.base.arrays import Array, Labels

ALPHA = 0.05  # the level of significance


class PairedTest(NamedTuple):
    """The result of testing the difference between two methods."""

    p: float  # two-sided
    interval: tuple[float, float] | None  # the 95% interval of the difference


class DocumentTests(BaseModel):
    """Tests of each pair of methods on the same test documents, by one metric.

    Each pair appears once, as `[first][second]`.
    """

    name: str  # says which test was used
    p_values: dict[str, dict[str, float]]
    intervals: dict[str, dict[str, tuple[float, float]]]  # of the first's score minus the second's


def compare_on_documents(
    metric: str, truth: Labels, predictions: Mapping[str, list[Labels]]
) -> DocumentTests:
    """Test each pair of methods. `predictions` has, by method, the labels that each run gave."""
    pairs = list(combinations(predictions, 2))
    runs_agree = all((run == runs[0]).all() for runs in predictions.values() for run in runs)
    if metric == "accuracy" and runs_agree:
        name = "McNemar's exact test"
        right = {id: (runs[0] == truth).all(axis=1) for id, runs in predictions.items()}
        tests = [_mcnemar(right[a], right[b]) for a, b in pairs]
    else:
        name = "paired bootstrap"
        scores = {id: resampled(metric, truth, runs) for id, runs in predictions.items() if pairs}
        tests = [_bootstrap(scores[a] - scores[b]) for a, b in pairs]
    found = DocumentTests(name=f"{name} over the test documents", p_values={}, intervals={})
    for (a, b), test in zip(pairs, tests, strict=True):
        found.p_values.setdefault(a, {})[b] = float(f"{test.p:.4g}")
        if test.interval:
            found.intervals.setdefault(a, {})[b] = test.interval
    return found


def corrected_t_test(a: Sequence[float], b: Sequence[float], test_to_train: float) -> PairedTest:
    """Compare two methods' scores over runs whose training sets overlap (Nadeau and Bengio, 2003).

    `test_to_train` is the number of test documents divided by that of training documents.
    """
    differences = np.subtract(a, b).round(12)
    runs = len(differences)
    variance = differences.var(ddof=1) * (1 / runs + test_to_train)
    return t_test(differences.mean(), variance, freedom=runs - 1)


def t_test(mean: float, variance: float, freedom: float) -> PairedTest:
    """Test whether a mean difference is other than 0. `variance` is that of the mean."""
    if variance < 1e-20:
        return PairedTest(1.0 if mean == 0 else 0.0, (float(mean), float(mean)))
    p = 2 * scipy.special.stdtr(freedom, -abs(mean) / np.sqrt(variance))
    return PairedTest(float(p), t_interval(mean, variance, freedom))


def t_interval(mean: float, variance: float, freedom: float) -> tuple[float, float]:
    """Return Student's 95% interval, from a mean, its variance and the degrees of freedom."""
    half = float(scipy.special.stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(variance))
    # Adding 0.0 turns -0.0 into 0.0, which is what a record should show.
    return round(float(mean) - half, 6) + 0.0, round(float(mean) + half, 6) + 0.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Return Holm's adjusted p-values, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1).tolist()


def _mcnemar(first: Array, second: Array) -> PairedTest:
    """Return McNemar's exact test, from whether each of two methods is right on each document.

    The interval is Agresti and Min's (2005), which adds half a document to each of the four cells.
    """
    only_first = int((first & ~second).sum())
    only_second = int((second & ~first).sum())
    differing = only_first + only_second
    # Twice the binomial tail of the rarer outcome.
    p = min(1.0, 2 * scipy.special.bdtr(min(only_first, only_second), differing, 0.5))
    n = len(first) + 2
    difference = (only_first - only_second) / n
    variance = ((differing + 1) / n - difference**2) / n
    return PairedTest(p, t_interval(difference, variance, freedom=np.inf))


def _bootstrap(differences: Array) -> PairedTest:
    """Test the mean of two methods' differences, given as runs × resamples like `resampled`'s.

    The variance of that mean has two parts: one from the choice of documents, and one from the
    differences between runs.
    """
    runs = len(differences)
    observed = differences[:, 0].round(12)
    between_runs = observed.var(ddof=1) / runs if runs > 1 else 0.0
    variance = differences[:, 1:].mean(axis=0).var(ddof=1) + between_runs
    # Satterthwaite's degrees of freedom: only the part between runs is estimated from few values.
    freedom = (runs - 1) * (variance / between_runs) ** 2 if between_runs > 1e-20 else np.inf
    return t_test(observed.mean(), variance, freedom)
