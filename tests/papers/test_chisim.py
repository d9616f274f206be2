import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

from chisim_cli import ChiSim, ChiSimClassifier, CosineKNN
from tests import plain

EXACT = {"atol": 1e-10, "rtol": 0}
FIGURE_4 = np.array(
    [[0, 1, 1, 0, 0, 0], [1, 1, 0, 1, 0, 0], [0, 0, 0, 1, 1, 0], [0, 0, 0, 0, 1, 1]], float
)


@st.composite
def matrices(draw):
    """With an empty row and column, and in shapes that reach both orders of multiplication."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, words = draw(st.sampled_from([(6, 5), (40, 8), (12, 60), (45, 70)]))
    X = rng.uniform(0.5, 3, (n + 8, words)) * (rng.random((n + 8, words)) < 0.25)
    X[1], X[:, 2] = 0, 0
    return X[:n], rng.integers(0, 3, n), X[n:]


def shares(votes, y):
    votes[~votes.any(axis=1)] = np.unique(y, return_counts=True)[1]
    return votes / votes.sum(axis=1, keepdims=True)


@given(matrices(), st.sampled_from([0, 0.5, 2]), st.sampled_from([0, 0.3, 1]), st.integers(0, 5))
def test_classifier_matches_the_printed_equations(data, w, cross_class, n_iter):
    X, y, new = data
    M = plain.padded(X, y, w)
    SC = plain.chisim(M, n_iter, y, cross_class)[1]
    model = ChiSimClassifier(w, cross_class, n_iter).fit(sparse.csr_matrix(X), y)
    assert_allclose(model.word_similarity_, SC[: X.shape[1], : X.shape[1]], **EXACT)

    to_classes = plain.similarities_to(plain.class_vectors(M, y), SC, new)
    model.set_params(decision="nearest_class")
    assert_allclose(model.predict_proba(new), shares(to_classes, y), **EXACT)

    to_documents = plain.similarities_to(M, SC, new)
    ranked = -np.sort(-to_documents)
    untied = ranked[:, 2] - ranked[:, 3] > 1e-9
    expected = shares(plain.knn_votes(to_documents, y, 3), y)
    model.set_params(decision="knn")
    assert_allclose(model.predict_proba(new)[untied], expected[untied], **EXACT)


def test_the_papers_worked_example():
    SR = ChiSim(n_iter=1).fit(FIGURE_4).document_similarity_
    assert SR[0, 1].round(2) == SR[1, 2].round(2) == 0.17

    def similarity(w, cross_class):
        model = ChiSimClassifier(w, cross_class, n_iter=2).fit(FIGURE_4, [1, 1, 2, 2])
        return model.word_similarity_.round(2)

    assert similarity(0, 1)[0, 1] == 0.58
    assert [similarity(*setting)[0, 4] for setting in [(0, 1), (1, 1), (1, 0)]] == [0.08, 0.04, 0]


@given(matrices(), st.integers(0, 4))
def test_unsupervised_matches_the_printed_equations(data, n_iter):
    model, (SR, SC) = ChiSim(n_iter).fit(data[0]), plain.chisim(data[0], n_iter)
    assert_allclose(model.document_similarity_, SR, **EXACT)
    assert_allclose(model.word_similarity_, SC, **EXACT)


@given(matrices(), st.integers(1, 4), st.sampled_from([0.8, 1]), st.sampled_from([0, 0.6]))
def test_power_and_pruning_match_their_description(data, n_iter, k, p):
    model, (SR, SC) = ChiSim(n_iter, k, p).fit(data[0]), plain.later_chisim(data[0], n_iter, k, p)
    assert_allclose(model.document_similarity_, SR, **EXACT)
    assert_allclose(model.word_similarity_, SC, **EXACT)


def test_cosine_knn_matches_its_equation_across_blocks():
    rng = np.random.default_rng(0)
    X, new, y = rng.random((3000, 9)), rng.random((800, 9)), rng.integers(0, 4, 3000)
    cosines = new @ X.T / np.outer(np.linalg.norm(new, axis=1), np.linalg.norm(X, axis=1))
    expected = shares(plain.knn_votes(cosines, y, 5), y)
    assert_allclose(CosineKNN(5).fit(X, y).predict_proba(new), expected, **EXACT)


@pytest.mark.parametrize("cross_class", [0, 1])
def test_no_documents_by_documents_matrix_is_formed(cross_class):
    X = sparse.random_array((8000, 50), density=0.1, format="csr", rng=0)
    y = np.arange(8000) % 2
    model = ChiSimClassifier(cross_class=cross_class)
    model.fit(X[:200], y[:200]).predict(X[:5])  # compile outside the measurement
    tracemalloc.start()
    model.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 4000**2 / 2


def test_a_document_without_words_gets_the_largest_class():
    model = ChiSimClassifier().fit(FIGURE_4, ["a", "b", "b", "b"])
    assert model.predict(np.zeros((1, 6))).tolist() == ["b"]


@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
def test_negative_and_non_finite_values_are_refused(value):
    bad = np.where(FIGURE_4 > 0, value, 0)
    with pytest.raises(ValueError, match=r"Negative|NaN|infinity"):
        ChiSimClassifier().fit(bad, [0, 0, 1, 1])
    with pytest.raises(ValueError, match=r"Negative|NaN|infinity"):
        ChiSimClassifier().fit(FIGURE_4, [0, 0, 1, 1]).predict(bad)


@pytest.mark.parametrize("bad", [{"cross_class": 1.5}, {"n_iter": -1}, {"decision": "nearest"}])
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ChiSimClassifier(**bad).fit(FIGURE_4, [0, 0, 1, 1])


@given(matrices())
def test_a_class_word_may_be_a_share_of_its_document(data):
    X, y, _ = data
    M = plain.padded(X, y, 0.2 * X.sum(axis=1, keepdims=True))
    expected = plain.chisim(M, 3, y, 0)[1][: X.shape[1], : X.shape[1]]
    assert_allclose(ChiSimClassifier(label_share=0.2).fit(X, y).word_similarity_, expected, **EXACT)
