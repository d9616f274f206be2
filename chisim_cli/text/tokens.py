"""Texts to sequences of stems."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse

# Chinese and Japanese put no spaces between words, so each of their characters is a token.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(
    rf"[{_UNSPACED}]|[\p{{L}}--[{_UNSPACED}]][[\p{{L}}\p{{M}}]--[{_UNSPACED}]]*", regex.V1
)
_ASCII_LETTERS = {code: chr(code).lower() if chr(code).isalpha() else " " for code in range(128)}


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

    def sequences(self, rows: Iterable[int]) -> list[list[str]]:
        stems = np.array(self.stems(), object)
        return [stems[self.ids[self.offsets[i] : self.offsets[i + 1]]].tolist() for i in rows]


def split_words(text: str) -> list[str]:
    """Lower-case runs of letters, in any script."""
    if text.isascii():  # the same result, several times sooner
        return text.translate(_ASCII_LETTERS).split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


def english_stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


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
    stem_ids, words = np.full(len(numbers), -1, np.int32), [""] * len(stems)
    for word in sorted(stem_of, key=lambda word: (-frequency[numbers[word]], word), reverse=True):
        stem_ids[numbers[word]] = i = position[stem_of[word]]
        words[i] = word

    ids = stem_ids[word_ids]
    offsets = np.concatenate([[0], np.cumsum(ids >= 0)])[ends].astype(np.int32)
    ids = ids[ids >= 0]
    shape = len(offsets) - 1, len(stems)
    counts = sparse.csr_array((np.ones_like(ids), ids, offsets), shape=shape, copy=True)
    counts.sum_duplicates()
    return Tokens(ids, offsets, counts, "\n".join(stems), "\n".join(words))
