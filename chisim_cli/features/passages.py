"""Cut repeated passages, such as signatures and notices, out of texts.

A passage consists of fixed *pieces*, with *blanks* between or beside them for what varies, such as
a name or a date. `passage_search.py` finds an archive's passages. `Passages` is what a model keeps
of them, and it cuts each text without regard to any other.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from chisim_cli.base.arrays import Array, Csr, Labels, Rows
from chisim_cli.base.strings import batches, shortened, squeeze
from chisim_cli.features.sentences import Sentences, run_hashes

# These are part of the model file's format. Lengths are in words.
RUN = 6  # a passage is recognised by its runs of this many words
LONGEST_RUN = 4 * RUN  # in a script without spaces, four letters count as a word
INNER_BLANK = 6  # the most words that may vary between two pieces
_OUTER_BLANK = 4  # and before the first piece or after the last
_MOST_MARKS = 8  # a text gets a mark for at most this many of the telling words in its passages

_FALSE_MARKS = 0.05  # the chance that any word is called telling, if none is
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
        is_linked = (gaps <= 0) | ((gaps <= INNER_BLANK) & (np.diff(runs) > 0))
        is_linked &= (np.diff(passages) == 0) & (np.diff(words.text_of[first]) == 0)
        chains = np.flatnonzero(np.append(True, ~is_linked))
        blanks = np.add.reduceat(np.append(0, gaps.clip(0) * is_linked), chains)
        first, end, passages = first[chains], np.maximum.reduceat(end, chains), passages[chains]
        is_copy = words.size(first, end) - blanks >= self.least_sizes[passages]
        is_long = is_copy & (end - first > 1)
        if (is_copy != is_long).any():
            in_passage = _covered(first[is_long], end[is_long], len(words))
            is_copy &= is_long | is_sign_off(words, first, in_passage)
        first, end, passages = first[is_copy], end[is_copy], passages[is_copy]
        wide_first, wide_end = with_outer_blanks(words, first, end)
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
            runs.append(own[ranges(low, high)])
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


def with_outer_blanks(words: Sentences, first: Rows, end: Rows) -> tuple[Rows, Rows]:
    """Extend each stretch to the previous and the next end of a sentence, where that is near."""
    text_first, text_end = words.text_around(first)
    before = words.sentence_start(np.maximum(first - 1, text_first))
    after = words.sentence_end(np.minimum(end, text_end - 1))
    return (
        np.where(words.size(before, first) <= _OUTER_BLANK, before, first),
        np.where(words.size(end, after) <= _OUTER_BLANK, after, end),
    )


def is_sign_off(words: Sentences, places: Rows, in_passage: Array) -> Array:
    """Say of each word whether it is a sentence, with only a name and passages after it."""
    text_first, text_end = words.text_around(places)
    is_sentence = words.begins_sentence(places) & (words.sentence_end(places) == places + 1)
    own_before = np.append(0, np.cumsum(words.sizes * ~in_passage))
    own_after = own_before[text_end] - own_before[places + 1]
    return is_sentence & (places > text_first) & (own_after <= _OUTER_BLANK)


def ranges(first: Rows, end: Rows) -> Rows:
    """Return the numbers of all the ranges from `first` up to `end`, one range after another."""
    lengths = end - first
    return np.arange(lengths.sum()) + np.repeat(end - np.cumsum(lengths), lengths)


def _covered(first: Rows, end: Rows, n_words: int) -> Array:
    is_covered = np.zeros(n_words, bool)
    is_covered[ranges(first, end)] = True
    return is_covered
