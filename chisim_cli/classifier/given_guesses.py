"""Correct the guesses that came with the texts, such as a column of an LLM's labels.

Such guesses are biased, and their confidence is seldom a probability. The texts that have both a
guess and a person's label show what a guess means, by a logistic regression:

    logit of class k = bias[k], and if k was guessed also + bonus + bonus[k] + slope · confidence

Its prior believes the guesses, so it needs no labels, and a few labels cannot upset it. The texts
that `label` chose have more wrong guesses than the others. So for them a *doubt* is taken from the
bonus, and they show only how the guesses are biased.
"""

from typing import NamedTuple

import numpy as np

from chisim_cli.base.arrays import Array, Labels, Rows, sigmoid, softmax

# Before any label is seen, a guess of middling confidence is right with these log-odds, or 82%.
_PRIOR_LOG_ODDS = 1.5
_PRIOR_SLOPE = 0.5  # and one standard deviation of confidence adds this much to them
_BONUS_VARIANCE = 4.0  # of the prior on the bonus and the doubt; that on any other is 1


class GivenGuesses(NamedTuple):
    """What a guesser said of the archive's texts. Each array has a row for each distinct text."""

    classes: Labels  # texts × classes; a text without a guess has none
    confidence: Array  # standardised by rank; 0 where it is unknown

    @property
    def rows(self) -> Rows:
        """Return the rows of the texts that have a guess."""
        return np.flatnonzero(self.classes.any(axis=1))

    def select(self, rows: Rows) -> "GivenGuesses":
        return GivenGuesses(self.classes[rows], self.confidence[rows])


def standardised_ranks(confidence: Array) -> Array:
    """Return the values' ranks with mean 0 and deviation 1, so that their scale does not matter.

    Equal values get the same rank, and a missing value (NaN) gets 0.
    """
    is_known = ~np.isnan(confidence)
    ranks = np.zeros(len(confidence))
    _, level_of, counts = np.unique(confidence[is_known], return_inverse=True, return_counts=True)
    if len(counts) > 1:
        known = (counts.cumsum() - counts / 2)[level_of]
        ranks[is_known] = (known - known.mean()) / known.std()
    return ranks


def probabilities_from(
    guesses: GivenGuesses,
    checked: GivenGuesses,
    labels: Labels,
    multilabel: bool,
    is_chosen: Array | bool = False,
) -> Array:
    """Return texts × classes: the probability of each class, given the text's guess.

    `checked` has the guesses for the texts that people have given the `labels`. `is_chosen` says
    which of those texts were chosen for labelling because their guess was in doubt.
    """
    from scipy.optimize import minimize

    n_classes = labels.shape[1]
    link = sigmoid if multilabel else softmax
    # The coefficients are the bonus, the slope, the doubt, each class's bonus, and each one's bias.
    prior = np.zeros(3 + 2 * n_classes)
    prior[:2] = _PRIOR_LOG_ODDS + np.log(n_classes - 1), _PRIOR_SLOPE
    if multilabel:  # each class is decided by itself, so one that was not guessed must be unlikely
        prior[3 + n_classes :] = -prior[0]
        prior[0] += _PRIOR_LOG_ODDS
    variances = np.ones(len(prior))
    variances[[0, 2]] = _BONUS_VARIANCE

    def terms(of: GivenGuesses, is_chosen: Array | bool) -> Array:
        ones = np.ones(len(of.confidence))
        return np.column_stack([ones, of.confidence, -ones * is_chosen])

    def logits(coefficients: Array, of: GivenGuesses, is_chosen: Array | bool) -> Array:
        own_bonus, bias = np.split(coefficients[3:], 2)
        return bias + of.classes * (own_bonus + (terms(of, is_chosen) @ coefficients[:3])[:, None])

    def loss_and_gradient(coefficients: Array) -> tuple[float, Array]:
        fitted = link(logits(coefficients, checked, is_chosen))
        likelihoods = np.where(labels, fitted, 1 - fitted) if multilabel else fitted[labels]
        errors = fitted * (1 if multilabel else labels.sum(axis=1, keepdims=True)) - labels
        of_guessed = errors * checked.classes
        of_terms = of_guessed.sum(axis=1) @ terms(checked, is_chosen)
        gradient = np.concatenate([of_terms, of_guessed.sum(axis=0), errors.sum(axis=0)])
        pull = (coefficients - prior) / variances
        loss = pull @ (coefficients - prior) / 2 - np.log(likelihoods.clip(1e-12)).sum()
        return loss, gradient + pull

    best = minimize(loss_and_gradient, prior, jac=True, method="L-BFGS-B", tol=1e-10)
    return link(logits(best.x, guesses, is_chosen=False))


def least_agreement(guessed: Labels, labels: Labels) -> float:
    """Return how far the guesses surely agree with the labels beyond chance, from 0 to 1.

    This is Cohen's kappa less its standard error, so that guesses which agree by luck count for
    little. One more agreement is added, so that it is 1 where there are no labels.
    """
    observed = (guessed & labels).sum()
    by_chance = guessed.sum(axis=0) @ labels.sum(axis=0) / max(len(labels), 1)
    most = (guessed.sum() + labels.sum()) / 2
    error = np.sqrt(len(labels)) / 2  # the largest that a binomial count can have
    return max(0.0, (observed - error - by_chance + 1) / (most - by_chance + 1))
