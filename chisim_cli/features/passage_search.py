"""Find an archive's repeated passages, each by growing it from a frequent run of words.

A *passage* is wording that many texts repeat beside words of their own. It is eight words or more,
or else whole sentences or lines, or a text's last words. `passages.py` cuts them out of texts.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from chisim_cli.base.arrays import Array, Rows
from chisim_cli.features.passages import (
    INNER_BLANK,
    RUN,
    Passages,
    Sighting,
    is_sign_off,
    ranges,
    with_outer_blanks,
)
from chisim_cli.features.sentences import Sentences, run_hashes

# These define a passage. Lengths are in words.
_LONG = 8  # a shorter passage must be whole sentences or lines, or else end the text
_FEWEST_TEXTS = 5  # or a fifth of a tiny archive, but never fewer than three
_FEWEST_WORDS = 60  # in all its copies together, or a twentieth of a tiny archive
_LEAST_SHARE = 0.002  # of the archive's words, which spares the quotations in long texts
_AGREEMENT = 0.8  # the share of its copies that must have a word, for that to be part of it
_FIGURES = 0.2  # wording with a number for every five words is a line of figures
# These bound the time: passages are sought in so many characters, from both ends of a long text.
_SAMPLED = 2**21
_END = 2**13


class _Candidate(NamedTuple):
    """Wording that repeats, with one copy from each text that has it."""

    first: Rows  # the first word of each copy, with any outer blanks
    end: Rows
    texts: Rows
    pieces: list[range]  # the words of each piece in one of the copies
    outer_blanks: tuple[bool, bool]


def find_passages(texts: Sequence[str]) -> Passages:
    """Return the passages of distinct texts. If those are many, only the first ones are read."""
    words = Sentences(list(_sample(texts)))
    candidates = sorted(_Search(words).candidates(), key=lambda x: -len(x.texts))
    by_wording: dict[bytes, _Candidate] = {}  # a passage is found again if texts have it twice
    for candidate in _beside_own_words(words, candidates):
        by_wording.setdefault(words.keys[np.concatenate(candidate.pieces)].tobytes(), candidate)
    return _passages_of(words, list(by_wording.values()))


def _sample(texts: Sequence[str]) -> Iterator[str]:
    n_characters = 0
    for text in texts:
        yield text if len(text) <= 2 * _END else f"{text[:_END]}\n{text[-_END:]}"
        n_characters += min(len(text), 2 * _END)
        if n_characters > _SAMPLED:
            return


class _Search:
    """One search for wording that repeats. No word becomes part of two candidates."""

    def __init__(self, words: Sentences) -> None:
        self._words = words
        n_texts = len(words.offsets) - 1
        self._fewest_texts = np.clip(math.ceil(n_texts / 5), 3, _FEWEST_TEXTS)
        n_words = words.sizes.sum()
        self._fewest_words = max(min(_FEWEST_WORDS, n_words / 20), _LEAST_SHARE * n_words)
        self._is_taken = np.zeros(len(words), bool)

    def candidates(self) -> Iterator[_Candidate]:
        seeds = [(first, length) for length in (_LONG, 2) for first in self._frequent_runs(length)]
        seeds.sort(key=lambda seed: -len(seed[0]))
        # These are sought last, since they may stand before other passages.
        sign_offs = ((first, 1) for first in self._sign_offs())
        is_tried = np.zeros(len(self._words), bool)
        for first, length in chain(seeds, sign_offs):
            first = first[~self._is_taken[first] & ~self._is_taken[first + length - 1]]
            first = first[np.unique(self._words.text_of[first], return_index=True)[1]]
            if len(first) < self._fewest_texts or is_tried[ranges(first, first + length)].all():
                continue
            first, end, pieces = self._grown(first, first + length)
            is_tried[ranges(first, end)] = True
            if candidate := self._candidate(first, end, pieces):
                self._is_taken[ranges(candidate.first, candidate.end)] = True
                yield candidate

    def _frequent_runs(self, length: int) -> Iterator[Rows]:
        """Yield the places of each run that could grow into a passage.

        A pair of words is yielded only if one of them is seldom used elsewhere, as "regards" is.
        That leaves out the stock phrases of a field, such as "my card".
        """
        words = self._words
        hashes = run_hashes(words.keys, length)
        places = np.flatnonzero(words.text_of[: len(hashes)] == words.text_of[length - 1 :])
        places = places[np.argsort(hashes[places])]
        _, starts, counts = np.unique(hashes[places], return_index=True, return_counts=True)
        first = places[starts]
        # To bound the time, a run is tried only if a passage of 40 words, repeated
        # as often, would have enough words.
        most_words = 5 * _LONG * words.sizes[first] * counts
        is_seed = (counts >= self._fewest_texts) & (most_words >= self._fewest_words)
        if length < _LONG:
            _, word_of, uses = np.unique(words.keys, return_inverse=True, return_counts=True)
            rarer = np.minimum(uses[word_of[first]], uses[word_of[first + 1]])
            is_seed &= counts >= _AGREEMENT * rarer
        for run in np.flatnonzero(is_seed):
            yield np.sort(places[starts[run] : starts[run] + counts[run]])

    def _sign_offs(self) -> Iterator[Rows]:
        """Yield the places of each word that often ends a text above a name, as "Thanks" does."""
        words = self._words
        sentences = words.one_word_sentences()
        places = sentences[is_sign_off(words, sentences, self._is_taken)]
        places = places[places + 1 < words.text_around(places)[1]]
        places = places[[words.ends_line(place) for place in places.tolist()]]
        keys, counts = np.unique(words.keys[places], return_counts=True)
        for key in keys[counts >= self._fewest_texts]:
            yield places[words.keys[places] == key]

    def _grown(self, first: Rows, end: Rows) -> tuple[Rows, Rows, list[range]]:
        """Extend the copies of a run in both directions, for as long as they agree."""
        edges = np.column_stack([first, end - 1])  # copies × the first and last word of each piece
        for step in (1, -1):
            while found := self._next_words(edges[:, -1], step):
                agrees, start, last = found
                edges = edges[agrees]
                if (start == edges[:, -1] + step).all():
                    edges[:, -1] = last
                else:
                    edges = np.column_stack([edges, start, last])
            edges = edges[:, ::-1]
        pieces = [range(start, last + 1) for start, last in edges[0].reshape(-1, 2).tolist()]
        return edges[:, 0], edges[:, -1] + 1, pieces

    def _next_words(self, edge: Rows, step: int) -> tuple[Array, Rows, Rows] | None:
        """Find what most copies have beyond their edge: one word, or else two after a blank.

        Return which copies have it, and its nearest and furthest word in each of those.
        """
        words = self._words
        per_word = round(1 / words.sizes[edge[0]])
        needed = max(_AGREEMENT * len(edge), self._fewest_texts)
        for length, blank in ((1, 0), (2 * per_word, INNER_BLANK * per_word)):
            places = edge[:, None] + step * np.arange(1, blank + length + 1)
            inside = places.clip(0, len(words) - 1)
            is_free = (words.text_of[inside] == words.text_of[edge, None]) & (places == inside)
            is_free = np.logical_and.accumulate(is_free & ~self._is_taken[inside], axis=1)
            hashes = run_hashes(words.keys[inside], length)
            is_free = is_free[:, length - 1 :]
            values, counts = np.unique(hashes[is_free], return_counts=True)
            is_common = np.isin(hashes, values[counts >= needed]) & is_free
            if not is_common.any():
                continue
            nearest = hashes.T[is_common.T][0]
            is_match = (hashes == nearest) & is_free
            agrees = is_match.any(axis=1)
            if agrees.sum() >= needed:
                start = places[agrees, is_match[agrees].argmax(axis=1)]
                return agrees, start, start + step * (length - 1)
        return None

    def _candidate(self, first: Rows, end: Rows, pieces: list[range]) -> _Candidate | None:
        """Return the copies with their outer blanks, if they are long and frequent enough."""
        words = self._words
        begins_so, ends_so = self._outer_blanks(first, end)
        before, after = with_outer_blanks(words, first, end)
        first, end = before if begins_so else first, after if ends_so else end
        if words.size(first, end).sum() < self._fewest_words:
            return None
        candidate = _Candidate(first, end, words.text_of[first], pieces, (begins_so, ends_so))
        return candidate if self._is_passage(candidate) else None

    def _is_passage(self, candidate: _Candidate) -> bool:
        """Tell from its length and its place whether wording is more than a turn of phrase."""
        words = self._words
        first, end, _, pieces, (begins_so, ends_so) = candidate
        text_first, text_end = words.text_around(first)
        follows_passage = self._is_taken[first - 1]
        precedes_passage = self._is_taken[end % len(words)]
        is_opening = ((first == text_first) | follows_passage).mean() >= _AGREEMENT
        is_closing = ((end == text_end) | precedes_passage).mean() >= _AGREEMENT
        # Figures within a text are its content, as "Shr 12 cts vs 10 cts" is in R8's reports.
        has_figures = words.n_figures(first, end).sum() >= _FIGURES * words.size(first, end).sum()
        is_at_edge = (is_opening and not begins_so) or (is_closing and not ends_so)
        if has_figures and not is_at_edge:
            return False
        begins = words.begins_sentence(first) | follows_passage
        ends = words.begins_sentence(end) | precedes_passage
        is_sentences = (begins & ends).mean() >= 0.5
        return is_sentences or _fixed_size(words, pieces) >= (_LONG / 2 if is_closing else _LONG)

    def _outer_blanks(self, first: Rows, end: Rows) -> tuple[bool, bool]:
        """Tell whether most copies have a few varying words before them, and whether after them."""
        words = self._words
        before, after = with_outer_blanks(words, first, end)
        text_first, text_end = words.text_around(first)
        # A short sentence that is all the rest of the text is no name, but the message.
        is_all = (before == text_first) & (after == text_end)
        has_before = (before < first) & ~(is_all & words.begins_sentence(first))
        has_after = (after > end) & ~(is_all & words.begins_sentence(end))
        return (
            (has_before & ~self._is_taken[before]).mean() >= _AGREEMENT,
            (has_after & ~self._is_taken[after - 1]).mean() >= _AGREEMENT,
        )


def _beside_own_words(words: Sentences, candidates: list[_Candidate]) -> list[_Candidate]:
    """Return the candidates whose texts mostly have at least two other words.

    The others are the message itself, as in an alert. Beside a candidate, a word counts as a text's
    own if it is in no wording that is even half as frequent. The commonest candidates come first.
    """
    own = np.bincount(words.text_of, words.sizes, len(words.offsets))
    waiting = list(candidates)
    kept = []
    for candidate in candidates:
        while waiting and 2 * len(waiting[0].texts) >= len(candidate.texts):
            first, end, *_ = waiting.pop(0)
            np.subtract.at(own, words.text_of[first], words.size(first, end))
        if np.median(own[candidate.texts]) >= 2:
            kept.append(candidate)
    return kept


def _fixed_size(words: Sentences, pieces: list[range]) -> float:
    return sum(words.sizes[piece].sum() for piece in pieces)


def _passages_of(words: Sentences, candidates: list[_Candidate]) -> Passages:
    hashes, lengths, passages = [], [], []
    for number, candidate in enumerate(candidates):
        for piece in candidate.pieces:
            length = min(len(piece), round(RUN / words.sizes[piece].mean()))
            own = run_hashes(words.keys[piece], length).tolist()
            # A run that recurs is listed at its first and last place, which bounds the matches.
            last = {run: place for place, run in enumerate(own)}
            first = {run: place for place, run in reversed(list(enumerate(own)))}
            own = [run for place, run in enumerate(own) if place in (first[run], last[run])]
            hashes += own
            lengths += [length] * len(own)
            passages += [number] * len(own)
    sizes = np.array([_fixed_size(words, x.pieces) for x in candidates], np.float32)
    n_texts = len(words.offsets) - 1
    return Passages(
        run_hashes=np.array(hashes, np.uint64),
        run_lengths=np.array(lengths, np.int64),
        run_passages=np.array(passages, np.int64),
        least_sizes=sizes.clip(max=_LONG),
        outer_blanks=np.array([x.outer_blanks for x in candidates], bool).reshape(-1, 2),
        sightings=[
            Sighting(len(x.texts) / n_texts, [words.wording(p.start, p.stop) for p in x.pieces])
            for x in candidates
        ],
    )
