"""From margins to labels and probabilities, as learned on held-out documents."""

from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array, Labels
from chisim_cli.label_matrices import one_hot

_USUAL_THRESHOLD = -0.2  # where held-out documents are too few to choose it
_USUAL_SLOPE = 3.0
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
    is_learned: bool  # or else a guess, for want of held-out documents

    @property
    def multilabel(self) -> bool:
        return self.threshold is not None

    def chosen(self, margins: Array) -> Labels:
        """The labels to give. The best class is always among them."""
        return _above(margins, np.inf if self.threshold is None else self.threshold)

    def probabilities(self, margins: Array) -> Array:
        """Documents × classes."""
        logits = self.slope * margins + self.shift
        if self.multilabel:
            return np.exp(-np.logaddexp(0, -logits))
        second, first = np.sort(logits)[:, -2:].T
        slope, shift = self.odds_line
        corrected = first + (slope - 1) * _best_log_odds(logits) + shift
        still_the_best = second + 1e-3 * (first - second)
        best = logits.argmax(axis=1)
        logits[np.arange(len(logits)), best] = np.maximum(corrected, still_the_best)
        return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))

    def confidence(self, probabilities: Array, chosen: Labels) -> Array:
        """The probability that each document has exactly the chosen labels."""
        if self.multilabel:
            return np.where(chosen, probabilities, 1 - probabilities).prod(axis=1)
        return probabilities.max(axis=1)


def calibrate(margins: Array, labels: Labels, multilabel: bool) -> Calibration:
    """From held-out documents' margins and true labels."""
    if not len(labels):
        threshold = _USUAL_THRESHOLD if multilabel else None
        return Calibration(
            slope=_USUAL_SLOPE,
            shift=0.0,
            odds_line=_UNCHANGED,
            threshold=threshold,
            is_learned=False,
        )
    # Platt's soft targets: few documents without an error don't prove certainty.
    doubt = 1 / (len(labels) + 2)
    targets = np.where(labels, 1 - doubt, doubt / max(labels.shape[1] - 1, 1))
    if not multilabel:  # a disputed text has several, which share its one target
        targets /= targets.sum(axis=1, keepdims=True)
    slope, shift = _margin_line(margins, targets, multilabel)
    if multilabel:
        threshold = _best_threshold(margins, labels)
        return Calibration(
            slope=slope, shift=shift, odds_line=_UNCHANGED, threshold=threshold, is_learned=True
        )
    odds_line = _odds_line(slope * margins, targets)
    return Calibration(
        slope=slope, shift=shift, odds_line=odds_line, threshold=None, is_learned=True
    )


def _margin_line(margins: Array, targets: Array, multilabel: bool) -> list[float]:
    """The slope and shift of highest likelihood. A softmax has no use for a shift."""
    from scipy.optimize import minimize

    def loss(line: Array) -> float:
        logits = line[0] * margins + line[1]
        scale = np.logaddexp(0, logits) if multilabel else np.logaddexp.reduce(logits, axis=1)
        return (scale.sum() - (targets * logits).sum()) / len(logits)

    shifts = (-10, 10) if multilabel else (0, 0)
    return minimize(loss, [_USUAL_SLOPE, 0.0], bounds=[(0.01, 30), shifts]).x.round(3).tolist()


def _odds_line(logits: Array, targets: Array) -> list[float]:
    """A logistic regression of whether the best class is right on its log-odds."""
    from scipy.optimize import minimize

    if len(logits) < _ENOUGH:
        return _UNCHANGED
    log_odds = _best_log_odds(logits)
    is_right = targets[np.arange(len(logits)), logits.argmax(axis=1)]

    def loss(line: Array) -> float:
        corrected = line[0] * log_odds + line[1]
        return (np.logaddexp(0, corrected) - is_right * corrected).mean()

    return minimize(loss, _UNCHANGED, bounds=[(0.1, 3), (-3, 3)]).x.round(3).tolist()


def _best_log_odds(logits: Array) -> Array:
    ordered = np.sort(logits)
    return ordered[:, -1] - np.logaddexp.reduce(ordered[:, :-1], axis=1)


def _above(margins: Array, threshold: float) -> Labels:
    return (margins > threshold) | one_hot(margins.argmax(axis=1), margins.shape[1])


def _best_threshold(margins: Array, labels: Labels) -> float:
    """The one with the highest micro-F1."""
    if len(labels) < _ENOUGH:
        return _USUAL_THRESHOLD

    def micro_f1(threshold: float) -> float:
        given = _above(margins, threshold)
        return 2 * (given & labels).sum() / (given.sum() + labels.sum())

    return max(_THRESHOLDS, key=micro_f1)
