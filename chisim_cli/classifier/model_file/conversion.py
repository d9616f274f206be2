"""Fitted models to the fields of schema.py, and back."""

from typing import TYPE_CHECKING

import numpy as np

from chisim_cli.analysis.shares import Reference
from chisim_cli.arrays import Array, Csr, offsets_of
from chisim_cli.classifier.calibration import Calibration
from chisim_cli.classifier.known_texts import KnownTexts
from chisim_cli.classifier.linear.model import Linear
from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.model_file.schema import Fields
from chisim_cli.classifier.novelty import Novelty
from chisim_cli.features.encoders.pins import Encoder
from chisim_cli.features.vectors.embedding import Embedding, WordVectors
from chisim_cli.features.views import Vocabulary, WordList

if TYPE_CHECKING:
    from chisim_cli.topics.model import TopicModel


def classifier_fields(model: TextModel) -> Fields:
    coefficients = model.linear.coefficients
    return {
        "classes": model.classes,
        "labels_as_matrix": model.labels_as_matrix,
        "words": model.vocabulary.words,
        "case_folded": model.vocabulary.is_folded,
        **_embedding_fields(model.embedding),
        "pairs": model.vocabulary.pairs,
        "grams": model.vocabulary.grams,
        "squared_feature_weights": _in_fewest_bits(model.linear.squared_weights),
        "view_weights": model.linear.view_weights,
        "coefficients": _in_fewest_bits(coefficients.data),
        "coefficient_classes": _in_fewest_bits(coefficients.indices),
        "coefficients_per_feature": _in_fewest_bits(np.diff(coefficients.indptr)),
        "dense_coefficients": model.linear.dense_coefficients,
        "intercepts": model.linear.intercepts,
        "margin_slope": model.calibration.slope,
        "margin_shift": model.calibration.shift,
        "odds_line": model.calibration.odds_line,
        "label_threshold": model.calibration.threshold,
        "may_give_no_label": model.calibration.may_be_empty,
        "is_calibrated": model.calibration.is_learned,
        "novelty_weights": model.novelty.weights,
        "novelty_threshold": model.novelty.threshold,
        "no_class_weights": model.no_class.weights,
        "no_class_threshold": model.no_class.threshold,
        "held_out_margins": model.reference.margins,
        "held_out_labels": np.packbits(model.reference.labels, axis=1),
        "labelled_texts": model.known_texts.fingerprints,
        "grammar_words": sorted(model.grammar_words) if model.grammar_words else None,
        "disputed_texts": model.known_texts.disputed,
        "disputed_votes": model.known_texts.votes,
    }


def classifier_of(fields: Fields) -> TextModel:
    vocabulary = Vocabulary(
        words=fields["words"],
        pairs=fields["pairs"],
        grams=fields["grams"],
        is_folded=fields["case_folded"],
    )
    return TextModel(
        classes=fields["classes"],
        labels_as_matrix=fields["labels_as_matrix"],
        vocabulary=vocabulary,
        embedding=_embedding_of(fields),
        linear=Linear(
            squared_weights=fields["squared_feature_weights"].astype(np.float32),
            view_weights=fields["view_weights"],
            coefficients=_coefficients_of(fields),
            dense_coefficients=fields["dense_coefficients"],
            intercepts=fields["intercepts"],
        ),
        calibration=Calibration(
            slope=fields["margin_slope"],
            shift=fields["margin_shift"],
            odds_line=fields["odds_line"],
            threshold=fields["label_threshold"],
            may_be_empty=fields["may_give_no_label"],
            is_learned=fields["is_calibrated"],
        ),
        novelty=Novelty(weights=fields["novelty_weights"], threshold=fields["novelty_threshold"]),
        no_class=Novelty(
            weights=fields["no_class_weights"], threshold=fields["no_class_threshold"]
        ),
        reference=Reference(
            margins=fields["held_out_margins"],
            labels=np.unpackbits(fields["held_out_labels"], 1, len(fields["classes"])).astype(bool),
        ),
        grammar_words=frozenset(fields["grammar_words"]) if fields["grammar_words"] else None,
        known_texts=KnownTexts(
            fingerprints=fields["labelled_texts"],
            disputed=fields["disputed_texts"],
            votes=fields["disputed_votes"],
        ),
    )


def _in_fewest_bits(values: Array) -> Array:
    """With no value changed."""
    if values.dtype.kind != "f":
        return values.astype(np.min_scalar_type(values.max(initial=0)))
    halved = values.clip(-6e4, 6e4).astype(np.float16)
    return halved if (halved == values).all() else values


def _coefficients_of(fields: Fields) -> Csr:
    counts = fields["coefficients_per_feature"].astype(np.int64)
    values = fields["coefficients"].astype(np.float32)
    indices = fields["coefficient_classes"].astype(np.int32)
    indptr = offsets_of(counts).astype(np.int32)
    return Csr((values, indices, indptr), (len(counts), len(fields["classes"])))


def clusterer_fields(model: "TopicModel") -> Fields:
    return {
        "names": model.names,
        "words": model.vocabulary.words,
        "case_folded": model.vocabulary.is_folded,
        **_embedding_fields(model.embedding),
        "lead": model.lead,
        "coefficients": model.groups.coefficients,
        "typical_scores": model.groups.typical_scores,
        "prototypes": model.groups.prototypes,
        "overlap_penalty": model.groups.overlap_penalty,
        "min_strength": model.groups.min_strength,
        "subtopic_parents": model.tree.parents,
        "subtopic_coefficients": model.tree.coefficients,
        "subtopic_names": model.tree.names,
    }


def clusterer_of(fields: Fields) -> "TopicModel":
    # Imported here, so that `predict` with a classifier starts without scikit-learn.
    from chisim_cli.topics.model import Groups, TopicModel, Tree

    return TopicModel(
        names=fields["names"],
        vocabulary=WordList(fields["words"], is_folded=fields["case_folded"]),
        embedding=_embedding_of(fields),
        lead=fields["lead"],
        tree=Tree(
            parents=fields["subtopic_parents"].astype(np.int32),
            coefficients=fields["subtopic_coefficients"],
            names=fields["subtopic_names"],
        ),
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
        "encoder": embedding.encoder.source if embedding.encoder else None,
        "encoder_files": dict(embedding.encoder.digests) if embedding.encoder else {},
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
        encoder=_encoder_of(fields),
        weights=fields["part_weights"],
        center=fields["center"],
    )


def _encoder_of(fields: Fields) -> Encoder | None:
    if fields["encoder"] is None:
        return None
    return Encoder(fields["encoder"], tuple(fields["encoder_files"].items()))
