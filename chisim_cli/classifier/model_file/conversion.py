"""A fitted classifier to the fields of schema.py, and back."""

from functools import partial

import numpy as np

from chisim_cli.analysis.intervals import Score
from chisim_cli.arrays import Array, Csr, offsets_of
from chisim_cli.classifier.calibration import Calibration
from chisim_cli.classifier.cascade import Cascade
from chisim_cli.classifier.held_out_texts import HeldOutTexts
from chisim_cli.classifier.known_texts import KnownTexts
from chisim_cli.classifier.linear.model import Linear
from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.model_file.migrations import MIGRATIONS
from chisim_cli.classifier.model_file.schema import NO_CASCADE, NO_PROVENANCE, SCHEMA, rules
from chisim_cli.classifier.novelty import Novelty
from chisim_cli.classifier.provenance import Provenance
from chisim_cli.features.vectors.stored import embedding_fields, embedding_of
from chisim_cli.features.views import Vocabulary
from chisim_cli.files.model_file.fields import Fields, check_fields
from chisim_cli.files.model_file.store import ModelFormat


def _fields_of(model: TextModel) -> Fields:
    return {
        "classes": model.classes,
        "labels_as_matrix": model.labels_as_matrix,
        "words": model.vocabulary.words,
        **embedding_fields(model.embedding),
        "pairs": model.vocabulary.pairs,
        "grams": model.vocabulary.grams,
        "squared_feature_weights": _in_fewest_bits(model.linear.squared_weights),
        "view_weights": model.linear.view_weights,
        **_svm_fields(model.linear, ""),
        **_cascade_fields(model.cascade),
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
        "held_out_texts": model.held_out.fingerprints,
        "held_out_kinds": model.held_out.kinds,
        "typical_margins": model.typical_margins,
        "held_out_margins": model.held_out.margins,
        "held_out_labels": np.packbits(model.held_out.labels, axis=1),
        "records_its_texts": model.known_texts.is_recorded,
        "labelled_texts": model.known_texts.fingerprints,
        "grammar_words": sorted(model.grammar_words),
        "disputed_texts": model.known_texts.disputed,
        "disputed_votes": model.known_texts.votes,
        **_provenance_fields(model.provenance),
    }


def _model_of(fields: Fields) -> TextModel:
    vocabulary = Vocabulary(words=fields["words"], pairs=fields["pairs"], grams=fields["grams"])
    return TextModel(
        classes=fields["classes"],
        labels_as_matrix=fields["labels_as_matrix"],
        vocabulary=vocabulary,
        embedding=embedding_of(fields),
        linear=_svms_of(fields, ""),
        cascade=_cascade_of(fields),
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
        typical_margins=fields["typical_margins"],
        provenance=_provenance_of(fields),
        held_out=HeldOutTexts(
            fingerprints=fields["held_out_texts"],
            kinds=fields["held_out_kinds"],
            margins=fields["held_out_margins"],
            labels=np.unpackbits(fields["held_out_labels"], 1, len(fields["classes"])).astype(bool),
        ),
        grammar_words=frozenset(fields["grammar_words"]),
        known_texts=KnownTexts(
            is_recorded=fields["records_its_texts"],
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


def _svm_fields(linear: Linear, prefix: str) -> Fields:
    coefficients = linear.coefficients
    return {
        f"{prefix}coefficients": _in_fewest_bits(coefficients.data),
        f"{prefix}coefficient_classes": _in_fewest_bits(coefficients.indices),
        f"{prefix}coefficients_per_feature": _in_fewest_bits(np.diff(coefficients.indptr)),
        f"{prefix}dense_coefficients": linear.dense_coefficients,
        f"{prefix}intercepts": linear.intercepts,
    }


def _svms_of(fields: Fields, prefix: str) -> Linear:
    counts = fields[f"{prefix}coefficients_per_feature"].astype(np.int64)
    values = fields[f"{prefix}coefficients"].astype(np.float32)
    indices = fields[f"{prefix}coefficient_classes"].astype(np.int32)
    indptr = offsets_of(counts).astype(np.int32)
    return Linear(
        squared_weights=fields["squared_feature_weights"].astype(np.float32),
        view_weights=fields["view_weights"],
        coefficients=Csr((values, indices, indptr), (len(counts), len(fields["classes"]))),
        dense_coefficients=fields[f"{prefix}dense_coefficients"],
        intercepts=fields[f"{prefix}intercepts"],
    )


def _cascade_fields(cascade: Cascade | None) -> Fields:
    if cascade is None:
        return NO_CASCADE
    return _svm_fields(cascade.of_words, "cascade_") | {"cascade_least_lead": cascade.least_lead}


def _cascade_of(fields: Fields) -> Cascade | None:
    least_lead = fields["cascade_least_lead"]
    return None if least_lead is None else Cascade(_svms_of(fields, "cascade_"), least_lead)


def _provenance_fields(provenance: Provenance | None) -> Fields:
    if provenance is None:
        return NO_PROVENANCE
    return {
        "chisim_version": provenance.chisim_version,
        "random_texts": provenance.n_random,
        "chosen_texts": provenance.n_chosen,
        "unlabelled_texts": provenance.n_unlabelled,
        "has_class_names": provenance.has_class_names,
        "score": list(provenance.score or ()),
        "scored_on": provenance.scored_on,
    }


def _provenance_of(fields: Fields) -> Provenance | None:
    if fields["chisim_version"] is None:
        return None
    return Provenance(
        chisim_version=fields["chisim_version"],
        n_random=fields["random_texts"],
        n_chosen=fields["chosen_texts"],
        n_unlabelled=fields["unlabelled_texts"],
        has_class_names=fields["has_class_names"],
        score=Score(*fields["score"]) if fields["score"] else None,
        scored_on=fields["scored_on"],
    )


CLASSIFIER_FORMAT = ModelFormat(
    kind="classifier",
    fields_of=_fields_of,
    model_of=_model_of,
    check=partial(check_fields, schema=SCHEMA, rules=rules),
    migrations=MIGRATIONS,
)
