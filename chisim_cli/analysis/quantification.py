"""The share of each class in a batch that has no labels, corrected for the classifier's errors.

A batch's mean probabilities are the mix of each class's mean probabilities. Solving that for the
mix is the probabilistic adjusted count (Bella et al., 2010), which assumes that a class's texts
stay alike while its share moves. Here it is a Bayesian linear regression, so the interval widens,
and the correction fades, where a class's mean is known from few labels.
"""

from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.intervals import Shares, Z
from chisim_cli.base.arrays import Array, Labels

FEWEST_HELD_OUT = 30  # labelled texts, to correct by
_MOST_JOINT = 1000  # classes; more are each taken against the rest, since time goes by their cube
_PRIOR_LABELS = 30  # of a class, as which the model's own idea of its errors counts
# A held-out label shows the errors of a fold's model, which are only like those of the final one.
_HELD_OUT_WORTH = 0.75
_UNEXPLAINED = 0.2  # of a correction: its error, however many the labels


class Evidence(NamedTuple):
    """What training showed of a model's errors."""

    typical: Array  # texts × classes: the probabilities of a sample of its archive
    probabilities: Array  # the same of held-out texts, but not of those chosen for being hard
    labels: Labels  # of those
    n_labelled: Array  # each class's held-out labels, chosen ones too

    def of_one_class(self, column: int) -> "Evidence":
        """As two classes: without it, and with it."""
        with_it = self.n_labelled[column]
        return Evidence(
            _against_rest(self.typical[:, column]),
            _against_rest(self.probabilities[:, column]),
            _against_rest(self.labels[:, column].astype(int)) > 0,
            np.array([max(len(self.labels), self.n_labelled.max()) - with_it, with_it]),
        )


class Quantifier:
    """For one model, and any number of batches."""

    def __init__(self, evidence: Evidence, multilabel: bool) -> None:
        n_classes = len(evidence.n_labelled)
        self._is_joint = not multilabel and n_classes <= _MOST_JOINT
        parts = [evidence] if self._is_joint else map(evidence.of_one_class, range(n_classes))
        self._regressions = list(map(_Regression, parts))

    def shares(self, size: int, mean_probabilities: Array, counted: Array) -> Shares:
        """Among so many documents, of which the `counted` shares were given each label."""
        if self._is_joint:
            return self._regressions[0].shares(size, mean_probabilities, counted)
        means = _against_rest(mean_probabilities)
        by_class = zip(self._regressions, means, _against_rest(counted), strict=True)
        found = np.array([regression.shares(size, *own) for regression, *own in by_class])
        return Shares(*found[:, :, 1].T)


class _Regression:
    """For classes of which each document has one."""

    def __init__(self, evidence: Evidence) -> None:
        self._typical = typical = evidence.typical
        self._n_labelled = evidence.n_labelled
        # If the probabilities are true, they say which class each unlabelled text has.
        self._membership = typical / typical.sum(axis=0).clip(1e-12)
        self._believed_means = self._membership.T @ typical
        observed = evidence.labels.T @ evidence.probabilities
        sizes = evidence.labels.sum(axis=0)[:, None]
        # True classes × mean probabilities.
        self._means = (observed + _PRIOR_LABELS * self._believed_means) / (sizes + _PRIOR_LABELS)

    def shares(self, size: int, mean_probabilities: Array, counted: Array) -> Shares:
        uncorrected = (mean_probabilities + counted) / 2
        share = uncorrected
        for _ in range(2):  # the noise depends on the shares, so the first round only finds those
            share, variance = self._posterior(size, mean_probabilities, uncorrected, share)
        radius = Z * np.sqrt(variance + 1 / size**2)

        # Apply the correction as far as it stands out from its own noise.
        squared_change = ((share - uncorrected) ** 2).sum()
        applied = squared_change / (squared_change + variance.sum())
        estimate = uncorrected + applied * (share - uncorrected)
        return Shares(
            estimate, (share - radius).clip(0, estimate), (share + radius).clip(estimate, 1)
        )

    def _posterior(
        self, size: int, observed: Array, prior_mean: Array, guess: Array
    ) -> tuple[Array, Array]:
        """Each share's mean and variance. Before the batch is seen, it may be off by all of it."""
        means = self._means
        prior_variance = ((guess + prior_mean) / 2 + 0.25 / len(guess)) ** 2
        # Given that the shares sum to 1.
        prior = (
            np.diag(prior_variance)
            - np.outer(prior_variance, prior_variance) / prior_variance.sum()
        )
        gain = np.linalg.solve(
            means.T @ prior @ means + self._noise(size, guess), means.T @ prior
        ).T
        share = (prior_mean + gain @ (observed - prior_mean @ means)).clip(0)
        variance = np.diag(prior - gain @ means.T @ prior).clip(1e-12)
        return share / share.sum(), variance

    def _noise(self, size: int, share: Array) -> Array:
        """The covariance of a batch's mean probabilities around those that its shares predict."""
        from_batch = share / size
        from_labels = share**2 / (_HELD_OUT_WORTH * (self._n_labelled + 1))
        weights = from_batch + from_labels
        # Σ weight · (the covariance of a class's probabilities)
        second_moments = (self._typical.T * (self._membership @ weights)) @ self._typical
        scatter = second_moments - (self._believed_means.T * weights) @ self._believed_means
        unexplained = _UNEXPLAINED * (share @ self._means - share)
        return scatter + np.diag(unexplained**2 + 1e-9)


def _against_rest(values: Array) -> Array:
    return np.column_stack([1 - values, values])
