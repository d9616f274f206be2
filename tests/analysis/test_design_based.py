import numpy as np
import pytest
from scipy import stats

from chisim_cli.analysis.design_based import Sample, ShareEstimate, weight_for_shares
from chisim_cli.base.arrays import one_hot


def archive(quality, size=5000, mix=(0.6, 0.3, 0.09, 0.01)):
    """Labels, and probabilities that are right to that degree and biased towards the last class."""
    rng = np.random.default_rng(0)
    labels = one_hot(rng.choice(len(mix), size, p=mix), len(mix))
    scores = np.exp(quality * labels + rng.normal(size=labels.shape) + (np.arange(len(mix)) > 0))
    return labels, scores / scores.sum(axis=1, keepdims=True)


def estimate(labels, probabilities, rows, weight=None):
    sample = Sample(labels[rows], probabilities[rows], np.full(len(rows), len(rows) / len(labels)))
    weight = weight_for_shares(sample) if weight is None else weight
    return ShareEstimate(sample, probabilities.mean(axis=0), weight)


@pytest.mark.slow
@pytest.mark.parametrize("quality", [1, 3])
def test_it_gives_what_ppi_py_gives(quality):
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    labels, probabilities = archive(quality, size=10**6, mix=(0.6, 0.4))
    share, low, high = np.array(estimate(labels, probabilities, np.arange(1000)).shares())[:, 1]
    arguments = labels[:1000, 1].astype(float), probabilities[:1000, 1], probabilities[1000:, 1]
    assert share == pytest.approx(ppi_mean_pointestimate(*arguments)[0], abs=5e-4)
    their_low, their_high = np.ravel(ppi_mean_ci(*arguments, alpha=0.05))
    assert (high - low) / (their_high - their_low) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("quality", "widest"), [(-2, 1.01), (0, 1.01), (5, 0.7)])
def test_intervals_cover_however_poor_the_model_is(quality, widest):
    labels, probabilities = archive(quality)
    truth, rng, found = labels.mean(axis=0), np.random.default_rng(1), []
    for _ in range(400):
        rows = rng.choice(len(labels), 200, replace=False)
        share, low, high = estimate(labels, probabilities, rows).shares()
        _, own_low, own_high = estimate(labels, probabilities, rows, weight=0).shares()
        found.append(
            [share - truth, (low <= truth) & (truth <= high), high - low, own_high - own_low]
        )
    bias, coverage, width, own_width = np.mean(found, axis=0)
    assert np.abs(bias).max() < 0.004 and 0.93 < coverage.mean() < 0.99
    assert width.sum() < widest * own_width.sum()


def test_without_a_model_it_is_wilsons_interval():
    labels, probabilities = archive(0, size=10**6, mix=(0.6, 0.4))
    _, low, high = estimate(labels, probabilities, np.arange(50), weight=0).shares()
    expected = stats.binomtest(int(labels[:50, 1].sum()), 50).proportion_ci(method="wilson")
    assert (low[1], high[1]) == pytest.approx(expected, abs=1e-4)


def test_the_labels_that_it_asks_for_give_that_width():
    labels, probabilities = archive(3)
    needed = estimate(labels, probabilities, np.arange(400)).labels_needed(0.02, len(labels))
    _, low, high = estimate(labels, probabilities, np.arange(needed)).shares()
    assert (high - low).max() / 2 == pytest.approx(0.02, abs=0.003)


def test_unequal_chances_take_more_labels_for_the_same_width():
    labels, _ = archive(0, size=400, mix=(0.5, 0.5))
    needed = []
    for chances in (np.full(400, 0.001), np.tile([0.0001, 0.001], 200)):
        found = ShareEstimate(Sample(labels, 0.0 * labels, chances), np.zeros(2), weight=0)
        needed.append(found.labels_needed(0.02, 10**7))
    assert needed[1] / needed[0] == pytest.approx(2 * 101 / 11**2, rel=0.05)  # Kish's factor


def test_a_sample_without_a_mistake_does_not_prove_the_model_perfect():
    labels, _ = archive(0, mix=(0.6, 0.4))
    probabilities = labels.astype(float)
    probabilities[-50:] = 1, 0  # its only mistakes, which the sample misses
    _, low, high = estimate(labels, probabilities, np.arange(100)).shares()
    assert (low <= labels.mean(axis=0)).all() and (labels.mean(axis=0) <= high).all()
    assert (high - low).max() < 0.04


def test_intervals_cover_a_class_that_lies_where_the_chances_are_lowest():
    rng = np.random.default_rng(0)
    chances = np.where(np.arange(5000) < 500, 0.04, 0.3)
    labels = (rng.random(5000) < np.where(chances < 0.1, 0.5, 0.01))[:, None]
    held = []
    for _ in range(2000):
        rows = np.flatnonzero(rng.random(5000) < chances)
        sample = Sample(labels[rows], np.zeros((len(rows), 1)), chances[rows])
        _, low, high = ShareEstimate(sample, np.zeros(1), weight=0).shares()
        held.append(low <= labels.mean() <= high)
    assert np.mean(held) > 0.92


def test_a_group_in_which_the_predictions_fail_is_estimated_without_them():
    labels, _ = archive(0, mix=(0.5, 0.5))
    rng = np.random.default_rng(1)
    coin_tosses = one_hot(rng.integers(2, size=len(labels)), 2).astype(float)
    held = []
    for _ in range(1000):
        rows = rng.choice(len(labels), 60, replace=False)
        _, low, high = estimate(labels, coin_tosses, rows, weight=1).shares()
        held.append(low[0] <= labels[:, 0].mean() <= high[0])
    assert np.mean(held) > 0.93
