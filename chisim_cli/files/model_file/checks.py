"""That a model's fields fit together. The C loops trust their arrays, so this must come first."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from chisim_cli.arrays import Array
from chisim_cli.classifier.model_file.schema import SCHEMAS, ArrayOf, Fields, ListOf
from chisim_cli.features.counts import START
from chisim_cli.features.views import VIEWS

_LARGEST = 1e15  # no model has such a number, and a product of two stays in single precision

Sizes = dict[str, int]  # of each named axis
Rules = Iterator[tuple[str, Any]]  # a field's name, and whether it is sound


def check_fields(kind: str, fields: Fields) -> None:
    """Raise a ValueError that names the first field that is wrong."""
    sizes = _checked_sizes(SCHEMAS[kind], fields)
    own_rules = _classifier_rules if kind == "classifier" else _clusterer_rules
    # One at a time, since a rule may rely on those before it.
    for rules in (_embedding_rules, own_rules):
        for name, is_sound in rules(fields, sizes):
            if not is_sound:
                raise ValueError(f"{name} does not fit the other fields")


def _checked_sizes(schema: dict[str, Any], fields: Fields) -> Sizes:
    """There must be just the schema's fields, of its types, and their axes must agree."""
    if fields.keys() != schema.keys():
        raise ValueError(f"fields missing or unknown: {sorted(fields.keys() ^ schema.keys())}")
    sizes: Sizes = {}
    for name, expected in schema.items():
        value = fields[name]
        if not _has_type(value, expected):
            raise ValueError(f"{name} has the wrong type, or a number out of range")
        if isinstance(expected, ArrayOf | ListOf):
            shape = value.shape if isinstance(expected, ArrayOf) else (len(value),)
            for axis, size in zip(expected.axes, shape, strict=True):
                if sizes.setdefault(axis, size) != size:
                    raise ValueError(f"{name} has {size} {axis}, not {sizes[axis]}")
    return sizes


def _has_type(value: Any, expected: Any) -> bool:
    if isinstance(expected, ArrayOf):
        if not isinstance(value, np.ndarray) or value.dtype.kind not in expected.kinds:
            return False
        is_float = value.dtype.kind == "f"
        return value.dtype.isnative and (not is_float or _largest(value) < _LARGEST)
    if isinstance(expected, ListOf):
        if expected.items is str:  # there may be a million
            return isinstance(value, list) and set(map(type, value)) <= {str}
        return isinstance(value, list) and all(_has_type(x, expected.items) for x in value)
    is_measure = isinstance(value, int | float) and expected is not object
    return isinstance(value, expected) and (not is_measure or abs(value) < _LARGEST)


def _largest(values: Array) -> float:
    """NaN if any is."""
    if values.dtype == np.float16:  # whose comparisons are slow, and which cannot be too large
        return 0.0 if np.isfinite(values).all() else np.nan
    return float(np.abs(values).max(initial=0))


def _within(values: Array, end: Any) -> bool:
    return bool(((values >= 0) & (values < end)).all())


def _rises(values: Array) -> bool:
    return bool((values[1:] > values[:-1]).all())


def _embedding_rules(fields: Fields, sizes: Sizes) -> Rules:
    yield "words", len(set(fields["words"])) == sizes["words"] > 0
    with_vectors = fields["words_with_vectors"]
    yield "words_with_vectors", _within(with_vectors, sizes["words"]) and _rises(with_vectors)
    ends = [0, *fields["word_vector_cuts"], sizes["word dimensions"]]
    yield "word_vector_cuts", all(start <= end for start, end in pairwise(ends))
    has_encoder = fields["encoder"] is not None
    yield "part_weights", sizes["parts"] >= len(ends) - 1 + has_encoder
    encoder_dimensions = sizes["dimensions"] - sizes["word dimensions"]
    yield "center", encoder_dimensions > 0 if has_encoder else encoder_dimensions == 0
    files = fields["encoder_files"]
    yield "encoder_files", all(isinstance(sha256, str) for sha256 in files.values())


def _classifier_rules(fields: Fields, sizes: Sizes) -> Rules:
    n_words = sizes["words"]
    n_classes = sizes["classes"]
    yield "classes", len(set(fields["classes"])) == n_classes > 1
    yield "view_weights", sizes["views"] == len(VIEWS)
    yield "odds_line", sizes["two"] == 2

    pairs = fields["pairs"]
    yield "pairs", pairs.dtype == np.int64 and (pairs >= 0).all() and _rises(pairs)
    firsts, seconds = pairs >> 32, pairs & 0xFFFFFFFF
    yield "pairs", _within(firsts[firsts != START], n_words) and _within(seconds, n_words)
    yield "grams", fields["grams"].dtype == np.uint64 and _rises(fields["grams"])
    n_features = 2 * n_words + sizes["pairs"] + sizes["grams"]
    weights = fields["squared_feature_weights"]
    yield "squared_feature_weights", len(weights) == n_features and not np.signbit(weights).any()

    counts = fields["coefficients_per_feature"]
    yield "coefficients_per_feature", _within(counts, n_classes + 1)
    yield "coefficients_per_feature", counts.sum(dtype=np.int64) == sizes["coefficients"] < 2**31
    yield "coefficient_classes", _within(fields["coefficient_classes"], n_classes)

    packed = fields["held_out_labels"]
    yield "held_out_labels", packed.dtype == np.uint8 and packed.shape[1] == (n_classes + 7) // 8
    for name in ("labelled_texts", "disputed_texts"):
        yield name, fields[name].dtype == np.uint64
    yield "disputed_votes", _within(fields["disputed_votes"], 2**31)
    yield "grammar_words", all(isinstance(word, str) for word in fields["grammar_words"] or ())


def _clusterer_rules(fields: Fields, sizes: Sizes) -> Rules:
    yield "names", sizes["groups"] > 0
    yield "lead", fields["lead"] >= 0
    yield "overlap_penalty", fields["overlap_penalty"] >= 0
    yield "coefficients", sizes["dimensions and intercept"] == sizes["dimensions"] + 1
    # A sub-topic comes after its parent.
    own_numbers = sizes["groups"] + np.arange(sizes["sub-topics"])
    yield "subtopic_parents", _within(fields["subtopic_parents"], own_numbers)
