"""Model files of every released format version, brought up to today's."""

from typing import Any

import numpy as np

from chisim_cli.arrays import Csr
from chisim_cli.classifier.novelty import UNCLAIMED_MARGIN

FORMAT_VERSION = 2

Header = dict[str, Any]
Arrays = dict[str, np.ndarray]

# Version 1 had a tree of values. These are the paths in it of version 2's fields.
_EMBEDDING_IN_1 = {
    "words": "vocabulary.words",
    "words_with_vectors": "embedding.columns",
    "word_vectors": "embedding.vectors",
    "word_vector_cuts": "embedding.cuts",
    "encoder": "embedding.encoder",
    "part_weights": "embedding.weights",
    "center": "embedding.center",
}
_PATHS_IN_1 = {
    "classifier": {
        **_EMBEDDING_IN_1,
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
    },
    "clusterer": {
        **_EMBEDDING_IN_1,
        "names": "names",
        "lead": "lead",
        "coefficients": "groups.coefficients",
        "typical_scores": "groups.typical",
        "prototypes": "groups.prototypes",
        "overlap_penalty": "groups.overlap_penalty",
        "min_strength": "groups.min_strength",
    },
}


def _from_1(header: Header, arrays: Arrays) -> tuple[Header, Arrays]:
    tree = header.pop("model")
    values: dict[str, Any] = {"case_folded": False, "encoder_files": {}}
    renamed = {}
    for name, path in _PATHS_IN_1[header["kind"]].items():
        value = tree
        for key in path.split("."):
            value = value[key]
        if isinstance(value, dict):
            renamed[name] = arrays[value["array"]]
        else:
            values[name] = value
    if header["kind"] == "classifier":  # it was dense, and remembered nothing of its texts
        coefficients = Csr(renamed["coefficients"])
        renamed["coefficients"] = coefficients.data
        renamed["coefficient_classes"] = coefficients.indices
        renamed["coefficients_per_feature"] = np.diff(coefficients.indptr)
        values["is_calibrated"] = True
        values["grammar_words"] = None
        values["may_give_no_label"] = False
        values["no_class_weights"] = [0.0, 1.0]
        values["no_class_threshold"] = UNCLAIMED_MARGIN
        renamed["held_out_margins"] = np.zeros((0, len(values["classes"])), np.float16)
        renamed["held_out_labels"] = np.packbits(renamed["held_out_margins"] > 0, axis=1)
        renamed["labelled_texts"] = renamed["disputed_texts"] = np.zeros(0, np.uint64)
        renamed["disputed_votes"] = np.zeros((0, len(values["classes"])), np.int32)
    else:
        renamed["subtopic_parents"] = np.zeros(0, np.int32)
        renamed["subtopic_coefficients"] = renamed["coefficients"][:, :0]
        values["subtopic_names"] = []
    return header | {"values": values}, renamed


_STEPS = {1: _from_1}


def migrated(header: Header, arrays: Arrays) -> tuple[Header, Arrays]:
    for version in range(header["format_version"], FORMAT_VERSION):
        header, arrays = _STEPS[version](header, arrays)
    return header | {"format_version": FORMAT_VERSION}, arrays
