"""The scores of classes, rankings and resamples, against scikit-learn and plain loops."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

from chisim_cli.analysis import scores

RNG = np.random.default_rng(0)
TRUTH = RNG.random((60, 8)) < 0.2
GIVEN = TRUTH ^ (RNG.random((60, 8)) < 0.2)
MARGINS = RNG.random((60, 8)) + 0.3 * TRUTH


def test_each_classs_scores_are_scikit_learns():
    ours = scores.class_scores(*scores.label_counts(TRUTH, GIVEN))
    assert_allclose(ours, metrics.precision_recall_fscore_support(TRUTH, GIVEN)[:3])


def test_ranking_scores_leave_out_documents_without_a_label():
    has_label = TRUTH.any(axis=1)
    assert not has_label.all()
    truth, margins = TRUTH[has_label], MARGINS[has_label]
    expected = {"ndcg_at_5": metrics.ndcg_score(truth, margins, k=5)}
    for k in (1, 3, 5):
        hits = [own[np.argsort(-row)[:k]].mean() for own, row in zip(truth, margins, strict=True)]
        expected[f"precision_at_{k}"] = np.mean(hits)
    assert scores.ranking_scores(TRUTH, np.argsort(-MARGINS)[:, :5]) == pytest.approx(expected)


def test_the_bootstrap_begins_with_the_score_itself_and_has_the_binomial_error():
    truth = np.eye(2, dtype=bool)[np.arange(400) % 2]
    given = np.vstack([~truth[:80], truth[80:]])
    [found] = scores.resampled("accuracy", truth, [given])
    assert found[0] == pytest.approx(0.8)
    assert found[1:].std() == pytest.approx((0.8 * 0.2 / 400) ** 0.5, rel=0.1)
