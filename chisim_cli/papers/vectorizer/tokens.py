"""Texts to sequences of stems."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from chisim_cli.arrays import Array, Rows, offsets_after_dropping, offsets_of
from chisim_cli.features.letters import split_words


@dataclass(frozen=True, eq=False)
class Tokens:
    """Document i is `ids[offsets[i]:offsets[i + 1]]`, as positions in the sorted stems."""

    ids: NDArray[np.int32]
    offsets: NDArray[np.int32]
    counts: sparse.csr_array  # documents × stems
    # One string each, not lists: they travel to the workers with every task.
    stem_lines: str
    word_lines: str

    def stems(self) -> list[str]:
        return self.stem_lines.split("\n")

    def words(self) -> list[str]:
        """The commonest spelling of each stem."""
        return self.word_lines.split("\n")

    def sequences(self) -> list[list[str]]:
        stems = np.array(self.stems(), object)[self.ids]
        return [stems[start:end].tolist() for start, end in pairwise(self.offsets)]

    def counts_of(self, vocabulary: Mapping[str, int]) -> sparse.csr_array:
        """Documents × the given stems."""
        columns = np.array([vocabulary.get(stem, -1) for stem in self.stems()], np.int32)
        return _count(*_without_gaps(columns[self.ids], self.offsets), len(vocabulary))

    def __getitem__(self, rows: Rows) -> "Tokens":
        lengths = np.diff(self.offsets)[rows]
        offsets = offsets_of(lengths).astype(np.int32)
        shifts = np.repeat(self.offsets[rows] - offsets[:-1], lengths)
        ids = self.ids[np.arange(offsets[-1]) + shifts]
        return replace(self, ids=ids, offsets=offsets, counts=self.counts[rows])


def snowball_languages() -> tuple[str, ...]:
    from nltk.stem.snowball import SnowballStemmer

    return tuple(SnowballStemmer.languages)


@cache
def _stemmer(name: str) -> Callable[[str], str]:
    """It remembers its words, for the other datasets of the same corpus."""
    if name == "none":
        return str
    from nltk.stem import PorterStemmer, SnowballStemmer

    return cache((PorterStemmer() if name == "porter" else SnowballStemmer(name)).stem)


def tokenize(texts: Iterable[str], stop_words: Collection[str], stemming: str) -> Tokens:
    """Drop stop words and single ASCII letters, and stem each distinct word once."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    flat: list[int] = []
    ends = [0]
    for text in texts:
        flat += map(numbers.__getitem__, split_words(text))
        ends.append(len(flat))
    word_ids = np.array(flat, np.int32)

    stem = _stemmer(stemming)
    stem_of = {
        word: stem(word)
        for word in numbers
        if word not in stop_words and (len(word) > 1 or not word.isascii())
    }
    stems = sorted(set(stem_of.values()))
    position = {stem: i for i, stem in enumerate(stems)}
    frequency = np.bincount(word_ids).tolist()
    stem_ids = np.full(len(numbers), -1, np.int32)
    words = [""] * len(stems)
    commonest_first = sorted(stem_of, key=lambda word: (-frequency[numbers[word]], word))
    for word in reversed(commonest_first):  # so each stem is left with its commonest spelling
        stem_id = position[stem_of[word]]
        stem_ids[numbers[word]] = stem_id
        words[stem_id] = word

    ids, offsets = _without_gaps(stem_ids[word_ids], np.array(ends))
    counts = _count(ids, offsets, len(stems))
    return Tokens(ids, offsets, counts, "\n".join(stems), "\n".join(words))


def _without_gaps(ids: NDArray[np.int32], offsets: NDArray[np.int32]) -> tuple[Array, Array]:
    """The ids and offsets, with the negative ids dropped."""
    is_kept = ids >= 0
    return ids[is_kept], offsets_after_dropping(offsets, is_kept)


def _count(ids: NDArray[np.int32], offsets: NDArray[np.int32], width: int) -> sparse.csr_array:
    counts = sparse.csr_array(
        (np.ones_like(ids), ids, offsets), (len(offsets) - 1, width), copy=True
    )
    counts.sum_duplicates()
    return counts
