"""Numbered words to sparse counts: of words, of neighbouring words, and of their spelling."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from chisim_cli.arrays import Array, Csr, Rows, offsets_after_dropping, row_blocks, with_values
from chisim_cli.features.words import Words
from chisim_cli.native.kernels import call
from chisim_cli.threads import in_threads

_SATURATION = 1.2  # BM25's k1: no count weighs more than 2.2 times a single one
_GRAM = 4  # characters
_LEAD_DECAY = 15  # words
START = 2**31 - 1  # stands before a text's first word
_SPACE = ord(" ")


def word_counts(texts: Words, rows: Rows | None = None, most_words: int | None = None) -> Csr:
    """Those documents × the texts' own words, saturated; of each one's first words, if so many."""
    at = slice(None) if rows is None else rows
    starts = texts.offsets[:-1][at]
    ends = starts + texts.lengths[at].clip(0, most_words)
    return saturate(count_columns(texts.ids, starts, ends, len(texts.spellings)))


def stressed_counts(texts: Words, numbers: Array, n_words: int, lead: float) -> Csr:
    """Documents × words: 1 + log of a count, in which place i counts 1 + lead·exp(−i/15).

    `numbers` has the column of each of the texts' spellings, or −1 to leave it out.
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
    """Words × their own grams, which are runs of four characters."""
    keys, offsets = gram_keys(words)
    grams, columns = np.unique(keys, return_inverse=True)
    return count_columns(columns, offsets[:-1], offsets[1:], len(grams)).sorted_indices()


def count_columns(columns: Array, starts: Array, ends: Array, width: int) -> Csr:
    """How often each row names each column. Row i is `columns[starts[i]:ends[i]]`.

    Negative columns are left out. A row's entries are in the order of first use.
    """
    most_entries = int((ends - starts).sum())
    shape = len(starts), width
    return filled_by("count_columns", shape, most_entries, columns, starts, ends, *shape)


def filled_by(kernel: str, shape: tuple[int, int], most_entries: int, *inputs: Any) -> Csr:
    """The sparse matrix that a kernel writes. Entries that it leaves unused take no memory."""
    if most_entries >= 2**31:
        raise ValueError("the texts are too many to learn from at once: use a sample")
    indptr = np.empty(shape[0] + 1, np.int64)
    indices = np.empty(most_entries, np.int32)
    data = np.empty(most_entries, np.float32)
    n_entries = call(kernel, *inputs, out=[indptr, indices, data])
    indices.resize(n_entries, refcheck=False)
    data.resize(n_entries, refcheck=False)
    return Csr((data, indices, indptr.astype(np.int32)), shape)


def renumbered(counts: Csr, numbers: Array, width: int) -> Csr:
    """With column j moved to `numbers[j]`, or left out where that is negative."""
    columns = numbers[counts.indices]
    is_kept = columns >= 0
    indptr = offsets_after_dropping(counts.indptr, is_kept)
    return Csr((counts.data[is_kept], columns[is_kept], indptr), (counts.shape[0], width))


def saturate(counts: Csr) -> Csr:
    """In place, as in BM25: each repeat of a word adds less than the one before."""
    for block in row_blocks(len(counts.data), width=1):
        values = counts.data[block]
        values *= (1 + _SATURATION) / (values + _SATURATION)
    return counts


def pair_keys(numbers: Array, offsets: Array) -> Array:
    """For each word of the texts, a number for it and the word before. Negative if either is."""
    before = np.roll(numbers, 1).astype(np.int64)
    first_words = offsets[:-1][np.diff(offsets) > 0]
    before[first_words] = START
    return (before << 32) | numbers


def gram_keys(spellings: Sequence[str]) -> tuple[Array, Array]:
    """A number for each gram of each word, 16 bits a character; and where each word's begin.

    A gram's first or last character may be the space beside the word.
    """
    line = f" {' '.join(spellings)}{' ' * _GRAM}"
    characters = np.frombuffer(line.encode("utf-32-le", "replace"), np.uint32)
    windows = np.lib.stride_tricks.sliding_window_view(characters, _GRAM)
    within_a_word = (windows[:, 1] != _SPACE) & (windows[:, 2] != _SPACE)
    keys = windows[within_a_word].astype("<u2").view("<u8").ravel()
    return keys, np.cumsum([0, *(len(word) - 1 for word in spellings)])


def positions_in(known: Array, keys: Array) -> Array:
    """Each key's position in the sorted `known`, or −1."""
    if not len(known):
        return np.full(len(keys), -1)
    order = np.argsort(keys)  # searching in order stays in the processor's cache
    found = np.empty(len(keys), np.int64)
    found[order] = np.searchsorted(known, keys[order]).clip(max=len(known) - 1)
    return np.where(known[found] == keys, found, -1)
