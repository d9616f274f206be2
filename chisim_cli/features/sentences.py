"""Locate the words and the sentences of many texts, to compare stretches of them and cut them out.

`words.Words` holds what the models read, but not where each word stands in its text. Here a word
is known by its place and by a hash. Numbers are skipped, so that they may vary in a passage.

Saved models know their passages by these hashes, so all of this is part of the file format.
"""

import unicodedata
import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np
import regex

from chisim_cli.base.arrays import Array, Rows, offsets_of
from chisim_cli.base.strings import fold_case
from chisim_cli.features.words import IDEOGRAPHS, UNSPACED_ALPHABETS, mixed

# The kinds of character. One of the last three is taken as a word, or as a fraction of one.
_OTHER, _SPACE, _STOP, _BREAK, _IN_WORD, _EMOJI, _IDEOGRAPH, _UNSPACED_LETTER = range(8)
_PATTERNS = {
    _BREAK: "[\n\r。！？]",  # these always end a sentence
    _STOP: r"\p{Sentence_Terminal}",  # these do so before a space
    _SPACE: r"\s",
    _IDEOGRAPH: f"[{IDEOGRAPHS}ー]",
    _UNSPACED_LETTER: rf"(?=\D)[{UNSPACED_ALPHABETS}]",
    _EMOJI: r"\p{Extended_Pictographic}",
    _IN_WORD: r"[\p{L}\p{N}\p{M}]",
}
_SIZES = np.array([0, 0, 0, 0, 1, 1, 1 / 2, 1 / 4])  # in words, by kind
_DIGIT = 2**48  # a digit's hash, which is above any sum of letters' hashes
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Sentences:
    """The words of some texts, one text after another. A line counts as a sentence.

    The arrays have an entry for each word. A *stretch* is the words from `first` up to `end`.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.joined = "\n".join(["", *texts, ""])
        self.text_starts = 1 + offsets_of(np.array([len(text) + 1 for text in texts], int))
        kinds, hashes = _characters(self.joined)

        is_in_word = kinds >= _IN_WORD
        goes_on = (kinds[1:] == _IN_WORD) & (kinds[:-1] == _IN_WORD)
        starts = 1 + np.flatnonzero(is_in_word[1:] & ~goes_on)
        ends = 1 + np.flatnonzero(is_in_word[:-1] & ~goes_on)
        # A word's hash is the sum of its letters', whether they are composed or not. Anagrams
        # get the same hash, which is harmless, since a whole run of words must match.
        sums = np.add.reduceat(hashes, starts)
        has_no_digit = sums < _DIGIT
        self.keys = mixed(sums[has_no_digit])
        self.starts = starts[has_no_digit]  # in `joined`
        self.ends = ends[has_no_digit]
        self.sizes = _SIZES[kinds[self.starts]]
        follows_number = np.append(False, ~has_no_digit)[:-1][has_no_digit]
        self._figures_before = np.append(0, np.cumsum(follows_number))
        self._size_before = np.append(0, np.cumsum(self.sizes))

        self.offsets = np.searchsorted(self.starts, self.text_starts)  # each text's first word
        self.text_of = np.repeat(np.arange(len(texts)), np.diff(self.offsets))
        ends_sentence = kinds == _BREAK
        ends_sentence[:-1] |= (kinds[:-1] == _STOP) & (kinds[1:] == _SPACE)
        self._breaks = 1 + np.flatnonzero(ends_sentence)  # in `joined`
        # The words that begin a sentence. The last entry is the number of words.
        self._openers = np.searchsorted(self.starts, self._breaks)

    def __len__(self) -> int:
        return len(self.keys)

    def size(self, first: Rows, end: Rows) -> Array:
        """Return the length of each stretch, in words."""
        return self._size_before[end] - self._size_before[first]

    def n_figures(self, first: Rows, end: Rows) -> Array:
        """Return at how many places between its words each stretch has a number."""
        return self._figures_before[end] - self._figures_before[first + 1]

    def text_around(self, words: Rows) -> tuple[Rows, Rows]:
        """Return the stretch that is each word's whole text."""
        return self.offsets[self.text_of[words]], self.offsets[self.text_of[words] + 1]

    def sentence_start(self, words: Rows) -> Rows:
        """Return the first word of each word's sentence."""
        return self._openers[np.searchsorted(self._openers, words, "right") - 1]

    def sentence_end(self, words: Rows) -> Rows:
        """Return the word that follows each word's sentence."""
        return self._openers[np.searchsorted(self._openers, words, "right")]

    def begins_sentence(self, words: Rows) -> Array:
        return self.sentence_start(words) == words

    def one_word_sentences(self) -> Rows:
        return self._openers[:-1][np.diff(self._openers) == 1]

    def ends_line(self, word: int) -> bool:
        """Tell whether only a comma or the like stands between the word and the end of its line."""
        return "\n" in self.joined[self.ends[word] : self.ends[word] + 3]

    def characters(self, first: Rows, end: Rows) -> tuple[Array, Array]:
        """Return where each stretch starts and ends in its text.

        A stretch of whole sentences includes their punctuation and numbers.
        """

        def break_before(words: Rows) -> Array:
            return self._breaks[np.searchsorted(self._openers, words, "right") - 1]

        starts = np.where(self.begins_sentence(first), break_before(first), self.starts[first])
        ends = np.where(self.begins_sentence(end), break_before(end), self.ends[end - 1])
        texts = self.text_of[first]
        ends = np.minimum(ends, self.text_starts[texts + 1] - 1)
        return starts - self.text_starts[texts], ends - self.text_starts[texts]

    def wording(self, first: int, end: int) -> str:
        return self.joined[self.starts[first] : self.ends[end - 1]]


def run_hashes(keys: Array, length: int) -> Array:
    """Return a hash of each run of `length` neighbouring keys, along the last axis."""
    n_runs = max(keys.shape[-1] - length + 1, 0)
    hashes = keys[..., :n_runs].copy()
    for place in range(1, length):
        hashes *= _MULTIPLIER  # an overflow wraps, as it should
        hashes += keys[..., place : place + n_runs]
    return hashes


def _characters(text: str) -> tuple[Array, Array]:
    """Return each character's kind and its hash."""
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32).astype(np.intp)
    used = np.flatnonzero(np.bincount(codes))
    kinds = np.zeros(used[-1] + 1, np.uint8)
    hashes = np.zeros(used[-1] + 1, np.uint64)
    kinds[used], hashes[used] = zip(*map(_described, map(chr, used.tolist())), strict=True)
    return kinds[codes], hashes[codes]


@cache
def _described(character: str) -> tuple[int, int]:
    """Return a character's kind, and a hash that ignores its case and its width."""
    kind = next((x for x, pattern in _PATTERNS.items() if regex.match(pattern, character)), _OTHER)
    if kind < _IN_WORD:
        return kind, 0
    if character.isdigit():
        return kind, _DIGIT
    letters = unicodedata.normalize("NFKD", fold_case(character))
    codes = np.array([zlib.crc32(letter.encode()) for letter in letters], np.uint64)
    return kind, int((mixed(codes) >> np.uint64(32)).sum())
