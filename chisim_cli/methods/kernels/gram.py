"""Gram matrices as operators: all that kernel clustering needs is K @ W and the diagonal."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array, Csr, reciprocal
from chisim_cli.methods.linalg import compiled


@dataclass(frozen=True)
class Gram:
    times: Callable[[Array], Array]  # documents × k to documents × k
    diagonal: Array

    @classmethod
    def of_matrix(cls, matrix: Array) -> "Gram":
        return cls(matrix.__matmul__, matrix.diagonal())

    @classmethod
    def of_rows(cls, X: Csr) -> "Gram":
        """The linear kernel."""
        return cls(lambda weights: X @ (X.T @ weights), X.multiply(X).sum(axis=1))

    def columns(self, documents: Array) -> Array:
        picks = np.zeros((len(self.diagonal), len(documents)))
        picks[documents, np.arange(len(documents))] = 1.0
        return self.times(picks)

    def normalized(self) -> "Gram":
        """K_ij / √(K_ii K_jj), and 0 for a document without features."""
        scale = reciprocal(np.sqrt(self.diagonal))[:, None]
        return Gram(lambda weights: scale * self.times(scale * weights), 1.0 * (self.diagonal > 0))


def add_feature_product(features: Csr, weights: Array, out: Array) -> None:
    """Add featuresᵀ (features @ weights) to `out`, with no features × k matrix in between."""
    used = np.count_nonzero(weights, axis=1) > 0  # few, when the weights pick out the medoids
    _add_feature_product(features.indptr, features.indices, features.data, weights, used, out)


def add_cross_product(features: Csr, out: Array) -> None:
    """Add to `out` the inner products of the first len(out) documents with the others."""
    _add_cross_product(features.indptr, features.indices, features.data, out)


@compiled
def _add_cross_product(indptr: Array, documents: Array, values: Array, out: Array) -> None:
    split = len(out)
    for feature in range(len(indptr) - 1):
        middle = indptr[feature]
        end = indptr[feature + 1]
        while middle < end and documents[middle] < split:
            middle += 1
        for p in range(indptr[feature], middle):
            for q in range(middle, end):
                out[documents[p], documents[q] - split] += values[p] * values[q]


@compiled
def _add_feature_product(
    indptr: Array, documents: Array, values: Array, weights: Array, used: Array, out: Array
) -> None:
    width = weights.shape[1]
    total = np.zeros(width)
    for feature in range(len(indptr) - 1):
        is_used = False
        for p in range(indptr[feature], indptr[feature + 1]):
            document = np.uint32(documents[p])
            value = values[p]
            if used[document]:
                is_used = True
                for c in range(width):
                    total[c] += value * weights[document, c]
        if is_used:
            for p in range(indptr[feature], indptr[feature + 1]):
                document = np.uint32(documents[p])
                value = values[p]
                for c in range(width):
                    out[document, c] += value * total[c]
            total[:] = 0.0
