"""Texts in any language to numbered words, with no stop list and no stems."""

import hashlib
import logging
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import Any, TypeVar

import numpy as np
import regex
from numpy.typing import NDArray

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
_MARKS = "!?$%"
_ASCII = {n: chr(n).lower() if chr(n).isalnum() or chr(n) in _MARKS else " " for n in range(128)}
_log = logging.getLogger(__name__)
_BLOCK_WORDS = 2**18
_BATCH_CHARACTERS = 2**22
_Item = TypeVar("_Item")


def split(text: str) -> list[str]:
    """Lower-case runs of letters and digits; each emoji, currency sign and ! ? % is a word too."""
    if text.isascii():  # the same result, several times sooner
        text = text.translate(_ASCII)
        for mark in _MARKS:
            text = text.replace(mark, f" {mark} ")
        return text.split()
    text = unicodedata.normalize("NFKC", text).lower()
    return _WORD.findall(_UNSPACED_RUN.sub(_letter_pairs, text))


def is_word(token: str) -> bool:
    """Not a number, code, mark or single letter."""
    return not any(map(str.isdigit, token)) and (len(token) > 1 or not token.isascii())


def _letter_pairs(run: regex.Match[str]) -> str:
    return f" {' '.join(map(''.join, pairwise(_LETTER.findall(run[0])))) or run[0]} "


@dataclass(frozen=True, eq=False)
class Words:
    """Document i is `ids[offsets[i]:offsets[i + 1]]`, as positions in `spellings`."""

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    spellings: list[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Words":
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        ids, offsets = array("i"), [0]
        for text in texts:
            ids.fromlist([*map(numbers.__getitem__, split(text))])
            offsets.append(len(ids))
            if not len(offsets) % 25_000:
                _log.info("Reading words, text %d", len(offsets))
        return cls(np.frombuffer(ids, np.int32), np.array(offsets), list(numbers))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def select(self, rows: NDArray[np.intp], most_words: int | None = None) -> "Words":
        starts, lengths = self.offsets[rows].tolist(), self.lengths[rows].clip(0, most_words)
        parts = [self.ids[i : i + n] for i, n in zip(starts, lengths.tolist(), strict=True)]
        return Words(
            np.concatenate([self.ids[:0], *parts]), np.append(0, lengths.cumsum()), self.spellings
        )

    def opening(self, most_words: int) -> "Words":
        return (
            self
            if self.lengths.max(initial=0) <= most_words
            else self.select(np.arange(len(self)), most_words)
        )

    def blocks(self, rows: NDArray[np.intp] | None = None) -> list[NDArray[np.intp]]:
        """The rows in runs that have few enough words to stay in the processor's cache."""
        rows = np.arange(len(self)) if rows is None else rows
        return np.split(
            rows, 1 + np.flatnonzero(np.diff(self.lengths[rows].cumsum() // _BLOCK_WORDS))
        )

    def distinct_counts(self) -> NDArray[np.int64]:
        """How many different words each document has."""
        keys = np.sort(np.repeat(np.arange(len(self)), self.lengths) << 32 | self.ids)
        return np.bincount(keys[np.diff(keys, prepend=-1) > 0] >> 32, minlength=len(self))

    def alphabetical(self) -> "Words":
        order = sorted(range(len(self.spellings)), key=self.spellings.__getitem__)
        numbers = np.argsort(order).astype(np.int32)
        return Words(numbers[self.ids], self.offsets, [self.spellings[i] for i in order])

    def distinct(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The first of each set of equal documents, ordered by a hash; and each one's set."""
        documents = (self.ids[start:end].data for start, end in pairwise(self.offsets.tolist()))
        hashes = np.array([hashlib.sha256(ids).digest() for ids in documents], "S32")
        return np.unique(hashes, return_index=True, return_inverse=True)[1:]


def as_texts(texts: Any) -> list[str]:
    """A missing text, as pandas reads an empty cell, is an empty one."""
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise ValueError("expected a list or column of strings, one for each document")
    missing = ("None", "nan", "<NA>")
    return [x if isinstance(x, str) else "" if str(x) in missing else str(x) for x in texts]


def batches(items: Iterable[_Item], size: Callable[[Any], int] = len) -> Iterator[list[_Item]]:
    """Runs of texts that take bounded memory to work on."""
    batch, characters = list[_Item](), 0
    for item in items:
        batch.append(item)
        if (characters := characters + size(item) + 200) >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
