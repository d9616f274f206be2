"""Texts that are nearly the same, found in linear time by MinHash (Broder, 1997)."""

from functools import partial

import numpy as np

from chisim_cli.base.arrays import Array, Rows, row_blocks
from chisim_cli.base.threads import in_threads
from chisim_cli.features.words import Words
from chisim_cli.native.kernels import call

SIMILARITY = 0.75  # Jaccard's, of two texts' words and word pairs
_MOST_WORDS = 1000  # of each text
_HASHES = 32  # of 16 bits each
_HASHES_PER_BAND = 4
_LEAST_AGREEMENT = 0.45  # of two signatures, for their texts to be compared


def near_copy_groups(texts: Words, rows: Rows) -> Array:
    """A number for each of those texts, equal for near-copies and for chains of them."""
    signatures = np.vstack(list(in_threads(partial(_signatures, texts), texts.blocks(rows))))
    first, second = _candidates(signatures)
    pairs = rows[np.column_stack([first, second])]
    blocks = (pairs[block] for block in row_blocks(len(pairs), width=_MOST_WORDS))
    found = in_threads(partial(_are_near, texts), blocks)
    is_near = np.concatenate([np.zeros(0, bool), *found])
    return linked_groups(first[is_near], second[is_near], len(rows))


def linked_groups(first: Rows, second: Rows, n: int) -> Array:
    """For each of n items, the lowest that a chain of the given pairs links it to.

    SciPy's `connected_components` takes longer to import than this to run.
    """
    lowest = np.arange(n)
    while (lowest[first] != lowest[second]).any():
        lower, higher = np.sort([lowest[first], lowest[second]], axis=0)
        np.minimum.at(lowest, higher, lower)
        while (lowest[lowest] != lowest).any():
            lowest = lowest[lowest]
    return lowest


def _are_near(texts: Words, pairs: Rows) -> Array:
    """For each row of two texts."""
    starts = texts.offsets[pairs]
    lengths = texts.lengths[pairs].clip(0, _MOST_WORDS)
    both, either = np.empty((2, len(pairs)), np.int32)
    call(
        "compare_shingles", texts.ids, starts, lengths, len(pairs), _MOST_WORDS, out=[both, either]
    )
    return both >= SIMILARITY * either


def _signatures(texts: Words, rows: Rows) -> Array:
    """Documents × hashes. Two documents agree in about as many as their Jaccard similarity."""
    hashes = np.empty((len(rows), _HASHES), np.uint32)
    starts = texts.offsets[rows]
    ends = starts + texts.lengths[rows].clip(0, _MOST_WORDS)
    multipliers = np.random.default_rng(0).integers(2**32, size=_HASHES, dtype=np.uint32) | 1
    call("least_hashes", texts.ids, starts, ends, len(rows), multipliers, _HASHES, out=[hashes])
    return (hashes % 65_521).astype(np.uint16)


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
