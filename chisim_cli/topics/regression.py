"""Carrying a sample's groups to all documents, by a linear score for each group."""

import numpy as np
from scipy import linalg

from chisim_cli.base.arrays import Array, Csr, Rows, unit_rows

MANY_GROUPS = 30  # with more, regression lets the larger groups swallow the smaller ones
_ROUNDS = 5
_RIDGE = 0.3  # times the documents for each dimension
_LEAST_RIDGE = 3  # or few documents are each learned by heart, and none overlaps
_LEAST_SHARED_SCORE = 0.3


class Ridge:
    """Regressions on one set of vectors, which share the inverse of their Gram matrix."""

    def __init__(self, vectors: Array) -> None:
        n_documents, dimensions = vectors.shape
        self._vectors = vectors
        self._mean = vectors.mean(axis=0, dtype=float)
        gram = (vectors.T @ vectors).astype(float) - n_documents * np.outer(self._mean, self._mean)
        ridge = max(_LEAST_RIDGE, _RIDGE * n_documents / dimensions)
        self._inverse = linalg.inv(gram + ridge * np.eye(dimensions))

    def coefficients(self, targets: Array, equal_sizes: bool = False) -> Array:
        """(Dimensions + 1) × targets, with the intercepts last."""
        products = self._vectors.T @ targets.astype(self._vectors.dtype)
        slopes = self._inverse @ (products - np.outer(self._mean, targets.sum(axis=0)))
        sizes = 1 / targets.shape[1] if equal_sizes else targets.mean(axis=0)
        intercepts = sizes - self._mean @ slopes
        return np.vstack([slopes, intercepts]).astype(np.float32)


def scores_of(vectors: Array, coefficients: Array) -> Array:
    return vectors @ coefficients[:-1] + coefficients[-1]


def spread_groups(vectors: Array, sample: Rows, groups: Array, are_vague: bool = False) -> Array:
    """Coefficients from vectors to each group's score. `groups` are those of the sampled rows.

    Ridge regression also sharpens the groups, since each round learns from the scores of the one
    before. A group that ends up as no document's best is dropped.

    A vector that says little scores by the groups' sizes alone, so it joins the largest, which then
    draws more. Where many `are_vague`, the groups are therefore taken for equally large.
    """
    if len(np.unique(groups)) > MANY_GROUPS:
        return spread_by_centroids(vectors, sample, groups)
    first_targets = groups[:, None] == np.unique(groups)
    coefficients = Ridge(vectors[sample]).coefficients(first_targets, equal_sizes=are_vague)
    ridge = Ridge(vectors)
    for _ in range(_ROUNDS - 1):
        targets = _shares(scores_of(vectors, coefficients))
        coefficients = ridge.coefficients(targets, equal_sizes=are_vague)
    in_use = np.unique(scores_of(vectors, coefficients).argmax(axis=1))
    return coefficients[:, in_use]


def spread_by_centroids(vectors: Array, sample: Rows, groups: Array) -> Array:
    """The same by spherical k-means: a score is the cosine with the group's mean."""
    known = vectors[sample]
    for _ in range(_ROUNDS):
        centroids = centroids_of(known, groups)
        groups = (vectors @ centroids.T).argmax(axis=1)
        known = vectors
    in_use = centroids[np.unique(groups)]
    return np.vstack([in_use.T, np.zeros(len(in_use), np.float32)])


def centroids_of(vectors: Array, groups: Array) -> Array:
    """Groups × dimensions, in rows of length 1 and in the order of the groups' numbers."""
    _, numbers = np.unique(groups, return_inverse=True)
    members = Csr((np.ones(len(numbers), np.float32), (numbers, np.arange(len(numbers)))))
    return unit_rows(members @ vectors)


def _shares(scores: Array) -> Array:
    """A document between two groups teaches both, or it would be pulled into one."""
    best = scores.max(axis=1, keepdims=True)
    needed = np.minimum(best, np.maximum(best / 2, _LEAST_SHARED_SCORE))
    teaches = scores >= needed
    return teaches / teaches.sum(axis=1, keepdims=True)
