"""Fitted models to the fields of schema.py, and back."""

from typing import TYPE_CHECKING

import numpy as np

from chisim_cli.apply.model_file.schema import Fields
from chisim_cli.methods.classification.confidence import Confidence
from chisim_cli.methods.classification.novelty import Novelty
from chisim_cli.methods.classification.text_model import Linear, TextModel
from chisim_cli.text.embedding import Embedding
from chisim_cli.text.views import Vocabulary

if TYPE_CHECKING:
    from chisim_cli.methods.clustering.topic_model import TopicModel


def classifier_fields(model: TextModel) -> Fields:
    return {
        "classes": model.classes,
        "labels_as_matrix": model.as_indicator,
        "words": model.vocabulary.words,
        **_embedding_fields(model.embedding),
        "pairs": model.vocabulary.pairs,
        "grams": model.vocabulary.grams,
        "squared_feature_weights": model.linear.squared_weights,
        "view_weights": model.linear.view_weights,
        "coefficients": model.linear.coefficients,
        "dense_coefficients": model.linear.dense_coefficients,
        "intercepts": model.linear.intercepts,
        "margin_slope": model.confidence.slope,
        "margin_shift": model.confidence.shift,
        "odds_line": model.confidence.odds_line,
        "label_threshold": model.confidence.cut,
        "novelty_weights": model.novelty.weights,
        "novelty_threshold": model.novelty.least,
    }


def classifier_of(fields: Fields) -> TextModel:
    return TextModel(
        classes=fields["classes"],
        as_indicator=fields["labels_as_matrix"],
        vocabulary=Vocabulary(words=fields["words"], pairs=fields["pairs"], grams=fields["grams"]),
        embedding=_embedding_of(fields),
        linear=Linear(
            squared_weights=fields["squared_feature_weights"],
            view_weights=fields["view_weights"],
            coefficients=fields["coefficients"],
            dense_coefficients=fields["dense_coefficients"],
            intercepts=fields["intercepts"],
        ),
        confidence=Confidence(
            slope=fields["margin_slope"],
            shift=fields["margin_shift"],
            odds_line=fields["odds_line"],
            cut=fields["label_threshold"],
        ),
        novelty=Novelty(weights=fields["novelty_weights"], least=fields["novelty_threshold"]),
    )


def clusterer_fields(model: "TopicModel") -> Fields:
    return {
        "names": model.names,
        "words": model.vocabulary.words,
        **_embedding_fields(model.embedding),
        "lead": model.lead,
        "coefficients": model.groups.coefficients,
        "typical_scores": model.groups.typical,
        "prototypes": model.groups.prototypes,
        "overlap_penalty": model.groups.overlap_penalty,
        "min_strength": model.groups.min_strength,
    }


def clusterer_of(fields: Fields) -> "TopicModel":
    # Imported here, so that `predict` with a classifier starts without scikit-learn.
    from chisim_cli.methods.clustering.topic_model import Groups, TopicModel

    return TopicModel(
        names=fields["names"],
        vocabulary=Vocabulary(fields["words"], np.zeros(0, int), np.zeros(0, int)),
        embedding=_embedding_of(fields),
        lead=fields["lead"],
        groups=Groups(
            coefficients=fields["coefficients"],
            typical=fields["typical_scores"],
            prototypes=fields["prototypes"],
            overlap_penalty=fields["overlap_penalty"],
            min_strength=fields["min_strength"],
        ),
    )


def _embedding_fields(embedding: Embedding) -> Fields:
    return {
        "words_with_vectors": embedding.columns,
        "word_vectors": embedding.vectors,
        "word_vector_cuts": embedding.cuts,
        "encoder": embedding.encoder,
        "part_weights": embedding.weights,
        "center": embedding.center,
    }


def _embedding_of(fields: Fields) -> Embedding:
    return Embedding(
        columns=fields["words_with_vectors"],
        vectors=fields["word_vectors"],
        cuts=fields["word_vector_cuts"],
        encoder=fields["encoder"],
        weights=fields["part_weights"],
        center=fields["center"],
    )
