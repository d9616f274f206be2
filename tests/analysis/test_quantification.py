"""The corrected shares of a new batch, on a simulated classifier."""

from typing import NamedTuple

import numpy as np
import pytest
from scipy.special import softmax

from chisim_cli.analysis import quantification
from chisim_cli.analysis.quantification import Evidence, Quantifier
from chisim_cli.base.arrays import one_hot
from chisim_cli.classifier.calibration import calibrate

UNEQUAL = (0.55, 0.25, 0.1, 0.1)
EQUAL = (0.25, 0.25, 0.25, 0.25)


class Outcome(NamedTuple):
    """Means over the trials and classes."""

    error: float
    counting_error: float
    error_in_full: float  # of the full correction, which is the middle of the interval
    coverage: float
    width: float


@pytest.fixture
def none_is_rare(monkeypatch):
    """The boost of rare classes fits the plain count to the labels, and so corrects it too."""
    monkeypatch.setattr("chisim_cli.classifier.calibration.rare_classes", lambda labels: [])


def noisy_margins(labels, rng):
    return labels - 0.5 + rng.normal(0, 0.5, labels.shape)


def quantifier_of(labels, rng, multilabel):
    margins = noisy_margins(labels, rng)
    calibration = calibrate(margins, labels, multilabel)
    probabilities = calibration.probabilities(margins)
    evidence = Evidence(probabilities, probabilities, labels, labels.sum(axis=0))
    return Quantifier(evidence, multilabel), calibration


def trials(n_labels, *, is_shifted, multilabel=False, usual=UNEQUAL):
    """Train on the `usual` shares 60 times, and estimate the shares of a batch each time."""
    rng = np.random.default_rng(0)

    def drawn(mix, size):
        return rng.random((size, 4)) < mix if multilabel else one_hot(rng.choice(4, size, p=mix), 4)

    found = []
    for mix in rng.dirichlet(np.ones(4), 60):
        quantifier, calibration = quantifier_of(drawn(usual, n_labels), rng, multilabel)
        labels = drawn(mix if is_shifted else usual, 1500)
        margins, truth = noisy_margins(labels, rng), labels.mean(axis=0)
        counted = calibration.predicted(margins).mean(axis=0)
        share, low, high = quantifier.shares(
            1500, calibration.probabilities(margins).mean(0), counted
        )
        errors = np.array([share, counted, (low + high) / 2]) - truth
        found.append([*errors, (low <= truth) & (truth <= high), high - low])
    return Outcome(*np.abs(found).mean(axis=(0, 2)))


@pytest.mark.parametrize("multilabel", [False, True])
def test_shares_beat_counting_and_their_intervals_cover(multilabel):
    found = trials(1500, is_shifted=True, multilabel=multilabel)
    assert found.error < 0.6 * found.counting_error
    assert found.coverage > 0.93 and found.width < 0.3


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("is_shifted", [False, True])
@pytest.mark.parametrize("n_labels", [60, 200])
def test_shares_beat_counting_even_with_few_labels(n_labels, is_shifted, multilabel, none_is_rare):
    found = trials(n_labels, is_shifted=is_shifted, multilabel=multilabel)
    assert found.error < found.counting_error and found.coverage > 0.93


@pytest.mark.parametrize("is_shifted", [False, True])
def test_the_intervals_cover_where_few_labels_set_the_boost_of_rare_classes(is_shifted):
    assert trials(60, is_shifted=is_shifted).coverage > 0.93


def test_few_labels_widen_the_intervals_and_fade_the_correction(none_is_rare):
    found = trials(60, is_shifted=False)
    assert found.error < 0.8 * found.error_in_full and found.coverage > 0.93
    assert found.width > 2 * trials(1500, is_shifted=False).width


def test_little_is_lost_where_counting_has_no_bias():
    """With equal classes the model's errors cancel, so a correction can only add noise."""
    found = trials(60, is_shifted=False, usual=EQUAL)
    assert found.error < found.counting_error + 0.002
    assert found.error < 0.3 * found.error_in_full


def test_with_endless_labels_it_is_the_adjusted_count():
    rng = np.random.default_rng(0)
    labels = one_hot(rng.choice(3, 200_000), 3)
    probabilities = softmax(3 * noisy_margins(labels, rng), axis=1)
    means = np.array([probabilities[own].mean(axis=0) for own in labels.T])
    observed = np.array([0.5, 0.3, 0.2])
    quantifier = Quantifier(Evidence(probabilities, probabilities, labels, labels.sum(0)), False)
    found = quantifier.shares(10**7, observed, observed).share
    np.testing.assert_allclose(found, np.linalg.solve(means.T, observed), atol=1e-3)


def test_the_noise_is_the_weighted_sum_of_the_classes_covariances():
    rng = np.random.default_rng(0)
    labels = one_hot(rng.choice(3, 50), 3)
    probabilities = softmax(3 * noisy_margins(labels, rng), axis=1)
    evidence = Evidence(probabilities, probabilities, labels, labels.sum(axis=0))
    share, size = np.array([0.5, 0.3, 0.2]), 100

    expected, predicted = np.zeros((3, 3)), np.zeros(3)
    for own_share, is_own, membership in zip(share, labels.T, probabilities.T, strict=True):
        n = is_own.sum() + 1
        weight = own_share / size + own_share**2 / n
        expected += weight * np.cov(probabilities.T, aweights=membership, ddof=0)
        believed = np.average(probabilities, axis=0, weights=membership)
        predicted += own_share * (probabilities[is_own].sum(axis=0) + believed) / n
    expected += np.diag((predicted - share) ** 2 / (labels.sum(axis=0) + 1))
    found = quantification._Regression(evidence)._noise(size, share)
    np.testing.assert_allclose(found, expected, atol=1e-8)


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("size", [1, 1000])
def test_a_model_without_doubt_or_errors_keeps_its_counts(size, multilabel):
    labels = one_hot(np.arange(60) % 3, 3)
    evidence = Evidence(1.0 * labels, 1.0 * labels, labels, labels.sum(axis=0))
    counted = np.array([1.0, 0, 0])
    share, low, high = Quantifier(evidence, multilabel).shares(size, counted, counted)
    np.testing.assert_allclose(share, counted)
    assert (low <= share).all() and (share <= high).all()
