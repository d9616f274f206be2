"""Read texts once, and keep what is learned from them without labels for any number of fits.

`Archive` is the public class. It holds the texts in the user's order, and points into a
`DistinctTexts`, which does the work and keeps the results. A trained model reads new texts as
`TextBatch`es instead.
"""

import copy
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.base.arrays import Array, Rows, evenly_spaced
from chisim_cli.base.strings import as_texts, batches
from chisim_cli.features.counts import word_counts
from chisim_cli.features.languages import grammar_words, language_shares
from chisim_cli.features.near_copies import near_copy_groups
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
        self.distinct: DistinctTexts = DistinctTexts(self.texts)
        self.rows: Rows = self.distinct.row_of_text  # each text's row in `distinct`

    @classmethod
    def of(cls, *parts: Any) -> "Archive":
        """Return one archive with the texts of all the parts, which may be archives or lists.

        If all the parts come from the same archive, its work is shared. Otherwise they are read
        anew.
        """
        first = parts[0]
        if not all(isinstance(x, Archive) and x.distinct is first.distinct for x in parts):
            return cls([text for part in parts for text in as_texts(part)])
        texts = [text for part in parts for text in part.texts]
        return first._sharing(texts, np.concatenate([part.rows for part in parts]))

    def _sharing(self, texts: list[str], rows: Rows) -> "Archive":
        """Return an archive of other texts that uses the same `DistinctTexts`."""
        other = copy.copy(self)
        other.texts = texts
        other.rows = rows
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
        return self._sharing([self.texts[i] for i in positions.tolist()], self.rows[positions])


class TextBatch(NamedTuple):
    """Some texts without their markup, and their words. This is what a trained model reads."""

    texts: list[str]
    words: Words

    @classmethod
    def of(cls, texts: Iterable[str]) -> "TextBatch":
        visible = list(map(visible_text, texts))
        return cls(visible, Words.of(visible))


def read_in_batches(texts: Any, row_size: int = 0) -> Iterator[TextBatch]:
    """Yield strings or an archive in batches of bounded size. An archive is not split again.

    `row_size` is the number of values that the caller will compute for each text, such as one for
    each class. It counts towards the size of a batch.
    """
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
    """

    def __init__(self, texts: list[str]) -> None:
        _log.info("Reading words")
        words = Words.of(texts)
        firsts, self.row_of_text = words.distinct()
        self.texts = [texts[i] for i in firsts]
        self.words = words.select(firsts)
        self._near_copy_of = np.full(len(firsts), -1)  # −1 where no group has been looked for
        self._counted: _CountedViews | None = None
        self._spaces: dict[SpaceSettings, TextSpace] = {}
        self._word_vectors: dict[tuple[int, int], WordVectors] = {}
        self._topic_vectors: dict[TopicVectorSettings, TopicVectors] = {}

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def grammar_words(self) -> frozenset[str]:
        """The words, such as "the", that are never shown as the reason for a label."""
        counts = np.bincount(self.words.ids[:_COUNTED_WORDS])
        return frozenset(grammar_words(self.words.spellings, counts))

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

    def space(self, needed: Rows, settings: SpaceSettings) -> TextSpace:
        """Return the `TextSpace` of a sample of the texts that includes the `needed` rows."""
        space = self._spaces.get(settings)
        if space is None or not np.isin(needed, space.rows).all():
            rows = np.union1d(np.arange(min(len(self), SPACE_DOCUMENTS)), needed)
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
