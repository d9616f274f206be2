"""The one estimator behind shares, differences and regressions, from a random labelled sample.

Each document of the archive gets the value

    expected + drawn · (label − expected) / chance

whose mean over all possible draws is its label, however poor the expectation is. A share, a
difference and a regression's estimating equation are all linear in the labels, so each can take
those values in the labels' place. This is design-based supervised learning (Egami, Hinck, Stewart
and Wei, 2023). With equal chances it is prediction-powered inference (Angelopoulos, Duchi and
Zrnic, 2023).

A document's *expected* label is what the sample's own regression says of it, plus the part of its
prediction that the regression does not explain. A share is a regression on a constant.

Throughout, `terms` is documents × the regression's terms, of which the first is that constant.
"""

from typing import NamedTuple

import numpy as np
import scipy  # which loads its parts when they are first used

from chisim_cli.analysis.intervals import Shares, Z, effective_size, lowest_share, plain_shares
from chisim_cli.base.arrays import Array, Labels, reciprocal, sigmoid

# A sample in which the prediction makes no mistake does not prove that it never makes one. So the
# variance counts this many more, as in Agresti and Min's interval (2005) for paired answers.
UNSEEN_MISTAKES = 0.5
_MOST_STEPS = 60  # of Newton's method, which needs about ten, or thirty beside a far outlier


class SeparationError(ArithmeticError):
    """A logistic regression has no finite coefficients. `drift` is where they are heading."""

    def __init__(self, drift: Array) -> None:
        super().__init__("the terms separate the labels")
        self.drift = drift


class Sample(NamedTuple):
    """The documents that were drawn at random and labelled."""

    labels: Labels  # documents × classes
    predictions: Array  # documents × classes: probabilities that owe nothing to the label
    chances: Array  # each document's probability of having been drawn
    # Where the predictions learned from these labels, the residuals' covariances add this share to
    # their variance. It is large only if many documents have a single near-copy in the sample.
    dependence: float = 0.0


def chances_within(chances: Array, size: int) -> Array:
    """Return a sample's chances, scaled so that it stands for exactly `size` documents."""
    return (chances * (1 / chances).sum() / size).clip(max=1)


def weights_for_terms(sample: Sample, terms: Array) -> Array:
    """Return for each term the weight of the predictions, from 0 to 1, that makes it vary least.

    With 0 the estimate is the sample's own, so useless predictions cost nothing. All classes get
    the same weight, so that shares which sum to 1 still do.
    """
    of_labels = Correction(sample, terms, weight=0)
    of_predictions = Correction(sample._replace(labels=sample.predictions), terms, weight=0)
    together = of_labels.covariance(of_predictions).sum(axis=1)
    spread = of_predictions.covariance(of_predictions).sum(axis=1)
    return (together * reciprocal(spread)).clip(0, 1)


def weight_for_shares(sample: Sample) -> float:
    """Return the weight of the predictions that makes the shares vary least."""
    return float(weights_for_terms(sample, np.ones((len(sample.labels), 1)))[0])


class Correction:
    """What a sample shows of the archive's labels, and how far its luck can move an estimate.

    A logistic correction is for a sample of one class.
    """

    def __init__(self, sample: Sample, terms: Array, weight: float, logistic: bool = False) -> None:
        self._weight = weight
        self._logistic = logistic
        self._range = terms.min(axis=0), terms.max(axis=0)
        stands_for = 1 / sample.chances
        self._of_labels = fit(terms, sample.labels, stands_for, logistic)
        self._of_predictions = np.zeros_like(self._of_labels)
        if weight:
            self._of_predictions = fit(terms, sample.predictions, stands_for, logistic)
        residuals: Array = sample.labels - self.expected(terms, sample.predictions)

        weighted = stands_for * slopes(terms @ self._of_labels, logistic)
        per_document = terms @ np.linalg.inv((terms.T * weighted) @ terms)
        # Documents × terms: how far each coefficient moves if that document's label goes up by 1.
        self.sensitivity = stands_for[:, None] * per_document
        # A fit leans towards its own documents, so their residuals are too small by this share.
        # A document that was sure to be drawn brings no luck, and so needs no allowance.
        left_to_luck = 1 - sample.chances
        leverage = weighted * (per_document * terms).sum(axis=1)
        dependence = weight**2 * sample.dependence
        factors = (1 + dependence * left_to_luck) / (1 - leverage * left_to_luck)
        self.enlarged_residuals = residuals * np.sqrt(factors)[:, None]
        # Documents × terms: what a squared residual of 1 adds to each coefficient's variance.
        self._risks = left_to_luck[:, None] * self.sensitivity**2

    def expected(self, terms: Array, predictions: Array) -> Array:
        """Return the expected labels of any documents, as documents × classes."""
        # The sample says nothing of values beyond its own, so its line does not continue there.
        terms = terms.clip(*self._range)
        explained = response(terms @ self._of_predictions, self._logistic)
        of_sample = response(terms @ self._of_labels, self._logistic)
        return of_sample + self._weight * (predictions - explained)

    def covariance(self, other: "Correction") -> Array:
        """Return terms × classes: how two corrections of one sample vary together over draws."""
        return self._risks.T @ (self.enlarged_residuals * other.enlarged_residuals)

    def mean_squared_residuals(self) -> Array:
        """Return one for each class. A document counts by what it adds to a share's variance."""
        return np.average(self.enlarged_residuals**2, axis=0, weights=self._risks[:, 0] + 1e-30)

    def unseen_variance(self) -> Array:
        """Return what the mistakes that the sample has missed add to each term's variance."""
        return UNSEEN_MISTAKES * self._risks.sum(axis=0) / self.n_deciding()

    def n_deciding(self) -> Array:
        """Return for each term how many labels of equal influence would decide it as these do."""
        squares = self.sensitivity**2
        return squares.sum(axis=0) ** 2 / (squares**2).sum(axis=0)


class ShareEstimate:
    """Each class's estimated share of an archive, and how precise that estimate is."""

    def __init__(
        self, sample: Sample, mean_predictions: Array, weight: float, unevenness: float = 1.0
    ) -> None:
        """Estimate the shares from a sample that is not empty.

        `mean_predictions` are those of the whole archive, with the sample in it. `unevenness` is
        the archive's mean chance times its mean inverse chance, which is 1 if all are equal.
        """
        self._n = n = len(sample.labels)
        constant = np.ones((n, 1))
        correction, alone = (Correction(sample, constant, own) for own in (weight, 0))
        # The weight was chosen for the whole archive, but in one group the predictions may do harm.
        harm = correction.mean_squared_residuals() - alone.mean_squared_residuals()
        if harm.sum() > UNSEEN_MISTAKES / n:
            correction, weight = alone, 0
        self.share = correction.expected(constant[:1], mean_predictions[None])[0].clip(0, 1)

        # By luck, a sample may lack the documents with the lowest chances. It then seems more even
        # than it is, so the archive's own unevenness sets a limit.
        of_sample = effective_size(1 / sample.chances)
        effective_n = min(of_sample, n / unevenness)
        unlabelled_share = np.average(1 - sample.chances, weights=sample.chances**-2)
        self._labels_for_one = n / effective_n  # unequal chances take more labels
        self._plain_size = effective_n / max(unlabelled_share, 1e-9)

        # With the predictions' help, one label is as informative as this many would be without.
        unseen = UNSEEN_MISTAKES / min(effective_n, correction.n_deciding()[0])
        of_labels = self.share * (1 - self.share) + unseen
        of_residuals = correction.mean_squared_residuals() + unseen
        # The residuals' variance is only an estimate, which Student's t allows for.
        allowance = (scipy.special.stdtrit(max(of_sample - 1, 1), 0.975) / Z) ** 2
        self._label_worth = of_labels / (allowance * of_residuals)
        if np.ptp(sample.chances) == 0:  # then the sample's own interval holds in any case
            self._label_worth = self._label_worth.clip(1, None if weight else 1)

    def shares(self) -> Shares:
        """Return the shares, with Wilson's intervals for a plain sample that is as precise."""
        total = self._plain_size * self._label_worth
        counts = self.share * total
        _, low, high = plain_shares(counts, total)
        # Wilson's interval is too narrow where up to three documents have the class, or lack it
        # (Brown, Cai and DasGupta, 2001), so an exact bound replaces that end.
        low = np.where(counts <= 3, np.minimum(low, lowest_share(counts, total)), low)
        others = total - counts
        high = np.where(others <= 3, np.maximum(high, 1 - lowest_share(others, total)), high)
        return Shares(self.share, low, high)

    def labels_needed(self, radius: float, size: int) -> int:
        """Return the size of a sample that gives an archive of `size` intervals within ± radius."""
        # A small sample may show a share of 0, which would seem to need no labels. So add two
        # documents that have the class and two that lack it.
        share = (self.share * self._n + 2) / (self._n + 4)
        variance = (share * (1 - share) / self._label_worth).max() * self._labels_for_one
        return int(np.ceil(1 / ((radius / Z) ** 2 / variance + 1 / size)))


def fit(terms: Array, outcomes: Array, weights: Array, logistic: bool) -> Array:
    """Return terms × classes: the coefficients of a weighted regression, by Newton's method.

    No library's logistic regression is used, since expected labels may lie outside 0 to 1.
    """
    coefficients = np.zeros((terms.shape[1], outcomes.shape[1]))
    for _ in range(_MOST_STEPS):
        linear = terms @ coefficients
        gradient = (terms.T * weights) @ _residuals(outcomes, linear, logistic)
        curvature = (terms.T * (weights * slopes(linear, logistic))) @ terms
        if logistic and _is_flat(curvature):
            break
        step = np.linalg.solve(curvature, gradient)
        coefficients += step
        if not logistic or np.abs(terms @ step).max() < 1e-8:
            return coefficients
    raise SeparationError(coefficients[:, 0])


def _is_flat(curvature: Array) -> bool:
    """Tell whether some direction has so little curvature that rounding would decide the step."""
    scales = reciprocal(np.sqrt(np.diag(curvature)))
    return bool(np.linalg.eigvalsh(curvature * scales * scales[:, None])[0] < 1e-12)


def _residuals(outcomes: Array, linear: Array, logistic: bool) -> Array:
    # Written so, a residual never rounds to 0, which would pass for a fit that has settled.
    if logistic:
        return outcomes * sigmoid(-linear) - (1 - outcomes) * sigmoid(linear)
    return outcomes - linear


def response(linear: Array, logistic: bool) -> Array:
    """Return the share that a regression gives for these values of its linear part."""
    return sigmoid(linear) if logistic else linear


def slopes(linear: Array, logistic: bool) -> Array:
    """Return for each document how fast `response` rises with the linear part."""
    return (sigmoid(linear) * sigmoid(-linear))[:, 0] if logistic else np.ones(len(linear))
