"""Gram matrices as operators: all that kernel clustering needs is K @ W and the diagonal."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chisim_cli.base.arrays import Array, Csr, reciprocal
from chisim_cli.native.kernels import call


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
    call("add_feature_product", features, features.shape[0], weights, used, out.shape[1], out=[out])


def add_cross_product(features: Csr, out: Array) -> None:
    """Add to `out` the inner products of the first len(out) documents with the others."""
    call("add_cross_product", features, features.shape[0], *out.shape, out=[out])
