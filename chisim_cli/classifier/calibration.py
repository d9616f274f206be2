"""From margins to labels and probabilities, as learned on held-out documents."""

from dataclasses import dataclass

import numpy as np

from chisim_cli.base.arrays import (
    Array,
    Labels,
    Rows,
    one_hot,
    rows_summing_to_one,
    sigmoid,
    softmax,
)
from chisim_cli.files.documents.draws import CHOSEN, RANDOM

_USUAL_THRESHOLD = -0.2  # where held-out documents are too few to choose it
_USUAL_SLOPE = 3.0
_SLOPES = 0.01, 30.0  # the least and the most
_MOST_STEPS = 100
_THRESHOLDS = [n / 20 for n in range(-10, 5)]
_ENOUGH = 200  # held-out documents
_UNCHANGED = [1.0, 0.0]  # a line's slope and shift


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """With several labels a document, each has the sigmoid of slope · margin + shift.

    With one, they share softmax(slope · margins). That alone is too sure, so the best class's
    log-odds then go through `odds_line`.
    """

    slope: float
    shift: float
    odds_line: list[float]  # its slope and shift
    threshold: float | None  # with several labels, the margin above which one is given
    may_be_empty: bool = False  # whether it learned from documents to which no label applies
    is_learned: bool  # or else a guess, for want of held-out documents

    @property
    def multilabel(self) -> bool:
        return self.threshold is not None

    def chosen(self, margins: Array) -> Labels:
        """The labels to give. Unless it may give none, the best class is among them."""
        threshold = np.inf if self.threshold is None else self.threshold
        return _above(margins, threshold, self.may_be_empty)

    def probabilities(self, margins: Array) -> Array:
        """Documents × classes."""
        logits = self.slope * margins + self.shift
        if self.multilabel:
            return sigmoid(logits)
        second, first = np.partition(logits, -2, axis=1)[:, -2:].T
        slope, shift = self.odds_line
        corrected = first + (slope - 1) * _best_log_odds(logits) + shift
        still_the_best = second + 1e-3 * (first - second)
        best = logits.argmax(axis=1)
        logits[np.arange(len(logits)), best] = np.maximum(corrected, still_the_best)
        return softmax(logits)

    def confidence(self, probabilities: Array, chosen: Labels) -> Array:
        """The probability that each document has exactly the chosen labels."""
        if self.multilabel:
            return np.where(chosen, probabilities, 1 - probabilities).prod(axis=1)
        return probabilities.max(axis=1)


def fit_to_calibrate(drawn: Array, order: Array) -> Rows:
    """Of held-out texts. Beside random ones, the first chosen ones only fill up their number."""
    if RANDOM not in drawn:
        return np.arange(len(drawn))
    others = np.flatnonzero(drawn != CHOSEN)
    chosen = np.flatnonzero(drawn == CHOSEN)
    in_order = chosen[np.argsort(order[chosen], kind="stable")]
    return np.union1d(others, in_order[: max(0, _ENOUGH - len(others))])


def calibrate(
    margins: Array, labels: Labels, multilabel: bool, may_be_empty: bool = False
) -> Calibration:
    """From held-out documents' margins and true labels."""
    if not len(labels):
        threshold = _USUAL_THRESHOLD if multilabel else None
        return Calibration(
            slope=_USUAL_SLOPE,
            shift=0.0,
            odds_line=_UNCHANGED,
            threshold=threshold,
            may_be_empty=may_be_empty,
            is_learned=False,
        )
    # Platt's soft targets: few documents without an error don't prove certainty.
    doubt = 1 / (len(labels) + 2)
    targets = np.where(labels, 1 - doubt, doubt / max(labels.shape[1] - 1, 1))
    if multilabel:
        slope, shift = _logistic_line(margins, targets, [_SLOPES[0], -10], [_SLOPES[1], 10])
        threshold = _best_threshold(margins, labels, may_be_empty)
        return Calibration(
            slope=slope,
            shift=shift,
            odds_line=_UNCHANGED,
            threshold=threshold,
            may_be_empty=may_be_empty,
            is_learned=True,
        )
    targets = rows_summing_to_one(targets)  # a disputed text's labels share its one target
    slope = _softmax_slope(margins, targets)
    odds_line = _UNCHANGED
    if len(labels) >= _ENOUGH:
        is_right = targets[np.arange(len(labels)), margins.argmax(axis=1)]
        odds_line = _logistic_line(_best_log_odds(slope * margins), is_right, [0.1, -3], [3, 3])
    return Calibration(slope=slope, shift=0.0, odds_line=odds_line, threshold=None, is_learned=True)


def _softmax_slope(margins: Array, targets: Array) -> float:
    """The slope of highest likelihood, by bisection: the loss's derivative only rises."""
    wanted = (targets * margins).sum()
    low, high = _SLOPES
    while high - low > 1e-3:
        slope = (low + high) / 2
        if (softmax(slope * margins) * margins).sum() > wanted:
            high = slope
        else:
            low = slope
    return round((low + high) / 2, 3)


def _logistic_line(
    x: Array, targets: Array, lowest: list[float], highest: list[float]
) -> list[float]:
    """The slope and shift of a logistic regression, within bounds, by Newton's method."""
    terms = np.stack([x.ravel(), np.ones(x.size)])
    line = np.array(_UNCHANGED)
    for _ in range(_MOST_STEPS):
        fitted = sigmoid(line @ terms)
        gradient = terms @ (fitted - targets.ravel())
        curvature = (terms * (fitted * (1 - fitted))) @ terms.T + 1e-6 * np.eye(2)
        # A value that is pushed against its bound stays there, and the other moves alone.
        is_free = ~(((line <= lowest) & (gradient > 0)) | ((line >= highest) & (gradient < 0)))
        step = np.zeros(2)
        step[is_free] = np.linalg.solve(curvature[np.ix_(is_free, is_free)], gradient[is_free])
        largest = np.abs(step).max()
        line = (line - step / max(1, largest)).clip(lowest, highest)  # a long step would overshoot
        if largest < 1e-4:
            break
    return line.round(3).tolist()


def _best_log_odds(logits: Array) -> Array:
    """Of the best class against all others."""
    ordered = np.partition(logits, -2, axis=1)
    second, best = ordered[:, -2], ordered[:, -1]
    others = np.exp(ordered[:, :-1] - second[:, None]).sum(axis=1)
    return best - second - np.log(others)


def _above(margins: Array, threshold: float, may_be_empty: bool) -> Labels:
    if may_be_empty:
        return margins > threshold
    return (margins > threshold) | one_hot(margins.argmax(axis=1), margins.shape[1])


def _best_threshold(margins: Array, labels: Labels, may_be_empty: bool) -> float:
    """The one with the highest micro-F1."""
    if len(labels) < _ENOUGH:
        return _USUAL_THRESHOLD

    def micro_f1(threshold: float) -> float:
        given = _above(margins, threshold, may_be_empty)
        return 2 * (given & labels).sum() / max(given.sum() + labels.sum(), 1)

    return max(_THRESHOLDS, key=micro_f1)
