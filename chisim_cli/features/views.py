"""Describe a text by four sets of sparse features, called its views.

- words: the counts of its words.
- lead: the counts of its first 30 words.
- pairs: the counts of its pairs of neighbouring words.
- spelling: the counts of the grams in its words. A gram is a run of four characters.

A `Vocabulary` numbers all the features, one view after another, and turns texts into `Views`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, repeat
from typing import Any

import numpy as np

from chisim_cli.base.arrays import Array, Csr, Rows, offsets_of, reciprocal, row_blocks
from chisim_cli.base.threads import in_threads
from chisim_cli.features.counts import (
    count_columns,
    gram_keys,
    matrix_from_kernel,
    positions_in,
    renumbered,
    saturate,
    word_counts,
)
from chisim_cli.features.words import Words
from chisim_cli.native.kernels import call

VIEWS = ("words", "lead", "pairs", "spelling")
WORDS, LEAD, PAIRS, SPELLING = range(len(VIEWS))
# These two are part of the model file's format.
_LEAD_WORDS = 30  # the length of a text's lead
START = 2**31 - 1  # in a pair, this number stands for the start of the text

_MOST_PAIRS = 1_500_000  # bounds the size of a model
_PAIR_KEYS = 2**23  # bounds the memory for counting pairs: this many are sorted at a time
_MOST_WORDS_SPELLED = 2**23  # the spelling view is kept only if `words` has no more entries
_DOCUMENTS_PER_CALL = 2000  # the work that one thread gets at a time


class WordList:
    """A list of words, in which many words can be looked up at once."""

    def __init__(self, words: list[str]) -> None:
        self.words = words

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    def numbers(self, spellings: Sequence[str]) -> Array:
        """Return each spelling's position in the list, or −1 for an unknown word."""
        if spellings is self.words:
            return np.arange(len(spellings), dtype=np.int32)
        return np.fromiter(map(self._positions.get, spellings, repeat(-1)), np.int32)


@dataclass(frozen=True, eq=False, kw_only=True)
class Views:
    """The four views of some documents.

    The documents are the `rows` of the matrices, so choosing some of them copies no matrix.

    The spelling view is (words + lead) @ grams. It takes more memory than the other three together.
    So unless it is stored in `spelled`, the C code computes it for one document at a time.
    """

    rows: Rows
    words: Csr  # documents × the spellings of the texts, including unknown ones
    lead: Csr  # the same, but counting only each text's first words
    pairs: Csr  # documents × the vocabulary's pairs
    grams: Csr  # spellings × the vocabulary's grams
    numbers: Array  # each spelling's position in the vocabulary, or −1
    starts: Array  # each view's first feature, and then the number of features
    spelled: Csr | None = None  # documents × the vocabulary's grams

    @property
    def n_documents(self) -> int:
        return len(self.rows)

    def select(self, documents: Rows | slice) -> "Views":
        """Return the views of some of the documents. They share these matrices."""
        return replace(self, rows=self.rows[documents])

    def blocks(self) -> Iterator[slice]:
        """Yield slices of the documents, as units of work for threads."""
        return row_blocks(self.n_documents, width=1, entries=_DOCUMENTS_PER_CALL)

    def known_words(self) -> Csr:
        """Return the counts of documents × the vocabulary's words."""
        return renumbered(self.words[self.rows], self.numbers, self.starts[LEAD])

    def with_spelling_kept(self) -> "Views":
        """Return these views with the spelling view stored, unless that takes too much memory.

        It saves time where the documents are read many times, as in training.
        """
        if self.words.nnz > _MOST_WORDS_SPELLED:
            return self
        most_entries = int(np.diff(self.grams.indptr)[self.words.indices].sum())
        shape = self.n_documents, self.grams.shape[1]
        return replace(
            self, spelled=matrix_from_kernel("spell_documents", shape, most_entries, self)
        )

    def scales(self, squared_weights: Array, view_weights: Array) -> Array:
        """Return documents × views: the factor that scales each view to its weight.

        A view's length is measured with its features weighted. `squared_weights` has the square of
        each feature's weight, and `view_weights` has the length that each view is to get.
        """
        squares = np.empty((self.n_documents, len(VIEWS)), np.float32)

        def measure(block: slice) -> None:
            call("squared_lengths", self.select(block), squared_weights, out=[squares[block]])

        list(in_threads(measure, self.blocks()))
        return (view_weights * reciprocal(np.sqrt(squares))).astype(np.float32)


class Vocabulary(WordList):
    """The words, word pairs and grams that a model knows."""

    def __init__(self, words: list[str], pairs: Array, grams: Array) -> None:
        super().__init__(words)
        self.pairs = pairs  # sorted `_pair_keys`
        self.grams = grams  # sorted `gram_keys`
        self.starts = offsets_of(np.array([len(words), len(words), len(pairs), len(grams)]))
        # Where the pairs that begin with each word start. Those that begin with START come last.
        first_keys = np.arange(len(words) + 1) << 32
        self._first_pair = np.append(np.searchsorted(pairs, first_keys), len(pairs))

    @classmethod
    def of(cls, texts: Words, rows: Rows) -> "Vocabulary":
        """Return all the texts' words and grams, with the pairs that occur twice in `rows`."""
        keys = np.sort(gram_keys(texts.spellings)[0])
        is_new = np.diff(keys, prepend=np.uint64(0)) > 0
        grams = keys[is_new]
        return cls(texts.spellings, _recurring_pairs(texts, rows), grams)

    def spell(self, spellings: Sequence[str]) -> Csr:
        """Return the counts of these words × the known grams.

        An unknown word has known grams too, and they link it to words of a similar spelling.
        """
        keys, offsets = gram_keys(spellings)
        columns = positions_in(self.grams, keys)
        return count_columns(columns, offsets[:-1], offsets[1:], len(self.grams))

    def has_all_pairs(self, texts: Words) -> bool:
        """Tell whether it knows every pair of neighbouring words in the texts, numbers aside."""
        keys = _pair_keys(self.numbers(texts.spellings)[texts.ids], texts.offsets)
        is_number = np.array([any(map(str.isdigit, x)) for x in texts.spellings], bool)[texts.ids]
        is_pair = ~is_number & ~np.roll(is_number, 1) & (keys >> 32 != START)
        return bool((positions_in(self.pairs, keys[is_pair]) >= 0).all())

    def views(self, texts: Words, rows: Rows | None = None) -> Views:
        """Return the views of the texts at `rows`, or of all the texts."""
        numbers = self.numbers(texts.spellings)
        steps: list[Callable[[], Any]] = [
            lambda: self._pair_counts(texts, numbers, rows),
            lambda: self.spell(texts.spellings),
            lambda: word_counts(texts, rows),
            lambda: word_counts(texts, rows, _LEAD_WORDS),
        ]
        pairs, grams, words, lead = in_threads(lambda step: step(), steps)
        return Views(
            rows=np.arange(words.shape[0]),
            words=words,
            lead=lead,
            pairs=pairs,
            grams=grams,
            numbers=numbers,
            starts=self.starts,
        )

    def _pair_counts(self, texts: Words, numbers: Array, rows: Rows | None) -> Csr:
        """Return the saturated counts of documents × the known pairs."""
        found = numbers[texts.ids]  # the C function replaces each word by the pair that it ends
        call(
            "find_pairs",
            texts.offsets,
            len(texts),
            self.pairs,
            self._first_pair,
            len(self.words),
            out=[found],
        )
        chosen = slice(None) if rows is None else rows
        starts, ends = texts.offsets[:-1][chosen], texts.offsets[1:][chosen]
        return saturate(count_columns(found, starts, ends, len(self.pairs)))


def _recurring_pairs(texts: Words, rows: Rows) -> Array:
    """Return the sorted keys of the pairs that occur more than once in those texts.

    If there are too many, the commonest are kept. To bound the memory, the pairs are counted in
    parts, divided by their second word.
    """
    n_parts = max(1, math.ceil(texts.lengths[rows].sum() / _PAIR_KEYS))

    def recurring(part: int) -> tuple[Array, Array]:
        of_blocks = []
        for block in map(texts.select, texts.blocks(rows)):
            keys = _pair_keys(block.ids, block.offsets)
            of_blocks.append(keys[block.ids % n_parts == part] if n_parts > 1 else keys)
        keys = np.concatenate(of_blocks)
        keys.sort()
        is_repeat = keys[1:] == keys[:-1]
        return np.unique(keys[1:][is_repeat], return_counts=True)

    pairs, repeats = map(np.concatenate, zip(*in_threads(recurring, range(n_parts)), strict=True))
    if len(pairs) > _MOST_PAIRS:
        pairs = pairs[np.argsort(-repeats, kind="stable")[:_MOST_PAIRS]]
    return np.sort(pairs)


def _pair_keys(numbers: Array, offsets: Array) -> Array:
    """Return a key for each word: the previous word's number in the high 32 bits, then its own."""
    before = np.roll(numbers, 1).astype(np.int64)
    first_words = offsets[:-1][np.diff(offsets) > 0]
    before[first_words] = START
    return (before << 32) | numbers
