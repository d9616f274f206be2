import numpy as np
import pytest
from baycomp.single import CorrelatedTTest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from chisim_cli.experiment import scores
from chisim_cli.report.paper_tables import verdict
from chisim_cli.results.significance import corrected_t_test, holm, standings
from tests import plain


@given(st.integers(0, 10**6))
def test_overlap_scores_match_counting_each_pair(seed):
    rng = np.random.default_rng(seed)
    labels, clusters = (
        (rng.random((20, k)) < 0.2) | np.eye(k, dtype=bool)[rng.integers(0, k, 20)] for k in (3, 4)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scores, "row_blocks", lambda n, _: [slice(0, 2), slice(2, n)])
        ours = scores.clustering_scores(labels, clusters)
    for name, value in plain.overlap_scores(labels, clusters).items():
        assert ours[name] == pytest.approx(value, abs=1e-12), name


def test_on_partitions_omega_is_the_adjusted_rand_index():
    a, b = np.array([0, 0, 0, 1, 1, 2, 2, 2]), np.array([0, 0, 1, 1, 1, 1, 2, 2])
    ours = scores.clustering_scores(np.eye(3, dtype=bool)[a], np.eye(3, dtype=bool)[b])
    assert ours["omega"] == pytest.approx(metrics.adjusted_rand_score(a, b))
    assert ours["micro_precision"] == 6 / 8


def test_classification_scores_match_scikit_learn():
    true, predicted = [0, 0, 0, 1, 1, 2], [0, 1, 0, 1, 0, 1]
    ours = scores.classification_scores(metrics.confusion_matrix(true, predicted), list("abc"))
    assert ours["macro_f1"] == pytest.approx(metrics.f1_score(true, predicted, average="macro"))
    assert (ours["accuracy"], ours["precision:b"], ours["recall:b"]) == (0.5, 1 / 3, 0.5)
    assert ours["precision:c"] == 0


@pytest.mark.parametrize("folds", [2, 5, 10])
def test_corrected_t_test_matches_baycomp(folds):
    a, b = np.random.default_rng(folds).normal([[0.81], [0.8]], 0.01, (2, 10))
    # Without a region of equivalence, baycomp's posterior is the corrected test's distribution.
    one_sided = min(CorrelatedTTest.probs(a, b, rope=0, runs=10 // folds))
    assert corrected_t_test(a, b, 1 / (folds - 1)) == pytest.approx(2 * one_sided)
    assert corrected_t_test(a, b, 0) == pytest.approx(stats.ttest_rel(a, b).pvalue)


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
    assert standings(runs, 1) == {"a": "best", "same": "best", "near": "tied", "far": "worse"}
    assert standings({"a": [0.9], "b": [0.8]}, 1) == {"a": "best", "b": "worse"}


def test_verdicts():
    assert verdict(0.82, 0.001, 0.80, 0) == "reproduced"
    assert verdict(0.821, 0.001, 0.80, 0) == "higher"
    assert verdict(0.70, 0.01, 0.80, 0.04) == "lower"
    assert verdict(0.70, 0.01, 0.80, 0.05) == verdict(0.70, 0.05, 0.80, 0.01) == "reproduced"
