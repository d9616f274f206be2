"""Texts as points, each linked to its nearest: where class names and a few labels are spread."""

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
_SPELLING_WEIGHT = 0.7  # against the words'
_LSA_WEIGHT = 0.7  # against χ-Sim's
_NEIGHBOURS = 15
_COMMON = 0.1  # a feature in a larger share of the texts is left to the dense vectors
_FEW_TEXTS = 50  # and none in so few counts as common
# The kernel's parts: of the vectors averaged over neighbours, of the vectors, and of the wording.
_KERNEL_WEIGHTS = 0.3, 0.3, 0.4
_SHARPNESS = 2.5


@dataclass(frozen=True, kw_only=True)
class SpaceSettings:
    with_chisim: bool
    encoder: Encoder | None
    seed: int


class Points(NamedTuple):
    wording: Csr  # texts × words and grams, TF-IDF in rows of length 1
    vectors: Array  # texts × dimensions, in rows of length 1


class TextSpace:
    """Of some of an archive's texts. Its arrays have a row for each of `rows`."""

    def __init__(self, rows: Rows, words: Words, texts: list[str], settings: SpaceSettings) -> None:
        self.rows = rows
        self.has_encoder = settings.encoder is not None
        self._vocabulary = Vocabulary.of(words, rows[:0])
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
            weights.append(encoder_weight(np.median(words.lengths)))
        self._embedding, vectors = Embedding.fit(sources, weights, texts, lambda: wording)
        self.points = Points(wording, unit_rows(vectors))

        _log.info("Finding each text's neighbours")
        self.neighbours = neighbour_means(self.points.vectors, _NEIGHBOURS)
        self._is_telling = frequency <= max(_COMMON * len(words), _FEW_TEXTS)

    def __len__(self) -> int:
        return len(self.rows)

    def place_names(self, names: Sequence[str]) -> Array:
        """Classes × dimensions, in rows of length 1."""
        wording = self._wording(self._counts(Words.of(names)))
        return unit_rows(self._embedding.for_names(names).embed(names, lambda: wording))

    def kernel(self, positions: Rows, among: Rows | None = None) -> Array:
        """All texts, or those `among`, × those at `positions`: how alike they are, from 0 to 1."""
        of_smoothed, of_vectors, of_wording = _KERNEL_WEIGHTS
        rows = slice(None) if among is None else among
        by_feature = self._telling_by_feature if among is None else self._telling[among].T
        found = of_wording * (self._telling[positions] @ by_feature).toarray().T
        for weight, vectors in ((of_smoothed, self.smoothed), (of_vectors, self.points.vectors)):
            found += weight * np.exp(_SHARPNESS * (vectors[rows] @ vectors[positions].T - 1))
        return found

    @cached_property
    def smoothed(self) -> Array:
        """The vectors, each mixed with those of the texts around it."""
        return unit_rows(spread(self.neighbours, self.points.vectors, reach=0.8, steps=8))

    @cached_property
    def _telling(self) -> Csr:
        return unit_rows(self.points.wording[:, np.flatnonzero(self._is_telling)])

    @cached_property
    def _telling_by_feature(self) -> Csr:
        return self._telling.T.tocsr()

    def _counts(self, words: Words) -> Csr:
        """Texts × the vocabulary's words and then its grams."""
        vocabulary = self._vocabulary
        counts = word_counts(words)
        known = renumbered(counts, vocabulary.numbers(words.spellings), len(vocabulary))
        return sparse.hstack([known, counts @ vocabulary.spell(words.spellings)], format="csr")

    def _wording(self, counts: Csr) -> Csr:
        weighted = counts[:, self._columns]
        weighted.data *= self._idf[weighted.indices]
        n_words = np.searchsorted(self._columns, len(self._vocabulary))
        views = (
            unit_rows(weighted[:, :n_words]),
            _SPELLING_WEIGHT * unit_rows(weighted[:, n_words:]),
        )
        return unit_rows(sparse.hstack(views, format="csr"))


def encoder_weight(usual_words: float) -> float:
    """An encoder counts for more where texts are short: few words show little of what co-occurs."""
    return float(np.interp(np.log(max(usual_words, 1)), np.log([15, 100]), [2.5, 1.0]))


def neighbour_means(vectors: Array, n_neighbours: int) -> Csr:
    """Texts × texts: times any values, it gives each text the mean of its neighbours' values.

    Two texts are neighbours if either is among the other's nearest, and count by their cosine.
    """
    n_texts = len(vectors)
    n_nearest = min(n_neighbours, math.ceil(n_texts / 10))

    def nearest_of(rows: slice) -> tuple[Array, Array]:
        cosines = vectors[rows] @ vectors.T
        np.fill_diagonal(cosines[:, rows], -1)
        nearest = np.argpartition(cosines, -n_nearest)[:, -n_nearest:].copy()
        return nearest, np.take_along_axis(cosines, nearest, axis=1).clip(0)

    blocks = map(nearest_of, row_blocks(n_texts, n_texts, entries=2**23))
    nearest, cosines = (np.vstack(part).ravel() for part in zip(*blocks, strict=True))
    links = Csr((cosines, nearest, n_nearest * np.arange(n_texts + 1)), (n_texts, n_texts))
    return rows_summing_to_one((links + links.T).tocsr())


def spread(means: Any, values: Array, *, reach: float, steps: int) -> Array:
    """At each step a text keeps 1 − `reach` of its first values; the rest is from `means`."""
    found = values = values.astype(np.float32)
    for _ in range(steps):
        found = reach * (means @ found) + (1 - reach) * values
    return found
