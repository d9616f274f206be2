"""Place an archive's texts in a vector space, and link each one to its nearest neighbours.

Class names and a few labels are spread to the unlabelled texts in this space, and `chisim label`
chooses its texts there. It is used only in training, and is not saved with a model.

The figures in this module are points of accuracy on samples of up to 3,000 training texts of 20
Newsgroups, BANKING77, SIB-200 and TweetEval's emotions.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from chisim_cli.base.arrays import Array, Csr, Rows, row_blocks, rows_summing_to_one, unit_rows
from chisim_cli.features.counts import renumbered, word_counts
from chisim_cli.features.encoders.encoder import Encoder
from chisim_cli.features.vectors.embedding import Embedding, VectorSource
from chisim_cli.features.vectors.word_vectors import Projection, lsa_and_chisim
from chisim_cli.features.views import Vocabulary
from chisim_cli.features.words import Words

_log = logging.getLogger(__name__)

_DIMENSIONS = 200
# The weight of LSA's vector, where χ-Sim's has 1. From class names alone, a weight of 1 loses 0.5
# to 0.9 points. Small samples do as well with 0, but R8's whole training part then loses 10.
_LSA_WEIGHT = 0.7
# On average, 5 neighbours do as well as 15. Few suit BANKING77's 77 small classes, and many suit
# the few large classes of SIB-200 and TweetEval.
_NEIGHBOURS = 15
# How fast the kernel falls with the cosine. At 1, BANKING77 loses 2 points with an encoder.
_SHARPNESS = 2.5
# The kernel ignores the words and grams that occur in more than this share of the texts. That costs
# no accuracy, and makes it three times as fast on 20 Newsgroups.
_COMMON = 0.1
_FEW_TEXTS = 50  # a feature that occurs in no more texts than this is never ignored


@dataclass(frozen=True, kw_only=True)
class SpaceSettings:
    with_chisim: bool  # whether χ-Sim's vectors are used beside LSA's
    encoder: Encoder | None
    seed: int


class Points(NamedTuple):
    """The two descriptions of the texts in a space."""

    wording: Csr  # texts × words and grams, TF-IDF in rows of length 1
    vectors: Array  # texts × dimensions, in rows of length 1


class TextSpace:
    """The vectors and the neighbours of some of an archive's texts.

    `rows` are those texts' sorted rows in the archive. Every array here has one row for each of
    them, and a text's "position" is its place among them.
    """

    def __init__(self, rows: Rows, words: Words, texts: list[str], settings: SpaceSettings) -> None:
        self.rows = rows
        self.has_encoder = settings.encoder is not None
        self._vocabulary = Vocabulary.of(words, rows[:0])  # no rows, so no word pairs
        counts = self._counts(words)
        frequency = np.bincount(counts.indices, minlength=counts.shape[1])
        self._columns = np.flatnonzero(frequency > 1)
        frequency = frequency[self._columns]
        self._idf = (1 + np.log((1 + len(words)) / (1 + frequency))).astype(np.float32)
        wording = self._wording(counts)

        _log.info("Learning word similarities")
        lsa, chisim = lsa_and_chisim(wording, _DIMENSIONS, settings.seed)
        sources: list[VectorSource] = [Projection(lsa)]
        weights = [_LSA_WEIGHT]
        if settings.with_chisim:
            sources.append(Projection(chisim))
            weights.append(1.0)
        if settings.encoder:
            sources.append(settings.encoder)
            weights.append(_encoder_weight(np.median(words.lengths)))
        self._embedding, vectors = Embedding.fit(sources, weights, texts, lambda: wording)
        self.points = Points(wording, unit_rows(vectors))
        self._is_rare = frequency <= max(_COMMON * len(words), _FEW_TEXTS)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def neighbours(self) -> Csr:
        """The matrix that averages any values over each text's neighbours."""
        _log.info("Finding each text's neighbours")
        return neighbour_means(self.points.vectors, _NEIGHBOURS)

    def place(self, words: Words, texts: list[str]) -> Points:
        """Return the points of any texts, which need not be those that the space learned from."""
        wording = self._wording(self._counts(words))
        return Points(wording, unit_rows(self._embedding.embed(texts, lambda: wording)))

    def place_names(self, names: Sequence[str]) -> Array:
        """Return a vector of length 1 for each class's name, to compare with the texts'."""
        wording = self._wording(self._counts(Words.of(names)))
        return unit_rows(self._embedding.for_names(names).embed(names, lambda: wording))

    def kernel(self, positions: Rows, among: Rows | None = None) -> Array:
        """Return the similarities, from 0 to 1, of all texts × the texts at `positions`.

        With `among`, only the texts at those positions get a row. The kernel is the mean of three:
        the cosine of the wording, and a Gaussian kernel each on the vectors and the smoothed
        vectors.
        """
        rows = slice(None) if among is None else among
        wording = self._rare_wording
        by_feature = self._rare_by_feature if among is None else wording[among].T
        total = (wording[positions] @ by_feature).toarray().T
        for vectors in (self.points.vectors, self.smoothed):
            cosines = vectors[rows] @ vectors[positions].T
            total += np.exp(_SHARPNESS * (cosines - 1))
        total /= 3
        return total

    @cached_property
    def smoothed(self) -> Array:
        """The vectors, each mixed with those of the texts around it.

        Without them, 50 to 200 labels and no class names give 4 points less, or 8 with an encoder.
        """
        return unit_rows(spread(self.neighbours, self.points.vectors, reach=0.8, steps=8))

    @cached_property
    def _rare_wording(self) -> Csr:
        return unit_rows(self.points.wording[:, np.flatnonzero(self._is_rare)])

    @cached_property
    def _rare_by_feature(self) -> Csr:
        return self._rare_wording.T.tocsr()

    def _counts(self, words: Words) -> Csr:
        """Return the counts of texts × the vocabulary's words, followed by its grams.

        Without the grams, a space that has no encoder loses 3 to 4 points.
        """
        vocabulary = self._vocabulary
        counts = word_counts(words)
        known = renumbered(counts, vocabulary.numbers(words.spellings), len(vocabulary))
        return sparse.hstack([known, counts @ vocabulary.spell(words.spellings)], format="csr")

    def _wording(self, counts: Csr) -> Csr:
        """Return TF-IDF rows of length 1, in which the words and the grams weigh equally."""
        weighted = counts[:, self._columns]
        weighted.data *= self._idf[weighted.indices]
        n_words = np.searchsorted(self._columns, len(self._vocabulary))
        views = [unit_rows(weighted[:, :n_words]), unit_rows(weighted[:, n_words:])]
        return unit_rows(sparse.hstack(views, format="csr"))


def similarities_of(points: Points, others: Points) -> Array:
    """Return points × others: the kernel of `TextSpace`, without its part that needs neighbours."""
    of_wording = (others.wording @ points.wording.T).toarray().T
    return (of_wording + np.exp(_SHARPNESS * (points.vectors @ others.vectors.T - 1))) / 2


def neighbour_means(vectors: Array, n_neighbours: int) -> Csr:
    """Return a matrix of texts × texts that averages any values over each text's neighbours.

    Two texts are neighbours if either is among the other's `n_neighbours` nearest. Each neighbour
    is weighted by its cosine.
    """
    n_texts = len(vectors)
    n_nearest = min(n_neighbours, math.ceil(n_texts / 10))  # fewer in a tiny archive

    def nearest_of(rows: slice) -> tuple[Array, Array]:
        cosines = vectors[rows] @ vectors.T
        np.fill_diagonal(cosines[:, rows], -1)  # a text is not its own neighbour
        nearest = np.argpartition(cosines, -n_nearest)[:, -n_nearest:].copy()
        return nearest, np.take_along_axis(cosines, nearest, axis=1).clip(0)

    blocks = map(nearest_of, row_blocks(n_texts, n_texts, entries=2**23))
    nearest, cosines = (np.vstack(part).ravel() for part in zip(*blocks, strict=True))
    links = Csr((cosines, nearest, n_nearest * np.arange(n_texts + 1)), (n_texts, n_texts))
    return rows_summing_to_one((links + links.T).tocsr())


def spread(means: Any, values: Array, *, reach: float, steps: int) -> Array:
    """Return the values after they have spread over the graph of neighbours.

    Each step computes F = reach · means @ F + (1 − reach) · values, where `means` comes from
    `neighbour_means`. So the higher `reach` is, the further a text's values travel.
    """
    found = values = values.astype(np.float32)
    for _ in range(steps):
        found = reach * (means @ found) + (1 - reach) * values
    return found


def _encoder_weight(median_words: float) -> float:
    """Return the weight of the encoder's vector, where χ-Sim's has weight 1.

    It falls from 2.5 for texts of 15 words to 1 for texts of 100, because short texts show little
    of which words occur together. From class names alone, a fixed weight of 1 loses 9 points on
    average. A fixed weight of 2 loses 5 on 20 Newsgroups, although it gains 9 on Ohsumed.
    """
    return float(np.interp(np.log(max(median_words, 1)), np.log([15, 100]), [2.5, 1.0]))
