"""Tests of a mean difference, and their correction for many pairs."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy  # which loads its parts when they are first used
from pydantic import BaseModel

from chisim_cli.analysis.scores import resampled
from chisim_cli.base.arrays import Array, Labels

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


class DocumentTests(BaseModel):
    name: str
    p_values: dict[str, dict[str, float]]  # for the record's metric; each pair of methods once
    intervals: dict[str, dict[str, tuple[float, float]]]  # of the first's score minus the second's


def compare_on_documents(
    metric: str, truth: Labels, predictions: Mapping[str, list[Labels]]
) -> DocumentTests:
    """Each pair's p and interval. `predictions` has the labels that each run of a method gave."""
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


def _mcnemar(first: Array, second: Array) -> PairedTest:
    """From whether each of two methods is right on each document.

    The interval is Agresti and Min's (2005), which adds half a document to each of the four cells.
    """
    only_first = int((first & ~second).sum())
    only_second = int((second & ~first).sum())
    differing = only_first + only_second
    # Twice the binomial tail of the rarer outcome.
    p = min(1.0, 2 * scipy.special.bdtr(min(only_first, differing - only_first), differing, 0.5))
    n = len(first) + 2
    difference = (only_first - only_second) / n
    variance = ((differing + 1) / n - difference**2) / n
    return PairedTest(p, t_interval(difference, variance, freedom=np.inf))


def _bootstrap(differences: Array) -> PairedTest:
    """The mean difference against its variance over documents, plus that over runs."""
    runs = len(differences)
    observed = differences[:, 0].round(12)
    between_runs = observed.var(ddof=1) / runs if runs > 1 else 0.0
    variance = differences[:, 1:].mean(axis=0).var(ddof=1) + between_runs
    # Satterthwaite's degrees of freedom: only the part between runs is estimated from few values.
    freedom = (runs - 1) * (variance / between_runs) ** 2 if between_runs > 1e-20 else np.inf
    return t_test(observed.mean(), variance, freedom)
