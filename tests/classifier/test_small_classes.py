"""Classes with few examples: one that is rare among others, and many that are all small."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from chisim_cli import TextClassifier
from chisim_cli.classifier.calibration import calibrate


def with_rare_class(n, seed):
    """Return texts, and whether each is among the 3% that have three of 40 telling words."""
    rng = np.random.default_rng(seed)
    is_rare = np.arange(n) % 33 == 0
    words = rng.integers(40, 600, size=(n, 12))
    words[is_rare, :3] = rng.integers(40, size=(is_rare.sum(), 3))
    return [" ".join(f"w{word}" for word in own) for own in words], is_rare


def test_a_rare_class_is_found_and_its_probability_is_true():
    new, truth = with_rare_class(3000, seed=1)
    TextClassifier(spelling=0).fit(*with_rare_class(600, seed=0)).save("m")
    model = TextClassifier.load("m")
    found = model.predict(new)
    assert f1_score(truth, found) > 0.7
    assert ((model.decision_function(new) > 0) == found).all()
    assert model.predict_proba(new)[found, 1].mean() == pytest.approx(truth[found].mean(), abs=0.2)


def test_a_rare_label_is_found_among_several():
    texts, is_rare = with_rare_class(600, seed=0)
    new, truth = with_rare_class(3000, seed=1)
    model = TextClassifier(spelling=0).fit(texts, np.column_stack([np.ones(600, int), is_rare]))
    assert f1_score(truth, model.predict(new)[:, 1]) > 0.7


@pytest.mark.parametrize(("n_rare", "is_rare"), [(1, False), (10, True), (50, True), (51, False)])
def test_a_rare_class_is_given_as_often_as_the_held_out_texts_have_it(n_rare, is_rare):
    labels = np.eye(2, dtype=bool)[(np.arange(300) < n_rare).astype(int)]
    margin = np.random.default_rng(0).normal(-0.9, 0.2, 300) + 0.3 * labels[:, 1]
    margins = np.column_stack([-margin, margin])
    calibration = calibrate(margins, labels, multilabel=False)
    given = calibration.predicted(margins)
    assert given[:, 1].sum() == (n_rare if is_rare else 0)
    probabilities = calibration.probabilities(margins)
    assert (calibration.confidence(probabilities, given) == probabilities[given]).all()


def test_many_small_classes_of_keywords_do_as_well_as_with_the_baseline():
    rng = np.random.default_rng(0)
    keywords = rng.integers(1000, size=(200, 6))

    def texts_of(labels):
        words = [[*rng.choice(keywords[x], 3, False), *rng.integers(1000, size=6)] for x in labels]
        return [" ".join(f"w{word}" for word in rng.permutation(own)) for own in words]

    labels = np.tile(np.arange(200), 3)
    texts, new = texts_of(labels), texts_of(labels)
    baseline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC()).fit(texts, labels)
    usual = TextClassifier(log_ratio_power=0.6).fit(texts, labels).score(new, labels)
    default = TextClassifier().fit(texts, labels).score(new, labels)
    assert usual + 0.04 < default > baseline.score(new, labels) - 0.02
