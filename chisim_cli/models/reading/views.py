"""Four sparse views of a text: its words, its first words, its word pairs and its spelling.

The views of n documents are one matrix of 4n rows: all documents' rows of one view, then those
of the next. Each view has its own range of the columns, which are called features.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from chisim_cli.arrays import Array, Csr, Rows, offsets_of, with_values
from chisim_cli.text.counts import (
    count_columns,
    gram_keys,
    pair_keys,
    positions_in,
    renumbered,
    saturated,
    word_counts,
)
from chisim_cli.text.words import Words
from chisim_cli.threads import in_threads

VIEWS = ("words", "lead", "pairs", "spelling")
WORDS, LEAD, PAIRS, SPELLING = range(len(VIEWS))
LEAD_WORDS = 30


class WordList:
    """Words in a fixed order."""

    def __init__(self, words: list[str]) -> None:
        self.words = words

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {word: position for position, word in enumerate(self.words)}

    def numbers(self, spellings: Sequence[str]) -> Array:
        """Each spelling's position, or −1 for an unknown word."""
        if spellings is self.words:
            return np.arange(len(spellings), dtype=np.int32)
        return np.array([self._positions.get(word, -1) for word in spellings], np.int32)


class Vocabulary(WordList):
    """The features of all views, numbered one view after another."""

    def __init__(self, words: list[str], pairs: Array, grams: Array) -> None:
        super().__init__(words)
        self.pairs = pairs  # sorted `pair_keys`
        self.grams = grams  # sorted `gram_keys`
        # Each view's first feature, and then the number of features.
        self.starts = offsets_of(np.array([len(words), len(words), len(pairs), len(grams)]))

    @classmethod
    def of(cls, texts: Words, rows: Rows, most_pairs: int) -> "Vocabulary":
        """All the texts' words and grams, and the commonest pairs that recur in `rows`."""
        keys = np.sort(gram_keys(texts.spellings)[0])
        grams = keys[np.diff(keys, prepend=np.uint64(0)) > 0]
        return cls(texts.spellings, _recurring_pairs(texts, rows, most_pairs), grams)

    def spell(self, spellings: Sequence[str]) -> Csr:
        """Words × grams. An unknown word has them too, which links it to known ones."""
        keys, offsets = gram_keys(spellings)
        return count_columns(positions_in(self.grams, keys), offsets, len(self.grams))

    def pair_numbers(self, numbers: Array, offsets: Array) -> Array:
        """For each word of the texts, the pair that ends with it, or −1."""
        return positions_in(self.pairs, pair_keys(numbers, offsets))

    def features(self, texts: Words, numbers: Array, grams: Csr, rows: Rows | None = None) -> Csr:
        """The views of the texts, or of those rows: (views · documents) × features.

        `numbers` and `grams` are what `numbers` and `spell` give for the texts' spellings.
        """

        def count_block(block_rows: Rows) -> list[Csr]:
            block = texts.select(block_rows)
            words = word_counts(block)
            lead = word_counts(block.opening(LEAD_WORDS))
            pairs = self.pair_numbers(numbers[block.ids], block.offsets)
            return [
                renumbered(words, numbers, len(self.words)),
                renumbered(lead, numbers, len(self.words)),
                saturated(count_columns(pairs, block.offsets, len(self.pairs))),
                words + lead,  # still to be spelled
            ]

        *counted, unspelled = zip(*in_threads(count_block, texts.blocks(rows)), strict=True)
        # Spelling outweighs the other views together, so its blocks are made only as they are used.
        spelled = in_threads(lambda words: words @ grams, unspelled)
        grams_per_word = np.diff(grams.indptr)
        most_entries = sum(block.nnz for view in counted for block in view)
        for block in unspelled:
            most_entries += int(grams_per_word[block.indices].sum(dtype=np.int64))
        return _stack([*counted, spelled], self.starts, most_entries)


def of_documents(features: Csr, rows: Rows) -> Csr:
    """The views of some of the documents."""
    n_documents = features.shape[0] // len(VIEWS)
    first_rows = n_documents * np.arange(len(VIEWS))
    return features[(first_rows[:, None] + rows).ravel()]


def view_scales(features: Csr, squared_weights: Array, view_weights: Array) -> Array:
    """Views × documents: the factors that give each weighted row its view's weight as length."""

    def squared_lengths(block: Csr) -> Array:
        return with_values(block, block.data**2) @ squared_weights

    blocks = in_threads(squared_lengths, _blocks_of_entries(features))
    lengths = np.sqrt(np.concatenate(list(blocks))).reshape(len(VIEWS), -1)
    return np.divide(view_weights[:, None], lengths, out=np.zeros_like(lengths), where=lengths > 0)


def _recurring_pairs(texts: Words, rows: Rows, most_pairs: int) -> Array:
    keys = np.empty(texts.lengths[rows].sum(), np.int64)
    start = 0
    for block in map(texts.select, texts.blocks(rows)):
        end = start + len(block.ids)
        keys[start:end] = pair_keys(block.ids, block.offsets)
        start = end
    keys.sort()
    repeated = keys[1:][keys[1:] == keys[:-1]]
    pairs, repeats = np.unique(repeated, return_counts=True)
    commonest = np.argsort(-repeats, kind="stable")[:most_pairs]
    return np.sort(pairs[commonest])


def _blocks_of_entries(matrix: Csr, entries: int = 2**21) -> Iterator[Csr]:
    """Runs of rows with about so many entries. They share the matrix's memory."""
    cuts = np.searchsorted(matrix.indptr, np.arange(entries, matrix.nnz, entries))
    for first, last in pairwise([0, *cuts, matrix.shape[0]]):
        indptr = matrix.indptr[first : last + 1]
        block = Csr((last - first, matrix.shape[1]), dtype=matrix.dtype)
        block.data = matrix.data[indptr[0] : indptr[-1]]
        block.indices = matrix.indices[indptr[0] : indptr[-1]]
        block.indptr = indptr - indptr[0]
        yield block


def _stack(views: list[Iterable[Csr]], starts: Array, most_entries: int) -> Csr:
    """Each view's blocks of rows as one matrix. `sparse.vstack` would hold all blocks at once."""
    if most_entries >= 2**31:
        raise ValueError("the texts are too many to learn from at once: use a sample")
    # Entries that are never written cost no memory.
    data = np.empty(most_entries, np.float32)
    indices = np.empty(most_entries, np.int32)
    row_ends = [np.zeros(1, np.int32)]
    filled = 0
    for blocks, first_feature in zip(views, starts[:-1].tolist(), strict=True):
        for block in blocks:
            end = filled + int(block.nnz)
            data[filled:end] = block.data
            indices[filled:end] = block.indices + first_feature
            row_ends.append(filled + block.indptr[1:])
            filled = end
    indptr = np.concatenate(row_ends, dtype=np.int32)
    return Csr((data[:filled], indices[:filled], indptr), (len(indptr) - 1, starts[-1]))
