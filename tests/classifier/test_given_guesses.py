"""Learning from guesses that come with the texts, such as an LLM's labels."""

import numpy as np
import pytest
from scipy.optimize import minimize

from chisim_cli import TextClassifier
from chisim_cli.classifier.given_guesses import (
    GivenGuesses,
    least_agreement,
    probabilities_from,
    standardised_ranks,
)


def made_up(n, seed):
    """Return texts and labels. A few labels show only a few of each class's 150 words."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=n)
    texts = [
        " ".join(
            f"w{i}" for i in [*(3 * rng.integers(150, size=3) + x), *rng.integers(450, size=2)]
        )
        for x in labels
    ]
    return texts, labels


TEXTS, LABELS = made_up(900, seed=0)
NEW, TRUTH = made_up(600, seed=1)
FEW = [label if row < 60 else None for row, label in enumerate(LABELS)]
DRAWS = np.random.default_rng(2).random(len(LABELS))


def fitted(guesses, y=FEW, **more):
    return TextClassifier(spelling=0).fit(TEXTS, y, guesses=guesses, **more)


def test_biased_guesses_and_a_few_labels_beat_either_alone():
    biased = np.where(DRAWS < 0.55, 0, LABELS)
    both = fitted(biased)
    assert both.model_.provenance.n_guessed == len(TEXTS) - 60
    for alone in (fitted(None), fitted(biased, y=None)):
        assert both.score(NEW, TRUTH) > alone.score(NEW, TRUTH) + 0.08


@pytest.mark.parametrize("guesses", [(3 * DRAWS).astype(int), (LABELS + 1) % 3, 0 * LABELS])
def test_useless_guesses_cost_at_most_a_point(guesses):
    assert fitted(guesses).score(NEW, TRUTH) >= fitted(None).score(NEW, TRUTH) - 0.01


def test_labels_that_were_chosen_for_their_wrong_guess_do_not_discredit_the_others():
    guesses = np.where(DRAWS < 0.2, (LABELS + 1) % 3, LABELS)
    drawn = np.full(len(LABELS), "", object)
    drawn[np.flatnonzero(DRAWS < 0.2)[:30]] = "chosen"
    drawn[-15:] = "random"
    y = np.where(drawn == "", None, LABELS)
    assert (
        fitted(guesses, y, drawn=drawn).score(NEW, TRUTH) > fitted(None, y).score(NEW, TRUTH) + 0.05
    )


def test_useless_guesses_are_found_out_by_chosen_labels_if_there_are_no_others():
    drawn = ["chosen" if label is not None else "" for label in FEW]
    model = fitted((LABELS + 1) % 3, drawn=drawn)
    assert model.model_.provenance.n_guessed == 0
    assert model.score(NEW, TRUTH) >= fitted(None).score(NEW, TRUTH) - 0.01


def test_too_few_guesses_are_refused():
    with pytest.raises(ValueError, match="at least 10 texts need a guess"):
        TextClassifier().fit(TEXTS[:8], guesses=LABELS[:8])


def test_a_label_wins_over_the_guess_for_its_text():
    guesses = np.where(np.arange(len(LABELS)) < 5, (LABELS + 1) % 3, LABELS)
    assert fitted(guesses).predict(TEXTS[:5]).tolist() == LABELS[:5].tolist()


def test_a_guess_that_is_no_class_is_missing():
    model = fitted([9 if draw < 0.5 else x for draw, x in zip(DRAWS, LABELS, strict=True)])
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.model_.provenance.n_guessed == (DRAWS[60:] >= 0.5).sum()


def test_guesses_with_several_labels():
    lists = [["a", "b"] if label == 0 else ["b"] if label == 1 else ["c"] for label in LABELS]
    model = fitted(lists, y=[own if row < 40 else [] for row, own in enumerate(lists)])
    has_a = np.array(["a" in own for own in model.predict(NEW)])
    assert (has_a == (TRUTH == 0)).mean() > 0.8


@pytest.mark.parametrize("name", ["guesses", "guess_confidence"])
def test_every_text_needs_an_entry(name):
    arguments = {"guesses": LABELS, name: LABELS[1:]}
    with pytest.raises(ValueError, match=f"900 texts in all, but 899 of `{name}`"):
        fitted(**arguments)


def test_the_scale_of_the_confidence_does_not_matter():
    ranks = standardised_ranks(np.array([0.9, np.nan, 0.6, 0.9, 0.7]))
    np.testing.assert_allclose(ranks, standardised_ranks(np.array([99, np.nan, 1, 99, 2])))
    assert ranks[2] < ranks[4] < ranks[1] == 0 < ranks[0] == ranks[3]


def test_agreement_is_kappa_less_its_error():
    guessed, labels = (np.eye(2, dtype=bool)[x] for x in ([0, 0, 0, 1], [0, 0, 1, 1]))
    assert least_agreement(guessed, labels) == pytest.approx((3 - 1 - 2 + 1) / (4 - 2 + 1))
    assert least_agreement(guessed[:0], labels[:0]) == 1


def test_the_correction_is_the_regression_that_its_module_describes():
    guessed = np.where(DRAWS < 0.3, 0, LABELS)[:40]
    confidence = standardised_ranks(DRAWS[:40])

    is_chosen = np.arange(40) < 10

    def probabilities(values, is_chosen):
        (trust, slope, doubt), own_trust, bias = np.split(values, 3)
        logits = np.tile(bias, (40, 1))
        for row, guess in enumerate(guessed):
            logits[row, guess] += trust + own_trust[guess] + slope * confidence[row]
            logits[row, guess] -= doubt * is_chosen[row]
        return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)

    def loss(values):
        prior = (values[0] - 1.5 - np.log(2)) ** 2 / 4 + (values[1] - 0.5) ** 2
        prior += values[2] ** 2 / 4 + (values[3:] ** 2).sum()
        return prior / 2 - np.log(probabilities(values, is_chosen)[range(40), LABELS[:40]]).sum()

    guesses = GivenGuesses(np.eye(3, dtype=bool)[guessed], confidence)
    found = probabilities_from(
        guesses, guesses, np.eye(3, dtype=bool)[LABELS[:40]], False, is_chosen
    )
    expected = probabilities(minimize(loss, np.zeros(9)).x, np.zeros(40))
    np.testing.assert_allclose(found, expected, atol=1e-3)
