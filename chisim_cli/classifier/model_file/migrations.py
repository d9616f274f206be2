"""A classifier's file of every released version, brought up to today's."""

import numpy as np

from chisim_cli.arrays import Array, Csr, offsets_of
from chisim_cli.classifier.model_file.schema import NO_CASCADE, NO_PROVENANCE
from chisim_cli.classifier.novelty import UNCLAIMED_MARGIN
from chisim_cli.features.counts import START
from chisim_cli.features.stop_words import grammar_words
from chisim_cli.features.vectors.migrations import (
    EMBEDDING_NEW_IN_2,
    EMBEDDING_PATHS_IN_1,
    embedding_from_2,
    folded,
    means,
)
from chisim_cli.files.model_file.fields import Fields, from_tree
from chisim_cli.strings import fold_case

_PATHS_IN_1 = {
    **EMBEDDING_PATHS_IN_1,
    "classes": "classes",
    "labels_as_matrix": "as_indicator",
    "pairs": "vocabulary.pairs",
    "grams": "vocabulary.grams",
    "squared_feature_weights": "linear.squared_weights",
    "view_weights": "linear.view_weights",
    "coefficients": "linear.coefficients",
    "dense_coefficients": "linear.dense_coefficients",
    "intercepts": "linear.intercepts",
    "margin_slope": "confidence.slope",
    "margin_shift": "confidence.shift",
    "odds_line": "confidence.odds_line",
    "label_threshold": "confidence.cut",
    "novelty_weights": "novelty.weights",
    "novelty_threshold": "novelty.least",
}


def _from_1(old: Fields) -> Fields:
    """Its coefficients were dense, and it remembered nothing of its texts."""
    fields = from_tree(old, _PATHS_IN_1) | EMBEDDING_NEW_IN_2
    no_texts = np.zeros((0, len(fields["classes"])), np.int32)
    return (
        fields
        | _coefficient_fields(Csr(fields["coefficients"]))
        | {
            "is_calibrated": True,
            "grammar_words": None,
            "may_give_no_label": False,
            "no_class_weights": [0.0, 1.0],
            "no_class_threshold": UNCLAIMED_MARGIN,
            "held_out_margins": no_texts.astype(np.float16),
            "held_out_labels": np.packbits(no_texts > 0, axis=1),
            "labelled_texts": np.zeros(0, np.uint64),
            "disputed_texts": np.zeros(0, np.uint64),
            "disputed_votes": no_texts,
        }
    )


def _from_2(old: Fields) -> Fields:
    """One that began as version 1 has no grammar words, and its words are not folded."""
    fields = embedding_from_2(old) | NO_CASCADE | NO_PROVENANCE
    n_held_out = len(old["held_out_margins"])
    fields["held_out_texts"] = np.full(n_held_out, 2**64 - 1, np.uint64)  # which no text has
    fields["held_out_kinds"] = np.zeros(n_held_out, np.uint8)
    fields["typical_margins"] = old["held_out_margins"][:0]
    if not old["case_folded"]:
        fields |= _folded_features(old)
    fields["records_its_texts"] = old["grammar_words"] is not None
    if old["grammar_words"] is None:
        fields["grammar_words"] = grammar_words([], np.zeros(0, np.intp))
    return fields


def _folded_features(old: Fields) -> Fields:
    """Features that become one, such as those of Maße and Masse, get their mean weights."""
    words, numbers = folded(old["words"])
    firsts, seconds = old["pairs"] >> 32, old["pairs"] & 0xFFFFFFFF
    firsts[firsts != START] = numbers[firsts[firsts != START]]
    pairs, pair_numbers = np.unique(firsts << 32 | numbers[seconds], return_inverse=True)
    grams, gram_numbers = np.unique(_folded_grams(old["grams"]), return_inverse=True)

    starts = offsets_of(np.array([len(words), len(words), len(pairs), len(grams)]))
    of_views = numbers, numbers, pair_numbers, gram_numbers
    features = np.concatenate([start + own for start, own in zip(starts, of_views, strict=False)])
    weights = old["squared_feature_weights"].astype(np.float32)
    merging = means(features, starts[-1], counts=weights > 0)

    indptr = offsets_of(old["coefficients_per_feature"].astype(np.int64))
    entries = old["coefficients"].astype(np.float32), old["coefficient_classes"], indptr
    # SciPy's product trusts its arrays too, and the fields are checked only after this step.
    coefficients = Csr(entries, (len(weights), len(old["classes"])))
    coefficients.check_format(full_check=True)
    if (np.diff(indptr) < 0).any():
        raise ValueError("a feature has a negative number of coefficients")
    merged = {"pairs": pairs, "grams": grams, "squared_feature_weights": merging @ weights}
    return merged | _coefficient_fields((merging @ coefficients).sorted_indices())


def _folded_grams(keys: Array) -> Array:
    """Where ß has made a gram longer, it becomes the gram that now begins in the same place."""
    characters = keys.astype("<u8").view("<u2").reshape(-1, 4).copy()
    for row in np.flatnonzero((characters > 127).any(axis=1)):
        spelling = fold_case("".join(map(chr, characters[row]))).ljust(4)
        characters[row] = [ord(character) & 0xFFFF for character in spelling[:4]]
    return characters.view("<u8").ravel()


def _coefficient_fields(coefficients: Csr) -> Fields:
    return {
        "coefficients": coefficients.data,
        "coefficient_classes": coefficients.indices,
        "coefficients_per_feature": np.diff(coefficients.indptr),
    }


MIGRATIONS = {1: _from_1, 2: _from_2}
