"""Tests over documents, for methods that were all given the same test documents."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import scipy  # which loads its parts when they are first used
from pydantic import BaseModel

from chisim_cli.analysis.scores import resampled
from chisim_cli.analysis.significance import PairedTest, t_interval, t_test
from chisim_cli.arrays import Array, Labels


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
