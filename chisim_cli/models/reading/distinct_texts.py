"""An archive's different texts, and all that has been learned from them without labels."""

import logging
from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array, Csr, Rows, evenly_spaced
from chisim_cli.models.reading.embedding import WordVectors
from chisim_cli.models.reading.topic_vectors import TopicVectors, TopicVectorSettings, topic_vectors
from chisim_cli.models.reading.views import Vocabulary, of_documents
from chisim_cli.models.reading.word_vectors import word_vectors
from chisim_cli.text.counts import word_counts
from chisim_cli.text.near_copies import near_copy_groups
from chisim_cli.text.words import Words

_log = logging.getLogger(__name__)

_SIMILARITY_DOCUMENTS = 50_000  # word similarities are learned from no more


@dataclass(frozen=True, eq=False)
class _Counted:
    rows: Rows
    vocabulary: Vocabulary
    features: Csr


class DistinctTexts:
    """They are in the order of their hashes, so no result depends on the order they came in.

    Each method does its work on first use, and keeps the result for later fits.
    """

    def __init__(self, texts: list[str]) -> None:
        _log.info("Reading words")
        words = Words.of(texts)
        firsts, self.row_of_text = words.distinct()
        self.texts = [texts[i] for i in firsts]
        self.words = words.select(firsts)
        self._near_copy_of = np.full(len(firsts), -1)
        self._counted: _Counted | None = None
        self._word_vectors: dict[tuple[int, int], WordVectors] = {}
        self._topic_vectors: dict[TopicVectorSettings, TopicVectors] = {}

    def __len__(self) -> int:
        return len(self.texts)

    def near_copies(self, rows: Rows) -> Array:
        """A number for each of those rows, equal for near-copies.

        A fold's rows get the numbers last found, if those were for them all.
        """
        if (self._near_copy_of[rows] < 0).any():
            self._near_copy_of[:] = -1
            distinct = np.unique(rows)
            self._near_copy_of[distinct] = near_copy_groups(self.words.select(distinct))
        return self._near_copy_of[rows]

    def features(self, rows: Rows, most_pairs: int) -> tuple[Vocabulary, Csr]:
        """The vocabulary and the views of those rows, which are sorted.

        A fold's rows are taken from the views last counted, if those have them all.
        """
        if self._counted is None or not np.isin(rows, self._counted.rows).all():
            self._counted = self._count(rows, most_pairs)
        counted = self._counted
        if len(rows) == len(counted.rows):
            return counted.vocabulary, counted.features
        positions = np.searchsorted(counted.rows, rows)
        return counted.vocabulary, of_documents(counted.features, positions)

    def _count(self, rows: Rows, most_pairs: int) -> _Counted:
        _log.info("Counting features")
        vocabulary = Vocabulary.of(self.words, rows, most_pairs)
        numbers = vocabulary.numbers(self.words.spellings)
        grams = vocabulary.spell(self.words.spellings)
        return _Counted(rows, vocabulary, vocabulary.features(self.words, numbers, grams, rows))

    def word_vectors(self, dimensions: int, seed: int) -> WordVectors:
        """χ-Sim's word similarities, as the classifier uses them."""
        if (dimensions, seed) not in self._word_vectors:
            _log.info("Learning word similarities")
            sample = evenly_spaced(len(self), at_most=_SIMILARITY_DOCUMENTS)
            counts = word_counts(self.words.select(sample))
            self._word_vectors[dimensions, seed] = word_vectors(counts, dimensions, seed)
        return self._word_vectors[dimensions, seed]

    def topic_vectors(self, settings: TopicVectorSettings) -> TopicVectors:
        """The words' and the texts' vectors, as the topic model uses them."""
        if settings not in self._topic_vectors:
            _log.info("Learning word similarities")
            self._topic_vectors[settings] = topic_vectors(self.words, self.texts, settings)
        return self._topic_vectors[settings]
