"""The word sequence kernel (Cancedda et al., 2003; Ben N'Cir et al., equations 1 and 2).

Subsequences of three words or more are compared by dynamic programming, one pair of documents at a
time. For one or two words it is faster to list each document's features. The feature of the words
(a, b) in the document s is the sum of λ^(j−i+1) over all i < j with s_i = a and s_j = b.

Documents are passed around as `ids` and `offsets`. The words of document i, as numbers, are
`ids[offsets[i]:offsets[i + 1]]`.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from chisim_cli.base.arrays import Array, Csr, offsets_of, reciprocal, row_blocks
from chisim_cli.base.parameters import Count, PositiveShare, check_parameters, parameters
from chisim_cli.base.threads import in_threads
from chisim_cli.native.kernels import call
from chisim_cli.papers.kernels.gram import Gram, add_cross_product, add_feature_product
from chisim_cli.papers.linalg import add_upper_gram, as_csr, mirror_upper

Sequences: TypeAlias = Iterable[Sequence[Hashable] | Array]

# An operator keeps this many feature values (12 bytes each) and makes the rest anew when needed.
_KEPT_ENTRIES = 80_000_000
_BLOCK_ENTRIES = 2**21  # bounds the feature values that are made at one time


@parameters
class WordSequenceKernel(BaseEstimator):
    """Compares documents by the sequences of words that they share, with gaps allowed.

    Call it on two lists of documents to get their similarities, or pass it to `SVC(kernel=...)`. A
    document is a list of words, or a string, which is split at its spaces. A document shorter than
    `length` is similar to nothing. The defaults of n and λ are those of Ben N'Cir, Zenned and
    Essoussi (2013).

    Parameters
    ----------
    length : n, the number of words in a sequence.
    decay : λ, the penalty for gaps. A sequence that is spread over l words has the weight λ^l.
    normalize : whether to divide K(a, b) by √(K(a, a) K(b, b)), so that long documents gain
        nothing.
    sum_lengths : whether to add the kernels of all lengths from 1 to n, in place of that of n
        alone.
    """

    length: Count = 2
    decay: PositiveShare = 0.9
    normalize: bool = False
    sum_lengths: bool = False

    def __call__(self, first: Sequences, second: Sequences | None = None) -> Array:
        """Return the kernel's values as a dense array, len(first) × len(second)."""
        check_parameters(self)
        if second is None or second is first:
            matrix = self._upper_triangle(*_encode(first))
            return mirror_upper(matrix, self._scale(matrix.diagonal()))
        first = as_token_lists(first)
        second = as_token_lists(second)
        ids, offsets = _encode([*first, *second])
        matrix = self._rectangle(ids, offsets, len(first))
        if self.normalize:
            scale = self._scale(self._diagonal(ids, offsets))
            matrix *= np.outer(scale[: len(first)], scale[len(first) :])
        return matrix

    def diag(self, documents: Sequences) -> Array:
        """Return K(a, a) for each document a."""
        check_parameters(self)
        diagonal = self._diagonal(*_encode(documents))
        return (diagonal > 0).astype(float) if self.normalize else diagonal

    def operator(self, documents: Sequences) -> Gram:
        """Return the documents' `Gram`. Up to length 2, the whole matrix is never formed."""
        check_parameters(self)
        if self.length > 2:
            return Gram.of_matrix(self(documents))
        gram = self._feature_operator(*_encode(documents))
        return gram.normalized() if self.normalize else gram

    def _diagonal(self, ids: Array, offsets: Array) -> Array:
        everyone = np.arange(len(offsets) - 1)
        if self.length > 2:
            return self._by_dynamic_programming(ids, offsets, everyone, everyone)
        blocks = self._feature_blocks(ids, offsets)
        return sum((_squared_columns(block) for block, _ in blocks), np.zeros(len(everyone)))

    def _scale(self, diagonal: Array) -> Array:
        return reciprocal(np.sqrt(diagonal)) if self.normalize else np.ones(len(diagonal))

    def _upper_triangle(self, ids: Array, offsets: Array) -> Array:
        n = len(offsets) - 1
        matrix = np.zeros((n, n))
        if self.length > 2:
            for i in range(n):
                matrix[i, i:] = self._by_dynamic_programming(
                    ids, offsets, np.full(n - i, i), np.arange(i, n)
                )
        else:
            for block, _ in self._feature_blocks(ids, offsets):
                add_upper_gram(block, np.ones(block.shape[0]), matrix)
        return matrix

    def _rectangle(self, ids: Array, offsets: Array, split: int) -> Array:
        """Return the kernel's values for the first `split` documents × the others."""
        after = np.arange(split, len(offsets) - 1)
        matrix = np.zeros((split, len(after)))
        if self.length > 2:
            for i in range(split):
                matrix[i] = self._by_dynamic_programming(
                    ids, offsets, np.full(len(after), i), after
                )
        else:
            for block, _ in self._feature_blocks(ids, offsets):
                add_cross_product(block, matrix)
        return matrix

    def _by_dynamic_programming(
        self, ids: Array, offsets: Array, left: Array, right: Array
    ) -> Array:
        shortest = 1 if self.sum_lengths else self.length
        return kernel_values(ids, offsets, left, right, shortest, self.length, float(self.decay))

    def _feature_blocks(
        self, ids: Array, offsets: Array, start: int | None = None
    ) -> Iterator[tuple[Csr, int]]:
        """Yield features × documents in blocks, each with the `start` that resumes after it."""
        if start is None and (self.length == 1 or self.sum_lengths):
            shape = len(offsets) - 1, ids.max(initial=0) + 1
            words = sparse.csr_array((np.full(len(ids), self.decay), ids, offsets), shape=shape)
            yield as_csr(words.T), 0
        if self.length == 2:
            yield from pair_feature_blocks(WordIndex(ids, offsets), self.decay, start or 0)

    def _feature_operator(self, ids: Array, offsets: Array) -> Gram:
        diagonal = np.zeros(len(offsets) - 1)
        kept: list[Csr] = []
        entries = 0
        resume = None
        for block, after in self._feature_blocks(ids, offsets):
            diagonal += _squared_columns(block)
            entries += block.nnz
            if entries <= _KEPT_ENTRIES:
                kept.append(block)
                resume = after

        def times(weights: Array) -> Array:
            weights, out = np.ascontiguousarray(weights), np.zeros(weights.shape)
            for block in kept:
                add_feature_product(block, weights, out)
            if entries > _KEPT_ENTRIES:
                for block, _ in self._feature_blocks(ids, offsets, resume):
                    add_feature_product(block, weights, out)
            return out

        return Gram(times, diagonal)


def as_token_lists(documents: Sequences) -> list[Sequence[Hashable]]:
    """Return each document as a list of words. Raise ValueError if given a numeric matrix."""
    if sparse.issparse(documents) or isinstance(documents, str):
        raise ValueError("the word sequence kernel takes a list of token lists")
    documents = list(documents)
    if any(isinstance(word, float | np.floating) for d in documents for word in d[:1]):
        raise ValueError("the word sequence kernel takes token lists, not a matrix of real numbers")
    return [_as_token_list(document) for document in documents]


class WordIndex:
    """Where each word occurs. Document i is `ids[offsets[i]:offsets[i + 1]]`."""

    def __init__(self, ids: Array, offsets: Array) -> None:
        self.ids = ids
        self.offsets = offsets
        self.owner = np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
        # Word w is at `positions[starts[w]:starts[w + 1]]`.
        self.positions = np.argsort(ids, kind="stable")
        self.starts = offsets_of(np.bincount(ids))
        self.n_words = len(self.starts) - 1


def pair_feature_blocks(index: WordIndex, decay: float, first: int) -> Iterator[tuple[Csr, int]]:
    """Yield the matrix of word pairs × documents in blocks, so that it need not fit in memory.

    Pairs are ordered by the number of their first word, from the number `first`. Each block comes
    with the number at which the next one begins.
    """
    word = np.array([first], np.int64)
    most_entries = _BLOCK_ENTRIES + len(index.ids)  # the last word may overshoot
    while word[0] < index.n_words:
        indptr = np.empty(most_entries + 1, np.int32)
        documents = np.empty(most_entries, np.int32)
        values = np.empty(most_entries)
        outputs = word, indptr, documents, values
        n_rows = call("pair_features", index, decay, _BLOCK_ENTRIES, out=outputs)
        entries = values[: indptr[n_rows]], documents[: indptr[n_rows]], indptr[: n_rows + 1]
        yield sparse.csr_array(entries, shape=(n_rows, len(index.offsets) - 1)), int(word[0])


def kernel_values(
    ids: Array, offsets: Array, left: Array, right: Array, shortest: int, longest: int, decay: float
) -> Array:
    """Return K_shortest + … + K_longest for each pair of documents (left[p], right[p])."""

    def values(pairs: slice) -> Array:
        found = np.empty(pairs.stop - pairs.start)
        documents = ids, offsets, left[pairs], right[pairs], len(found)
        call("subsequence_kernels", *documents, shortest, longest, decay, out=[found])
        return found

    # About sixteen blocks, so that the threads share documents of unequal lengths evenly.
    blocks = row_blocks(len(left), width=1, entries=len(left) // 16)
    return np.concatenate([[], *in_threads(values, blocks)])


def _squared_columns(block: Csr) -> Array:
    return np.bincount(block.indices, block.data**2, minlength=block.shape[1])


def _as_token_list(document: Any) -> Sequence[Hashable]:
    if isinstance(document, str):
        return document.split()
    return document.tolist() if isinstance(document, np.ndarray) else document


def _encode(documents: Sequences) -> tuple[Array, Array]:
    """Number the words. Document i becomes `ids[offsets[i]:offsets[i + 1]]`."""
    numbers: defaultdict[Hashable, int] = defaultdict(count().__next__)
    ids: list[int] = []
    offsets = [0]
    for document in as_token_lists(documents):
        ids += map(numbers.__getitem__, document)
        offsets.append(len(ids))
    return np.array(ids, np.int32), np.array(offsets)
