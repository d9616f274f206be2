"""Carry the groups of a sample over to all documents, by learning a linear score for each group.

"Coefficients" are an array of (dimensions + 1) × groups, with the intercepts in the last row.
first_groups.py says how the figures beside the constants were measured.
"""

import numpy as np
from scipy import linalg

from chisim_cli.base.arrays import Array, Csr, Rows, unit_rows

# Up to this many groups, the scores come from regression, which gains 3.2 ± 1.1 over centroids.
# With more, it lets large groups swallow small ones. On two large samples of BANKING77 it lost two
# of the 77 groups and 2.1 points of the classes' mean F1, although omega rose by 2.9.
MANY_GROUPS = 30
# How often the scores are learned. On large samples, learning them only once loses 1.7 ± 0.5.
_ROUNDS = 5
# This penalty keeps the regression solvable, and from learning a few documents by heart.
_RIDGE = 3
# A document teaches a further group if it scores at least this for it, and at least half its best
# score. Without this floor, vague documents teach every group, which loses 2.0 ± 1.0.
_LEAST_SHARED_SCORE = 0.3


def spread_groups(vectors: Array, sample: Rows, groups: Array) -> Array:
    """Return coefficients for all documents, given the `groups` of the rows in `sample`.

    The first round learns from the sample. Each further round learns from all documents, each in
    the groups for which it scored high. A group that is no document's first choice is dropped.

    The groups are taken to be equally large. Otherwise a text that says little would score by
    their sizes alone and join the largest, which would grow into a catch-all.
    """
    if len(np.unique(groups)) > MANY_GROUPS:
        return spread_by_centroids(vectors, sample, groups)
    members = groups[:, None] == np.unique(groups)
    coefficients = Ridge(vectors[sample]).coefficients(members, equal_sizes=True)
    ridge = Ridge(vectors)
    for _ in range(_ROUNDS - 1):
        targets = _shares(scores_of(vectors, coefficients))
        coefficients = ridge.coefficients(targets, equal_sizes=True)
    in_use = np.unique(scores_of(vectors, coefficients).argmax(axis=1))
    return coefficients[:, in_use]


def spread_by_centroids(vectors: Array, sample: Rows, groups: Array) -> Array:
    """Return coefficients as `spread_groups` does, but by spherical k-means.

    A document's score for a group is then its cosine with the group's mean.
    """
    known = vectors[sample]
    for _ in range(_ROUNDS):
        centroids = centroids_of(known, groups)
        groups = (vectors @ centroids.T).argmax(axis=1)
        known = vectors
    in_use = centroids[np.unique(groups)]
    return np.vstack([in_use.T, np.zeros(len(in_use), np.float32)])


def scores_of(vectors: Array, coefficients: Array) -> Array:
    """Return the scores as documents × groups."""
    return vectors @ coefficients[:-1] + coefficients[-1]


def centroids_of(vectors: Array, groups: Array) -> Array:
    """Return each group's mean vector at length 1, in the order of the groups' numbers."""
    _, numbers = np.unique(groups, return_inverse=True)
    members = Csr((np.ones(len(numbers), np.float32), (numbers, np.arange(len(numbers)))))
    return unit_rows(members @ vectors)


class Ridge:
    """Ridge regressions on one set of vectors, which share the inverse of their Gram matrix."""

    def __init__(self, vectors: Array) -> None:
        n_documents, dimensions = vectors.shape
        self._vectors = vectors
        self._mean = vectors.mean(axis=0, dtype=float)
        gram = (vectors.T @ vectors).astype(float) - n_documents * np.outer(self._mean, self._mean)
        self._inverse = linalg.inv(gram + _RIDGE * np.eye(dimensions))

    def coefficients(self, targets: Array, equal_sizes: bool = False) -> Array:
        """Return the coefficients that predict `targets`, an array of documents × groups.

        With `equal_sizes`, the intercepts give the mean vector the same score for every group.
        """
        products = self._vectors.T @ targets.astype(self._vectors.dtype)
        slopes = self._inverse @ (products - np.outer(self._mean, targets.sum(axis=0)))
        sizes = 1 / targets.shape[1] if equal_sizes else targets.mean(axis=0)
        intercepts = sizes - self._mean @ slopes
        return np.vstack([slopes, intercepts]).astype(np.float32)


def _shares(scores: Array) -> Array:
    """Return the next round's targets: each document divided equally among its best groups.

    A document on two subjects must teach both, or the rounds would pull it into one of them.
    Omega does not show this, but without it there are 2.8 ± 0.3 fewer overlaps per 100 documents.
    """
    best = scores.max(axis=1, keepdims=True)
    needed = np.minimum(best, np.maximum(best / 2, _LEAST_SHARED_SCORE))
    teaches = scores >= needed
    return teaches / teaches.sum(axis=1, keepdims=True)
