"""Texts in any language to numbered words, with no stop list and no stems."""

import hashlib
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from chisim_cli.arrays import Rows, mixed, offsets_of
from chisim_cli.native.kernels import call
from chisim_cli.strings import batches, fold_case
from chisim_cli.threads import in_threads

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


def split(text: str) -> list[str]:
    """Case-folded runs of letters and digits; each emoji, currency sign and ! ? % is a word too."""
    text = fold_case(unicodedata.normalize("NFKC", text))
    return _WORD.findall(_UNSPACED_RUN.sub(_letter_pairs, text))


def is_word(token: str) -> bool:
    """Not a number, code, mark or single letter."""
    return not any(map(str.isdigit, token)) and (len(token) > 1 or not token.isascii())


def _letter_pairs(run: regex.Match[str]) -> str:
    pairs = [first + second for first, second in pairwise(_LETTER.findall(run[0]))]
    return f" {' '.join(pairs or [run[0]])} "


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
