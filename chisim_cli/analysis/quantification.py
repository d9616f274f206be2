"""The share of each class in a batch that has no labels, corrected for the classifier's errors.

A batch's mean probabilities are a mixture of each class's mean probabilities, weighted by the
classes' shares. Solving that for the shares gives the probabilistic adjusted count (Bella et al.,
2010), which assumes that a class's texts stay alike while its share changes. Here it is solved as a
Bayesian linear regression, so the intervals widen where a class's mean is known from few labels.

With few labels, the noise of that correction can exceed the error that it removes. So the estimate
starts midway between two uncorrected ones, the counted labels and the mean probabilities, and moves
towards the corrected shares only as far as the evidence supports. The intervals always come from
the full correction.
"""

from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.intervals import Shares, Z
from chisim_cli.base.arrays import Array, Labels

FEWEST_HELD_OUT = 30  # with fewer held-out labels, a model's errors are not estimated
# One regression over all classes takes time in proportion to the cube of their number. Beyond this
# many, each class gets its own regression against the rest.
_MOST_JOINT = 1000

# The figures below were measured on held-out parts of the training sets of several corpora, among
# them R8, BANKING77 and the emotions, with 60 to 1,000 labels.

# Even a class that the model never gives may be present, so each share's prior standard deviation
# is at least this part of an equal share. At 0, the worst coverage falls from 91% to 87%.
_LEAST_PRIOR_DEVIATION = 0.25
# The prior standard deviation of the bias, in steps from the counted shares to the mean
# probabilities. At 0, the error is 0.6% larger, and without any limit 3%.
_USUAL_STEPS = 4


class Evidence(NamedTuple):
    """What training showed of a model's errors.

    `probabilities` and `labels` leave out the texts that were chosen for labelling, since those are
    the hardest and would overstate the errors.
    """

    typical: Array  # texts × classes: the probabilities of a sample of the model's archive
    probabilities: Array  # held-out texts × classes
    labels: Labels  # the true labels of the same texts
    n_labelled: Array  # how many held-out texts each class has, with the chosen ones

    def of_one_class(self, column: int) -> "Evidence":
        """Return the evidence for two classes: the texts without this class, and those with it."""
        with_it = self.n_labelled[column]
        return Evidence(
            _against_rest(self.typical[:, column]),
            _against_rest(self.probabilities[:, column]),
            _against_rest(self.labels[:, column].astype(int)) > 0,
            np.array([max(len(self.labels), self.n_labelled.max()) - with_it, with_it]),
        )


class Quantifier:
    """Estimates the classes' shares in any number of batches that one model has scored."""

    def __init__(self, evidence: Evidence, multilabel: bool, unknown_share: float = 0.0) -> None:
        """`unknown_share` is that of the documents of a kind of which the evidence has none."""
        self._unknown_share = unknown_share
        n_classes = len(evidence.n_labelled)
        self._is_joint = not multilabel and n_classes <= _MOST_JOINT
        parts = [evidence] if self._is_joint else map(evidence.of_one_class, range(n_classes))
        self._regressions = list(map(_Regression, parts))

    def shares(self, size: int, mean_probabilities: Array, counted: Array) -> Shares:
        """Return each class's share of a batch of `size` documents, with its interval.

        `counted` is the share of the documents to which the model gave each class.
        """
        return self._estimate(size, mean_probabilities, counted).widened(self._unknown_share)

    def _estimate(self, size: int, mean_probabilities: Array, counted: Array) -> Shares:
        if self._is_joint:
            return self._regressions[0].shares(size, mean_probabilities, counted)
        means = _against_rest(mean_probabilities)
        by_class = zip(self._regressions, means, _against_rest(counted), strict=True)
        found = np.array([regression.shares(size, *own) for regression, *own in by_class])
        with_the_class = found[:, :, 1]  # classes × (share, low, high)
        return Shares(*with_the_class.T)


class _Regression:
    """The estimator for classes that exclude each other, so that their shares sum to 1."""

    def __init__(self, evidence: Evidence) -> None:
        self._typical = typical = evidence.typical
        self._typical_mean = typical.mean(axis=0)
        self._typical_variance = typical.var(axis=0).sum()
        self._n_labelled = evidence.n_labelled

        # Row i of each matrix of means holds the mean probabilities of the texts of class i.
        # The believed means need no labels: they take the probabilities to be true, and count each
        # typical text towards each class by its probability.
        self._membership = typical / typical.sum(axis=0).clip(1e-12)
        self._believed_means = self._membership.T @ typical

        # That belief is biased wherever the probabilities are, so it must not outweigh labels. It
        # only stands in for the chosen texts, and for one more so that every class has a mean.
        n_observed = evidence.labels.sum(axis=0)
        n_believed = (evidence.n_labelled - n_observed).clip(0) + 1
        sums = evidence.labels.T @ evidence.probabilities
        sums = sums + n_believed[:, None] * self._believed_means
        self._means = sums / (n_observed + n_believed)[:, None]

    def shares(self, size: int, mean_probabilities: Array, counted: Array) -> Shares:
        """Do the work of `Quantifier.shares`."""
        uncorrected = (mean_probabilities + counted) / 2
        corrected, variance = self._posterior(size, mean_probabilities, uncorrected)
        noise = variance.sum()

        # Most of the bias lies along the line through the two uncorrected estimates. How far to go
        # along it is only one number, which even few labels can estimate, by a ridge regression.
        step = mean_probabilities - counted
        n_steps = (corrected - uncorrected) @ step / (step @ step + noise / _USUAL_STEPS**2)
        estimate = _as_shares(uncorrected + n_steps * step)

        # Let r² be the squared length of the rest of the correction. In a batch like the archive,
        # 1 − noise / r² of it is applied, as in James and Stein's estimator, so a rest that is
        # within its noise is dropped. Where the shares have plainly shifted, some correction is
        # due, and the part that is applied rises to r² / (r² + noise).
        rest = corrected - estimate
        square = rest @ rest + self._shift(size, mean_probabilities) * noise
        estimate = estimate + _part_above_noise(square, noise) * rest

        # A share is never known more finely than to one document.
        radius = Z * np.sqrt(variance + 1 / size**2)
        low = (corrected - radius).clip(0, estimate)
        high = (corrected + radius).clip(estimate, 1)
        return Shares(estimate, low, high)

    def _shift(self, size: int, mean_probabilities: Array) -> float:
        """Return how plainly the batch differs from the archive, from 0 up to 1.

        It is 0 while their mean probabilities are within `Z` standard errors of each other. Were it
        always 0, the error in shifted batches would be 4.3 ± 0.4% larger.
        """
        difference = mean_probabilities - self._typical_mean
        sampling_variance = self._typical_variance * (1 / size + 1 / len(self._typical))
        return _part_above_noise(difference @ difference, Z**2 * sampling_variance)

    def _posterior(
        self, size: int, mean_probabilities: Array, prior_mean: Array
    ) -> tuple[Array, Array]:
        """Return the fully corrected shares, and the variance of each."""
        # The prior is wide: an uncorrected share may be wrong by as much as its own size.
        variances = (prior_mean + _LEAST_PRIOR_DEVIATION / len(prior_mean)) ** 2
        # This is the covariance of independent shares, given that they sum to 1.
        prior = np.diag(variances) - np.outer(variances, variances) / variances.sum()

        means = self._means
        covariance_with_shares = means.T @ prior
        explained = covariance_with_shares @ means
        residual = mean_probabilities - prior_mean @ means
        # The noise depends on the shares, so a first round finds roughly what they are.
        # Without it, the worst setting's coverage is 79%.
        share = prior_mean
        for _ in range(2):
            gain = np.linalg.solve(explained + self._noise(size, share), covariance_with_shares).T
            share = _as_shares(prior_mean + gain @ residual)
        return share, np.diag(prior - gain @ covariance_with_shares).clip(1e-12)

    def _noise(self, size: int, share: Array) -> Array:
        """Return the covariance of a batch's mean probabilities around `share @ self._means`.

        Each class adds the covariance of its texts' probabilities twice: once since the batch holds
        only a sample of them, and once since their mean was estimated from a sample. That sample
        also leaves the size of the class's correction in doubt, by one part in the root of its
        labels. Without this term, the worst coverage on five corpora is 87% instead of 91%.
        """
        from_batch = share / size
        from_labels = share**2 / (self._n_labelled + 1)
        weights = from_batch + from_labels
        # This is Σ weight · (a class's covariance), without building a matrix for each class.
        second_moments = (self._typical.T * (self._membership @ weights)) @ self._typical
        scatter = second_moments - (self._believed_means.T * weights) @ self._believed_means
        correction = share @ self._means - share
        return scatter + np.diag(correction**2 / (self._n_labelled + 1) + 1e-9)


def _as_shares(values: Array) -> Array:
    """Return the values with negative ones set to 0, scaled to sum to 1."""
    values = values.clip(0)
    return values / values.sum()


def _part_above_noise(square: float, noise: float) -> float:
    """Return the part of a squared distance that a variance of `noise` does not account for."""
    return 1 - noise / square if square > noise else 0.0


def _against_rest(values: Array) -> Array:
    """Return two columns: 1 − `values`, and `values`."""
    return np.column_stack([1 - values, values])
