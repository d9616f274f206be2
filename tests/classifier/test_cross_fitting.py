import numpy as np
import pytest

from chisim_cli import Archive
from chisim_cli.analysis.design_based import Sample, ShareEstimate
from chisim_cli.analysis.gaussian_process import _NOISE, LeavingOut, corrected
from chisim_cli.base.arrays import label_matrix, one_hot
from chisim_cli.classifier.cross_fitting import cross_fitted, encoder_for, kernel_of
from chisim_cli.classifier.given_guesses import GivenGuesses
from tests.helpers import subjects


def predicted(texts, labels, labelled, guesses=None, multilabel=False):
    archive = Archive(texts)
    kernel = kernel_of(archive.distinct, None)
    return cross_fitted(kernel, archive.rows, labelled, labels[labelled], guesses, multilabel)[0]


def test_leaving_out_at_once_equals_fitting_without_those_texts():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(30, 4))
    kernel, labels, rows = points @ points.T, rng.random((30, 2)), np.arange(30)
    process = LeavingOut(kernel, labels, _NOISE)

    def without(*left_out):
        others = np.delete(rows, list(left_out))
        return corrected(np.zeros((30, 2)), kernel[:, others], others, labels[others])

    np.testing.assert_allclose(kernel @ process.weights, without())
    np.testing.assert_allclose(process.without_own(), [without(x)[x] for x in rows])
    both = [without(x, 29 - x)[x] for x in rows]
    np.testing.assert_allclose(process.without_both(rows, 29 - rows), both)


@pytest.mark.slow
def test_intervals_cover_where_texts_come_in_families_of_near_copies():
    rng = np.random.default_rng(0)
    family = np.arange(1000) // 20
    labels = one_hot(rng.integers(2, size=50)[family], 2)
    similarities = 0.6 * (family[:, None] == family) + 0.4 * np.eye(1000)
    held = []
    for _ in range(200):
        drawn = rng.choice(1000, 100, replace=False)
        found, dependence = cross_fitted(
            lambda a, b: similarities[np.ix_(a, b)],
            np.arange(1000),
            drawn,
            labels[drawn],
            None,
            False,
        )
        samples = [
            Sample(labels[drawn], found[drawn], np.full(100, 0.1), x) for x in (dependence, 0)
        ]
        intervals = [ShareEstimate(sample, found.mean(axis=0), 1).shares() for sample in samples]
        held.append([low[0] <= labels[:, 0].mean() <= high[0] for _, low, high in intervals])
    coverage, without_dependence = np.mean(held, axis=0)
    assert coverage > 0.92 and without_dependence < 0.88


@pytest.mark.parametrize("copies", [1, 3])
def test_labels_that_owe_nothing_to_the_texts_cannot_be_predicted(copies):
    texts, _ = subjects(100)
    labels = one_hot(np.random.default_rng(0).integers(2, size=300), 2).repeat(copies, axis=0)
    found = predicted(np.repeat(texts, copies).tolist(), labels, np.arange(300 * copies))
    assert np.corrcoef(found[:, 0], labels[:, 0])[0, 1] < 0.12


@pytest.mark.parametrize("multilabel", [False, True])
def test_it_learns_from_the_texts_in_any_blocks(multilabel, monkeypatch):
    texts, lists = subjects(60, mixed=60 * multilabel)
    labels, labelled = label_matrix(lists, ["bike", "bread", "sky"]), np.arange(0, len(texts), 3)
    found = predicted(texts, labels, labelled, multilabel=multilabel)
    assert ((found > 0.5) == labels).mean() > 0.97
    monkeypatch.setattr("chisim_cli.classifier.cross_fitting._BLOCK", 50)
    in_blocks = predicted(texts, labels, labelled, multilabel=multilabel)
    np.testing.assert_allclose(in_blocks, found, atol=2e-3)


def test_it_learns_from_guesses_and_from_their_confidence():
    texts, _ = subjects(200)
    rng = np.random.default_rng(0)
    truth, is_sure = rng.integers(2, size=600), rng.random(600) < 0.5
    guessed = np.where(is_sure, truth, rng.integers(2, size=600))
    guesses = GivenGuesses(one_hot(guessed, 2), 2.0 * is_sure - 1)
    found = predicted(texts, one_hot(truth, 2), np.arange(200), guesses)[np.arange(600), guessed]
    assert found[is_sure].mean() > 0.9 and found[~is_sure].mean() < 0.65


def test_a_large_archive_is_not_encoded(monkeypatch, auto):
    monkeypatch.setattr("chisim_cli.classifier.cross_fitting._MOST_ENCODED_WORDS", 100)
    assert encoder_for(Archive(subjects()[0]).distinct, "auto") is None
