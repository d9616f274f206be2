"""Four sparse views of a text: its words, its first words, its word pairs and its spelling."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from chisim_cli.text.words import Words
from chisim_cli.threads import in_threads

Array = NDArray[Any]
Csr: TypeAlias = sparse.csr_array

VIEWS = ("words", "lead", "pairs", "spelling")
LEAD_WORDS = 30
_SATURATION = 1.2  # BM25's k1: no count weighs more than 2.2 times a single one
_GRAM = 4
_LEAD_DECAY = 15


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The features of all views, numbered one view after another."""

    words: list[str]
    pairs: Array  # sorted keys of two neighbours, of which the first may be the text's start
    grams: Array  # sorted keys of four characters, of which the outer may be a word's edges

    @classmethod
    def of(cls, texts: Words, rows: Array, most_pairs: int) -> "Vocabulary":
        """All the words and their spellings, and the commonest pairs that recur in `rows`."""
        keys, end = np.empty(texts.lengths[rows].sum(), np.int64), 0
        for block in map(texts.select, texts.blocks(rows)):
            keys[end : (end := end + len(block.ids))] = _pair_keys(block.ids, block.offsets)
        keys.sort()
        pairs, repeats = np.unique(keys[1:][keys[1:] == keys[:-1]], return_counts=True)
        pairs = np.sort(pairs[np.argsort(-repeats, kind="stable")[:most_pairs]])
        grams = np.sort(_gram_keys(texts.spellings)[0])
        return cls(texts.spellings, pairs, grams[np.diff(grams, prepend=np.uint64(0)) > 0])

    @cached_property
    def starts(self) -> Array:
        """Each view's first feature, and then their number."""
        return np.cumsum([0, len(self.words), len(self.words), len(self.pairs), len(self.grams)])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def numbers(self, spellings: Sequence[str]) -> Array:
        """−1 for an unknown word."""
        if spellings is self.words:
            return np.arange(len(spellings), dtype=np.int32)
        return np.array([self._numbers.get(word, -1) for word in spellings], np.int32)

    def spell(self, spellings: Sequence[str]) -> Csr:
        """Words × grams. An unknown word has them too, which links it to known ones."""
        keys, offsets = _gram_keys(spellings)
        return _count(_find(self.grams, keys), offsets, len(self.grams))

    def pair_numbers(self, numbers: Array, offsets: Array) -> Array:
        """For each word of the texts, the pair that ends with it, or −1."""
        return _find(self.pairs, _pair_keys(numbers, offsets))

    def features(self, texts: Words, numbers: Array, grams: Csr, rows: Array | None = None) -> Csr:
        """(views · documents) × features: all documents' rows of one view, then of the next.

        `numbers` and `grams` are what `numbers` and `spell` give for the texts' spellings.
        """

        def views(block: Words) -> list[Csr]:
            words, lead = word_counts(block), word_counts(block.opening(LEAD_WORDS))
            pairs = self.pair_numbers(numbers[block.ids], block.offsets)
            known = [_renumber(x, numbers, len(self.words)) for x in (words, lead)]
            pair_counts = _saturate(_count(pairs, block.offsets, len(self.pairs)))
            return [*known, pair_counts, words + lead]

        blocks = in_threads(lambda x: views(texts.select(x)), texts.blocks(rows))
        *counted, unspelled = zip(*blocks, strict=True)
        # Spelling outweighs the other views together, so its blocks are made only as they are used.
        spelled, gram_counts = in_threads(lambda x: x @ grams, unspelled), np.diff(grams.indptr)
        room = sum(block.nnz for view in counted for block in view)
        room += sum(int(gram_counts[block.indices].sum(dtype=np.int64)) for block in unspelled)
        return _stack([*counted, spelled], self.starts, room)


def word_counts(texts: Words) -> Csr:
    """Documents × the texts' own words, saturated."""
    return _saturate(_count(texts.ids, texts.offsets, len(texts.spellings)))


def stressed_counts(texts: Words, vocabulary: Vocabulary, lead: float) -> Csr:
    """Documents × words: 1 + log of a count, in which place i counts 1 + lead·exp(−i/15)."""
    numbers = vocabulary.numbers(texts.spellings)

    def count(rows: Array) -> Csr:
        block = texts.select(rows)
        known = numbers[block.ids] >= 0
        offsets = np.append(0, np.cumsum(known))[block.offsets].astype(np.int32)
        places = np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))
        values = (1 + lead * np.exp(-places / _LEAD_DECAY)).astype(np.float32)
        counts = Csr(
            (values, numbers[block.ids[known]], offsets), (len(rows), len(vocabulary.words))
        )
        counts.sum_duplicates()
        counts.data = 1 + np.log(counts.data)
        return counts

    return sparse.vstack([*in_threads(count, texts.blocks())], format="csr")


def spelling_counts(words: Sequence[str]) -> Csr:
    """Words × their own runs of four characters."""
    keys, offsets = _gram_keys(words)
    grams, columns = np.unique(keys, return_inverse=True)
    return _count(columns, offsets, len(grams))


def view_lengths(features: Csr, squared_weights: Array) -> Array:
    """Views × documents: each row's length once its features are weighted."""

    def lengths(block: Csr) -> Array:
        return Csr((block.data**2, block.indices, block.indptr), block.shape) @ squared_weights

    return np.sqrt(np.concatenate([*in_threads(lengths, _row_blocks(features))])).reshape(
        len(VIEWS), -1
    )


def _row_blocks(matrix: Csr, entries: int = 2**21) -> Iterator[Csr]:
    """They share the matrix's memory."""
    cuts = np.searchsorted(matrix.indptr, np.arange(entries, matrix.nnz, entries))
    for first, last in pairwise([0, *cuts, matrix.shape[0]]):
        at = matrix.indptr[first : last + 1]
        block = Csr((last - first, matrix.shape[1]), dtype=matrix.dtype)
        block.data, block.indices = matrix.data[at[0] : at[-1]], matrix.indices[at[0] : at[-1]]
        block.indptr = at - at[0]
        yield block


def _stack(views: list[Iterable[Csr]], starts: Array, room: int) -> Csr:
    """`sparse.vstack` would hold all blocks at once. Entries of `room` left over cost no memory."""
    if room >= 2**31:
        raise ValueError("the texts are too many to learn from at once: use a sample")
    data, indices, end = np.empty(room, np.float32), np.empty(room, np.int32), 0
    ends = [np.zeros(1, np.int32)]
    for blocks, start in zip(views, starts[:-1].tolist(), strict=True):
        for block in blocks:
            ends.append(end + block.indptr[1:])
            at = slice(end, end := end + int(block.nnz))
            data[at], indices[at] = block.data, block.indices + start
    indptr = np.concatenate(ends, dtype=np.int32)
    return Csr((data[:end], indices[:end], indptr), (len(indptr) - 1, starts[-1]))


def _count(columns: Array, offsets: Array, width: int) -> Csr:
    """Rows of how often each column is named. Negative ones are left out."""
    firsts = np.arange(len(offsets)) << 32
    keys = np.repeat(firsts[:-1], np.diff(offsets)) | columns
    keys = np.sort(keys[columns >= 0])  # several times sooner than `sum_duplicates`
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    counts, keys = np.diff(starts, append=len(keys)).astype(np.float32), keys[starts]
    indptr = np.searchsorted(keys, firsts).astype(np.int32)
    return Csr((counts, keys.astype(np.int32), indptr), (len(offsets) - 1, width))


def _renumber(counts: Csr, numbers: Array, width: int) -> Csr:
    columns = numbers[counts.indices]
    indptr = np.append(0, np.cumsum(columns >= 0))[counts.indptr].astype(np.int32)
    return Csr((counts.data[columns >= 0], columns[columns >= 0], indptr), (counts.shape[0], width))


def _saturate(counts: Csr) -> Csr:
    counts.data *= (1 + _SATURATION) / (counts.data + _SATURATION)
    return counts


def _pair_keys(numbers: Array, offsets: Array) -> Array:
    before = np.roll(numbers, 1).astype(np.int64)
    before[offsets[:-1][np.diff(offsets) > 0]] = 2**31 - 1
    return (before << 32) | numbers  # negative if either word is unknown


def _gram_keys(spellings: Sequence[str]) -> tuple[Array, Array]:
    """The keys of all words' grams, 16 bits a character, and where each word's begin."""
    line = f" {' '.join(spellings)}{' ' * _GRAM}".encode("utf-32-le", "replace")
    codes = np.frombuffer(line, np.uint32)
    window = np.lib.stride_tricks.sliding_window_view(codes, _GRAM)
    keys = window[(window[:, 1] != 32) & (window[:, 2] != 32)].astype("<u2").view("<u8").ravel()
    return keys, np.cumsum([0, *(len(word) - 1 for word in spellings)])


def _find(known: Array, keys: Array) -> Array:
    """Each key's position in the sorted `known`, or −1."""
    if not len(known):
        return np.full(len(keys), -1)
    order = np.argsort(keys)  # searching in order stays in the processor's cache
    found = np.empty(len(keys), np.int64)
    found[order] = np.searchsorted(known, keys[order]).clip(max=len(known) - 1)
    return np.where(known[found] == keys, found, -1)
