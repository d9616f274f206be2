"""χ-Sim's word similarities as one short vector per word, so that no words × words matrix exists.

χ-Sim's first step calls words alike if they share documents: SC = N Nᵀ, where N has a row of
length 1 for each word of the TF-IDF matrix X. A word's vector is its row of SC V, scaled to length
1, where V holds X's leading right singular vectors but the first, which all documents share.
"""

import numpy as np
from scipy import linalg

from chisim_cli.methods.linalg import Array, Csr, product, reciprocal, row_blocks, scale_rows
from chisim_cli.text.embedding import unit_rows
from chisim_cli.threads import in_threads

_ITERATIONS = 2
_SPARE_DIRECTIONS = 10


def word_vectors(counts: Csr, dimensions: int, seed: int, fewest: int = 2) -> tuple[Array, Array]:
    """The columns that are in `fewest` or more documents, and their vectors times their IDF."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    shared = np.flatnonzero(frequency >= fewest)
    idf = (1 + np.log((1 + counts.shape[0]) / (1 + frequency[shared]))).astype(np.float32)
    X = counts[:, shared]
    X.data *= idf[X.indices]
    return shared, directions_and_vectors(unit(X), dimensions, seed)[1] * idf[:, None]


def directions_and_vectors(X: Csr, dimensions: int, seed: int) -> tuple[Array, Array]:
    """For each column of X, its row of LSA's directions, and χ-Sim's vector."""
    Xt = X.T.tocsr()
    N, directions = unit(Xt), _right_singular_vectors(X, Xt, dimensions + 1, seed)
    telling = directions[:, -dimensions:]  # so few documents that all directions fit keep the first
    return directions, unit_rows(times(N, times(N.T.tocsr(), telling)))


def _right_singular_vectors(X: Csr, Xt: Csr, rank: int, seed: int) -> Array:
    """By subspace iteration (Halko, Martinsson and Tropp, 2011), on the documents' side."""
    width = min(rank + _SPARE_DIRECTIONS, *X.shape)
    if not width:
        return np.zeros((X.shape[1], 0), np.float32)
    right = np.random.default_rng(seed).standard_normal((X.shape[1], width), np.float32)
    for _ in range(_ITERATIONS + 1):
        left = times(X, right)
        right = times(Xt, left @ _to_orthonormal(left))
    return right @ _to_orthonormal(right)[:, :rank]


def _to_orthonormal(columns: Array) -> Array:
    """What turns the columns into their left singular vectors, the strongest first."""
    precise = (columns[rows].astype(float) for rows in row_blocks(*columns.shape))
    values, vectors = linalg.eigh(sum(block.T @ block for block in precise))
    kept = np.flatnonzero(values > 1e-10 * values[-1])[::-1]
    return (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)


def unit(matrix: Csr) -> Csr:
    return scale_rows(matrix, reciprocal(np.sqrt(matrix.power(2).sum(axis=1))).astype(np.float32))


def times(matrix: Csr, other: Array) -> Array:
    other, out = (
        np.ascontiguousarray(other),
        np.zeros((matrix.shape[0], other.shape[1]), np.float32),
    )
    blocks = row_blocks(len(out), 1, len(out) // 8)
    list(in_threads(lambda rows: product(matrix, other, out, rows), blocks))
    return out
