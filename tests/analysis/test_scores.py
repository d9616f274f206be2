import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from chisim_cli.analysis import scores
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


@pytest.mark.filterwarnings("ignore")
@given(st.integers(0, 10**6))
def test_label_scores_match_scikit_learn_even_if_a_class_is_absent(seed):
    true, predicted = np.random.default_rng(seed).integers(0, 6, (2, 7))
    one_hot = np.eye(8, dtype=bool)
    ours = scores.label_scores(one_hot[true], one_hot[predicted], scores.SCORES_OF_COUNTS, "ab")
    theirs = {
        "accuracy": metrics.accuracy_score(true, predicted),
        "macro_f1": metrics.f1_score(true, predicted, average="macro", labels=np.unique(true)),
        "micro_f1": metrics.f1_score(true, predicted, average="micro"),
        "balanced_accuracy": metrics.balanced_accuracy_score(true, predicted),
        "precision:b": metrics.precision_score(true == 1, predicted == 1),
        "recall:b": metrics.recall_score(true == 1, predicted == 1),
    }
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs)
