"""A trained text classifier: arrays, and what it takes to apply them.

It imports neither scikit-learn nor numba, so that `chisim predict` starts quickly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from chisim_cli.methods.classification.confidence import Confidence
from chisim_cli.methods.classification.novelty import Novelty, familiarity
from chisim_cli.text.embedding import Embedding
from chisim_cli.text.views import VIEWS, Array, Csr, Vocabulary, view_lengths
from chisim_cli.text.words import Words


@dataclass(frozen=True, eq=False)
class Linear:
    """One SVM per class."""

    squared_weights: Array
    view_weights: Array
    coefficients: Array  # features × classes
    dense_coefficients: Array
    intercepts: Array

    def margins(self, features: Csr, dense: Array) -> Array:
        scales = view_scales(features, self.squared_weights, self.view_weights)
        by_view = (features @ self.coefficients).reshape(len(VIEWS), len(dense), -1)
        # Not by BLAS, whose sums depend on how many documents come together.
        from_dense = np.einsum("ij,jk->ik", dense, self.dense_coefficients)
        return ((scales[:, :, None] * by_view).sum(axis=0) + from_dense + self.intercepts).astype(
            float
        )


def view_scales(features: Csr, squared_weights: Array, view_weights: Array) -> Array:
    """Views × documents: the factors that give each weighted row its view's weight as length."""
    lengths = view_lengths(features, squared_weights)
    return np.divide(view_weights[:, None], lengths, out=np.zeros_like(lengths), where=lengths > 0)


@dataclass(frozen=True, eq=False)
class Reading:
    """What a model makes of some texts."""

    words: Words
    numbers: Array  # of its words, in the vocabulary
    grams: Csr  # of its words
    features: Csr
    dense: Array
    margins: Array  # documents × classes


@dataclass(frozen=True, eq=False)
class TextModel:
    classes: list[Any]
    vocabulary: Vocabulary
    embedding: Embedding
    linear: Linear
    confidence: Confidence
    novelty: Novelty
    as_indicator: bool  # whether its labels were given as documents × classes

    def read(self, texts: Sequence[str]) -> Reading:
        words = Words.of(texts).alphabetical()  # so that no sum depends on the other texts
        numbers = self.vocabulary.numbers(words.spellings)
        grams = self.vocabulary.spell(words.spellings)
        features = self.vocabulary.features(words, numbers, grams)
        dense = self.embedding.join(self.embedding.parts(features[: len(words)], texts))
        return Reading(words, numbers, grams, features, dense, self.linear.margins(features, dense))

    def familiarity(self, reading: Reading) -> Array:
        return familiarity(
            reading.words, reading.features, self.linear.squared_weights, reading.margins
        )
