"""Turn the training texts into the SVMs' features.

There are four sparse views (words, first words, word pairs and spelling), and a dense vector that
joins χ-Sim's view with the encoder's.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chisim_cli.classifier.examples import Examples
from chisim_cli.classifier.supervision import Supervision
from chisim_cli.classifier.svms import Features
from chisim_cli.features.encoders.encoder import Encoder
from chisim_cli.features.vectors.embedding import Embedding, VectorSource
from chisim_cli.features.vectors.word_vectors import WordVectors
from chisim_cli.features.views import VIEWS, WORDS, Vocabulary


@dataclass(frozen=True, kw_only=True)
class ViewSettings:
    """The parameters of `TextClassifier` that shape the features. Its docstring describes them."""

    sparse_weights: tuple[float, ...]  # in the order of VIEWS
    similarity: float | None
    encoder: Encoder | None
    encoder_weight: float
    dimensions: int
    seed: int


class Inputs(NamedTuple):
    """The features of the training texts, and the two things that make features of new texts."""

    features: Features
    vocabulary: Vocabulary
    embedding: Embedding

    def without_encoder(self) -> tuple[Features, float]:
        """Return the features without the encoder's, and a document's squared length in them."""
        of_words, _ = self.embedding.parts
        features = self.features._replace(dense=self.features.dense[:, : len(of_words.center)])
        return features, float((features.view_weights**2).sum() + of_words.weight**2)

    def with_plain_words(self) -> "Inputs":
        """Return the inputs with the weight of all the sparse views given to that of the words."""
        weights = np.zeros_like(self.features.view_weights)
        weights[WORDS] = np.linalg.norm(self.features.view_weights)
        return self._replace(features=self.features._replace(view_weights=weights))

    def with_encoder_scaled(self, factor: float) -> "Inputs":
        """Return the inputs with the encoder's weight multiplied by `factor`; 0 removes it.

        All weights are then scaled again, so that each document keeps the length 1.
        """
        views, view_weights, dense = self.features
        of_words, of_encoder = self.embedding.parts
        scale = float(np.linalg.norm([*view_weights, of_words.weight, factor * of_encoder.weight]))
        if factor == 1 or not scale:
            return self
        n_of_words = len(of_words.center)
        parts = [of_words._replace(weight=of_words.weight / scale)]
        columns = [dense[:, :n_of_words] / scale]
        if factor:
            parts.append(of_encoder._replace(weight=factor * of_encoder.weight / scale))
            columns.append(dense[:, n_of_words:] * (factor / scale))
        features = Features(views, view_weights / scale, np.hstack(columns))
        return Inputs(features, self.vocabulary, Embedding(parts))


def build_inputs(examples: Examples, supervision: Supervision, settings: ViewSettings) -> Inputs:
    """Return the inputs for the texts that `supervision` may label, and for its class names."""
    archive = examples.archive

    similarity = settings.similarity
    if similarity is None:
        similarity = _similarity_weight(examples.unlabelled_share)
        # An encoder knows of similar words too. Halving gains 0.5 ± 0.3 from class names alone.
        if settings.encoder:
            similarity /= 2
    encoder_weight = settings.encoder_weight if settings.encoder else 0.0
    weights = np.array([*settings.sparse_weights, similarity, encoder_weight])
    weights = (weights / (np.linalg.norm(weights) or 1)).astype(np.float32)

    sources: list[VectorSource] = [WordVectors.none()]
    if similarity:
        sources = [archive.word_vectors(settings.dimensions, settings.seed)]
    if settings.encoder:
        sources.append(settings.encoder)
    vocabulary, views = archive.views(supervision.rows, supervision.class_texts)
    texts = [archive.texts[row] for row in supervision.rows] + supervision.class_texts
    view_weights, part_weights = np.split(weights, [len(VIEWS)])
    embedding, dense = Embedding.fit(sources, part_weights.tolist(), texts, views.known_words)
    return Inputs(Features(views, view_weights, dense), vocabulary, embedding)


def _similarity_weight(unlabelled_share: float) -> float:
    """Return the default weight of χ-Sim's view.

    Word similarities stand in for missing labels. With five labels a class they gain 3.7 ± 1.2,
    or 0.4 ± 0.4 beside an encoder. They add little where every text has a label, so the rounding
    makes the weight 0, which skips the work, until about a fifth of the texts are unlabelled.
    """
    return 1.6 * round(unlabelled_share**2, 1)
