import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from chisim_cli import HOCRN, ChiSimSVM, LinearSVM, SprinkledLSI, WardClustering
from chisim_cli.analysis.folds import stratified_folds
from chisim_cli.papers.classification import chisim_svm
from chisim_cli.papers.classification.baselines import TfidfSVM
from chisim_cli.papers.classification.hocrn import path_counts
from chisim_cli.papers.classification.linear_svm import LinearModel
from chisim_cli.papers.classification.sprinkled_lsi import adaptive_columns
from chisim_cli.papers.clustering.baselines import LSAKMeans, TfidfNMF
from tests import plain
from tests.helpers import subjects


def topics(n, words, n_classes=3, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % n_classes
    rates = 0.1 + 0.3 * (np.arange(words) % n_classes == y[:, None])
    return rng.uniform(1, 2, (n, words)) * (rng.random((n, words)) < rates), y


def assert_votes(model, new, similarities, y):
    votes = plain.knn_votes(similarities, y, 3)
    assert_allclose(model.predict_proba(new), normalize(votes, "l1"), atol=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_path_counts_match_enumeration(seed):
    upper = np.triu(np.random.default_rng(seed).random((7, 7)) < 0.5)
    linked = upper | upper.T
    assert_allclose(path_counts(linked), [plain.simple_paths(linked, n) for n in (1, 2, 3)])


def test_hocrn_scores_by_its_weighted_paths():
    (X, y), new = topics(30, 40), topics(9, 40, seed=1)[0]
    model = HOCRN(sprinkle=2, generations=2).fit(X, y)
    sprinkled = np.hstack([X, np.repeat(np.eye(3)[y], 2, axis=1)])
    paths = path_counts(sprinkled.T @ sprinkled > 0)[:, :40, :40]
    C = np.eye(40) + sum(w * p / p.max() for w, p in zip(model.weights_, paths, strict=True))
    assert_votes(model, new, normalize(new) @ C @ normalize(X).T, y)


@pytest.mark.parametrize("sprinkle", [0, 4])
@pytest.mark.parametrize("n", [24, 90])
def test_sprinkled_lsi_matches_a_plain_svd(sprinkle, n):
    (X, y), new = topics(n, 40), topics(9, 40, seed=1)[0]
    U, s, Vt = np.linalg.svd(np.hstack([X, np.repeat(np.eye(3)[y], sprinkle, axis=1)]))
    approximation = ((U[:, :6] * s[:6]) @ Vt[:6])[:, :40]
    model = SprinkledLSI(sprinkle, rank=6).fit(X, y)
    assert_votes(model, new, normalize(new) @ normalize(approximation).T, y)


def test_cross_validation_rejects_a_useless_rank():
    assert SprinkledLSI(0, rank=[1, 4]).fit(*topics(90, 40)).rank_ == 4


def test_adaptive_columns_follow_mutual_confusion():
    confusion = np.array([[6, 4, 0], [4, 5, 1], [0, 1, 9]])
    assert adaptive_columns(confusion, 8).tolist() == [8, 10, 2]
    assert adaptive_columns(np.eye(2), 8).tolist() == [0, 0]


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("g", [0, 1, 30])
def test_chisim_svm_is_linear_svc_on_the_factor_of_its_kernel(n_classes, g):
    (X, y), new = topics(30, 40, n_classes), topics(9, 40, n_classes, seed=1)[0]
    SC = plain.chisim(plain.padded(X, y, 2), 3, y, 0)[1][:40, :40]
    values, vectors = np.linalg.eigh(np.eye(40) + g * (SC - np.eye(40)))
    assert (values.min() < 0) == (g == 30)
    rates = [
        [normalize(X[side].sum(0)[None] + 1, "l1")[0] for side in (y == c, y != c)] for c in set(y)
    ]
    W = np.sqrt(np.max([np.log(inside / outside) for inside, outside in rates], axis=0).clip(0))
    factor = W[:, None] * vectors * np.sqrt(values.clip(0))
    reference = LinearSVC(C=2, tol=1e-10, dual=False).fit(normalize(X @ factor), y)
    margins = ChiSimSVM(strength=g, C=2).fit(X, y).decision_function(new)
    assert_allclose(margins, reference.decision_function(normalize(new @ factor)), atol=1e-4)


def test_chisim_svm_learns_word_similarities_anew_in_each_fold(monkeypatch):
    sizes, original = [], chisim_svm.word_similarity
    monkeypatch.setattr(
        chisim_svm,
        "word_similarity",
        lambda M, *rest: sizes.append(M.shape[0]) or original(M, *rest),
    )
    ChiSimSVM().fit(*topics(30, 20))
    assert sizes == [20, 20, 20, 30]


def test_both_svms_have_the_same_tuning_budget():
    ours, theirs = ChiSimSVM(), LinearSVM()
    assert (len(ours.strength) * len(ours.C), ours.cv) == (len(theirs.C), theirs.cv)


def test_svm_tuning_rejects_a_cost_that_predicts_only_the_majority():
    X, y = topics(120, 40, 2)
    keep = (y == 0) | (np.arange(120) < 40)
    assert LinearSVM(C=[1e-4, 3]).fit(X[keep], y[keep]).best_params_ == {"C": 3}


def test_every_inner_fold_is_fitted_on_every_class():
    codes = np.array([0, 1, 1, 2, 2, 2, 2, 2])
    folds = list(stratified_folds(codes, 3, 0))
    assert all(set(codes[fitting]) == {0, 1, 2} for fitting, _ in folds)
    assert sorted(np.concatenate([held_out for _, held_out in folds])) == list(range(1, 8))


@pytest.mark.parametrize("similarity", ["cosine", "lsa", "chisim"])
def test_ward_separates_disjoint_vocabularies(similarity):
    X = np.kron(np.eye(3), np.random.default_rng(0).uniform(1, 2, (5, 4)))
    found = WardClustering(3, similarity, rank=3).fit_predict(X)
    assert_allclose(1.0 * found @ found.T, np.kron(np.eye(3), np.ones((5, 5))))


def test_rounding_gives_no_direction_to_a_document_outside_lsas_space():
    X = np.kron(np.diag([9, 9, 1]), np.random.default_rng(0).uniform(1, 2, (5, 4)))
    X[10:, :8] = np.random.default_rng(1).uniform(0, 1e-12, (5, 8))
    similarities = WardClustering(3, "lsa", rank=2)._similarities(sparse.csr_array(X))
    assert not similarities[10:].any() and similarities[:5, :5].min() > 0.99


def test_the_tfidf_svm_gives_several_labels_if_it_learned_several():
    texts, labels = subjects(10, mixed=10)
    y = np.array([[name in own for name in ("sky", "bread", "bike")] for own in labels])
    assert (TfidfSVM().fit(texts, y).predict(texts) == y).all()


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_settings_with_equally_few_errors_are_ranked_by_the_squared_hinge_loss(order):
    # The first has the lower hinge loss, 0.45 against 0.5, but the second the lower square.
    margins = np.array([[1, 1, 0.1, 0.1] * 3, [0.5] * 12])
    y = np.arange(12) % 2

    class Fixed(LinearSVM):
        def _settings(self):
            return [{"row": row} for row in order]

        def _models(self, X, codes, settings):
            for setting in settings:
                yield LinearModel((margins[setting["row"]] * (2 * y - 1))[:, None], np.zeros(1))

    assert Fixed().fit(np.eye(12), y).best_params_ == {"row": 1}


@pytest.mark.parametrize("method", [TfidfNMF, LSAKMeans])
def test_a_baseline_for_topics_finds_plain_subjects(method):
    texts, labels = subjects(15)
    found = method(3, random_state=0).fit_predict(texts)
    assert ((found @ found.T) == (np.array(labels) == np.array(labels).T)).all()
