"""The regression from a sample, against other programs and against its equations."""

import numpy as np
import pytest
from scipy.special import expit

from chisim_cli.analysis.design_based import (
    UNSEEN_MISTAKES,
    Sample,
    SeparationError,
    ShareEstimate,
    fit,
    weights_for_terms,
)
from chisim_cli.analysis.regression import Regression

BOTH_KINDS = pytest.mark.parametrize("logistic", [False, True], ids=["linear", "logistic"])


def archive(size, seed=0, quality=2.0):
    """Terms, labels, and predictions whose errors go with the first column."""
    rng = np.random.default_rng(seed)
    terms = np.column_stack([np.ones(size), rng.random(size) < 0.3, rng.normal(size=size)])
    labels = rng.random(size) < expit(terms @ [-0.5, 0.8, 0.4])
    predictions = expit(quality * (labels - 0.5) - 0.7 * terms[:, 1] + rng.normal(size=size))
    return terms, labels, predictions


def regress(terms, labels, predictions, rows, chances=None, weight=None, **options):
    chances = np.full(len(labels), len(rows) / len(labels)) if chances is None else chances
    if weight is None:
        sample = Sample(labels[rows, None], predictions[rows, None], chances[rows])
        weight = weights_for_terms(sample, terms[rows])
    options = {"unanswered": rows[:0], **options}
    regression = Regression(terms=terms, chances=chances, answered=rows, **options)
    return regression.coefficients(labels, predictions, weight * np.ones(terms.shape[1]))


@pytest.mark.slow
@BOTH_KINDS
@pytest.mark.parametrize("clusters", [None, np.arange(300) % 40], ids=["robust", "clustered"])
def test_with_every_row_labelled_it_gives_what_statsmodels_gives(logistic, clusters):
    from statsmodels.api import OLS, Logit

    terms, labels, predictions = archive(300)
    terms[:, 2] = 5 * terms[:, 2] + 2000  # as years are
    ours = regress(terms, labels, predictions, np.arange(300), logistic=logistic, clusters=clusters)
    errors = {"cov_type": "HC1"}
    if clusters is not None:
        errors = {"cov_type": "cluster", "cov_kwds": {"groups": clusters}}
    if logistic:
        theirs = Logit(1.0 * labels, terms).fit(disp=False, **errors)
    else:
        theirs = OLS(1.0 * labels, terms).fit(**errors)
    expected = [theirs.params, theirs.bse, *theirs.conf_int().T, theirs.pvalues]
    np.testing.assert_allclose(ours, expected, rtol=1e-5)


@pytest.mark.slow
@BOTH_KINDS
def test_with_equal_chances_it_gives_what_ppi_py_gives(logistic):
    from ppi_py import ppi_logistic_ci, ppi_ols_ci

    terms, _, _ = archive(30_000)
    rng = np.random.default_rng(1)
    predictions = expit(terms @ [-0.5, 0.8, 0.4] + 2 * rng.normal(size=30_000))
    labels = rng.random(30_000) < predictions
    ours = regress(terms, labels, predictions, np.arange(1000), weight=1, logistic=logistic)
    known = terms[:1000], 1.0 * labels[:1000], predictions[:1000]
    interval = ppi_logistic_ci if logistic else ppi_ols_ci
    low, high = interval(*known, terms[1000:], predictions[1000:], alpha=0.05, lam=1)
    # Theirs takes the unlabelled rows for a second sample, so the two agree only closely.
    assert (np.abs(ours.estimate - (low + high) / 2) < 0.15 * ours.se).all()
    np.testing.assert_allclose(ours.high - ours.low, high - low, rtol=0.06)


def test_it_follows_its_equations_with_unequal_chances():
    terms, labels, predictions = archive(400)
    terms[:2, 2] = -9, 9  # so that the sample spans the column
    chances = np.where(terms[:, 1], 0.6, 0.2)
    is_drawn = np.random.default_rng(1).random(400) < chances
    is_drawn[:2] = True
    x, w = terms[is_drawn], 1 / chances[is_drawn]
    inverse = np.linalg.inv(x.T @ np.diag(w) @ x)
    expected = 0.7 * predictions + terms @ inverse @ x.T @ (
        w * (labels - 0.7 * predictions)[is_drawn]
    )
    values = expected + is_drawn * (labels - expected) / chances
    estimate = np.linalg.lstsq(terms, values)[0]

    variance, unseen, squares = np.zeros(3), np.zeros(3), []
    for row, own in enumerate(terms):
        influence = np.linalg.solve(terms.T @ terms, own) * (expected[row] - own @ estimate)
        if is_drawn[row]:
            moves = inverse @ own / chances[row]
            leverage = own @ moves * (1 - chances[row])
            influence += moves * (labels[row] - expected[row]) / np.sqrt(1 - leverage)
            unseen += UNSEEN_MISTAKES * (1 - chances[row]) * moves**2
            squares.append(moves**2)
        variance += influence**2 * 400 / 397
    variance += unseen * np.sum(np.square(squares), axis=0) / np.sum(squares, axis=0) ** 2

    found = regress(terms, labels, predictions, np.flatnonzero(is_drawn), chances, weight=0.7)
    np.testing.assert_allclose([found.estimate, found.se], [estimate, np.sqrt(variance)])


def test_a_difference_is_that_of_the_two_shares():
    terms, labels, predictions = archive(2000)
    rows, shares = np.arange(200), []
    for is_member in (terms[:, 1] == 0, terms[:, 1] == 1):
        own = rows[is_member[rows]]
        sample = Sample(labels[own, None], predictions[own, None], np.full(len(own), 0.1))
        shares += ShareEstimate(sample, predictions[is_member, None].mean(0), 0.8).share.tolist()
    found = regress(terms[:, :2], labels, predictions, rows, weight=0.8)
    np.testing.assert_allclose(found.estimate, [shares[0], shares[1] - shares[0]])


@BOTH_KINDS
def test_predictions_that_mislead_leave_the_samples_own_coefficients(logistic):
    terms, labels, predictions = archive(2000, quality=-2)
    terms, rows = terms[:, :2], np.arange(200)
    alone = regress(terms[rows], labels[rows], predictions[rows], rows, logistic=logistic)
    found = regress(terms, labels, predictions, rows, logistic=logistic)
    np.testing.assert_allclose(found.estimate, alone.estimate)
    np.testing.assert_allclose(found.se, alone.se, rtol=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("is_clustered", [False, True])
def test_intervals_cover_where_regressing_on_the_predictions_does_not(is_clustered):
    def drawn_archive(seed, size):
        terms, labels, predictions = archive(size, seed)
        rows = np.arange(size) // 20 if is_clustered else np.arange(size)  # an author repeats
        return terms[rows], labels[rows], predictions[rows], rows

    terms, labels, _ = archive(10**6)
    truth = np.linalg.lstsq(terms, labels)[0][1]
    held = []
    for seed in range(1, 401):
        terms, labels, predictions, clusters = drawn_archive(seed, 2000)
        chances = np.where(terms[:, 1], 0.3, 0.1)
        rows = np.flatnonzero(np.random.default_rng([1, seed]).random(2000) < chances)
        clusters = clusters if is_clustered else None
        ours = regress(terms, labels, predictions, rows, chances, clusters=clusters)
        naive = regress(terms, predictions > 0.5, predictions, np.arange(2000), clusters=clusters)
        held.append([own.low[1] <= truth <= own.high[1] for own in (ours, naive)])
    coverage, naive_coverage = np.mean(held, axis=0)
    assert 0.92 < coverage < 0.98 and naive_coverage < 0.7


def test_predictions_that_help_one_group_cost_the_other_nothing():
    terms, labels, predictions = archive(4000, quality=4)
    is_second = terms[:, 1] == 1
    predictions[~is_second] = np.random.default_rng(1).random((~is_second).sum())
    terms, rows = terms[:, :2], np.arange(400)
    found, alone = (regress(terms, labels, predictions, rows, weight=x) for x in (None, 0))
    assert found.se[0] < 1.001 * alone.se[0] and found.se[1] < 0.9 * alone.se[1]


def test_the_interval_holds_whatever_the_unanswered_rows_are():
    terms, labels, predictions = archive(2000)
    terms, drawn = terms[:, :2], np.arange(300)
    chances = np.full(2000, 0.15)
    found = regress(terms, labels, predictions, drawn[:270], chances, unanswered=drawn[270:])
    for side in (0, 1):
        labels[270:300] = terms[270:300, 1] == side
        whole = regress(terms, labels, predictions, drawn)
        assert found.low[1] < whole.low[1] + 0.01 and whole.high[1] - 0.01 < found.high[1]
    assert found.low[1] < 0 and found.p[1] > 0.05


def test_a_line_is_not_continued_to_values_that_the_sample_lacks():
    terms, labels, predictions = archive(2000)
    terms[-1, 2] = 1e6
    truth = np.linalg.lstsq(terms, labels)[0]
    found = regress(terms, labels, predictions, np.arange(200))
    assert abs(found.estimate[2] - truth[2]) < 1e-5


def test_a_share_that_the_predictions_correct_to_below_zero_keeps_the_samples_log_odds():
    terms, labels, _ = archive(2000)
    terms, rows = terms[:, :2], np.arange(200)
    predictions = np.where(np.arange(2000) < 200, 0.9, 0.01)
    predictions[:200] += 0.05 * labels[:200]
    found, alone = (
        regress(terms, labels, predictions, rows, weight=x, logistic=True) for x in (1, 0)
    )
    np.testing.assert_allclose(found, alone)


def test_separation_names_its_term():
    terms, labels, predictions = archive(2000)
    labels[terms[:, 1] == 1] = False
    with pytest.raises(SeparationError) as error:
        regress(terms, labels, predictions, np.arange(200), logistic=True)
    assert np.abs(error.value.drift).argmax() == 1


def test_rounding_never_hides_separation_at_the_level_of_the_intercept():
    rng = np.random.default_rng(0)
    for _ in range(300):
        is_second = rng.random(200) < 0.7
        labels = is_second & (rng.random(200) < 0.2)
        terms, weights = np.column_stack([np.ones(200), is_second]), rng.choice([3.8, 50.2], 200)
        with pytest.raises(SeparationError):
            fit(terms, labels[:, None], weights, logistic=True)
