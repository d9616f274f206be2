import numpy as np
import pytest
from scipy import stats

from chisim_cli.analysis.acceptance import least_safe_confidence


def promises(chance_of_right, size, precision, trials=1000):
    """The least confidences that many samples promise. Confidence is uniform from 0 to 1."""
    rng = np.random.default_rng(0)
    for _ in range(trials):
        confidence = rng.random(size).round(4)
        is_right = rng.random(size) < chance_of_right(confidence)
        yield least_safe_confidence(confidence, is_right, precision)


@pytest.mark.parametrize("size", [200, 2000])
@pytest.mark.parametrize("precision", [0.9, 0.95])
def test_noisy_labels_just_below_the_precision_are_rarely_accepted(size, precision):
    """Every promise is false here. Testing each cut by itself makes one in 15 to 30% of samples."""
    found = list(promises(lambda _: precision - 0.001, size, precision))
    assert np.mean([least is not None for least in found]) <= 0.05


def test_it_accepts_most_of_what_could_be_and_seldom_more():
    # Above a confidence c, the precision is 0.99 - 0.08 (1 - c), which is 0.95 at c = 0.5.
    found = np.array([x or 1 for x in promises(lambda c: 0.99 - 0.16 * (1 - c), 3000, 0.95)])
    assert (found < 0.5).mean() <= 0.05
    assert np.median(found) < 0.75


@pytest.mark.parametrize("n_wrong", range(8))
def test_documents_of_one_confidence_get_the_exact_binomial_test(n_wrong):
    is_right = np.arange(100) >= n_wrong
    passes = stats.binomtest(100 - n_wrong, 100, 0.9, alternative="greater").pvalue <= 0.05
    assert least_safe_confidence(np.full(100, 0.8), is_right, 0.9) == (0.8 if passes else None)


def test_no_documents_promise_nothing():
    assert least_safe_confidence(np.zeros(0), np.zeros(0, bool), 0.9) is None
