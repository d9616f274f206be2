"""Numbered words to sparse counts: of words, of neighbouring words, and of their spelling."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from chisim_cli.arrays import Array, Csr, Rows, offsets_after_dropping, with_values
from chisim_cli.text.words import Words
from chisim_cli.threads import in_threads

_SATURATION = 1.2  # BM25's k1: no count weighs more than 2.2 times a single one
_GRAM = 4  # characters
_LEAD_DECAY = 15  # words
_START = 2**31 - 1  # stands before a text's first word
_SPACE = ord(" ")


def word_counts(texts: Words) -> Csr:
    """Documents × the texts' own words, saturated."""
    return saturated(count_columns(texts.ids, texts.offsets, len(texts.spellings)))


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
    return count_columns(columns, offsets, len(grams))


def count_columns(columns: Array, offsets: Array, width: int) -> Csr:
    """How often each row names each column. Row i is `columns[offsets[i]:offsets[i + 1]]`.

    Negative columns are left out.
    """
    # Sorting keys of row and column is several times quicker than SciPy's `sum_duplicates`.
    row_keys = np.arange(len(offsets)) << 32
    keys = np.repeat(row_keys[:-1], np.diff(offsets)) | columns
    keys = np.sort(keys[columns >= 0])
    run_starts = np.flatnonzero(np.diff(keys, prepend=-1))
    counts = np.diff(run_starts, append=len(keys)).astype(np.float32)
    keys = keys[run_starts]
    indptr = np.searchsorted(keys, row_keys).astype(np.int32)
    return Csr((counts, keys.astype(np.int32), indptr), (len(offsets) - 1, width))


def renumbered(counts: Csr, numbers: Array, width: int) -> Csr:
    """With column j moved to `numbers[j]`, or left out where that is negative."""
    columns = numbers[counts.indices]
    is_kept = columns >= 0
    indptr = offsets_after_dropping(counts.indptr, is_kept)
    return Csr((counts.data[is_kept], columns[is_kept], indptr), (counts.shape[0], width))


def saturated(counts: Csr) -> Csr:
    """As in BM25: each repeat of a word adds less than the one before."""
    factors = (1 + _SATURATION) / (counts.data + _SATURATION)
    return with_values(counts, counts.data * factors)


def pair_keys(numbers: Array, offsets: Array) -> Array:
    """For each word of the texts, a number for it and the word before. Negative if either is."""
    before = np.roll(numbers, 1).astype(np.int64)
    first_words = offsets[:-1][np.diff(offsets) > 0]
    before[first_words] = _START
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
