"""Calibration finds the likeliest values, within its bounds."""

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax
from sklearn.linear_model import LogisticRegression

from chisim_cli.classifier.calibration import calibrate, calibration_rows


def test_the_slope_for_one_label_is_the_likeliest_on_a_grid():
    rng = np.random.default_rng(0)
    margins = rng.normal(size=(150, 4))
    labels = rng.multinomial(1, softmax(2 * margins, axis=1)).astype(bool)
    targets = np.where(labels, 151 / 152, 1 / 152 / 3)
    slopes = np.arange(1, 4, 0.001)
    likelihoods = [(targets * log_softmax(slope * margins, axis=1)).sum() for slope in slopes]
    found = calibrate(margins, labels, multilabel=False)
    assert found.slope == pytest.approx(slopes[np.argmax(likelihoods)], abs=1.1e-3)


def test_the_line_for_several_labels_is_a_logistic_regression():
    rng = np.random.default_rng(0)
    margins = rng.normal(-0.5, 1, size=(400, 2))
    labels = rng.random(margins.shape) < expit(3 * margins + 1)
    # A soft target is the same as a positive and a negative example, each with its weight.
    targets = np.where(labels, 401 / 402, 1 / 402).ravel()
    x, y = np.tile(margins.ravel(), 2)[:, None], np.repeat([1, 0], margins.size)
    plain = LogisticRegression(C=1e12, tol=1e-10).fit(x, y, np.append(targets, 1 - targets))
    found = calibrate(margins, labels, multilabel=True)
    expected = [plain.coef_.item(), plain.intercept_.item()]
    assert [found.slope, found.shift] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize(("margin", "slope"), [(-1, 0.01), (0.01, 30)])
def test_margins_that_are_all_wrong_or_all_right_stop_at_a_bound(multilabel, margin, slope):
    labels = np.tile(np.eye(2, dtype=bool), (150, 1))
    margins = np.where(labels, margin, -margin).astype(float)
    found = calibrate(margins, labels, multilabel)
    assert found.slope == slope
    assert (found.probabilities(margins).argmax(axis=1) == margins.argmax(axis=1)).all()


def test_the_first_chosen_texts_only_make_up_the_number_beside_random_ones():
    drawn = np.array(["chosen"] * 100 + ["random"] * 150, object)
    assert calibration_rows(drawn, order=-np.arange(250)).tolist() == list(range(50, 250))
    assert calibration_rows(drawn[:100], order=np.arange(100)).tolist() == list(range(100))
