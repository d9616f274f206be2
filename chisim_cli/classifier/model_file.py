"""What a classifier's file holds, and how it becomes a `TextModel` and back.

`SCHEMA` lists the fields, `rules` checks that they fit together, and the migrations bring the
fields of an older file up to date. `CLASSIFIER_FORMAT`, at the end, hands all of these to
files/model_file.py, which reads and writes the file itself. To change a field, raise
`FORMAT_VERSION` there and add a migration here.
"""

from functools import partial

import numpy as np

from chisim_cli.analysis.intervals import Score
from chisim_cli.base.arrays import Array, Csr, offsets_of
from chisim_cli.base.strings import fold_case
from chisim_cli.classifier.calibration import Calibration
from chisim_cli.classifier.memory import (
    OF_FOLDS,
    OF_RANDOM_SAMPLE,
    OF_TEST_PART,
    ORIGINS,
    HeldOutTexts,
    Provenance,
    TrainingMemory,
)
from chisim_cli.classifier.model import Linear, Student, TextModel
from chisim_cli.classifier.novelty import UNCLAIMED_MARGIN, Novelty
from chisim_cli.features.languages import grammar_words
from chisim_cli.features.stored_passages import (
    PASSAGES_NEW_IN_4,
    PASSAGES_SCHEMA,
    passage_fields,
    passage_rules,
    passages_of,
)
from chisim_cli.features.vectors.stored import (
    EMBEDDING_NEW_IN_2,
    EMBEDDING_NEW_IN_4,
    EMBEDDING_PATHS_IN_1,
    EMBEDDING_SCHEMA,
    averaging_matrix,
    case_folded_words,
    embedding_fields,
    embedding_from_2,
    embedding_of,
    embedding_rules,
)
from chisim_cli.features.views import START, VIEWS, Vocabulary
from chisim_cli.files.model_file import (
    NUMBER,
    Fields,
    ModelFormat,
    Rules,
    Sizes,
    check_fields,
    floats,
    from_tree,
    integers,
    is_within,
    list_of,
    rises,
)

SCHEMA = {
    "classes": list_of(object, "classes"),
    "labels_as_matrix": bool,  # whether `predict` answers with documents × classes
    **PASSAGES_SCHEMA,
    **EMBEDDING_SCHEMA,
    # The features are the words, the words again as first words, the pairs, and the grams.
    "pairs": integers("pairs"),  # sorted: the first word's position · 2³² + the second's
    "grams": integers("grams"),  # sorted: four characters of 16 bits each
    "squared_feature_weights": floats("features"),
    "view_weights": floats("views"),
    # The coefficients that are not 0, in the order of their features and then of their classes.
    "coefficients": floats("coefficients"),
    "coefficient_classes": integers("coefficients"),
    "coefficients_per_feature": integers("features"),
    "dense_coefficients": floats("dimensions", "classes"),
    "intercepts": floats("classes"),
    # The same for the student's SVMs, which lack the encoder. Without a student, these are empty.
    "student_squared_feature_weights": floats("student's features"),
    "student_coefficients": floats("student's coefficients"),
    "student_coefficient_classes": integers("student's coefficients"),
    "student_coefficients_per_feature": integers("student's features"),
    "student_dense_coefficients": floats("student's dimensions", "student's classes"),
    "student_intercepts": floats("student's classes"),
    "student_least_lead": NUMBER | None,  # null if there is no student
    "margin_slope": NUMBER,  # log-odds = slope · margin + shift
    "margin_shift": NUMBER,
    "odds_line": list_of(NUMBER, "two"),  # a slope and shift for the best class's log-odds
    "label_threshold": NUMBER | None,  # a margin; null with one label a document
    "may_give_no_label": bool,
    "is_calibrated": bool,  # whether the numbers above were learned on held-out documents
    "rare_classes": list_of(int, "rare classes"),  # positions in `classes`
    "rare_boost": NUMBER,  # added to their margins to choose the labels
    "rare_shift": NUMBER,  # added to their log-odds
    "novelty_weights": list_of(NUMBER, "two"),  # for known words and for the best margin
    "novelty_threshold": NUMBER,
    "no_class_weights": list_of(NUMBER, "two"),  # the same, for "none of these"
    "no_class_threshold": NUMBER,
    # What the model remembers of its training texts. A text is stored as its fingerprint.
    "held_out_texts": integers("held-out texts"),  # sorted
    "held_out_kinds": integers("held-out texts"),  # positions in memory.ORIGINS
    "held_out_margins": floats("held-out texts", "classes"),
    "held_out_labels": integers("held-out texts", "bytes of labels"),  # a bit for each class
    "typical_margins": floats("typical texts", "classes"),  # for an even sample of the archive
    "records_its_texts": bool,  # false if the labelled texts are unknown
    "labelled_texts": integers("labelled texts"),  # sorted
    "disputed_texts": integers("disputed texts"),  # those that were given different labels, sorted
    "disputed_votes": integers("disputed texts", "classes"),
    "grammar_words": list_of(str, "grammar words"),  # these are never named as reasons
    # How the model was made.
    "chisim_version": str | None,  # null if it is unknown
    "random_texts": int,  # how many of the labelled texts were drawn at random
    "chosen_texts": int,  # and how many were chosen by active learning
    "unlabelled_texts": int,
    "guessed_texts": int,  # how many of those had a given guess that was learned from
    "has_class_names": bool,
    "score": list_of(NUMBER, "score"),  # value, low end, high end and texts tested; or empty
    "scored_on": str,  # "random", "folds" or "test"
    "held_out_share": NUMBER,  # of the labelled texts, which a tested model lacked on average
    "unanswered_share": NUMBER,  # of the random sample
}
_NO_STUDENT: Fields = {
    "student_squared_feature_weights": np.zeros(0, np.float32),
    "student_coefficients": np.zeros(0, np.float32),
    "student_coefficient_classes": np.zeros(0, np.uint8),
    "student_coefficients_per_feature": np.zeros(0, np.uint8),
    "student_dense_coefficients": np.zeros((0, 0), np.float32),
    "student_intercepts": np.zeros(0, np.float32),
    "student_least_lead": None,
}


# From a model to its fields, and back.


def _fields_of(model: TextModel) -> Fields:
    return {
        "classes": model.classes,
        "labels_as_matrix": model.labels_as_matrix,
        **passage_fields(model.passages),
        "words": model.vocabulary.words,
        **embedding_fields(model.embedding),
        "pairs": model.vocabulary.pairs,
        "grams": model.vocabulary.grams,
        "view_weights": model.linear.view_weights,
        **_svm_fields(model.linear, ""),
        **_student_fields(model.student),
        "margin_slope": model.calibration.slope,
        "margin_shift": model.calibration.shift,
        "odds_line": model.calibration.odds_line,
        "label_threshold": model.calibration.threshold,
        "may_give_no_label": model.calibration.may_be_empty,
        "is_calibrated": model.calibration.is_learned,
        "rare_classes": model.calibration.rare,
        "rare_boost": model.calibration.rare_boost,
        "rare_shift": model.calibration.rare_shift,
        "novelty_weights": model.novelty.weights,
        "novelty_threshold": model.novelty.threshold,
        "no_class_weights": model.no_class.weights,
        "no_class_threshold": model.no_class.threshold,
        "grammar_words": sorted(model.grammar_words),
        **_memory_fields(model.memory),
        **_provenance_fields(model.provenance),
    }


def _model_of(fields: Fields) -> TextModel:
    vocabulary = Vocabulary(words=fields["words"], pairs=fields["pairs"], grams=fields["grams"])
    return TextModel(
        classes=fields["classes"],
        labels_as_matrix=fields["labels_as_matrix"],
        passages=passages_of(fields),
        vocabulary=vocabulary,
        embedding=embedding_of(fields),
        linear=_svms_of(fields, ""),
        student=_student_of(fields),
        calibration=Calibration(
            slope=fields["margin_slope"],
            shift=fields["margin_shift"],
            odds_line=fields["odds_line"],
            threshold=fields["label_threshold"],
            may_be_empty=fields["may_give_no_label"],
            is_learned=fields["is_calibrated"],
            rare=fields["rare_classes"],
            rare_boost=fields["rare_boost"],
            rare_shift=fields["rare_shift"],
        ),
        novelty=Novelty(weights=fields["novelty_weights"], threshold=fields["novelty_threshold"]),
        no_class=Novelty(
            weights=fields["no_class_weights"], threshold=fields["no_class_threshold"]
        ),
        memory=_memory_of(fields),
        grammar_words=frozenset(fields["grammar_words"]),
        provenance=_provenance_of(fields),
    )


def _in_fewest_bits(values: Array) -> Array:
    """Return the values in the smallest type that changes none of them."""
    if values.dtype.kind != "f":
        return values.astype(np.min_scalar_type(values.max(initial=0)))
    halved = values.clip(-6e4, 6e4).astype(np.float16)
    return halved if (halved == values).all() else values


def _svm_fields(linear: Linear, prefix: str) -> Fields:
    coefficients = linear.coefficients
    return {
        f"{prefix}squared_feature_weights": _in_fewest_bits(linear.squared_weights),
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
        squared_weights=fields[f"{prefix}squared_feature_weights"].astype(np.float32),
        view_weights=fields["view_weights"],
        coefficients=Csr((values, indices, indptr), (len(counts), len(fields["classes"]))),
        dense_coefficients=fields[f"{prefix}dense_coefficients"],
        intercepts=fields[f"{prefix}intercepts"],
    )


def _student_fields(student: Student | None) -> Fields:
    if student is None:
        return _NO_STUDENT
    return _svm_fields(student.linear, "student_") | {"student_least_lead": student.least_lead}


def _student_of(fields: Fields) -> Student | None:
    least_lead = fields["student_least_lead"]
    return None if least_lead is None else Student(_svms_of(fields, "student_"), least_lead)


def _memory_fields(memory: TrainingMemory) -> Fields:
    return {
        "held_out_texts": memory.held_out.fingerprints,
        "held_out_kinds": memory.held_out.origins,
        "typical_margins": memory.sample_margins,
        "held_out_margins": memory.held_out.margins,
        "held_out_labels": np.packbits(memory.held_out.labels, axis=1),
        "records_its_texts": memory.labelled is not None,
        "labelled_texts": np.zeros(0, np.uint64) if memory.labelled is None else memory.labelled,
        "disputed_texts": memory.disputed,
        "disputed_votes": memory.disputed_votes,
    }


def _memory_of(fields: Fields) -> TrainingMemory:
    labels = np.unpackbits(fields["held_out_labels"], axis=1, count=len(fields["classes"]))
    return TrainingMemory(
        labelled=fields["labelled_texts"] if fields["records_its_texts"] else None,
        disputed=fields["disputed_texts"],
        disputed_votes=fields["disputed_votes"],
        held_out=HeldOutTexts(
            fingerprints=fields["held_out_texts"],
            margins=fields["held_out_margins"],
            labels=labels.astype(bool),
            origins=fields["held_out_kinds"],
        ),
        sample_margins=fields["typical_margins"],
    )


def _provenance_fields(provenance: Provenance) -> Fields:
    return {
        "chisim_version": provenance.chisim_version or None,
        "random_texts": provenance.n_random,
        "chosen_texts": provenance.n_chosen,
        "unlabelled_texts": provenance.n_unlabelled,
        "guessed_texts": provenance.n_guessed,
        "has_class_names": provenance.has_class_names,
        "score": list(provenance.score or ()),
        "scored_on": provenance.scored_on,
        "held_out_share": provenance.held_out_share,
        "unanswered_share": provenance.unanswered_share,
    }


def _provenance_of(fields: Fields) -> Provenance:
    return Provenance(
        chisim_version=fields["chisim_version"] or "",
        n_random=fields["random_texts"],
        n_chosen=fields["chosen_texts"],
        n_unlabelled=fields["unlabelled_texts"],
        n_guessed=fields["guessed_texts"],
        has_class_names=fields["has_class_names"],
        score=Score(*fields["score"]) if fields["score"] else None,
        scored_on=fields["scored_on"],
        held_out_share=fields["held_out_share"],
        unanswered_share=fields["unanswered_share"],
    )


# The checks, which come before any model is built.


def rules(fields: Fields, sizes: Sizes) -> Rules:
    """Yield a field's name and whether it is sound, for each condition that the model needs."""
    yield from passage_rules(fields, sizes)
    yield from embedding_rules(fields, sizes)
    n_words = sizes["words"]
    n_classes = sizes["classes"]
    yield "classes", len(set(fields["classes"])) == n_classes > 1
    yield "view_weights", sizes["views"] == len(VIEWS)
    yield "odds_line", sizes["two"] == 2
    yield "rare_classes", set(fields["rare_classes"]) <= set(range(n_classes))

    pairs = fields["pairs"]
    yield "pairs", pairs.dtype == np.int64 and (pairs >= 0).all() and rises(pairs)
    firsts, seconds = pairs >> 32, pairs & 0xFFFFFFFF
    yield "pairs", is_within(firsts[firsts != START], n_words) and is_within(seconds, n_words)
    yield "grams", fields["grams"].dtype == np.uint64 and rises(fields["grams"])
    n_features = 2 * n_words + sizes["pairs"] + sizes["grams"]
    yield from _svm_rules(fields, "", n_features)
    if fields["student_least_lead"] is not None:
        yield "student_least_lead", fields["encoder"] is not None and not fields["word_vector_cuts"]
        shape = sizes["word dimensions"], n_classes
        yield "student_dense_coefficients", fields["student_dense_coefficients"].shape == shape
        yield from _svm_rules(fields, "student_", n_features)

    packed = fields["held_out_labels"]
    yield "held_out_labels", packed.dtype == np.uint8 and packed.shape[1] == (n_classes + 7) // 8
    yield "held_out_kinds", is_within(fields["held_out_kinds"], len(ORIGINS))
    yield "held_out_share", 0 <= fields["held_out_share"] < 1
    yield "unanswered_share", 0 <= fields["unanswered_share"] <= 1
    yield "score", sizes["score"] in (0, 4)
    yield "scored_on", fields["scored_on"] in (OF_RANDOM_SAMPLE, OF_FOLDS, OF_TEST_PART)
    for name in ("held_out_texts", "labelled_texts", "disputed_texts"):
        yield name, fields[name].dtype == np.uint64
    yield "disputed_votes", is_within(fields["disputed_votes"], 2**31)


def _svm_rules(fields: Fields, prefix: str, n_features: int) -> Rules:
    n_classes = len(fields["classes"])
    name = f"{prefix}squared_feature_weights"
    yield name, len(fields[name]) == n_features and not np.signbit(fields[name]).any()
    name = f"{prefix}coefficients_per_feature"
    yield name, is_within(fields[name], n_classes + 1)
    yield name, fields[name].sum(dtype=np.int64) == len(fields[f"{prefix}coefficients"]) < 2**31
    name = f"{prefix}coefficient_classes"
    yield name, is_within(fields[name], n_classes)


# The migrations. Each takes the fields of one version, and returns those of the next.

# Where each field was in the tree of values that version 1 had.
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
_NO_PROVENANCE: Fields = {
    "chisim_version": None,
    "random_texts": 0,
    "chosen_texts": 0,
    "unlabelled_texts": 0,
    "has_class_names": False,
    "score": [],
    "scored_on": OF_FOLDS,
}
_NEW_IN_4: Fields = {
    "held_out_share": 0.0,
    "unanswered_share": 0.0,
    "guessed_texts": 0,
    "rare_classes": [],
    "rare_boost": 0.0,
    "rare_shift": 0.0,
}


def _from_1(old: Fields) -> Fields:
    """Migrate version 1, which had dense coefficients and remembered nothing of its texts."""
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
    """Migrate version 2, which had no student, no provenance and no held-out fingerprints.

    A file that began as version 1 also lacks the grammar words, and its words are not case-folded.
    """
    fields = embedding_from_2(old) | _NO_STUDENT | _NO_PROVENANCE
    n_held_out = len(old["held_out_margins"])
    fields["held_out_texts"] = np.full(n_held_out, 2**64 - 1, np.uint64)  # matches no text
    fields["held_out_kinds"] = np.zeros(n_held_out, np.uint8)
    fields["typical_margins"] = old["held_out_margins"][:0]
    if not old["case_folded"]:
        fields |= _folded_features(old)
    began_as_version_1 = old["grammar_words"] is None
    fields["records_its_texts"] = not began_as_version_1
    if began_as_version_1:
        fields["grammar_words"] = grammar_words([], np.zeros(0, np.intp))
    return fields


def _from_3(old: Fields) -> Fields:
    """Migrate version 3, which recorded no passages, rare classes or unanswered documents.

    It called its student the cascade, and that weighed the features as the teacher did.
    """
    fields = {name.replace("cascade_", "student_"): value for name, value in old.items()}
    weights = old["squared_feature_weights"]
    has_student = fields["student_least_lead"] is not None
    fields["student_squared_feature_weights"] = weights if has_student else weights[:0]
    return fields | PASSAGES_NEW_IN_4 | EMBEDDING_NEW_IN_4 | _NEW_IN_4


def _folded_features(old: Fields) -> Fields:
    """Return the fields of the features after case folding.

    Features that become one, such as those of Maße and Masse, get the mean of their weights.
    """
    words, numbers = case_folded_words(old["words"])
    firsts, seconds = old["pairs"] >> 32, old["pairs"] & 0xFFFFFFFF
    firsts[firsts != START] = numbers[firsts[firsts != START]]
    pairs, pair_numbers = np.unique(firsts << 32 | numbers[seconds], return_inverse=True)
    grams, gram_numbers = np.unique(_folded_grams(old["grams"]), return_inverse=True)

    starts = offsets_of(np.array([len(words), len(words), len(pairs), len(grams)]))
    of_views = numbers, numbers, pair_numbers, gram_numbers
    features = np.concatenate([start + own for start, own in zip(starts, of_views, strict=False)])
    weights = old["squared_feature_weights"].astype(np.float32)
    merging = averaging_matrix(features, starts[-1], is_counted=weights > 0)

    indptr = offsets_of(old["coefficients_per_feature"].astype(np.int64))
    entries = old["coefficients"].astype(np.float32), old["coefficient_classes"], indptr
    # The fields are checked only after migrating, and SciPy's product crashes on bad indices.
    coefficients = Csr(entries, (len(weights), len(old["classes"])))
    coefficients.check_format(full_check=True)
    if (np.diff(indptr) < 0).any():
        raise ValueError("a feature has a negative number of coefficients")
    merged = {"pairs": pairs, "grams": grams, "squared_feature_weights": merging @ weights}
    return merged | _coefficient_fields((merging @ coefficients).sorted_indices())


def _folded_grams(keys: Array) -> Array:
    """Return the keys of the case-folded grams. One that grows, as ß does to ss, is cut to four."""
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


CLASSIFIER_FORMAT = ModelFormat(
    kind="classifier",
    fields_of=_fields_of,
    model_of=_model_of,
    check=partial(check_fields, schema=SCHEMA, rules=rules),
    migrations={1: _from_1, 2: _from_2, 3: _from_3},
)
