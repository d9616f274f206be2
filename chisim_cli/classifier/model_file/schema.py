"""What a model file holds. A change to these tables needs a step in migrations.py.

The file is NumPy's .npz. Its entry `header` is JSON in UTF-8, with these keys:

    format_version   a whole number
    kind             "classifier" or "clusterer"
    parameters       those of the estimator that made the model
    text_columns     the columns that it learned from, if they were named
    values           the fields below that are not arrays

Each field that is an array is an entry of its own. The names are the format's, and
conversion.py alone maps them to the classes, so a class can change while the format stays.
"""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class ArrayOf:
    """An array of one of NumPy's kinds, such as "f" for floats, with these named axes."""

    kinds: str
    axes: tuple[str, ...]


@dataclass(frozen=True)
class ListOf:
    """A JSON list of items of these types, along one named axis."""

    items: Any
    axes: tuple[str]


def listed(items: Any, axis: str) -> ListOf:
    return ListOf(items, (axis,))


def floats(*axes: str) -> ArrayOf:
    return ArrayOf("f", axes)


def integers(*axes: str) -> ArrayOf:
    return ArrayOf("iu", axes)


Fields = dict[str, Any]  # a model as the file has it: a value for each name of its schema

_NUMBER = (int, float)
_OR_NONE = (type(None),)

_EMBEDDING = {
    "words": listed(str, "words"),  # the vocabulary, in alphabetical order
    "case_folded": bool,  # whether ß is ss and ı is i in them, or they are only in lower case
    "words_with_vectors": integers("words with vectors"),  # positions in `words`, sorted
    "word_vectors": floats("words with vectors", "word dimensions"),
    "word_vector_cuts": listed(int, "cuts"),  # where a new part of the vectors begins
    "encoder": (str, *_OR_NONE),  # REPOSITORY@REVISION, or a folder
    "encoder_files": dict,  # the SHA-256 of each, by name, the ONNX model first
    "part_weights": listed(_NUMBER, "parts"),  # those of the words, then the encoder's
    "center": floats("dimensions"),  # subtracted from a document's vector
}

SCHEMAS: dict[str, dict[str, Any]] = {
    "classifier": {
        "classes": listed(object, "classes"),
        "labels_as_matrix": bool,  # whether `predict` answers with documents × classes
        **_EMBEDDING,
        # The features are the words, the words again as first words, the pairs, and the grams.
        "pairs": integers("pairs"),  # sorted: the first word's position · 2³² + the second's
        "grams": integers("grams"),  # sorted: four characters of 16 bits each
        "squared_feature_weights": floats("features"),
        "view_weights": floats("views"),
        # The coefficients that are not 0: all those of one feature, by class, then of the next.
        "coefficients": floats("coefficients"),
        "coefficient_classes": integers("coefficients"),
        "coefficients_per_feature": integers("features"),
        "dense_coefficients": floats("dimensions", "classes"),
        "intercepts": floats("classes"),
        "margin_slope": _NUMBER,  # from margins to log-odds
        "margin_shift": _NUMBER,
        "odds_line": listed(_NUMBER, "two"),  # a slope and shift for the best class's log-odds
        "label_threshold": (*_NUMBER, *_OR_NONE),  # a margin; null with one label a document
        "may_give_no_label": bool,
        "is_calibrated": bool,  # whether the numbers above were learned on held-out documents
        "novelty_weights": listed(_NUMBER, "two"),  # of known words, and of the best margin
        "novelty_threshold": _NUMBER,
        "no_class_weights": listed(_NUMBER, "two"),  # the same, for "none of these"
        "no_class_threshold": _NUMBER,
        "held_out_margins": floats("held-out texts", "classes"),  # to correct shares by
        "held_out_labels": integers("held-out texts", "bytes of labels"),  # a bit for each class
        "labelled_texts": integers("labelled texts"),  # their fingerprints, sorted
        "grammar_words": (list, *_OR_NONE),  # never named as reasons; null names any token
        "disputed_texts": integers("disputed texts"),  # of those that were given different labels
        "disputed_votes": integers("disputed texts", "classes"),
    },
    "clusterer": {
        "names": listed(str, "groups"),
        **_EMBEDDING,
        "lead": _NUMBER,  # the extra weight of a text's first words
        "coefficients": floats("dimensions and intercept", "groups"),
        "typical_scores": floats("groups"),
        "prototypes": floats("groups", "groups"),
        "overlap_penalty": _NUMBER,
        "min_strength": _NUMBER,
        # Topics are numbered from 0: the groups, and then the sub-topics.
        "subtopic_parents": integers("sub-topics"),
        "subtopic_coefficients": floats("dimensions and intercept", "sub-topics"),
        "subtopic_names": listed(str, "sub-topics"),
    },
}
