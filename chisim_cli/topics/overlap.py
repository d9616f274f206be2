"""Let the groups overlap, by running overlapping k-means (OKM) on the documents' scores."""

from functools import partial

import numpy as np

from chisim_cli.base.arrays import Array, one_hot, unit_rows
from chisim_cli.topics.model import Groups
from chisim_cli.topics.okm import Products, minimize, updated_prototypes
from chisim_cli.topics.regression import scores_of

_MOST_DOCUMENTS = 10_000  # OKM learns from a sample of this size, which bounds its time


def overlapping_groups(
    vectors: Array,
    coefficients: Array,
    rng: np.random.Generator,
    *,
    overlap_penalty: float,
    min_strength: float,
) -> Groups:
    """Learn OKM's prototypes, and return all that it takes to place a document in its groups.

    A group's prototype starts at the mean of the documents that score highest for that group.
    """
    scores = scores_of(vectors, coefficients)
    points = unit_rows(scores.clip(0))
    members = one_hot(scores.argmax(axis=1), scores.shape[1]).T
    # A class that the user named may be no document's first choice. It starts from its best one.
    empty = np.flatnonzero(~members.any(axis=1))
    members[empty, scores[:, empty].argmax(axis=0)] = True
    start = np.array([points[own].mean(axis=0) for own in members])
    sample = points[rng.permutation(len(points))[:_MOST_DOCUMENTS]].astype(float)
    solution = minimize(
        [start.astype(float)],
        partial(Products.of, sample, np.einsum("ij,ij->i", sample, sample)),
        partial(updated_prototypes, sample, np.ones(len(sample)), overlap_penalty),
        max_iter=100,
        tol=1e-4,
        penalty=overlap_penalty,
    )
    return Groups(
        coefficients=coefficients,
        typical_scores=np.array([np.median(scores[own, i]) for i, own in enumerate(members)]),
        prototypes=solution.prototypes,
        overlap_penalty=float(overlap_penalty),
        min_strength=float(min_strength),
    )
