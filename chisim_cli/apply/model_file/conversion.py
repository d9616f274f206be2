"""Fitted models to the fields of schema.py, and back."""

from typing import TYPE_CHECKING

from chisim_cli.apply.model_file.schema import Fields
from chisim_cli.models.classifier.calibration import Calibration
from chisim_cli.models.classifier.known_texts import KnownTexts
from chisim_cli.models.classifier.model import Linear, TextModel
from chisim_cli.models.classifier.novelty import Novelty
from chisim_cli.models.reading.embedding import Embedding, WordVectors
from chisim_cli.models.reading.views import Vocabulary, WordList

if TYPE_CHECKING:
    from chisim_cli.models.topics.model import TopicModel


def classifier_fields(model: TextModel) -> Fields:
    return {
        "classes": model.classes,
        "labels_as_matrix": model.labels_as_matrix,
        "words": model.vocabulary.words,
        **_embedding_fields(model.embedding),
        "pairs": model.vocabulary.pairs,
        "grams": model.vocabulary.grams,
        "squared_feature_weights": model.linear.squared_weights,
        "view_weights": model.linear.view_weights,
        "coefficients": model.linear.coefficients,
        "dense_coefficients": model.linear.dense_coefficients,
        "intercepts": model.linear.intercepts,
        "margin_slope": model.calibration.slope,
        "margin_shift": model.calibration.shift,
        "odds_line": model.calibration.odds_line,
        "label_threshold": model.calibration.threshold,
        "is_calibrated": model.calibration.is_learned,
        "novelty_weights": model.novelty.weights,
        "novelty_threshold": model.novelty.threshold,
        "labelled_texts": model.known_texts.fingerprints,
        "disputed_texts": model.known_texts.disputed,
        "disputed_votes": model.known_texts.votes,
    }


def classifier_of(fields: Fields) -> TextModel:
    return TextModel(
        classes=fields["classes"],
        labels_as_matrix=fields["labels_as_matrix"],
        vocabulary=Vocabulary(words=fields["words"], pairs=fields["pairs"], grams=fields["grams"]),
        embedding=_embedding_of(fields),
        linear=Linear(
            squared_weights=fields["squared_feature_weights"],
            view_weights=fields["view_weights"],
            coefficients=fields["coefficients"],
            dense_coefficients=fields["dense_coefficients"],
            intercepts=fields["intercepts"],
        ),
        calibration=Calibration(
            slope=fields["margin_slope"],
            shift=fields["margin_shift"],
            odds_line=fields["odds_line"],
            threshold=fields["label_threshold"],
            is_learned=fields["is_calibrated"],
        ),
        novelty=Novelty(weights=fields["novelty_weights"], threshold=fields["novelty_threshold"]),
        known_texts=KnownTexts(
            fingerprints=fields["labelled_texts"],
            disputed=fields["disputed_texts"],
            votes=fields["disputed_votes"],
        ),
    )


def clusterer_fields(model: "TopicModel") -> Fields:
    return {
        "names": model.names,
        "words": model.vocabulary.words,
        **_embedding_fields(model.embedding),
        "lead": model.lead,
        "coefficients": model.groups.coefficients,
        "typical_scores": model.groups.typical_scores,
        "prototypes": model.groups.prototypes,
        "overlap_penalty": model.groups.overlap_penalty,
        "min_strength": model.groups.min_strength,
    }


def clusterer_of(fields: Fields) -> "TopicModel":
    # Imported here, so that `predict` with a classifier starts without scikit-learn.
    from chisim_cli.models.topics.model import Groups, TopicModel

    return TopicModel(
        names=fields["names"],
        vocabulary=WordList(fields["words"]),
        embedding=_embedding_of(fields),
        lead=fields["lead"],
        groups=Groups(
            coefficients=fields["coefficients"],
            typical_scores=fields["typical_scores"],
            prototypes=fields["prototypes"],
            overlap_penalty=fields["overlap_penalty"],
            min_strength=fields["min_strength"],
        ),
    )


def _embedding_fields(embedding: Embedding) -> Fields:
    return {
        "words_with_vectors": embedding.words.columns,
        "word_vectors": embedding.words.vectors,
        "word_vector_cuts": embedding.words.cuts,
        "encoder": embedding.encoder,
        "part_weights": embedding.weights,
        "center": embedding.center,
    }


def _embedding_of(fields: Fields) -> Embedding:
    return Embedding(
        words=WordVectors(
            columns=fields["words_with_vectors"],
            vectors=fields["word_vectors"],
            cuts=fields["word_vector_cuts"],
        ),
        encoder=fields["encoder"],
        weights=fields["part_weights"],
        center=fields["center"],
    )
