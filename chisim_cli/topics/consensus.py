"""The groups on which several clusterings agree.

One clustering depends on its sample, and may split a subject or join two. Those of other samples,
into fewer and into more groups, seldom make the same mistake.
"""

import numpy as np

from chisim_cli.arrays import Array, unit_rows
from chisim_cli.topics.first_groups import first_groups, k_means
from chisim_cli.topics.regression import MANY_GROUPS, scores_of, spread_groups

_GRAINS = (1, 0.6, 1.5)  # each clustering's number of groups, against the number wanted
_LEAST_SIZE = 10  # documents for each group of the finest one
_SAMPLE = 4000
_STARTS = 5


def agreed_groups(vectors: Array, k: int, rng: np.random.Generator, are_vague: bool) -> Array:
    """Coefficients for k groups at most, from k-means on all the clusterings' scores."""
    numbers = [max(2, round(grain * k)) for grain in _GRAINS]
    if k > MANY_GROUPS or len(vectors) < _LEAST_SIZE * max(numbers):
        return _one_clustering(vectors, k, rng, are_vague)
    clusterings = [_one_clustering(vectors, number, rng, are_vague) for number in numbers]

    sample = rng.permutation(len(vectors))[:_SAMPLE]
    scores = [scores_of(vectors[sample], coefficients) for coefficients in clusterings]
    points = np.hstack([unit_rows(own.clip(0)) for own in scores])
    return spread_groups(vectors, sample, k_means(points, k, rng, _STARTS), are_vague)


def _one_clustering(vectors: Array, k: int, rng: np.random.Generator, are_vague: bool) -> Array:
    return spread_groups(vectors, *first_groups(vectors, k, rng), are_vague)
