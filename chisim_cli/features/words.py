"""Split texts in any language into words, and hold many texts as arrays of word numbers.

No stop words are removed here, and no words are stemmed.
"""

import hashlib
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from chisim_cli.base.arrays import (
    Array,
    Rows,
    offsets_of,
)
from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.strings import batches, fold_case
from chisim_cli.base.threads import in_threads
from chisim_cli.native.kernels import call

# What counts as a word is part of the model file's format: saved models list their words.

# These scripts put no spaces between words. Each Chinese or Japanese character is taken as a word.
# The letters of the other scripts mean nothing alone, so they are cut into overlapping pairs.
IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}"
UNSPACED_ALPHABETS = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = regex.compile(f"[{UNSPACED_ALPHABETS}]+")
_LETTER_WITH_MARKS = regex.compile(r".\p{M}*")
_WORD = regex.compile(
    # A run of letters and digits, with their accents and vowel signs;
    rf"[[\p{{L}}\p{{N}}]--[{IDEOGRAPHS}]][[\p{{L}}\p{{N}}\p{{M}}]--[{IDEOGRAPHS}]]*"
    # or one ideograph, mark, currency sign or emoji; or a flag.
    rf"|[{IDEOGRAPHS}!?؟%\p{{Sc}}\p{{Extended_Pictographic}}]|\p{{Regional_Indicator}}{{2}}",
    regex.V1,
)
_RUN_OF_LETTERS = regex.compile(
    rf"[{IDEOGRAPHS}]|[\p{{L}}--[{IDEOGRAPHS}]][[\p{{L}}\p{{M}}]--[{IDEOGRAPHS}]]*", regex.V1
)
# This table puts ASCII letters in lower case, and turns all else into spaces.
_ASCII_LETTERS = {code: chr(code).lower() if chr(code).isalpha() else " " for code in range(128)}
_BLOCK_WORDS = 2**18  # a block of documents with this many words fits into the processor's cache


def split(text: str) -> list[str]:
    """Return the text's words, case-folded, as the classifier and the topic model read them.

    A word is a run of letters and digits. Each emoji, currency sign, !, ? and % is a word too.
    """
    text = fold_case(unicodedata.normalize("NFKC", text))
    return _WORD.findall(_UNSPACED_RUN.sub(_letter_pairs, text))


def split_words(text: str) -> list[str]:
    """Return the text's runs of letters, case-folded, as the papers' methods read them.

    Unlike `split`, this drops digits and signs, and does not cut scripts such as Thai into pairs.
    """
    if text.isascii():  # this gives the same result several times faster
        return text.translate(_ASCII_LETTERS).split()
    return _RUN_OF_LETTERS.findall(fold_case(unicodedata.normalize("NFKC", text)))


def is_word(token: str) -> bool:
    """Tell whether a token is a real word: it has no digit, and is not one ASCII character."""
    return not any(map(str.isdigit, token)) and (len(token) > 1 or not token.isascii())


@dataclass(frozen=True, eq=False)
class Words:
    """The words of many documents, as numbers.

    Document i is `ids[offsets[i]:offsets[i + 1]]`. Each id is a position in `spellings`, the list
    of distinct words.
    """

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    spellings: list[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Words":
        """Return the words that `split` finds in the texts. The spellings are sorted."""
        parts = list(in_threads(_numbered, batches(texts)))
        if len(parts) == 1:
            return parts[0]
        spellings = sorted({word for part in parts for word in part.spellings})
        number = dict(zip(spellings, count()))
        offsets = offsets_of(np.concatenate([np.zeros(0, int), *(part.lengths for part in parts)]))
        ids = np.empty(offsets[-1], np.int32)
        end = len(ids)
        while parts:  # popping frees each part as soon as it is copied
            part = parts.pop()
            numbers = np.array([number[word] for word in part.spellings], np.int32)
            ids[end - len(part.ids) : end] = numbers[part.ids]
            end -= len(part.ids)
        return cls(ids, offsets, spellings)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """The number of words in each document."""
        return np.diff(self.offsets)

    def select(self, rows: Rows) -> "Words":
        """Return the documents at these rows. The words keep their numbers."""
        starts = self.offsets[rows]
        lengths = self.lengths[rows]
        spans = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
        ids = np.concatenate([self.ids[:0], *(self.ids[start:end] for start, end in spans)])
        return Words(ids, offsets_of(lengths), self.spellings)

    def without_unused_spellings(self) -> "Words":
        """Return the same documents, renumbered so that only the words in them are listed."""
        is_used = np.bincount(self.ids, minlength=len(self.spellings)) > 0
        numbers = (np.cumsum(is_used) - 1).astype(np.int32)
        spellings = [self.spellings[i] for i in np.flatnonzero(is_used).tolist()]
        return Words(numbers[self.ids], self.offsets, spellings)

    def followed_by(self, other: "Words") -> "Words":
        """Return these documents and then the others. New words are numbered after ours."""
        numbers: defaultdict[str, int] = defaultdict(count(len(self.spellings)).__next__)
        numbers.update(zip(self.spellings, count()))
        renumbering = np.array([numbers[word] for word in other.spellings], np.int32)
        return Words(
            np.append(self.ids, renumbering[other.ids]),
            np.append(self.offsets, self.offsets[-1] + other.offsets[1:]),
            list(numbers),
        )

    def blocks(self, rows: Rows | None = None) -> list[Rows]:
        """Divide the rows into runs that have few enough words to fit the processor's cache."""
        if rows is None:
            rows = np.arange(len(self))
        block_numbers = self.lengths[rows].cumsum() // _BLOCK_WORDS
        return np.split(rows, 1 + np.flatnonzero(np.diff(block_numbers)))

    def distinct(self) -> tuple[Rows, Rows]:
        """Find the documents that have exactly the same words.

        Return the first row of each set of equal documents, and for each document the number of its
        set. The sets are ordered by a hash, so the documents' own order does not matter.
        """
        documents = (self.ids[start:end].data for start, end in pairwise(self.offsets.tolist()))
        hashes = np.array([hashlib.sha256(ids).digest() for ids in documents], "S32")
        _, firsts, copy_of = np.unique(hashes, return_index=True, return_inverse=True)
        return firsts, copy_of

    @cached_property
    def _spelling_hashes(self) -> NDArray[np.uint64]:
        return np.array([zlib.crc32(word.encode()) for word in self.spellings], np.uint64)

    def fingerprints(self, rows: Rows | None = None) -> NDArray[np.uint64]:
        """Return a 64-bit hash of each document's words and their order.

        It does not depend on the other documents, so a saved model can recognise a text by it.
        """
        found = []
        for block in map(self.select, self.blocks(rows)):
            places = np.arange(len(block.ids)) - np.repeat(block.offsets[:-1], block.lengths)
            high_bits = places.astype(np.uint64) << np.uint64(32)
            hashes = mixed(high_bits | self._spelling_hashes[block.ids])
            sums = np.append(np.uint64(0), np.cumsum(hashes))  # an overflow wraps, as it should
            found.append(np.diff(sums[block.offsets]))
        return np.concatenate(found)


def position_of_stem(
    word: str, stems: list[str], known: Sequence[str], words: Sequence[str]
) -> int:
    """Return the position in `known` of the stem of a word that the user asked about.

    `stems` is what preprocessing made of `word`. Unless that is exactly one known stem, raise an
    error that says why. `words` has the spellings to suggest in that message.
    """
    if len(stems) > 1:
        raise ChisimError(f"'{word}' is several words: give one")
    if not stems:
        raise ChisimError(
            f"'{word}' is dropped in preprocessing: a stop word, number or single letter"
        )
    if stems[0] not in known:
        raise ChisimError(f"'{word}' is not in the documents; {nearest_name(word, words)}")
    return known.index(stems[0])


def _letter_pairs(run: regex.Match[str]) -> str:
    """Return a run of letters as its overlapping pairs, with spaces around each pair."""
    pairs = [first + second for first, second in pairwise(_LETTER_WITH_MARKS.findall(run[0]))]
    return f" {' '.join(pairs or [run[0]])} "


def _numbered(texts: list[str]) -> Words:
    """Return the words of one batch of texts."""
    # The C code can split only ASCII. Other texts are split here, and joined again by spaces.
    plain = [(text if text.isascii() else " ".join(split(text))).encode() for text in texts]
    content = np.frombuffer(b"".join(plain).lower(), np.uint8)
    # These have room for a word at every character. Memory that is never written to is not taken.
    ids = np.empty(len(content), np.int32)
    offsets = np.empty(len(texts) + 1, np.int64)
    letters = np.empty(2 * len(content), np.uint8)
    text_ends = np.cumsum([len(text) for text in plain])
    length = call("number_words", content, text_ends, len(texts), out=[ids, offsets, letters])
    spellings = letters[:length].tobytes().decode().split(" ")[:-1]
    order = sorted(range(len(spellings)), key=spellings.__getitem__)
    ranks = np.argsort(order).astype(np.int32)
    return Words(ranks[ids[: offsets[-1]]], offsets, [spellings[i] for i in order])


def mixed(keys: Array) -> Array:
    """Return a hash of each 64-bit key, by the mixing steps of SplitMix64."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
