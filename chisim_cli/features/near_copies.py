"""Find the texts that are nearly the same, without comparing all pairs of them.

Two texts are near-copies if their sets of words and word pairs have a Jaccard similarity of at
least 0.75. MinHash signatures (Broder, 1997) propose likely pairs, and each of those is then
compared exactly.
"""

from functools import partial

import numpy as np

from chisim_cli.base.arrays import Array, Rows, row_blocks
from chisim_cli.base.threads import in_threads
from chisim_cli.features.words import Words
from chisim_cli.native.kernels import call

_SIMILARITY = 0.75  # this defines a near-copy
_MOST_WORDS = 1000  # bounds the time for a long text: only its first words are compared
# The rest only decide which pairs are compared, so they trade time against missed pairs.
_HASHES = 32  # the length of a signature
_HASHES_PER_BAND = 4  # four hashes of 16 bits make one 64-bit sorting key
_LEAST_AGREEMENT = 0.45  # texts are compared if this share of their hashes is equal
_PRIME = 65_521  # the largest prime that fits into 16 bits


def near_copy_groups(texts: Words, rows: Rows) -> Array:
    """Return a group number for each of those rows. A chain of near-copies is one group."""
    signatures = np.vstack(list(in_threads(partial(_signatures, texts), texts.blocks(rows))))
    first, second = _candidates(signatures)
    pairs = rows[np.column_stack([first, second])]
    blocks = (pairs[block] for block in row_blocks(len(pairs), width=_MOST_WORDS))
    found = in_threads(partial(_are_near, texts), blocks)
    is_near = np.concatenate([np.zeros(0, bool), *found])
    return linked_groups(first[is_near], second[is_near], len(rows))


def linked_groups(first: Rows, second: Rows, n: int) -> Array:
    """Return, for each of n items, the lowest item that a chain of links connects it to.

    Item `first[i]` is linked to item `second[i]`. SciPy's `connected_components` finds the same
    groups, but takes longer to import than this takes to run.
    """
    lowest = np.arange(n)
    while (lowest[first] != lowest[second]).any():
        lower, higher = np.sort([lowest[first], lowest[second]], axis=0)
        np.minimum.at(lowest, higher, lower)
        while (lowest[lowest] != lowest).any():
            lowest = lowest[lowest]
    return lowest


def _are_near(texts: Words, pairs: Rows) -> Array:
    """Tell for each pair of rows whether the two texts are near-copies. `pairs` is n × 2."""
    starts = texts.offsets[pairs]
    lengths = texts.lengths[pairs].clip(0, _MOST_WORDS)
    both, either = np.empty((2, len(pairs)), np.int32)
    call(
        "compare_shingles", texts.ids, starts, lengths, len(pairs), _MOST_WORDS, out=[both, either]
    )
    return both >= _SIMILARITY * either


def _signatures(texts: Words, rows: Rows) -> Array:
    """Return the MinHash signatures, as documents × hashes.

    The share of hashes in which two documents agree estimates their Jaccard similarity.
    """
    hashes = np.empty((len(rows), _HASHES), np.uint32)
    starts = texts.offsets[rows]
    ends = starts + texts.lengths[rows].clip(0, _MOST_WORDS)
    multipliers = np.random.default_rng(0).integers(2**32, size=_HASHES, dtype=np.uint32)
    multipliers |= 1  # multiplying by an odd number permutes the 32-bit values
    call("least_hashes", texts.ids, starts, ends, len(rows), multipliers, _HASHES, out=[hashes])
    return (hashes % _PRIME).astype(np.uint16)


def _candidates(signatures: Array) -> tuple[Rows, Rows]:
    """Return the pairs of documents that are worth comparing, as two arrays of positions.

    The documents are sorted by each band of a few hashes in turn. Two that come out next to each
    other are a candidate if enough of their whole signatures agree.
    """
    n_documents, n_hashes = signatures.shape
    keys = [np.zeros(0, np.int64)]
    for start in range(0, n_hashes, 2):
        band = np.roll(signatures, -start, axis=1)[:, :_HASHES_PER_BAND]
        sorting_keys = np.ascontiguousarray(band).view(np.uint64).ravel()
        order = np.argsort(sorting_keys, kind="stable")
        agreement = (signatures[order[:-1]] == signatures[order[1:]]).mean(axis=1)
        places = np.flatnonzero(agreement >= _LEAST_AGREEMENT)
        pairs = np.sort([order[places], order[places + 1]], axis=0)
        keys.append(pairs[0] * n_documents + pairs[1])  # one number for each pair
    return np.divmod(np.unique(np.concatenate(keys)), n_documents)
