"""Each of the text classifier's fast paths gives the answers of the plain way."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from chisim_cli import TextClassifier
from chisim_cli.classifier import baseline, svms
from chisim_cli.features import views
from chisim_cli.features.words import Words, split


def made_up(n_classes, per_class, seed=0):
    """Return texts and labels. A text has six common words and three of its class's six."""
    rng = random.Random(seed)
    labels = list(range(n_classes)) * per_class
    common = [f"common{i}" for i in range(200)]
    own = [[f"w{(7 * label + i * i) % (4 * n_classes)}x" for i in range(6)] for label in labels]
    texts = [" ".join(rng.choices(common, k=6) + rng.sample(words, 3)) for words in own]
    return texts, np.array(labels)


@given(st.lists(st.text(st.characters(max_codepoint=127)) | st.text(), max_size=8))
def test_the_compiled_tokeniser_splits_as_the_regular_expression_does(texts):
    words = Words.of(texts)
    spans = zip(words.offsets[:-1], words.offsets[1:], strict=True)
    found = [[words.spellings[i] for i in words.ids[start:end]] for start, end in spans]
    assert found == [split(text) for text in texts]


def test_spelling_formed_for_one_document_at_a_time_gives_the_same_margins(monkeypatch):
    texts, labels = made_up(5, 20)
    kept = TextClassifier().fit(texts[:80], labels[:80]).decision_function(texts[80:])
    monkeypatch.setattr(views, "_MOST_WORDS_SPELLED", 0)
    formed = TextClassifier().fit(texts[:80], labels[:80]).decision_function(texts[80:])
    np.testing.assert_allclose(formed, kept, atol=1e-3)


def test_pruning_drops_many_coefficients_and_hardly_moves_a_margin(monkeypatch):
    monkeypatch.setattr(svms, "_FULLY_PRUNED", 2000)
    texts, labels = made_up(20, 100)
    new, _ = made_up(20, 10, seed=1)
    whole, pruned = (TextClassifier(prune=prune).fit(texts, labels) for prune in (0, 0.1))
    assert pruned.model_.linear.coefficients.nnz < 0.8 * whole.model_.linear.coefficients.nnz
    assert np.abs(pruned.decision_function(new) - whole.decision_function(new)).mean() < 0.02


def test_classes_trained_on_shortlists_answer_as_those_trained_on_all(monkeypatch):
    monkeypatch.setattr(svms, "_RANDOM", 200)
    monkeypatch.setattr(svms, "_FEWEST_RIVALS", 30)
    texts, labels = made_up(300, 10)
    new, truth = made_up(300, 3, seed=1)
    quick = TextClassifier(calibration_folds=0).fit(texts, labels).predict(new)
    monkeypatch.setattr(svms, "MANY_CLASSES", 1000)
    plain = TextClassifier(calibration_folds=0).fit(texts, labels).predict(new)
    assert (quick == truth).mean() == pytest.approx((plain == truth).mean(), abs=0.02)
    assert (plain == truth).mean() > 0.8


def test_the_baseline_follows_scikit_learns_formulas(monkeypatch):
    monkeypatch.setattr(baseline, "_SETTINGS", replace(baseline._SETTINGS, tol=1e-4))
    texts, labels = made_up(4, 30)
    tfidf = baseline.TfidfBaseline(Words.of(texts), np.arange(120))
    margins = tfidf.margins(np.arange(90), labels[:90, None] == np.arange(4), np.arange(90, 120))
    X = TfidfVectorizer(sublinear_tf=True).fit(texts[:90]).transform(texts)
    svm = LinearSVC(intercept_scaling=svms.INTERCEPT, tol=1e-8).fit(X[:90], labels[:90])
    np.testing.assert_allclose(margins, svm.decision_function(X[90:]), atol=2e-3)
