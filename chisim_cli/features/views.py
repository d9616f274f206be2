"""Four sparse views of a text: its words, its first words, its word pairs and its spelling.

Each view has its own range of the features, which are numbered one view after another.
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
from chisim_cli.features.words import (
    Words,
    count_columns,
    filled_by,
    gram_keys,
    pair_keys,
    positions_in,
    renumbered,
    saturate,
    word_counts,
)
from chisim_cli.native.kernels import call

VIEWS = ("words", "lead", "pairs", "spelling")
WORDS, LEAD, PAIRS, SPELLING = range(len(VIEWS))
LEAD_WORDS = 30

_MOST_PAIRS = 1_500_000
_PAIR_KEYS = 2**23  # that are sorted at a time
_MOST_WORDS_SPELLED = 2**23  # entries of the first view, up to which the spelling view is kept
_DOCUMENTS_PER_CALL = 2000


class WordList:
    """Words in a fixed order."""

    def __init__(self, words: list[str]) -> None:
        self.words = words

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    def numbers(self, spellings: Sequence[str]) -> Array:
        """Each spelling's position, or −1 for an unknown word."""
        if spellings is self.words:
            return np.arange(len(spellings), dtype=np.int32)
        return np.fromiter(map(self._positions.get, spellings, repeat(-1)), np.int32)


@dataclass(frozen=True, eq=False, kw_only=True)
class Views:
    """Of the documents `rows` of the matrices, so that choosing some documents copies nothing.

    The spelling view is (words + lead) @ grams. It outweighs the other three together, so unless
    it is kept as `spelled`, the kernels form it for one document at a time.
    """

    rows: Rows
    words: Csr  # documents × the texts' own spellings
    lead: Csr  # the same
    pairs: Csr  # documents × the vocabulary's pairs
    grams: Csr  # spellings × the vocabulary's grams
    numbers: Array  # each spelling's position in the vocabulary, or −1
    starts: Array  # each view's first feature, and then the number of features
    spelled: Csr | None = None

    @property
    def n_documents(self) -> int:
        return len(self.rows)

    def select(self, documents: Rows | slice) -> "Views":
        return replace(self, rows=self.rows[documents])

    def blocks(self) -> Iterator[slice]:
        """Runs of the documents, for the threads to share."""
        return row_blocks(self.n_documents, width=1, entries=_DOCUMENTS_PER_CALL)

    def known_words(self) -> Csr:
        """The first view: documents × the vocabulary's words."""
        return renumbered(self.words[self.rows], self.numbers, self.starts[LEAD])

    def with_spelling_kept(self) -> "Views":
        """For documents that will be read many times, if they are few enough."""
        if self.words.nnz > _MOST_WORDS_SPELLED:
            return self
        most_entries = int(np.diff(self.grams.indptr)[self.words.indices].sum())
        shape = self.n_documents, self.grams.shape[1]
        return replace(self, spelled=filled_by("spell_documents", shape, most_entries, self))

    def scales(self, squared_weights: Array, view_weights: Array) -> Array:
        """Documents × views: the factors that make each weighted view as long as its weight."""
        squares = np.empty((self.n_documents, len(VIEWS)), np.float32)

        def measure(block: slice) -> None:
            call("squared_lengths", self.select(block), squared_weights, out=[squares[block]])

        list(in_threads(measure, self.blocks()))
        return (view_weights * reciprocal(np.sqrt(squares))).astype(np.float32)


class Vocabulary(WordList):
    """The features of all views."""

    def __init__(self, words: list[str], pairs: Array, grams: Array) -> None:
        super().__init__(words)
        self.pairs = pairs  # sorted `pair_keys`
        self.grams = grams  # sorted `gram_keys`
        self.starts = offsets_of(np.array([len(words), len(words), len(pairs), len(grams)]))
        first_keys = np.arange(len(words) + 1) << 32
        self._first_pair = np.append(np.searchsorted(pairs, first_keys), len(pairs))

    @classmethod
    def of(cls, texts: Words, rows: Rows) -> "Vocabulary":
        """All the texts' words and grams, and the commonest pairs that recur in `rows`."""
        keys = np.sort(gram_keys(texts.spellings)[0])
        grams = keys[np.diff(keys, prepend=np.uint64(0)) > 0]
        return cls(texts.spellings, _recurring_pairs(texts, rows), grams)

    def spell(self, spellings: Sequence[str]) -> Csr:
        """Words × grams. An unknown word has them too, which links it to known ones."""
        keys, offsets = gram_keys(spellings)
        columns = positions_in(self.grams, keys)
        return count_columns(columns, offsets[:-1], offsets[1:], len(self.grams))

    def views(self, texts: Words, rows: Rows | None = None) -> Views:
        """Of all the texts, or of those rows."""
        numbers = self.numbers(texts.spellings)
        steps: list[Callable[[], Any]] = [
            lambda: self._pair_counts(texts, numbers, rows),
            lambda: self.spell(texts.spellings),
            lambda: word_counts(texts, rows),
            lambda: word_counts(texts, rows, LEAD_WORDS),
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
        found = numbers[texts.ids]
        call(
            "find_pairs",
            texts.offsets,
            len(texts),
            self.pairs,
            self._first_pair,
            len(self.words),
            out=[found],
        )
        at = slice(None) if rows is None else rows
        starts, ends = texts.offsets[:-1][at], texts.offsets[1:][at]
        return saturate(count_columns(found, starts, ends, len(self.pairs)))


def _recurring_pairs(texts: Words, rows: Rows) -> Array:
    """Their sorted keys. To bound the memory, many are counted a share at a time."""
    n_shares = max(1, math.ceil(texts.lengths[rows].sum() / _PAIR_KEYS))

    def recurring(share: int) -> tuple[Array, Array]:
        of_blocks = []
        for block in map(texts.select, texts.blocks(rows)):
            keys = pair_keys(block.ids, block.offsets)
            of_blocks.append(keys[block.ids % n_shares == share] if n_shares > 1 else keys)
        keys = np.concatenate(of_blocks)
        keys.sort()
        return np.unique(keys[1:][keys[1:] == keys[:-1]], return_counts=True)

    pairs, repeats = map(np.concatenate, zip(*in_threads(recurring, range(n_shares)), strict=True))
    if len(pairs) > _MOST_PAIRS:
        pairs = pairs[np.argsort(-repeats, kind="stable")[:_MOST_PAIRS]]
    return np.sort(pairs)
