"""A kernel's matrix K, known only by its diagonal and by products K @ W.

That is all that kernel clustering needs, so K itself need not fit in memory.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chisim_cli.base.arrays import Array, Csr, reciprocal
from chisim_cli.native.kernels import call


@dataclass(frozen=True)
class Gram:
    """A Gram matrix K, documents × documents, that need not be stored."""

    times: Callable[[Array], Array]  # returns K @ W for a W of documents × k
    diagonal: Array

    @classmethod
    def of_matrix(cls, matrix: Array) -> "Gram":
        return cls(matrix.__matmul__, matrix.diagonal())

    @classmethod
    def of_rows(cls, X: Csr) -> "Gram":
        """Return the linear kernel of X's rows, X Xᵀ."""
        return cls(lambda weights: X @ (X.T @ weights), X.multiply(X).sum(axis=1))

    def columns(self, documents: Array) -> Array:
        """Return the columns of K for the documents with these row numbers."""
        picks = np.zeros((len(self.diagonal), len(documents)))
        picks[documents, np.arange(len(documents))] = 1.0
        return self.times(picks)

    def normalized(self) -> "Gram":
        """Return K_ij / √(K_ii K_jj), with zeros for a document that has no features."""
        scale = reciprocal(np.sqrt(self.diagonal))[:, None]
        diagonal = np.where(self.diagonal > 0, 1.0, 0.0)
        return Gram(lambda weights: scale * self.times(scale * weights), diagonal)


def add_feature_product(features: Csr, weights: Array, out: Array) -> None:
    """Add featuresᵀ (features @ weights) to `out`, with no features × k matrix in between."""
    used = np.count_nonzero(weights, axis=1) > 0  # few, when the weights pick out the medoids
    call("add_feature_product", features, features.shape[0], weights, used, out.shape[1], out=[out])


def add_cross_product(features: Csr, out: Array) -> None:
    """Add to `out` the inner products of the first len(out) documents with the others."""
    call("add_cross_product", features, features.shape[0], *out.shape, out=[out])
