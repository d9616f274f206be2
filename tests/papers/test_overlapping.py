import tracemalloc
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from chisim_cli import KernelOverlappingKMeans as KOKM
from chisim_cli import OverlappingKMeans as OKM
from chisim_cli import (
    SpectralKMeans,
    SpectralOKM,
    TextVectorizer,
    ThresholdedNMF,
    WordSequenceKernel,
)
from chisim_cli.analysis.scores import clustering_scores
from chisim_cli.papers.clustering import spectral
from chisim_cli.papers.clustering.spectral import subword_features
from tests import plain
from tests.helpers import example_rows

seeds = st.integers(0, 10**6)


def points(seed, n=25, dimensions=3):
    return np.random.default_rng(seed).normal(size=(n, dimensions))


@given(seeds, st.booleans())
def test_okm_matches_its_transcription(seed, as_sparse):
    X = points(seed)
    model = OKM(4, init=X[:4], max_iter=4, tol=0).fit(sparse.csr_array(X) if as_sparse else X)
    memberships, prototypes, history = plain.okm(X, X[:4], model.n_iter_)
    assert_array_equal(model.memberships_, memberships)
    assert_allclose(model.cluster_centers_, prototypes, atol=1e-10)
    assert_allclose(model.objective_history_, history, atol=1e-10)


@given(seeds, st.sampled_from([0, 0.5]))
def test_okms_objective_never_rises(seed, penalty):
    model = OKM(5, tol=0, overlap_penalty=penalty, random_state=seed).fit(points(seed, 40, 6))
    assert np.diff(model.objective_history_).max() <= 1e-10


def test_a_weight_acts_as_so_many_copies():
    X, copies = points(0), np.arange(25) % 3 + 1
    weighted = OKM(3, init=X[:3]).fit(X, weights=copies)
    copied = OKM(3, init=X[:3]).fit(X.repeat(copies, axis=0))
    assert_allclose(weighted.cluster_centers_, copied.cluster_centers_, atol=1e-10)
    assert_allclose(weighted.objective_history_, copied.objective_history_, atol=1e-10)


def test_an_empty_cluster_keeps_its_prototype():
    init = np.vstack([points(0)[:2], [99, 99, 99]])
    model = OKM(3, init=init).fit(points(0))
    assert not model.memberships_[:, 2].any()
    assert_array_equal(model.cluster_centers_[2], init[2])


def test_okm_predicts_both_clusters_between_them():
    model = OKM(2, init=[[0], [10]]).fit([[0], [0.1], [9.9], [10]])
    assert model.predict([[1], [5], [9]]).tolist() == [[True, False], [True, True], [False, True]]


def test_the_penalty_lessens_overlap():
    free, penalised = (
        OKM(4, overlap_penalty=p, random_state=0).fit_predict(points(0)) for p in (0, 9)
    )
    assert free.sum() > penalised.sum() == 25


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "wsk", "precomputed"])
@given(seeds, st.sampled_from([-2, 1]), st.sampled_from([None, 0.3]))
def test_kokm_returns_the_best_that_its_transcription_sees(kernel, seed, exponent, p):
    X = points(seed, 18)
    K = X @ X.T
    if kernel == "poly":
        K = (K + 1) ** 2
    elif kernel == "rbf":
        K = np.exp(-cdist(X, X, "sqeuclidean") / 8)
    elif kernel == "wsk":
        X = list(np.random.default_rng(seed).integers(0, 3, (18, 14)))
        K = WordSequenceKernel(normalize=True)(X)
    elif kernel == "precomputed":
        X = K
    model = KOKM(
        3, kernel, sigma=2, medoid_exponent=exponent, init=[0, 1, 2], tol=0, subpolynomial=p
    ).fit(X)
    seen = plain.kokm(plain.subpolynomial(K, p) if p else K, [0, 1, 2], exponent)
    objective, memberships, medoids = min(seen, key=lambda solution: round(solution[0], 9))
    assert_allclose(model.objective_history_, [solution[0] for solution in seen], atol=1e-10)
    assert model.objective_ == pytest.approx(objective)
    assert model.medoid_indices_.tolist() == medoids
    assert_array_equal(model.memberships_, memberships)
    first = KOKM(3, kernel, sigma=2, init=[0, 1, 2], max_iter=0, subpolynomial=p).fit(X)
    assert_array_equal(first.predict(X[3:9]), seen[0][1][3:9])


@given(seeds)
def test_a_huge_sigma_gives_the_linear_kernels_clusters(seed):
    X = points(seed, 40)
    rbf, linear = (
        KOKM(4, kernel, sigma=1e8, random_state=1).fit(X) for kernel in ("rbf", "linear")
    )
    assert_array_equal(rbf.memberships_, linear.memberships_)
    assert_allclose(rbf.objective_history_ * 1e16, linear.objective_history_, rtol=1e-9)


def test_one_seed_gives_all_methods_the_same_first_prototypes():
    X, start = points(0), {"max_iter": 0, "random_state": 7}
    medoids = KOKM(4, "poly", **start).fit(X).medoid_indices_
    assert_array_equal(OKM(4, **start).fit(X).cluster_centers_, X[medoids])


@pytest.mark.parametrize("method", [OKM, KOKM])
def test_more_starts_find_a_lower_objective(method):
    one, many = (
        method(5, n_init=n, max_iter=1, random_state=1).fit(points(1, 60)) for n in (1, 20)
    )
    assert many.objective_ < one.objective_


@pytest.mark.parametrize("kernel", ["linear", "wsk"])
def test_kokm_forms_no_gram_matrix_where_a_feature_map_exists(kernel):
    X = np.random.default_rng(0).integers(0, 30, (8000, 5))
    KOKM(3, kernel).fit(X[:9])
    tracemalloc.start()
    KOKM(3, kernel, random_state=0).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 8000**2 / 5


@pytest.mark.parametrize("method", [OKM, KOKM, SpectralOKM, ThresholdedNMF])
def test_more_clusters_than_documents(method):
    with pytest.raises(ValueError, match="less than n_clusters"):
        method(9).fit(np.ones((3, 2)))


def two_topics():
    """Twenty documents on each topic, then four on both."""
    rng = np.random.default_rng(0)
    a, b = ["oven", "flour", "yeast", "dough"], ["wheel", "chain", "brake", "pedal"]
    pure = [rng.choice(words, 14).tolist() for words in (a, b) for _ in range(20)]
    mixed = [rng.permutation(2 * (a + b)).tolist() for _ in range(4)]
    return pure + mixed, np.repeat([[1, 0], [0, 1], [1, 1]], [20, 20, 4], axis=0).astype(bool)


@pytest.mark.parametrize("kernel", ["subwords", "wsk"])
def test_spectral_okm_finds_topics_and_their_overlap(kernel):
    documents, labels = two_topics()
    found = SpectralOKM(2, kernel, lead=0, random_state=0).fit_predict(documents)
    assert clustering_scores(labels, found)["omega"] == 1
    assert SpectralKMeans(2, kernel, random_state=0).fit_predict(documents).sum() == len(documents)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, np.ndarray.tolist, pd.DataFrame])
def test_the_spectral_methods_cluster_a_matrix_by_its_values(form):
    X, y = make_blobs(90, 10, centers=3, random_state=0)
    found = SpectralKMeans(3, random_state=0).fit_predict(form(X))
    assert clustering_scores(np.eye(3, dtype=bool)[y], found)["omega"] == 1
    with pytest.raises(ValueError, match="token lists"):
        SpectralKMeans(3, "wsk").fit(np.asarray(X))


def test_the_spectral_methods_read_strings_as_the_commands_do():
    texts = [text for text, _ in example_rows()]
    tokens = TextVectorizer(output="tokens").fit_transform(texts)
    model = SpectralOKM(4, random_state=0)
    assert_array_equal(model.fit_predict(pd.Series(texts)), model.fit_predict(tokens))


def test_a_stray_document_takes_no_cluster():
    documents, labels = two_topics()
    stray = ["".join(letters) for letters in product("qxzjk", repeat=4)] + ["ovenbird"]
    found = SpectralOKM(2, random_state=0).fit_predict([*documents[:40], stray, []])
    assert clustering_scores(labels[:40], found[:40])["omega"] == 1


@pytest.mark.parametrize("dense_up_to", [0, 1000])
def test_the_embedding_matches_a_dense_transcription(monkeypatch, dense_up_to):
    monkeypatch.setattr(spectral, "_DENSE_DOCUMENTS", dense_up_to)
    monkeypatch.setattr(spectral, "row_blocks", lambda *_: [slice(0, 25), slice(25, 60)])
    X = np.abs(points(0, 60, 8))
    K = 1 - cdist(X, X, "cosine") - np.eye(60)
    K *= np.sort(K)[:, [-24]] <= K
    K += K.T
    values, vectors = np.linalg.eigh(K / np.sqrt(np.outer(K.sum(1), K.sum(1))))
    E = vectors[:, -6:] * [*values[-6:-1] ** 2, 0.6 * values[-2] ** 2]
    ours = SpectralOKM(3, "cosine", neighbors=1.2, random_state=0).fit(X).embedding_
    assert_allclose(ours @ ours.T, 1 - cdist(E, E, "cosine"), atol=1e-10)


def test_subwords_link_related_words_and_stress_the_first():
    F = subword_features([["cardiac"], ["myocardial"], ["liver", "lungs"]], lead=3).toarray()
    assert F[0] @ F[1] > 0 == F[0] @ F[2]
    assert_allclose(np.unique(F[2]), np.log(4) * np.array([0, 1 + 3 * np.exp(-0.1), 4]))


@pytest.mark.parametrize("method", [OKM, KOKM])
def test_of_equally_good_starts_the_first_is_kept(method):
    # With a cluster for each document all starts are perfect, and differ only in their order.
    X = np.eye(4)
    one, many = (method(4, n_init=n, random_state=0).fit_predict(X) for n in (1, 5))
    assert_array_equal(one, many)
    # Each pair of near points is a cluster from any start, and the objectives tie above 0.
    X = np.array([[0.0], [0.1], [10.0], [10.1]])
    for seed in range(5):
        one, many = (method(2, n_init=n, random_state=seed).fit(X) for n in (1, 6))
        if many.objective_ == pytest.approx(one.objective_):
            assert_array_equal(one.memberships_, many.memberships_)


@pytest.mark.parametrize("init", [[0, 1], [0, 1, 25], [0, 1, -1]])
def test_kokm_refuses_first_medoids_that_are_too_few_or_no_documents(init):
    with pytest.raises(ValueError, match="init must be 3 row numbers below 25"):
        KOKM(3, init=init).fit(points(0))
