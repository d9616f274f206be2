"""Texts that are nearly the same, found in linear time by MinHash (Broder, 1997)."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from chisim_cli.arrays import Array, Csr, Rows, mixed, row_blocks
from chisim_cli.text.counts import count_columns, pair_keys
from chisim_cli.text.words import Words
from chisim_cli.threads import in_threads

SIMILARITY = 0.75  # Jaccard's, of two texts' words and word pairs
_MOST_WORDS = 1000  # of each text
_HASHES = 32  # of 16 bits each
_HASHES_PER_BAND = 4
_LEAST_AGREEMENT = 0.45  # of two signatures, for their texts to be compared


def near_copy_groups(texts: Words) -> Array:
    """A number for each text, equal for near-copies and for chains of them."""
    signatures = np.vstack(
        list(in_threads(lambda rows: _signatures(_shingles(texts, rows)), texts.blocks()))
    )
    first, second = _candidates(signatures)
    is_near = np.zeros(len(first), bool)
    for pairs in row_blocks(len(first), width=_MOST_WORDS):
        ones = _shingles(texts, first[pairs])
        others = _shingles(texts, second[pairs])
        shared = np.diff(ones.multiply(others).indptr)
        either = np.diff(ones.indptr) + np.diff(others.indptr) - shared
        is_near[pairs] = shared >= SIMILARITY * either
    return linked_groups(first[is_near], second[is_near], len(texts))


def linked_groups(first: Rows, second: Rows, n: int) -> Array:
    """A number for each of n items, equal for those that a chain of the given pairs links."""
    links = sparse.coo_array((np.ones(len(first), bool), (first, second)), shape=(n, n))
    return connected_components(links, directed=False)[1]


def joint_groups(groups: Array, others: Array) -> Array:
    """A number for each item, equal for those that a chain of either kind of group links."""
    _, groups = np.unique(groups, return_inverse=True)
    _, others = np.unique(others, return_inverse=True)
    n = len(groups)
    return linked_groups(groups, n + others, 2 * n)[groups]


def _shingles(texts: Words, rows: Rows) -> Csr:
    """Those documents × hashes of their words and word pairs."""
    block = texts.select(rows, _MOST_WORDS)
    keys = np.column_stack([pair_keys(block.ids, block.offsets), ~block.ids]).ravel()
    columns = (mixed(keys.view(np.uint64)) >> np.uint64(34)).astype(np.int64)
    return count_columns(columns, 2 * block.offsets, width=2**30)


def _signatures(shingles: Csr) -> Array:
    """Documents × hashes. Two documents agree in about as many as their Jaccard similarity."""

    multipliers = np.random.default_rng(0).integers(2**32, size=_HASHES, dtype=np.uint32) | 1
    has_words = np.diff(shingles.indptr) > 0
    starts = shingles.indptr[:-1][has_words]
    columns = shingles.indices.astype(np.uint32)
    signatures = np.zeros((shingles.shape[0], _HASHES), np.uint16)
    for i, multiplier in enumerate(multipliers):
        signatures[has_words, i] = np.minimum.reduceat(columns * multiplier, starts) % 65_521
    return signatures


def _candidates(signatures: Array) -> tuple[Rows, Rows]:
    """Pairs that are neighbours when sorted by some run of hashes, and agree in many."""
    n_documents, n_hashes = signatures.shape
    keys = [np.zeros(0, np.int64)]
    for start in range(0, n_hashes, 2):
        band = np.roll(signatures, -start, axis=1)[:, :_HASHES_PER_BAND]
        order = np.argsort(np.ascontiguousarray(band).view(np.uint64).ravel(), kind="stable")
        agreement = (signatures[order[:-1]] == signatures[order[1:]]).mean(axis=1)
        places = np.flatnonzero(agreement >= _LEAST_AGREEMENT)
        pairs = np.sort([order[places], order[places + 1]], axis=0)
        keys.append(pairs[0] * n_documents + pairs[1])
    return np.divmod(np.unique(np.concatenate(keys)), n_documents)
