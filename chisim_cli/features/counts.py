"""Count words and their character 4-grams into sparse matrices.

Saved models were trained on these counts, so the constants here are part of the file format.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from chisim_cli.base.arrays import Array, Csr, Rows, offsets_after_dropping, row_blocks, with_values
from chisim_cli.base.threads import in_threads
from chisim_cli.features.words import Words
from chisim_cli.native.kernels import call

_SATURATION = 1.2  # BM25's usual k1: no count weighs more than 2.2 times a single occurrence
_GRAM = 4  # a "gram" is a run of this many characters
_LEAD_DECAY = 15  # the extra weight of a text's first words falls to 1/e after this many words
_SPACE = ord(" ")


def word_counts(texts: Words, rows: Rows | None = None, most_words: int | None = None) -> Csr:
    """Return the saturated counts of documents × `texts.spellings`.

    `rows` chooses the documents. With `most_words`, only the first words of each are counted.
    """
    chosen = slice(None) if rows is None else rows
    starts = texts.offsets[:-1][chosen]
    ends = starts + texts.lengths[chosen].clip(0, most_words)
    return saturate(count_columns(texts.ids, starts, ends, len(texts.spellings)))


def lead_weighted_counts(texts: Words, numbers: Array, n_words: int, lead: float) -> Csr:
    """Return documents × words: 1 + the log of a count in which a text's first words weigh more.

    The word at position i counts 1 + lead · exp(−i / 15). `numbers` has the column for each of
    `texts.spellings`, or −1 for a word that is left out before the positions are numbered.
    """

    def count(rows: Rows) -> Csr:
        block = texts.select(rows)
        columns = numbers[block.ids]
        offsets = offsets_after_dropping(block.offsets, columns >= 0)
        places = np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))
        values = (1 + lead * np.exp(-places / _LEAD_DECAY)).astype(np.float32)
        counts = Csr((values, columns[columns >= 0], offsets), (len(rows), n_words))
        counts.sum_duplicates()
        return with_values(counts, 1 + np.log(counts.data))

    return sparse.vstack(list(in_threads(count, texts.blocks())), format="csr")


def spelling_counts(words: Sequence[str]) -> Csr:
    """Return how often each word has each gram, as words × the grams that occur in them."""
    keys, offsets = gram_keys(words)
    grams, columns = np.unique(keys, return_inverse=True)
    return count_columns(columns, offsets[:-1], offsets[1:], len(grams)).sorted_indices()


def saturate(counts: Csr) -> Csr:
    """Make each repeat of a word add less than the one before, as BM25 does. Works in place."""
    for block in row_blocks(len(counts.data), width=1):
        values = counts.data[block]
        values *= (1 + _SATURATION) / (values + _SATURATION)
    return counts


def gram_keys(spellings: Sequence[str]) -> tuple[Array, Array]:
    """Return a 64-bit key for each gram of each word, and the offsets of each word's keys.

    The spaces around a word count as characters, so "cat" has the grams " cat" and "cat ". A key
    holds the low 16 bits of each of its four characters.
    """
    line = f" {' '.join(spellings)}{' ' * _GRAM}"
    characters = np.frombuffer(line.encode("utf-32-le", "replace"), np.uint32)
    windows = np.lib.stride_tricks.sliding_window_view(characters, _GRAM)
    within_a_word = (windows[:, 1] != _SPACE) & (windows[:, 2] != _SPACE)
    keys = windows[within_a_word].astype("<u2").view("<u8").ravel()
    n_grams = [len(word) - 1 for word in spellings]
    return keys, np.cumsum([0, *n_grams])


def count_columns(columns: Array, starts: Array, ends: Array, width: int) -> Csr:
    """Return a sparse matrix that counts how often each column occurs in each row's list.

    Row i's list is `columns[starts[i]:ends[i]]`. Negative columns are left out. A row's entries are
    in the order of their first occurrence, and are not sorted.
    """
    most_entries = int((ends - starts).sum())
    shape = len(starts), width
    return matrix_from_kernel("count_columns", shape, most_entries, columns, starts, ends, *shape)


def matrix_from_kernel(kernel: str, shape: tuple[int, int], most_entries: int, *inputs: Any) -> Csr:
    """Call a C function that writes a sparse matrix, and return that matrix.

    `most_entries` may be generous, because memory that is never written to is not really taken.
    """
    if most_entries >= 2**31:
        raise ValueError("there are too many texts to learn from at once: use a sample of them")
    indptr = np.empty(shape[0] + 1, np.int64)
    indices = np.empty(most_entries, np.int32)
    data = np.empty(most_entries, np.float32)
    n_entries = call(kernel, *inputs, out=[indptr, indices, data])
    indices.resize(n_entries, refcheck=False)
    data.resize(n_entries, refcheck=False)
    return Csr((data, indices, indptr.astype(np.int32)), shape)


def renumbered(counts: Csr, numbers: Array, width: int) -> Csr:
    """Return the matrix with column j moved to `numbers[j]`, or left out if that is negative."""
    columns = numbers[counts.indices]
    is_kept = columns >= 0
    indptr = offsets_after_dropping(counts.indptr, is_kept)
    return Csr((counts.data[is_kept], columns[is_kept], indptr), (counts.shape[0], width))


def positions_in(known: Array, keys: Array) -> Array:
    """Return each key's position in the sorted array `known`, or −1 if it is not there."""
    if not len(known):
        return np.full(len(keys), -1)
    order = np.argsort(keys)  # a search for sorted keys stays in the processor's cache
    found = np.empty(len(keys), np.int64)
    found[order] = np.searchsorted(known, keys[order]).clip(max=len(known) - 1)
    return np.where(known[found] == keys, found, -1)
