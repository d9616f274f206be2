"""Find an archive's repeated passages, such as signatures and notices, and cut them out of texts.

A *passage* is wording that many texts repeat beside words of their own. It is eight words or more,
or else whole sentences or lines, or a text's last words. It consists of fixed *pieces*, with
*blanks* between or beside them for what varies, such as a name or a date.

`find_passages` grows each passage from a frequent run of words. `Passages` is what a model keeps
of them, and it cuts each text without regard to any other.
"""

import math
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from chisim_cli.base.arrays import Array, Csr, Labels, Rows
from chisim_cli.base.strings import batches, shortened, squeeze
from chisim_cli.features.sentences import Sentences, run_hashes

# These define a passage. Lengths are in words.
_LONG = 8  # a shorter passage must be whole sentences or lines, or else end the text
_FEWEST_TEXTS = 5  # or a fifth of a tiny archive, but never fewer than three
_FEWEST_WORDS = 60  # in all its copies together, or a twentieth of a tiny archive
_LEAST_SHARE = 0.002  # of the archive's words, which spares the quotations in long texts
_AGREEMENT = 0.8  # the share of its copies that must have a word, for that to be part of it
_FIGURES = 0.2  # wording with a number for every five words is a line of figures
# These are part of the model file's format too.
_RUN = 6  # a passage is recognised by its runs of this many words
LONGEST_RUN = 4 * _RUN  # in a script without spaces, four letters count as a word
_INNER_BLANK = 6  # the most words that may vary between two pieces
_OUTER_BLANK = 4  # and before the first piece or after the last
_MOST_MARKS = 8  # a text gets a mark for at most this many of the telling words in its passages

_FALSE_MARKS = 0.05  # the chance that any word is called telling, if none is
# These bound the time: passages are sought in so many characters, from both ends of a long text.
_SAMPLED = 2**21
_END = 2**13
_SHOWN = 3  # passages that a note quotes

_NUMBER = re.compile(r"\d+")

Span = tuple[int, int]  # the start and the end of some characters of a text


class Sighting(NamedTuple):
    """A passage as it stands in the archive. No model file holds this."""

    share: float  # of the texts that have it
    pieces: list[str]

    def __str__(self) -> str:
        return f"'{shortened(squeeze(' … '.join(self.pieces)), 40)}'"


class Cut(NamedTuple):
    """Some texts without their passages."""

    texts: list[str]
    keys: list[Array]  # the hashes of the words and the numbers that each text has lost


@dataclass(frozen=True, eq=False, kw_only=True)
class Passages:
    """Some passages, known by the hashes of their runs of words."""

    # These have an entry for each run. The runs of a passage are together, and in its order.
    run_hashes: Array
    run_lengths: Array
    run_passages: Array
    # These have an entry for each passage.
    least_sizes: Array  # how many of its words must be found together
    outer_blanks: Array  # passages × 2: whether it begins with a blank, and whether it ends so
    # The sorted hashes of those of their words that tell a class.
    telling: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    sightings: Sequence[Sighting] = ()

    def __len__(self) -> int:
        return len(self.least_sizes)

    def spans(self, texts: Sequence[str]) -> list[list[Span]]:
        """Return where the passages stand in each text."""
        return [spans for spans, _ in self._located(texts)]

    def cut(self, texts: Sequence[str]) -> Cut:
        found = Cut([], [])
        for text, (spans, keys) in zip(texts, self._located(texts), strict=True):
            found.texts.append(without_spans(text, spans))
            found.keys.append(np.append(keys, _number_keys(text, spans)) if spans else keys)
        return found

    def marked(self, cut: Cut) -> list[str]:
        """Return the cut texts, each beginning with marks for the first telling words it lost.

        A mark is a made-up word. So a classifier still learns from a template that tells the class,
        but a long one does not drown the text, and none of it can be read in the model.
        """
        if not len(self.telling):
            return cut.texts
        mark_of = dict(zip(self.telling.tolist(), self.marks, strict=True))
        marked = []
        for text, keys in zip(*cut, strict=True):
            marks = [mark_of[key] for key in dict.fromkeys(keys.tolist()) if key in mark_of]
            marked.append(" ".join([*marks[:_MOST_MARKS], text]))
        return marked

    @property
    def marks(self) -> list[str]:
        return [f"0{key >> 32:08x}" for key in self.telling.tolist()]

    def with_telling(self, keys: Sequence[Array], labels: Labels) -> "Passages":
        """Return these passages with the words that are clearly commoner in some class.

        `keys` has the words that each labelled text has lost. The test is the G-test, with
        Bonferroni's correction for the number of tests.
        """
        from scipy.special import chdtri, xlogy

        lost = [np.unique(own) for own in keys]
        words, columns = np.unique(np.concatenate([self.telling[:0], *lost]), return_inverse=True)
        if not len(words):
            return self
        rows = np.repeat(np.arange(len(lost)), list(map(len, lost)))
        has_word = Csr((np.ones(len(rows)), (columns, rows)), (len(words), len(lost)))
        together = (has_word @ Csr(labels)).tocoo()
        n, both = len(lost), together.data
        of_word, of_class = has_word.sum(axis=1)[together.row], labels.sum(axis=0)[together.col]
        cells = both, of_word - both, of_class - both, n - of_word - of_class + both, n
        margins = of_word, n - of_word, of_class, n - of_class
        g = 2 * (sum(xlogy(x, x) for x in cells) - sum(xlogy(x, x) for x in margins))
        # Words that are in the very same texts, as those of one passage are, make only one test.
        n_tests = len(np.unique(has_word @ np.random.default_rng(0).random(n)))
        least = chdtri(1, _FALSE_MARKS / n_tests / labels.shape[1])
        is_telling = (g > least) & (both * n > of_word * of_class) & (both > 1)
        return replace(self, telling=np.unique(words[together.row[is_telling]]))

    def select(self, is_chosen: Array) -> "Passages":
        """Return some of the passages."""
        has_run = is_chosen[self.run_passages]
        return Passages(
            run_hashes=self.run_hashes[has_run],
            run_lengths=self.run_lengths[has_run],
            run_passages=(np.cumsum(is_chosen) - 1)[self.run_passages[has_run]],
            least_sizes=self.least_sizes[is_chosen],
            outer_blanks=self.outer_blanks[is_chosen],
            sightings=[x for x, chosen in zip(self.sightings, is_chosen, strict=True) if chosen],
        )

    def notes(self) -> list[str]:
        """Return a line that says what was found, if anything was."""
        if not self:
            return []
        quoted = [f"{x} (in {max(x.share, 0.01):.0%})" for x in self.sightings[:_SHOWN]]
        more = f" and {len(self) - _SHOWN:,} more" if len(self) > _SHOWN else ""
        return [
            f"ignoring {len(self):,} repeated passage(s): {', '.join(quoted)}{more}."
            " --keep-boilerplate leaves them in"
        ]

    def _located(self, texts: Sequence[str]) -> Iterator[tuple[list[Span], Array]]:
        """Yield for each text where its passages stand, and the hashes of their words."""
        if not self:
            yield from [([], np.zeros(0, np.uint64))] * len(texts)
            return
        # The arrays of `Sentences` take some 16 bytes for each character.
        for batch in batches(texts, size=lambda text: 16 * len(text)):
            words = Sentences(batch)
            is_cut = _covered(*self._copies(words), len(words))
            # A stretch must end with its text, although the next text may begin with a passage.
            goes_on = is_cut[1:] & is_cut[:-1] & (np.diff(words.text_of) == 0)
            first = np.flatnonzero(is_cut & ~np.append(False, goes_on))
            end = 1 + np.flatnonzero(is_cut & ~np.append(goes_on, False))
            spans: list[list[Span]] = [[] for _ in batch]
            places = (x.tolist() for x in (words.text_of[first], *words.characters(first, end)))
            for text, start, stop in zip(*places, strict=True):
                spans[text].append((start, stop))
            later_texts = np.searchsorted(np.flatnonzero(is_cut), words.offsets[1:-1])
            yield from zip(spans, np.split(words.keys[is_cut], later_texts), strict=True)

    def _copies(self, words: Sentences) -> tuple[Rows, Rows]:
        """Return the stretches that are copies of a passage.

        A copy is a chain of its runs that overlap, or follow in their order after a blank.
        """
        first, runs = self._runs_in(words)
        if not len(runs):
            return first, first
        passages = self.run_passages[runs]
        end = first + self.run_lengths[runs]
        gaps = words.size(end[:-1], first[1:])
        is_linked = (gaps <= 0) | ((gaps <= _INNER_BLANK) & (np.diff(runs) > 0))
        is_linked &= (np.diff(passages) == 0) & (np.diff(words.text_of[first]) == 0)
        chains = np.flatnonzero(np.append(True, ~is_linked))
        blanks = np.add.reduceat(np.append(0, gaps.clip(0) * is_linked), chains)
        first, end, passages = first[chains], np.maximum.reduceat(end, chains), passages[chains]
        is_copy = words.size(first, end) - blanks >= self.least_sizes[passages]
        is_long = is_copy & (end - first > 1)
        if (is_copy != is_long).any():
            in_passage = _covered(first[is_long], end[is_long], len(words))
            is_copy &= is_long | _is_sign_off(words, first, in_passage)
        first, end, passages = first[is_copy], end[is_copy], passages[is_copy]
        wide_first, wide_end = _with_outer_blanks(words, first, end)
        begins_so, ends_so = self.outer_blanks[passages].T
        wide_first = np.where(begins_so, wide_first, first)
        wide_end = np.where(ends_so, wide_end, end)
        # A short sentence that is all the rest of the text is no name, but the message.
        text_first, text_end = words.text_around(first)
        is_all = (wide_first == text_first) & (wide_end == text_end)
        return (
            np.where(is_all & words.begins_sentence(first), first, wide_first),
            np.where(is_all & words.begins_sentence(end), end, wide_end),
        )

    def _runs_in(self, words: Sentences) -> tuple[Rows, Rows]:
        """Return the first word and the number of each run that occurs, by passage and by word."""
        firsts, runs = [np.zeros(0, int)], [np.zeros(0, int)]
        for length in np.unique(self.run_lengths).tolist():
            own = np.flatnonzero(self.run_lengths == length)
            own = own[np.argsort(self.run_hashes[own])]
            known = self.run_hashes[own]
            hashes = run_hashes(words.keys, length)
            # The last 16 bits rule out most places, which is quicker than a search for each.
            at = np.flatnonzero(np.isin(hashes.astype(np.uint16), known.astype(np.uint16)))
            at = at[words.text_of[at] == words.text_of[at + length - 1]]
            low, high = (np.searchsorted(known, hashes[at], side) for side in ("left", "right"))
            firsts.append(np.repeat(at, high - low))
            runs.append(own[_ranges(low, high)])
        first, run = np.concatenate(firsts), np.concatenate(runs)
        order = np.lexsort((-run, first, self.run_passages[run]))
        return first[order], run[order]


NO_PASSAGES = Passages(
    run_hashes=np.zeros(0, np.uint64),
    run_lengths=np.zeros(0, np.int64),
    run_passages=np.zeros(0, np.int64),
    least_sizes=np.zeros(0, np.float32),
    outer_blanks=np.zeros((0, 2), bool),
)


def without_spans(text: str, spans: list[Span]) -> str:
    if not spans:
        return text
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    parts = (text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
    return " ".join(filter(None, parts))


def _number_keys(text: str, spans: list[Span]) -> Array:
    """Return a hash of each number in those spans. A rating, say, may tell the class."""
    numbers = (x for span in spans for x in _NUMBER.findall(text, *span))
    return np.array([zlib.crc32(number.encode()) << 32 for number in numbers], np.uint64)


def _with_outer_blanks(words: Sentences, first: Rows, end: Rows) -> tuple[Rows, Rows]:
    """Extend each stretch to the previous and the next end of a sentence, where that is near."""
    text_first, text_end = words.text_around(first)
    before = words.sentence_start(np.maximum(first - 1, text_first))
    after = words.sentence_end(np.minimum(end, text_end - 1))
    return (
        np.where(words.size(before, first) <= _OUTER_BLANK, before, first),
        np.where(words.size(end, after) <= _OUTER_BLANK, after, end),
    )


def _is_sign_off(words: Sentences, places: Rows, in_passage: Array) -> Array:
    """Say of each word whether it is a sentence, with only a name and passages after it."""
    text_first, text_end = words.text_around(places)
    is_sentence = words.begins_sentence(places) & (words.sentence_end(places) == places + 1)
    own_before = np.append(0, np.cumsum(words.sizes * ~in_passage))
    own_after = own_before[text_end] - own_before[places + 1]
    return is_sentence & (places > text_first) & (own_after <= _OUTER_BLANK)


def _ranges(first: Rows, end: Rows) -> Rows:
    """Return the numbers of all the ranges from `first` up to `end`, one range after another."""
    lengths = end - first
    return np.arange(lengths.sum()) + np.repeat(end - np.cumsum(lengths), lengths)


def _covered(first: Rows, end: Rows, n_words: int) -> Array:
    is_covered = np.zeros(n_words, bool)
    is_covered[_ranges(first, end)] = True
    return is_covered


# Finding the passages.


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
            if len(first) < self._fewest_texts or is_tried[_ranges(first, first + length)].all():
                continue
            first, end, pieces = self._grown(first, first + length)
            is_tried[_ranges(first, end)] = True
            if candidate := self._candidate(first, end, pieces):
                self._is_taken[_ranges(candidate.first, candidate.end)] = True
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
        places = sentences[_is_sign_off(words, sentences, self._is_taken)]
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
        for length, blank in ((1, 0), (2 * per_word, _INNER_BLANK * per_word)):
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
        before, after = _with_outer_blanks(words, first, end)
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
        before, after = _with_outer_blanks(words, first, end)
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
            length = min(len(piece), round(_RUN / words.sizes[piece].mean()))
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
