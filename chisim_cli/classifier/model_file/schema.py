"""What a classifier's file holds. A change to it needs a step in migrations.py.

The names are the format's, and conversion.py alone maps them to the classes.
"""

import numpy as np

from chisim_cli.classifier.held_out_texts import KINDS
from chisim_cli.classifier.provenance import OF_FOLDS, OF_RANDOM_SAMPLE, OF_TEST_PART
from chisim_cli.features.counts import START
from chisim_cli.features.vectors.stored import EMBEDDING_SCHEMA, embedding_rules
from chisim_cli.features.views import VIEWS
from chisim_cli.files.model_file.fields import (
    NUMBER,
    Fields,
    Rules,
    Sizes,
    floats,
    integers,
    is_within,
    list_of,
    rises,
)

SCHEMA = {
    "classes": list_of(object, "classes"),
    "labels_as_matrix": bool,  # whether `predict` answers with documents × classes
    **EMBEDDING_SCHEMA,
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
    # The same of the cascade's SVMs, which do without the encoder. They may have no classes.
    "cascade_coefficients": floats("cascade's coefficients"),
    "cascade_coefficient_classes": integers("cascade's coefficients"),
    "cascade_coefficients_per_feature": integers("cascade's features"),
    "cascade_dense_coefficients": floats("cascade's dimensions", "cascade's classes"),
    "cascade_intercepts": floats("cascade's classes"),
    "cascade_least_lead": NUMBER | None,  # null if there is no cascade
    "margin_slope": NUMBER,  # from margins to log-odds
    "margin_shift": NUMBER,
    "odds_line": list_of(NUMBER, "two"),  # a slope and shift for the best class's log-odds
    "label_threshold": NUMBER | None,  # a margin; null with one label a document
    "may_give_no_label": bool,
    "is_calibrated": bool,  # whether the numbers above were learned on held-out documents
    "novelty_weights": list_of(NUMBER, "two"),  # of known words, and of the best margin
    "novelty_threshold": NUMBER,
    "no_class_weights": list_of(NUMBER, "two"),  # the same, for "none of these"
    "no_class_threshold": NUMBER,
    "held_out_texts": integers("held-out texts"),  # their fingerprints, sorted
    "held_out_kinds": integers("held-out texts"),  # 0 labelled, 1 at random, 2 chosen; 3 guessed
    "held_out_margins": floats("held-out texts", "classes"),
    "held_out_labels": integers("held-out texts", "bytes of labels"),  # a bit for each class
    "typical_margins": floats("typical texts", "classes"),  # of a sample of its archive
    "records_its_texts": bool,
    "labelled_texts": integers("labelled texts"),  # their fingerprints, sorted
    "grammar_words": list_of(str, "grammar words"),  # never named as reasons
    "disputed_texts": integers("disputed texts"),  # of those that were given different labels
    "disputed_votes": integers("disputed texts", "classes"),
    "chisim_version": str | None,  # that made it; if null, the six fields below say nothing
    "random_texts": int,  # how many of the labelled ones were drawn at random
    "chosen_texts": int,
    "unlabelled_texts": int,
    "has_class_names": bool,
    "score": list_of(NUMBER, "score"),  # it, its interval's ends and the texts tested; or empty
    "scored_on": str,  # "random", "folds" or "test"
}
NO_PROVENANCE: Fields = {
    "chisim_version": None,
    "random_texts": 0,
    "chosen_texts": 0,
    "unlabelled_texts": 0,
    "has_class_names": False,
    "score": [],
    "scored_on": OF_FOLDS,
}
NO_CASCADE: Fields = {
    "cascade_coefficients": np.zeros(0, np.float32),
    "cascade_coefficient_classes": np.zeros(0, np.uint8),
    "cascade_coefficients_per_feature": np.zeros(0, np.uint8),
    "cascade_dense_coefficients": np.zeros((0, 0), np.float32),
    "cascade_intercepts": np.zeros(0, np.float32),
    "cascade_least_lead": None,
}


def rules(fields: Fields, sizes: Sizes) -> Rules:
    yield from embedding_rules(fields, sizes)
    n_words = sizes["words"]
    n_classes = sizes["classes"]
    yield "classes", len(set(fields["classes"])) == n_classes > 1
    yield "view_weights", sizes["views"] == len(VIEWS)
    yield "odds_line", sizes["two"] == 2

    pairs = fields["pairs"]
    yield "pairs", pairs.dtype == np.int64 and (pairs >= 0).all() and rises(pairs)
    firsts, seconds = pairs >> 32, pairs & 0xFFFFFFFF
    yield "pairs", is_within(firsts[firsts != START], n_words) and is_within(seconds, n_words)
    yield "grams", fields["grams"].dtype == np.uint64 and rises(fields["grams"])
    n_features = 2 * n_words + sizes["pairs"] + sizes["grams"]
    weights = fields["squared_feature_weights"]
    yield "squared_feature_weights", len(weights) == n_features and not np.signbit(weights).any()

    yield from _coefficient_rules(fields, "")
    if fields["cascade_least_lead"] is not None:
        yield "cascade_least_lead", fields["encoder"] is not None and not fields["word_vector_cuts"]
        yield "cascade_coefficients_per_feature", sizes["cascade's features"] == n_features
        shape = sizes["word dimensions"], n_classes
        yield "cascade_dense_coefficients", fields["cascade_dense_coefficients"].shape == shape
        yield from _coefficient_rules(fields, "cascade_")

    packed = fields["held_out_labels"]
    yield "held_out_labels", packed.dtype == np.uint8 and packed.shape[1] == (n_classes + 7) // 8
    yield "held_out_kinds", is_within(fields["held_out_kinds"], len(KINDS))
    yield "score", sizes["score"] in (0, 4)
    yield "scored_on", fields["scored_on"] in (OF_RANDOM_SAMPLE, OF_FOLDS, OF_TEST_PART)
    for name in ("held_out_texts", "labelled_texts", "disputed_texts"):
        yield name, fields[name].dtype == np.uint64
    yield "disputed_votes", is_within(fields["disputed_votes"], 2**31)


def _coefficient_rules(fields: Fields, prefix: str) -> Rules:
    n_classes = len(fields["classes"])
    name = f"{prefix}coefficients_per_feature"
    yield name, is_within(fields[name], n_classes + 1)
    yield name, fields[name].sum(dtype=np.int64) == len(fields[f"{prefix}coefficients"]) < 2**31
    name = f"{prefix}coefficient_classes"
    yield name, is_within(fields[name], n_classes)
