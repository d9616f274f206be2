"""Compute χ-Sim's word similarities as short vectors, without forming a words × words matrix.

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

# These set the accuracy of the randomised SVD (Halko, Martinsson and Tropp, 2011).
_ITERATIONS = 2  # the number of power iterations
_SPARE_DIRECTIONS = 10  # the oversampling: this many more vectors are computed than are kept


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A vector for each of some words. A text's vector is the sum of its words' vectors."""

    columns: Array  # the words that have a vector, sorted
    vectors: Array  # those words × dimensions

    @classmethod
    def none(cls) -> "WordVectors":
        """Return a source of no dimensions, for a model that uses no word similarities."""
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
    """Like `WordVectors`, but with a vector for every column, which allows a faster product."""

    vectors: Array

    def vectors_of(self, texts: Sequence[str], counts: Counts) -> Array:
        return unit_rows(times(counts(), self.vectors))


class Neighbours(NamedTuple):
    """The similarity of some words to one of them, as `chisim similar` shows it."""

    words: list[str]
    own: int  # the position in `words` of the word that was asked about
    similarities: Array  # each word's similarity to that word
    counts: Csr  # documents × words


def word_vectors(counts: Csr, dimensions: int, seed: int, min_documents: int = 2) -> WordVectors:
    """Return χ-Sim's word vectors, each multiplied by its word's IDF.

    `counts` is documents × words. A word in fewer than `min_documents` documents gets no vector.
    """
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    columns = np.flatnonzero(frequency >= min_documents)
    idf = (1 + np.log((1 + counts.shape[0]) / (1 + frequency[columns]))).astype(np.float32)
    X = counts[:, columns]
    X.data *= idf[X.indices]
    _, vectors = lsa_and_chisim(unit_rows(X), dimensions, seed)
    return WordVectors(columns, vectors * idf[:, None])


def lsa_and_chisim(X: Csr, dimensions: int, seed: int) -> tuple[Array, Array]:
    """Return LSA's and χ-Sim's vectors for the columns of X, which is documents × features.

    χ-Sim's are features × `dimensions`. LSA's have one more dimension, the first singular vector.
    Both have fewer if the rank of X is lower.
    """
    Xt = X.T.tocsr()
    N = unit_rows(Xt)
    lsa = _right_singular_vectors(X, Xt, dimensions + 1, seed)
    V = lsa[:, -dimensions:]  # this drops the first vector, unless there are too few to spare it
    return lsa, unit_rows(times(N, times(N.T.tocsr(), V)))


def _right_singular_vectors(X: Csr, Xt: Csr, rank: int, seed: int) -> Array:
    """Return the leading right singular vectors of X, as columns. `Xt` is X transposed.

    This is randomised subspace iteration (Halko, Martinsson and Tropp, 2011). It orthonormalises on
    the side of the documents, which are usually fewer than the features.
    """
    width = min(rank + _SPARE_DIRECTIONS, *X.shape)
    if not width:
        return np.zeros((X.shape[1], 0), np.float32)
    right = np.random.default_rng(seed).standard_normal((X.shape[1], width), np.float32)
    for _ in range(_ITERATIONS + 1):
        left = times(X, right)
        right = times(Xt, left @ _to_orthonormal(left))
    return right @ _to_orthonormal(right)[:, :rank]


def _to_orthonormal(columns: Array) -> Array:
    """Return a matrix M such that `columns @ M` has the left singular vectors, strongest first."""
    from scipy import linalg  # slow to import, and `classify` often needs no word vectors

    precise = (columns[rows].astype(float) for rows in row_blocks(*columns.shape))
    values, vectors = linalg.eigh(sum(block.T @ block for block in precise))
    kept = np.flatnonzero(values > 1e-10 * values[-1])[::-1]
    return (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)


def times(matrix: Csr, other: Array) -> Array:
    """Return the sparse `matrix` times the dense `other`, in single precision, on all threads."""
    other = np.ascontiguousarray(other, np.float32)
    width = other.shape[1]
    out = np.zeros((matrix.shape[0], width), np.float32)

    def add(rows: slice) -> None:
        call("add_product", matrix, rows.start, rows.stop, other, width, out=[out])

    list(in_threads(add, row_blocks(len(out), width=1, entries=len(out) // 8)))
    return out
