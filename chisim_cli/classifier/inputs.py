"""What the SVMs see of the texts: four sparse views, and a dense one."""

from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array
from chisim_cli.classifier.examples import Examples
from chisim_cli.classifier.pseudo_labels import LabelTeacher
from chisim_cli.features.encoders.pins import Encoder
from chisim_cli.features.vectors.embedding import Embedding, WordVectors, mean_of, vector_parts
from chisim_cli.features.views import VIEWS, Views, Vocabulary


@dataclass(frozen=True, kw_only=True)
class ViewSettings:
    """As `TextClassifier` describes them."""

    sparse_weights: tuple[float, ...]  # in the order of VIEWS
    similarity: float | None
    encoder: Encoder | None
    encoder_weight: float
    dimensions: int
    seed: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Inputs:
    vocabulary: Vocabulary
    embedding: Embedding
    view_weights: Array  # of the sparse views
    views: Views
    dense: Array  # documents × dimensions


def build_inputs(examples: Examples, teacher: LabelTeacher, settings: ViewSettings) -> Inputs:
    """The views of the teacher's texts, weighted so that a document's row has length 1."""
    archive = examples.archive

    similarity = settings.similarity
    if similarity is None:
        similarity = similarity_weight(examples.unlabelled_share)
    encoder_weight = settings.encoder_weight if settings.encoder else 0.0
    weights = np.array([*settings.sparse_weights, similarity, encoder_weight])
    weights = (weights / (np.linalg.norm(weights) or 1)).astype(np.float32)

    vectors = WordVectors.none()
    if similarity:
        vectors = archive.word_vectors(settings.dimensions, settings.seed)
    vocabulary, views = archive.views(teacher.rows, teacher.class_texts)
    texts = [archive.texts[row] for row in teacher.rows] + teacher.class_texts

    parts = vector_parts(vectors, settings.encoder, views.known_words, texts)
    embedding = Embedding(
        words=vectors,
        encoder=settings.encoder,
        weights=weights[len(VIEWS) :].tolist(),
        center=np.concatenate([mean_of(part) for part in parts]),
    )
    return Inputs(
        vocabulary=vocabulary,
        embedding=embedding,
        view_weights=weights[: len(VIEWS)],
        views=views,
        dense=embedding.join(parts),
    )


def similarity_weight(unlabelled_share: float) -> float:
    """The default weight of χ-Sim's view.

    Word similarities stand in for missing labels, and add little where every text has one. The
    rounding makes the weight 0, which skips the work, until about a fifth are unlabelled.
    """
    return 1.6 * round(unlabelled_share**2, 1)
