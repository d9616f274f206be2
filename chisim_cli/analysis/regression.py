"""Regress a class on an archive's columns, where only a random sample has labels.

The estimator is that of design_based.py. A coefficient is about the process behind the archive, so
its error has two parts: which documents that process made, and which of them were drawn. One
sandwich holds both. If every document has a label, it is the usual robust one.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import stats

from chisim_cli.analysis.design_based import (
    Correction,
    Sample,
    SeparationError,
    fit,
    response,
    slopes,
)
from chisim_cli.base.arrays import Array, Csr, Rows, reciprocal

FEWEST_LABELS = 5  # with fewer, a sample says next to nothing about a value of a column


class Coefficients(NamedTuple):
    """Each array has a value for each term."""

    estimate: Array
    se: Array
    low: Array  # the ends of the 95% interval
    high: Array
    p: Array  # two-sided, against a coefficient of 0


class _Fit(NamedTuple):
    """A regression with one weight of the predictions. Each array has a column for each term."""

    estimate: Array
    influence: Array  # how far each document moves it
    of_residuals: Array  # the part of that which comes from each answered document's residual
    shifts: Array  # how far down, and how far up, the missing answers could move it


@dataclass(frozen=True, kw_only=True)
class Regression:
    """The archive's columns and the record of its sample, which are the same for every class."""

    terms: Array  # documents × terms
    chances: Array  # each document's probability of having been drawn
    answered: Rows  # the documents that were drawn and labelled
    unanswered: Rows  # those that were drawn, but got no label
    # Those that were labelled outside the draw. They count as they are, and say nothing of others.
    certain: Rows = field(default_factory=lambda: np.arange(0))
    dependence: float = 0.0  # see `Sample`
    clusters: Array | None = None  # a number for each document; errors may be alike within one
    logistic: bool = False

    def coefficients(self, labels: Array, predictions: Array, weights: Array) -> Coefficients:
        """Regress one class. Raise a SeparationError if its log-odds have no finite coefficients.

        `labels` says for every document whether it is known to have the class, and `predictions`
        has its probability. `weights` come from `weights_for_terms`.
        """
        scales = np.abs(self.terms).max(axis=0)  # columns may be in units of any size
        alone, correction = self._fit(self.terms / scales, labels, predictions, weight=0)
        helped = alone
        # The predictions can correct a very small share to below 0, which has no log-odds. The
        # sample's own fit then stands.
        with suppress(SeparationError):
            if weights.any():
                helped, _ = self._fit(self.terms / scales, labels, predictions, weights.max())
        # Each term takes its own mix of the two fits, since the predictions may help only some.
        mix = weights / (weights.max() or 1)
        found = _Fit(*((1 - mix) * a + mix * b for a, b in zip(alone, helped, strict=True)))

        unseen = correction.unseen_variance()
        variance = self._sandwich(found.influence) + unseen
        # The draw's part of the variance is itself known from few labels (Satterthwaite, 1946).
        of_draw = (1 - self.chances[self.answered]) @ found.of_residuals**2 + unseen
        share_of_draw = of_draw * reciprocal(variance)
        with np.errstate(divide="ignore"):  # with every label, the freedom is infinite
            freedom = (correction.n_deciding() - 1).clip(1) / share_of_draw**2
        se = np.sqrt(variance)
        return _with_intervals(found.estimate / scales, se / scales, freedom, found.shifts / scales)

    def _fit(
        self, terms: Array, labels: Array, predictions: Array, weight: float
    ) -> tuple[_Fit, Correction]:
        answered = self.answered
        of_class = labels[answered, None], predictions[answered, None]
        sample = Sample(*of_class, self.chances[answered], self.dependence)
        correction = Correction(sample, terms[answered], weight, self.logistic)
        # The sample's weighted residuals sum to 0 along every term, so they add nothing here.
        expected = correction.expected(terms, predictions[:, None])
        expected[self.certain] = labels[self.certain, None]
        estimate = fit(terms, expected, np.ones(len(terms)), self.logistic)

        linear = terms @ estimate
        per_document = terms @ np.linalg.inv((terms.T * slopes(linear, self.logistic)) @ terms)
        of_residuals = correction.sensitivity * correction.enlarged_residuals
        influence = per_document * (expected - response(linear, self.logistic))
        influence[answered] += of_residuals
        shifts = self._shifts_by_unanswered(per_document, expected)
        return _Fit(estimate[:, 0], influence, of_residuals, shifts), correction

    def _sandwich(self, influence: Array) -> Array:
        """Return each term's variance, from how far each document moves it.

        The factors for a small archive are those of statsmodels' `HC1` and `cluster`.
        """
        n, n_terms = influence.shape
        if self.clusters is None:
            return (influence**2).sum(axis=0) * (1 if self.logistic else n / (n - n_terms))
        _, numbers = np.unique(self.clusters, return_inverse=True)
        sums = Csr((np.ones(n), (numbers, np.arange(n)))) @ influence
        return (sums**2).sum(axis=0) * len(sums) / (len(sums) - 1) * (n - 1) / (n - n_terms)

    def _shifts_by_unanswered(self, per_document: Array, expected: Array) -> Array:
        """Return how far down and up the missing answers could move each coefficient."""
        rows = self.unanswered
        sensitivity = per_document[rows] / self.chances[rows, None]
        guessed = expected[rows].clip(0, 1)
        either_answer = np.array([-guessed * sensitivity, (1 - guessed) * sensitivity])
        return np.array([either_answer.min(axis=0), either_answer.max(axis=0)]).sum(axis=1)


def _with_intervals(estimate: Array, se: Array, freedom: Array, shifts: Array) -> Coefficients:
    radius = stats.t.ppf(0.975, freedom) * se
    lowest, highest = estimate + shifts
    nearest_to_zero = np.clip(0, lowest, highest)
    with np.errstate(divide="ignore", invalid="ignore"):
        p = 2 * stats.t.sf(np.abs(nearest_to_zero) / se, freedom)
    return Coefficients(estimate, se, lowest - radius, highest + radius, np.nan_to_num(p, nan=1))
