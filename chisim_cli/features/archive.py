"""Read texts once, and keep what is learned from them without labels for any number of fits.

`Archive` is the public class. It holds the texts in the user's order, and points into a
`DistinctTexts`, which does the work and keeps the results. A trained model reads new texts as
`TextBatch`es instead. In both, repeated passages are cut out before a model reads the words.
"""

import copy
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from chisim_cli.base.arrays import Array, Labels, Rows, evenly_spaced
from chisim_cli.base.strings import as_texts, batches
from chisim_cli.features.counts import word_counts
from chisim_cli.features.languages import grammar_words, language_shares
from chisim_cli.features.near_copies import near_copy_groups
from chisim_cli.features.passage_search import find_passages
from chisim_cli.features.passages import NO_PASSAGES, Cut, Passages
from chisim_cli.features.vectors.text_space import SpaceSettings, TextSpace
from chisim_cli.features.vectors.topic_vectors import (
    TopicVectors,
    TopicVectorSettings,
    topic_vectors,
)
from chisim_cli.features.vectors.word_vectors import WordVectors, word_vectors
from chisim_cli.features.views import Views, Vocabulary
from chisim_cli.features.words import Words
from chisim_cli.files.markup import visible_text

_log = logging.getLogger(__name__)

# These limits bound the time that a large archive takes.
_SIMILARITY_DOCUMENTS = 50_000  # word similarities are learned from at most this many texts
_COUNTED_WORDS = 1_000_000  # the commonest words are found among this many running words
SPACE_DOCUMENTS = 20_000  # finding neighbours takes time in proportion to the square of this
ENCODED_DOCUMENTS = 10_000  # a space has at most so many if an encoder must read them


class Archive:
    """Texts with what can be learned from them without labels: their words and word similarities.

    `TextClassifier` and `TextClusterer` take it in place of strings, and then don't repeat that
    work. `archive[rows]` is an archive of some of the texts that shares it too. The word
    similarities always come from all texts, so a fit to some of them has seen the others' words,
    though never their labels.

    Parameters
    ----------
    texts : a string for each document.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(map(visible_text, as_texts(texts)))
        self._whole = DistinctTexts(self.texts)
        self._whole_rows = self._whole.row_of_text
        self.distinct: DistinctTexts = self._whole
        self.rows: Rows = self._whole_rows  # each text's row in `distinct`

    @classmethod
    def of(cls, *parts: Any) -> "Archive":
        """Return one archive with the texts of all the parts, which may be archives or lists.

        If all the parts come from the same archive, its work is shared. Otherwise they are read
        anew.
        """
        first = parts[0]
        if not all(isinstance(x, Archive) and x._whole is first._whole for x in parts):
            return cls([text for part in parts for text in as_texts(part)])
        texts = [text for part in parts for text in part.texts]
        return first._sharing(texts, np.concatenate([part._whole_rows for part in parts]))

    def for_learning(self, keep_boilerplate: bool, labels: Labels | None = None) -> "Archive":
        """Return the archive with its repeated passages cut out of `distinct`, unless kept.

        `texts` stays whole. `labels` is documents × classes, for the first documents or for all. It
        shows which words of the passages tell a class.
        """
        passages = NO_PASSAGES if keep_boilerplate else self._whole.repeated_passages
        if passages and labels is not None:
            of_texts = np.zeros((len(self._whole), labels.shape[1]), bool)
            documents, classes = labels.nonzero()
            of_texts[self._whole_rows[documents], classes] = True
            rows = np.flatnonzero(of_texts.any(axis=1))
            lost = [self._whole.cut.keys[row] for row in rows.tolist()]
            passages = passages.with_telling(lost, of_texts[rows])
        other = copy.copy(self)
        other.distinct = self._whole.without_passages(passages) if passages else self._whole
        return other._sharing(self.texts, self._whole_rows)

    @property
    def whole(self) -> "Archive":
        """The archive with nothing cut out."""
        return self.for_learning(keep_boilerplate=True)

    def _sharing(self, texts: list[str], whole_rows: Rows) -> "Archive":
        """Return an archive of other texts that uses the same `DistinctTexts`."""
        other = copy.copy(self)
        other.texts = texts
        other._whole_rows = whole_rows
        other.rows = self.distinct.row_of_text[whole_rows] if self.distinct.passages else whole_rows
        return other

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def shape(self) -> tuple[int]:
        """The number of texts. scikit-learn indexes an object with a shape by arrays of rows."""
        return (len(self),)

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    def __getitem__(self, key: Any) -> Any:
        """Return one text for a number, or an archive for a slice, a mask or several numbers."""
        positions = np.arange(len(self))[key]
        if positions.ndim == 0:
            return self.texts[positions]
        texts = [self.texts[i] for i in positions.tolist()]
        return self._sharing(texts, self._whole_rows[positions])


class TextBatch:
    """Some texts without their markup, and their words. This is what a trained model reads."""

    def __init__(self, texts: list[str], words: Words | None = None) -> None:
        self.texts = texts
        self._words = words

    @classmethod
    def of(cls, texts: Iterable[str]) -> "TextBatch":
        return cls(list(map(visible_text, texts)))

    @property
    def words(self) -> Words:
        if self._words is None:
            self._words = Words.of(self.texts)
        return self._words

    def without(self, passages: Passages) -> "TextBatch":
        """Return the batch as a model reads it that has those passages."""
        if not passages:
            return self
        cut = passages.cut(self.texts)
        return TextBatch(cut.texts, Words.of(passages.marked(cut)))


def read_in_batches(texts: Any, row_size: int = 0) -> Iterator[TextBatch]:
    """Yield strings or an archive in batches of bounded size. An archive is not split again.

    `row_size` is the number of values that the caller will compute for each text, such as one for
    each class. It counts towards the size of a batch.
    """
    if isinstance(texts, Archive):
        texts = texts.whole
    start = 0
    for batch in batches(as_texts(texts), size=lambda text: len(text) + row_size):
        if isinstance(texts, Archive):
            rows = texts.rows[start : start + len(batch)]
            yield TextBatch(batch, texts.distinct.words.select(rows).without_unused_spellings())
        else:
            yield TextBatch.of(batch)
        start += len(batch)


class DistinctTexts:
    """An archive's texts without exact copies, and all that is computed from them.

    The texts are in the order of their hashes, so no result depends on the order that they came in.
    Each method does its work on first use, and keeps the result for later fits.

    With `passages`, `cut` has the texts without them. Texts that differ only in those are copies.
    """

    def __init__(
        self, texts: list[str], passages: Passages = NO_PASSAGES, cut: Cut | None = None
    ) -> None:
        _log.info("Reading words")
        words = Words.of(passages.marked(cut) if cut else texts)
        firsts, self.row_of_text = words.distinct()
        self.passages = passages
        self.whole_texts = [texts[i] for i in firsts]
        self.texts = [cut.texts[i] for i in firsts] if cut else self.whole_texts
        self.words = words.select(firsts)
        self._near_copy_of = np.full(len(firsts), -1)  # −1 where no group has been looked for
        self._without_passages: dict[bool, DistinctTexts] = {}  # with telling words, and without
        self._counted: _CountedViews | None = None
        self._spaces: dict[SpaceSettings, TextSpace] = {}
        self._word_vectors: dict[tuple[int, int], WordVectors] = {}
        self._topic_vectors: dict[TopicVectorSettings, TopicVectors] = {}

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def repeated_passages(self) -> Passages:
        _log.info("Finding repeated passages")
        return find_passages(self.texts)

    @cached_property
    def cut(self) -> Cut:
        return self.repeated_passages.cut(self.texts)

    def without_passages(self, passages: Passages) -> "DistinctTexts":
        """Return the texts without `repeated_passages`, which may come with telling words."""
        has_telling = bool(len(passages.telling))
        last = self._without_passages.get(has_telling)
        if last is None or last.passages.marks != passages.marks:
            self._without_passages[has_telling] = DistinctTexts(self.texts, passages, self.cut)
        return self._without_passages[has_telling]

    @cached_property
    def grammar_words(self) -> frozenset[str]:
        """The words, such as "the", that are never shown as the reason for a label."""
        counts = np.bincount(self.words.ids[:_COUNTED_WORDS])
        return frozenset([*grammar_words(self.words.spellings, counts), *self.passages.marks])

    @cached_property
    def languages(self) -> dict[str, float]:
        """Each language's share of the texts, by ISO 639-1 code, with the commonest first."""
        return language_shares(self.texts)

    def near_copies(self, rows: Rows) -> Array:
        """Return a group number for each of those rows. Near-copies get the same number.

        The last call's groups are used again if they cover all the rows, as they do for a fold.
        """
        if (self._near_copy_of[rows] < 0).any():
            self._near_copy_of[:] = -1
            distinct = np.unique(rows)
            self._near_copy_of[distinct] = near_copy_groups(self.words, distinct)
        return self._near_copy_of[rows]

    def views(self, rows: Rows, more: Sequence[str] = ()) -> tuple[Vocabulary, Views]:
        """Return a vocabulary, and the views of the sorted `rows` followed by the texts `more`.

        The last call's views are used again if they cover all the rows, as they do for a fold.
        """
        rows = np.append(rows, len(self) + np.arange(len(more)))
        counted = self._counted
        if counted is None or counted.more != list(more) or not np.isin(rows, counted.rows).all():
            counted = self._counted = self._count(rows, list(more))
        return counted.vocabulary, counted.views.select(np.searchsorted(counted.rows, rows))

    def _count(self, rows: Rows, more: list[str]) -> "_CountedViews":
        _log.info("Counting features")
        words = self.words.followed_by(Words.of(more)) if more else self.words
        vocabulary = Vocabulary.of(words, rows)
        return _CountedViews(
            rows, more, vocabulary, vocabulary.views(words, rows).with_spelling_kept()
        )

    def space(
        self, needed: Rows, settings: SpaceSettings, preferred: Rows | None = None
    ) -> TextSpace:
        """Return the `TextSpace` of a sample of the texts that includes the `needed` rows.

        The sample is filled with the `preferred` rows, if there are any, before any others.
        """
        size = min(SPACE_DOCUMENTS, ENCODED_DOCUMENTS) if settings.encoder else SPACE_DOCUMENTS
        others_last = ~np.isin(np.arange(len(self)), () if preferred is None else preferred)
        rows = np.union1d(np.argsort(others_last, kind="stable")[:size], needed)
        space = self._spaces.get(settings)
        if space is None or not np.isin(rows, space.rows).all():
            words = self.words.select(rows).without_unused_spellings()
            space = TextSpace(rows, words, [self.texts[row] for row in rows], settings)
            self._spaces[settings] = space
        return space

    def word_vectors(self, dimensions: int, seed: int) -> WordVectors:
        """Return χ-Sim's word vectors, as the classifier uses them."""
        if (dimensions, seed) not in self._word_vectors:
            _log.info("Learning word similarities")
            sample = evenly_spaced(len(self), at_most=_SIMILARITY_DOCUMENTS)
            counts = word_counts(self.words, sample)
            self._word_vectors[dimensions, seed] = word_vectors(counts, dimensions, seed)
        return self._word_vectors[dimensions, seed]

    def topic_vectors(self, settings: TopicVectorSettings) -> TopicVectors:
        """Return the vectors of the words and of the texts, as the topic model uses them."""
        if settings not in self._topic_vectors:
            _log.info("Learning word similarities")
            self._topic_vectors[settings] = topic_vectors(self.words, self.texts, settings)
        return self._topic_vectors[settings]


@dataclass(frozen=True, eq=False)
class _CountedViews:
    """The views that were counted last, with the rows and extra texts that they describe."""

    rows: Rows
    more: list[str]
    vocabulary: Vocabulary
    views: Views
