"""Texts in any language to numbered words, with no stop list and no stems."""

import hashlib
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse

from chisim_cli.base.arrays import (
    Array,
    Csr,
    Rows,
    mixed,
    offsets_after_dropping,
    offsets_of,
    row_blocks,
    with_values,
)
from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.strings import batches, fold_case
from chisim_cli.base.threads import in_threads
from chisim_cli.native.kernels import call

# These scripts put no spaces between words. A character of the first kind means something by
# itself; the second kind are alphabets, and are cut into overlapping pairs of letters.
_IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}"
_UNSPACED_RUN = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
_LETTER = regex.compile(r".\p{M}*")
_WORD = regex.compile(
    rf"[[\p{{L}}\p{{N}}]--[{_IDEOGRAPHS}]][[\p{{L}}\p{{N}}\p{{M}}]--[{_IDEOGRAPHS}]]*"
    rf"|[{_IDEOGRAPHS}!?؟%\p{{Sc}}\p{{Extended_Pictographic}}]|\p{{Regional_Indicator}}{{2}}",
    regex.V1,
)
_BLOCK_WORDS = 2**18

_SATURATION = 1.2  # BM25's k1: no count weighs more than 2.2 times a single one
_GRAM = 4  # characters
_LEAD_DECAY = 15  # words
START = 2**31 - 1  # stands before a text's first word
_SPACE = ord(" ")

# Chinese and Japanese put no spaces between words, so each of their characters is a token.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD_LETTERS = regex.compile(
    rf"[{_UNSPACED}]|[\p{{L}}--[{_UNSPACED}]][[\p{{L}}\p{{M}}]--[{_UNSPACED}]]*", regex.V1
)
_ASCII_LETTERS = {code: chr(code).lower() if chr(code).isalpha() else " " for code in range(128)}


def split(text: str) -> list[str]:
    """Case-folded runs of letters and digits; each emoji, currency sign and ! ? % is a word too."""
    text = fold_case(unicodedata.normalize("NFKC", text))
    return _WORD.findall(_UNSPACED_RUN.sub(_letter_pairs, text))


def is_word(token: str) -> bool:
    """Not a number, code, mark or single letter."""
    return not any(map(str.isdigit, token)) and (len(token) > 1 or not token.isascii())


@dataclass(frozen=True, eq=False)
class Words:
    """Document i is `ids[offsets[i]:offsets[i + 1]]`, as positions in `spellings`."""

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    spellings: list[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Words":
        """The words that `split` gives, with the spellings in alphabetical order."""
        parts = list(in_threads(_numbered, batches(texts)))
        if len(parts) == 1:
            return parts[0]
        spellings = sorted({word for part in parts for word in part.spellings})
        number = dict(zip(spellings, count()))
        offsets = offsets_of(np.concatenate([np.zeros(0, int), *(part.lengths for part in parts)]))
        ids = np.empty(offsets[-1], np.int32)
        end = len(ids)
        while parts:  # each is freed once it is copied
            part = parts.pop()
            numbers = np.array([number[word] for word in part.spellings], np.int32)
            ids[end - len(part.ids) : end] = numbers[part.ids]
            end -= len(part.ids)
        return cls(ids, offsets, spellings)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def select(self, rows: Rows) -> "Words":
        starts = self.offsets[rows]
        lengths = self.lengths[rows]
        spans = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
        ids = np.concatenate([self.ids[:0], *(self.ids[start:end] for start, end in spans)])
        return Words(ids, offsets_of(lengths), self.spellings)

    def without_unused_spellings(self) -> "Words":
        is_used = np.bincount(self.ids, minlength=len(self.spellings)) > 0
        numbers = (np.cumsum(is_used) - 1).astype(np.int32)
        spellings = [self.spellings[i] for i in np.flatnonzero(is_used).tolist()]
        return Words(numbers[self.ids], self.offsets, spellings)

    def followed_by(self, other: "Words") -> "Words":
        """The documents of both. These keep their numbers, and new spellings come last."""
        numbers: defaultdict[str, int] = defaultdict(count(len(self.spellings)).__next__)
        numbers.update(zip(self.spellings, count()))
        renumbering = np.array([numbers[word] for word in other.spellings], np.int32)
        return Words(
            np.append(self.ids, renumbering[other.ids]),
            np.append(self.offsets, self.offsets[-1] + other.offsets[1:]),
            list(numbers),
        )

    def blocks(self, rows: Rows | None = None) -> list[Rows]:
        """The rows in runs that have few enough words to stay in the processor's cache."""
        if rows is None:
            rows = np.arange(len(self))
        block_numbers = self.lengths[rows].cumsum() // _BLOCK_WORDS
        return np.split(rows, 1 + np.flatnonzero(np.diff(block_numbers)))

    def distinct(self) -> tuple[Rows, Rows]:
        """The first of each set of equal documents, ordered by a hash; and each document's set."""
        documents = (self.ids[start:end].data for start, end in pairwise(self.offsets.tolist()))
        hashes = np.array([hashlib.sha256(ids).digest() for ids in documents], "S32")
        _, firsts, copy_of = np.unique(hashes, return_index=True, return_inverse=True)
        return firsts, copy_of

    @cached_property
    def _spelling_hashes(self) -> NDArray[np.uint64]:
        return np.array([zlib.crc32(word.encode()) for word in self.spellings], np.uint64)

    def fingerprints(self, rows: Rows | None = None) -> NDArray[np.uint64]:
        """A hash of each document's words in order. It is the same among any other documents."""
        found = []
        for block in map(self.select, self.blocks(rows)):
            places = np.arange(len(block.ids)) - np.repeat(block.offsets[:-1], block.lengths)
            hashes = mixed(
                self._spelling_hashes[block.ids] | places.astype(np.uint64) << np.uint64(32)
            )
            sums = np.append(np.uint64(0), np.cumsum(hashes))  # they wrap around
            found.append(np.diff(sums[block.offsets]))
        return np.concatenate(found)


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


def split_words(text: str) -> list[str]:
    """Lower-case runs of letters, in any script."""
    if text.isascii():  # the same result, several times sooner
        return text.translate(_ASCII_LETTERS).split()
    return _WORD_LETTERS.findall(fold_case(unicodedata.normalize("NFKC", text)))


def position_of_stem(
    word: str, stems: list[str], known: Sequence[str], words: Sequence[str]
) -> int:
    """Of a word's one stem among the `known` stems, which are those of `words`."""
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
    pairs = [first + second for first, second in pairwise(_LETTER.findall(run[0]))]
    return f" {' '.join(pairs or [run[0]])} "


def _numbered(texts: list[str]) -> Words:
    # C knows the words of ASCII. Any other text is split here, and goes to it with spaces between.
    plain = [(text if text.isascii() else " ".join(split(text))).encode() for text in texts]
    content = np.frombuffer(b"".join(plain).lower(), np.uint8)
    # There is room for a word at every character. What is never written takes no memory.
    ids = np.empty(len(content), np.int32)
    offsets = np.empty(len(texts) + 1, np.int64)
    letters = np.empty(2 * len(content), np.uint8)
    text_ends = np.cumsum([len(text) for text in plain])
    length = call("number_words", content, text_ends, len(texts), out=[ids, offsets, letters])
    spellings = letters[:length].tobytes().decode().split(" ")[:-1]
    order = sorted(range(len(spellings)), key=spellings.__getitem__)
    ranks = np.argsort(order).astype(np.int32)
    return Words(ranks[ids[: offsets[-1]]], offsets, [spellings[i] for i in order])
