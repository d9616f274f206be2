"""χ-Sim's word similarities as one short vector per word, so that no words × words matrix exists.

χ-Sim's first step calls words alike if they share documents: SC = N Nᵀ, where N has a row of
length 1 for each word of the TF-IDF matrix X. A word's vector is its row of SC V, scaled to length
1, where V holds X's leading right singular vectors but the first, which all documents share.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chisim_cli.base.arrays import Array, Csr, row_blocks, unit_rows
from chisim_cli.base.threads import in_threads
from chisim_cli.features.vectors.embedding import Counts
from chisim_cli.native.kernels import call

_ITERATIONS = 2
_SPARE_DIRECTIONS = 10


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A text's vector is the sum of its words'."""

    columns: Array  # the words that have a vector, sorted
    vectors: Array  # those words × dimensions

    @classmethod
    def none(cls) -> "WordVectors":
        return cls(np.zeros(0, np.intp), np.zeros((0, 0), np.float32))

    @property
    def dimensions(self) -> int:
        return self.vectors.shape[1]

    def vectors_of(self, texts: Sequence[str], counts: Counts) -> Array:
        if not self.dimensions:
            return np.zeros((len(texts), 0), np.float32)
        return unit_rows(counts()[:, self.columns] @ self.vectors)


@dataclass(frozen=True, eq=False)
class Projection:
    """The same where every column of the counts has a vector, which allows a quicker product."""

    vectors: Array

    def vectors_of(self, texts: Sequence[str], counts: Counts) -> Array:
        return unit_rows(times(counts(), self.vectors))


class Neighbours(NamedTuple):
    """How alike some words are to one of them."""

    words: list[str]
    own: int  # the position of that one
    similarities: Array  # of each word to it
    counts: Csr  # documents × words


def word_vectors(counts: Csr, dimensions: int, seed: int, min_documents: int = 2) -> WordVectors:
    """χ-Sim's vectors, times their words' IDF, from documents × words."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    columns = np.flatnonzero(frequency >= min_documents)
    idf = (1 + np.log((1 + counts.shape[0]) / (1 + frequency[columns]))).astype(np.float32)
    X = counts[:, columns]
    X.data *= idf[X.indices]
    _, vectors = lsa_and_chisim(unit_rows(X), dimensions, seed)
    return WordVectors(columns, vectors * idf[:, None])


def lsa_and_chisim(X: Csr, dimensions: int, seed: int) -> tuple[Array, Array]:
    """LSA's and χ-Sim's vectors of the columns of X, each columns × dimensions."""
    Xt = X.T.tocsr()
    N = unit_rows(Xt)
    lsa = _right_singular_vectors(X, Xt, dimensions + 1, seed)
    V = lsa[:, -dimensions:]  # without the first, unless the documents give no more than these
    return lsa, unit_rows(times(N, times(N.T.tocsr(), V)))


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
    from scipy import linalg  # slow to import, and `classify` often needs no word vectors

    precise = (columns[rows].astype(float) for rows in row_blocks(*columns.shape))
    values, vectors = linalg.eigh(sum(block.T @ block for block in precise))
    kept = np.flatnonzero(values > 1e-10 * values[-1])[::-1]
    return (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)


def times(matrix: Csr, other: Array) -> Array:
    """matrix @ other in single precision, on all threads."""
    other = np.ascontiguousarray(other, np.float32)
    width = other.shape[1]
    out = np.zeros((matrix.shape[0], width), np.float32)

    def add(rows: slice) -> None:
        call("add_product", matrix, rows.start, rows.stop, other, width, out=[out])

    list(in_threads(add, row_blocks(len(out), width=1, entries=len(out) // 8)))
    return out
