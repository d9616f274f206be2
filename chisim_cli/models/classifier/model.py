"""A trained text classifier: arrays, and what it takes to apply them.

It imports neither scikit-learn nor numba, so that `chisim predict` starts quickly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.arrays import Array, Csr, Labels
from chisim_cli.label_matrices import one_hot
from chisim_cli.models.classifier.calibration import Calibration
from chisim_cli.models.classifier.known_texts import KnownTexts
from chisim_cli.models.classifier.novelty import Novelty, novelty_scores
from chisim_cli.models.reading.archive import read_in_batches
from chisim_cli.models.reading.embedding import Embedding
from chisim_cli.models.reading.views import VIEWS, Vocabulary, view_scales
from chisim_cli.text.words import Words


@dataclass(frozen=True, eq=False, kw_only=True)
class Linear:
    """One SVM for each class."""

    squared_weights: Array  # of the features
    view_weights: Array
    coefficients: Array  # features × classes
    dense_coefficients: Array  # dimensions × classes
    intercepts: Array

    def margins(self, features: Csr, dense: Array) -> Array:
        """Documents × classes, from their sparse views and dense rows."""
        scales = view_scales(features, self.squared_weights, self.view_weights)
        by_view = (features @ self.coefficients).reshape(len(VIEWS), len(dense), -1)
        from_views = (scales[:, :, None] * by_view).sum(axis=0)
        # Not by BLAS, whose sums depend on how many documents come together.
        from_dense = np.einsum("ij,jk->ik", dense, self.dense_coefficients)
        return (from_views + from_dense + self.intercepts).astype(float)


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoredTexts:
    """Some texts' margins, with the steps to them, which reasons and flags need."""

    words: Words
    numbers: Array  # of the words' spellings, in the vocabulary
    grams: Csr  # spellings × grams
    features: Csr
    margins: Array  # documents × classes


class Decisions(NamedTuple):
    """Each is documents × classes."""

    margins: Array
    probabilities: Array
    chosen: Labels


@dataclass(frozen=True, eq=False, kw_only=True)
class TextModel:
    classes: list[Any]
    labels_as_matrix: bool  # whether its labels were given as documents × classes
    vocabulary: Vocabulary
    embedding: Embedding
    linear: Linear
    calibration: Calibration
    novelty: Novelty
    known_texts: KnownTexts

    @property
    def multilabel(self) -> bool:
        return self.calibration.multilabel

    def score(self, texts: Sequence[str], words: Words) -> ScoredTexts:
        numbers = self.vocabulary.numbers(words.spellings)
        grams = self.vocabulary.spell(words.spellings)
        features = self.vocabulary.features(words, numbers, grams)
        dense = self.embedding.embed(features[: len(words)], texts)
        margins = self.linear.margins(features, dense)
        return ScoredTexts(
            words=words, numbers=numbers, grams=grams, features=features, margins=margins
        )

    def decide(self, scored: ScoredTexts) -> Decisions:
        probabilities = self.calibration.probabilities(scored.margins)
        chosen = self.calibration.chosen(scored.margins)
        disputed = self.known_texts.settle(scored.words, probabilities)
        chosen[disputed] = one_hot(probabilities[disputed].argmax(axis=1), len(self.classes))
        return Decisions(scored.margins, probabilities, chosen)

    def decisions(self, texts: Any) -> Decisions:
        """For any number of strings or an archive."""
        none = np.zeros((0, len(self.classes)))
        found = [Decisions(none, none, none.astype(bool))]
        found += [self.decide(self.score(*batch)) for batch in read_in_batches(texts)]
        return Decisions(*map(np.vstack, zip(*found, strict=True)))

    def novelty_scores(self, scored: ScoredTexts) -> Array:
        weights = self.linear.squared_weights
        return novelty_scores(scored.words, scored.features, weights, scored.margins)
