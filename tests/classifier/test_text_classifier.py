import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from chisim_cli import TextClassifier, load
from chisim_cli.classifier.reasons import contributions
from chisim_cli.features.archive import TextBatch
from chisim_cli.features.words import split
from chisim_cli.papers.classification.baselines import TfidfSVM
from tests import plain_text
from tests.helpers import ENCODER, example_rows, require_corpus, require_encoder, subjects

TEXTS, LABELS = (list(column) for column in zip(*example_rows(), strict=True))


@pytest.mark.parametrize(
    "n_classes", [4, 12, 19, 23, 29]
)  # each width of the solver, and two batches
def test_margins_are_liblinears_on_the_plain_views(n_classes):
    train = [f"{a} {b} {a} {b[:30]}" for a, b in zip(TEXTS[:70], TEXTS[4:], strict=False)]
    y, new = np.arange(70) ** 2 // 7 % n_classes, [*TEXTS[100:], "unseen telescopic", ""]
    model = TextClassifier(tol=1e-4, prune=0).fit(train, y)
    labels = y[:, None] == model.classes_
    X = plain_text.weighted_views(
        [*map(split, train)], labels, [*map(split, new)], [0.7, 0.7, 0.7, 1], 0.6
    )
    for own, margins in zip(labels.T, model.decision_function(new).T, strict=True):
        weights = {True: labels.sum(axis=0).mean() / own.sum(), False: 1}
        svm = LinearSVC(C=3, class_weight=weights, intercept_scaling=0.3, tol=1e-8, max_iter=10**5)
        np.testing.assert_allclose(
            margins, svm.fit(X[:70], own).decision_function(X[70:]), atol=2e-3
        )


@pytest.mark.parametrize("similarity", [0, 1.5])
def test_the_words_contributions_add_up_to_the_margin(similarity):
    model = TextClassifier(similarity=similarity, dimensions=16).fit(TEXTS[:80], LABELS[:80]).model_
    texts = [*TEXTS[80:], " ".join(TEXTS[:9])]
    scored = model.score(TextBatch.of(texts))
    best = scored.margins.argmax(axis=1)
    total = contributions(model, scored, best).sum(axis=1) + model.linear.intercepts[best]
    if similarity:
        # What is subtracted from every text's vector belongs to no word.
        (part,) = model.embedding.parts
        sums = scored.views.known_words()[:, part.source.columns] @ part.source.vectors
        lengths = np.linalg.norm(plain_text.unit(sums) - part.center, axis=1)
        of_center = (part.center @ model.linear.dense_coefficients)[best]
        total -= part.weight * of_center / lengths
        assert np.abs(model.embedding.embed(texts, scored.views.known_words)).max() > 0.1
    np.testing.assert_allclose(total, scored.margins.max(axis=1), atol=1e-4)


@pytest.mark.parametrize(
    ("one", "other"),
    [("works", "not works"), ("code X41", "code X77"), ("👍", "👎"), ("ฝนตกหนัก", "แดดร้อนมาก")],
)
def test_what_a_stop_list_would_drop_decides(one, other):
    texts = [f"{thing} {end}" for thing in ("pump", "lamp", "fan", "hob") for end in (one, other)]
    model = TextClassifier().fit(texts, ["a", "b"] * 4)
    assert model.predict([f"kettle {one}", f"kettle {other}"]).tolist() == ["a", "b"]


def test_unlabelled_texts_link_words_that_no_labelled_text_has():
    texts, _ = subjects()
    labelled, new = ["telescope planet", "dough flour", "wheel chain"], ["nebula", "yeast", "brake"]
    model = TextClassifier(dimensions=3).fit(labelled, list("abc"), unlabelled=texts)
    assert model.predict(new).tolist() == list("abc")
    assert len(set(TextClassifier().fit(labelled, list("abc")).predict(new))) < 3
    as_rows = TextClassifier(dimensions=3).fit(labelled + texts, [*"abc", *[None] * len(texts)])
    assert (as_rows.predict_proba(new) == model.predict_proba(new)).all()


def test_several_labels():
    model = TextClassifier().fit(*subjects(mixed=30))
    texts, labels = subjects(5, mixed=5, seed=1)
    assert model.predict(texts) == [sorted(own) for own in labels]


def test_the_order_of_the_rows_changes_nothing():
    one, other = (TextClassifier().fit(TEXTS[:90][::s], LABELS[:90][::s]) for s in (1, -1))
    assert (one.predict_proba(TEXTS[90:]) == other.predict_proba(TEXTS[90:])).all()


def test_tfidf_svm_is_the_three_lines():
    script = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
    ours, theirs = (
        x.fit(TEXTS[:60], LABELS[:60]).predict(TEXTS[60:]) for x in (TfidfSVM(), script)
    )
    assert (ours == theirs).all()


def test_the_encoder_helps_with_few_short_texts():
    require_encoder()
    plain, encoded = (
        TextClassifier(encoder=name).fit(TEXTS[:20], LABELS[:20]).score(TEXTS[20:], LABELS[20:])
        for name in (None, ENCODER)
    )
    assert encoded > max(0.85, plain + 0.2)


def test_confidence_is_calibrated_on_ohsumed():
    require_corpus("ohsumed")
    train, test = (part for _, part in sorted(load("ohsumed-single").groupby("split"))[::-1])
    assert (len(train), len(test)) == (3_357, 4_043)
    model = TextClassifier().fit(train.text, train.label)
    confidence = model.predict_proba(test.text).max(axis=1)
    errors = confidence - (model.predict(test.text) == test.label.to_numpy())
    assert np.abs(np.bincount((confidence * 10).astype(int), errors)).sum() / len(test) < 0.03
