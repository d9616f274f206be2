from types import SimpleNamespace

import numpy as np
import pytest
from baycomp.single import CorrelatedTTest
from scipy import stats

from chisim_cli.analysis.significance import compare_on_documents, corrected_t_test, holm
from chisim_cli.experiments.results.significance import standings
from chisim_cli.experiments.results.verdicts import Difference, Mean


def marks(runs, train=1, test=1, spare=0, tests=None):
    point = SimpleNamespace(
        scores={id: {"score": list(values)} for id, values in runs.items()},
        data=SimpleNamespace(train=train, test=test, spare=spare),
        n_splits=len(next(iter(runs.values()))),
        document_tests=tests,
    )
    return standings(point, "score", runs)


@pytest.mark.parametrize("folds", [2, 5, 10])
def test_corrected_t_test_matches_baycomp(folds):
    a, b = np.random.default_rng(folds).normal([[0.81], [0.8]], 0.01, (2, 10))
    # Without a region of equivalence, baycomp's posterior is the corrected test's distribution.
    one_sided = min(CorrelatedTTest.probs(a, b, rope=0, runs=10 // folds))
    assert corrected_t_test(a, b, 1 / (folds - 1)).p == pytest.approx(2 * one_sided)
    plain = stats.ttest_rel(a, b)
    assert corrected_t_test(a, b, 0).p == pytest.approx(plain.pvalue)
    assert corrected_t_test(a, b, 0).interval == pytest.approx(
        plain.confidence_interval(), abs=1e-6
    )


def test_holm_on_a_worked_example():
    # Sorted: 0.005 × 4, 0.01 × 3, 0.03 × 2, then 0.04 × 1 raised to the one before it.
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_standings():
    runs = {
        "a": [0.9, 0.8, 0.7],
        "same": [0.9, 0.8, 0.7],
        "near": [0.8, 0.85, 0.7],
        "far": [0.4, 0.3, 0.2],
    }
    assert marks(runs) == {"a": "best", "same": "best", "near": "tied", "far": "worse"}
    assert marks({"a": [0.9], "b": [0.8]}) == {"a": "best", "b": "worse"}


def test_a_thinned_training_part_leaves_the_ratio_as_it_was():
    runs = {"a": [0.80, 0.82, 0.81, 0.83], "b": [0.70, 0.73, 0.70, 0.74]}
    assert marks(runs, train=10, test=1000, spare=990)["b"] == "worse"
    assert marks(runs, train=10, test=1000, spare=0)["b"] == "tied"


def independent_runs(rng, k):
    return marks(dict(enumerate(rng.normal(0.5, 0.02, (k, 10)))), test=0)


def random_splits(rng, k, train=100, spare=0):
    """Each method has its own hard documents, and each training set moves its score too."""
    right = rng.random((k, 200)) < 0.8
    tested = rng.permuted(np.tile(np.arange(200), (10, 1)), axis=1)[:, :100]
    scores = right[:, tested].mean(axis=2) + rng.normal(0, 0.1 / train, (k, 10))
    return marks(dict(enumerate(scores)), train, 100, spare)


def thinned_splits(rng, k):
    return random_splits(rng, k, train=10, spare=90)


def standard_split(rng, k, metric="accuracy"):
    codes = np.arange(200) % 4
    given = np.eye(4, dtype=bool)[(codes + (rng.random((k, 200)) < 0.2)) % 4]
    truth, predictions = np.eye(4, dtype=bool)[codes], {str(i): [x] for i, x in enumerate(given)}
    scores = {id: [(x[0] & truth).sum()] for id, x in predictions.items()}
    return marks(scores, tests=compare_on_documents(metric, truth, predictions))


@pytest.mark.slow
@pytest.mark.parametrize("k", [2, 6, 11])
@pytest.mark.parametrize("table", [independent_runs, random_splits, thinned_splits, standard_split])
def test_equal_methods_are_seldom_marked_worse(table, k):
    rng, n = np.random.default_rng(0), 4000 if k == 2 else 1000
    share = np.mean(["worse" in table(rng, k).values() for _ in range(n)])
    print(f"{table.__name__}, {k} methods: a false mark in {share:.1%} of {n} tables")
    assert 0 < share <= 0.06


def one_hot(codes):
    return np.eye(2, dtype=bool)[np.array(codes, int)]


def test_mcnemar_counts_the_documents_on_which_two_methods_differ():
    truth, a, b = (one_hot(x) for x in ([0] * 40, [1] * 2 + [0] * 38, [0] * 2 + [1] * 8 + [0] * 30))
    tests = compare_on_documents("accuracy", truth, {"a": [a] * 3, "b": [b] * 3, "c": [a] * 3})
    assert tests.p_values["a"] == {"b": pytest.approx(2 * (1 + 10 + 45) / 2**10, rel=1e-3), "c": 1}


def test_the_bootstrap_agrees_with_the_paired_z_test():
    rng = np.random.default_rng(0)
    a, b = rng.random(2000) < 0.2, rng.random(2000) < 0.22
    runs = {"a": [one_hot(a)], "b": [one_hot(b)]}
    found = compare_on_documents("micro_f1", one_hot([0] * 2000), runs).p_values["a"]["b"]
    assert found == pytest.approx(stats.ttest_rel(1.0 * a, 1.0 * b).pvalue, rel=0.2)


@pytest.mark.parametrize(
    ("ours", "published", "verdict"),
    [
        ((0.82, 0.001), (0.80, None), "reproduced"),
        ((0.821, 0.001), (0.80, None), "higher"),
        ((0.9233, 0.0345), (0.9803, 0.01), "lower"),  # LINGSPAM
        ((0.617, 0.069), (0.74, None), "lower"),  # NG3
        ((0.9611, 0.0198), (0.9298, 0.06), "within noise"),
        ((0.7, None), (0.8, None), "lower"),
    ],
)
def test_a_verdict_goes_by_the_standard_error(ours, published, verdict):
    assert Difference.of(Mean(*ours, 10), Mean(*published, 10)).verdict == verdict


def test_a_verdicts_interval_is_welchs():
    rng = np.random.default_rng(0)
    a, b = rng.normal(0.8, 0.03, 10), rng.normal(0.85, 0.01, 7)
    expected = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert Difference.of(Mean.of(a), Mean.of(b)).interval == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("metric", ["accuracy", "micro_f1"])
def test_intervals_over_documents_cover_the_true_difference(metric):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(100):
        runs = {"a": [one_hot(rng.random(200) < 0.1)], "b": [one_hot(rng.random(200) < 0.2)]}
        low, high = compare_on_documents(metric, one_hot([0] * 200), runs).intervals["a"]["b"]
        covered += low <= 0.1 <= high
    assert 89 <= covered <= 99
