"""Significance where every run has the same test documents, so that runs alone show no chance."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
from scipy import sparse, stats

from chisim_cli.arrays import Array, row_blocks
from chisim_cli.experiment.scores import SCORES_OF_COUNTS
from chisim_cli.results.schema import DocumentTests

_RESAMPLES = 1000


def compare_on_documents(
    metric: str, truth: Array, predictions: Mapping[str, list[Array]]
) -> DocumentTests:
    """Each pair's p. `truth` and each run's prediction are documents × classes, bool."""
    pairs = list(combinations(predictions, 2))
    is_fixed = all((run == runs[0]).all() for runs in predictions.values() for run in runs)
    if metric == "accuracy" and is_fixed:
        right = {id: (runs[0] == truth).all(axis=1) for id, runs in predictions.items()}
        name = "McNemar's exact test"
        found = [_mcnemar(right[a], right[b]) for a, b in pairs]
    else:
        scores = {id: _resampled(metric, truth, runs) for id, runs in predictions.items() if pairs}
        name = "paired bootstrap"
        found = [_bootstrap(scores[a] - scores[b]) for a, b in pairs]
    p_values: dict[str, dict[str, float]] = {}
    for (a, b), p in zip(pairs, found, strict=True):
        p_values.setdefault(a, {})[b] = float(f"{p:.4g}")
    return DocumentTests(name=f"{name} over the test documents", p_values=p_values)


def _mcnemar(first: Array, second: Array) -> float:
    differing = int((first != second).sum())
    return stats.binomtest(int((first > second).sum()), differing).pvalue if differing else 1.0


def _resampled(metric: str, truth: Array, runs: list[Array]) -> Array:
    """Runs × resamples, the same for every method. The first is the test part as it is."""
    rng = np.random.default_rng(0)
    n = len(truth)
    blocks = list[list[Array]]()
    outcomes = [[sparse.csr_array(x, dtype=float) for x in (y & truth, truth, y)] for y in runs]
    for rows in row_blocks(_RESAMPLES + 1, n):
        weights = rng.multinomial(n, np.full(n, 1 / n), rows.stop - rows.start).astype(float)
        if not blocks:
            weights[0] = 1
        blocks.append([SCORES_OF_COUNTS[metric](*(weights @ x for x in run)) for run in outcomes])
    return np.hstack(blocks)


def _bootstrap(differences: Array) -> float:
    """The mean difference against its variance over documents, plus that over runs."""
    runs = len(differences)
    observed = differences[:, 0].round(12)
    between_runs = observed.var(ddof=1) / runs if runs > 1 else 0.0
    variance = differences[:, 1:].mean(axis=0).var(ddof=1) + between_runs
    if variance < 1e-20:
        return float(observed.mean() == 0)
    # Satterthwaite's degrees of freedom: only the part between runs is estimated from few values.
    freedom = (runs - 1) * (variance / between_runs) ** 2 if between_runs > 1e-20 else np.inf
    return 2 * stats.t.sf(abs(observed.mean()) / np.sqrt(variance), freedom)
