"""Turn margins into labels and probabilities, by rules that are learned on held-out documents.

Only the learning needs SciPy's optimisers. They are imported there, to keep `predict` quick.
"""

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

# The threshold where too few documents are held out to learn one. With 150 labelled documents of
# ModApte and of Ohsumed, it gains 0.45 ± 0.06 points of micro-F1 over a threshold of 0.
_USUAL_THRESHOLD = -0.2
# The thresholds to try, from −0.5 to 0.2. With 1,000 such documents, that gains another 1.6 ± 0.8.
_THRESHOLDS = [n / 20 for n in range(-10, 5)]
# The slope where no document is held out. The confidence then has a log loss of 0.55, against 1.23
# with a slope of 1, and 0.38 after calibration.
_USUAL_SLOPE = 3.0
_ENOUGH = 200  # with fewer held-out documents, neither a threshold nor an odds line is learned

# The lowest and highest values that may be learned. They keep the fit finite and the slopes
# positive, even if the held-out documents are all right or all wrong.
_SLOPES = (0.01, 30.0)
_SHIFTS = (-10.0, 10.0)
_ODDS_SLOPES = (0.1, 3.0)
_ODDS_SHIFTS = (-3.0, 3.0)

_UNCHANGED = [1.0, 0.0]  # the slope and shift of a line that changes nothing


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """The rules that turn a document's margins into labels and probabilities.

    If a document may have several labels, each has the probability sigmoid(slope · margin + shift).
    If it has one, the probabilities are softmax(slope · margins), after which the log-odds of the
    best class are corrected by `odds_line`.
    """

    slope: float
    shift: float
    odds_line: list[float]  # a slope and a shift
    threshold: float | None  # a label is given above this margin; None with one label a document
    may_be_empty: bool = False  # whether it learned from documents to which no label applies
    is_learned: bool  # false if no document was held out, so that these are only the usual values

    @property
    def multilabel(self) -> bool:
        return self.threshold is not None

    def predicted(self, margins: Array) -> Labels:
        """Return the labels to give. Unless `may_be_empty`, they include the best class."""
        threshold = np.inf if self.threshold is None else self.threshold
        return _above(margins, threshold, self.may_be_empty)

    def probabilities(self, margins: Array) -> Array:
        """Return the probabilities, as documents × classes."""
        logits = self.slope * margins + self.shift
        if self.multilabel:
            return sigmoid(logits)
        second, first = np.partition(logits, -2, axis=1)[:, -2:].T
        slope, shift = self.odds_line
        corrected = first + (slope - 1) * _best_log_odds(logits) + shift
        # The correction must not put the best class behind the second.
        still_the_best = second + 1e-3 * (first - second)
        best = logits.argmax(axis=1)
        logits[np.arange(len(logits)), best] = np.maximum(corrected, still_the_best)
        return softmax(logits)

    def confidence(self, probabilities: Array, predicted: Labels) -> Array:
        """Return the probability that each document has exactly the predicted labels."""
        if self.multilabel:
            return np.where(predicted, probabilities, 1 - probabilities).prod(axis=1)
        return probabilities.max(axis=1)


def calibrate(
    margins: Array, labels: Labels, multilabel: bool, may_be_empty: bool = False
) -> Calibration:
    """Learn a calibration from margins and true labels, both held-out documents × classes."""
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
    # The targets are softened as in Platt scaling, since a few documents without an error do not
    # prove that there will never be one.
    doubt = 1 / (len(labels) + 2)
    targets = np.where(labels, 1 - doubt, doubt / max(labels.shape[1] - 1, 1))
    if multilabel:
        slope, shift = _logistic_line(margins, targets, _SLOPES, _SHIFTS)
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
        # With 2,000 to 3,000 labels, and Ohsumed in place of SIB-200, this line lowers the
        # expected calibration error from 4.3 points to 2.3 (by 2.0 ± 0.7).
        is_right = targets[np.arange(len(labels)), margins.argmax(axis=1)]
        log_odds = _best_log_odds(slope * margins)
        odds_line = _logistic_line(log_odds, is_right, _ODDS_SLOPES, _ODDS_SHIFTS)
    return Calibration(slope=slope, shift=0.0, odds_line=odds_line, threshold=None, is_learned=True)


def calibration_rows(drawn: Array, order: Array) -> Rows:
    """Return the positions of the held-out texts to calibrate on, given how each was drawn.

    Texts that active learning chose are harder than most, and would make the model too unsure. So
    if some texts were drawn at random, chosen ones are used only to make up a sufficient number.
    Those with the lowest `order` are taken first.
    """
    if RANDOM not in drawn:
        return np.arange(len(drawn))
    others = np.flatnonzero(drawn != CHOSEN)
    chosen = np.flatnonzero(drawn == CHOSEN)
    in_order = chosen[np.argsort(order[chosen], kind="stable")]
    return np.union1d(others, in_order[: max(0, _ENOUGH - len(others))])


def _softmax_slope(margins: Array, targets: Array) -> float:
    """Return the slope for which softmax(slope · margins) gives the targets the most likelihood."""
    from scipy.optimize import minimize_scalar

    behind_best = margins - margins.max(axis=1, keepdims=True)  # so that exp cannot overflow
    of_targets = (targets * behind_best).sum()

    def cross_entropy(slope: float) -> float:
        return np.log(np.exp(slope * behind_best).sum(axis=1)).sum() - slope * of_targets

    return round(float(minimize_scalar(cross_entropy, bounds=_SLOPES, method="bounded").x), 3)


def _logistic_line(
    x: Array, targets: Array, slopes: tuple[float, float], shifts: tuple[float, float]
) -> list[float]:
    """Return the slope and shift of the logistic regression of `targets` on x, within bounds."""
    from scipy.optimize import minimize

    x, targets = x.ravel(), targets.ravel()

    def cross_entropy_and_gradient(line: Array) -> tuple[float, Array]:
        logits = line[0] * x + line[1]
        fitted = sigmoid(logits)
        errors = fitted - targets
        loss = ((1 - targets) * logits - np.log(fitted)).sum()  # as log(1 − p) = log p − logit
        return loss, np.array([(errors * x).sum(), errors.sum()])

    best = minimize(
        cross_entropy_and_gradient,
        _UNCHANGED,
        jac=True,
        method="L-BFGS-B",
        bounds=[slopes, shifts],
        tol=1e-12,  # the default stops before the third decimal has settled
    )
    return best.x.round(3).tolist()


def _best_log_odds(logits: Array) -> Array:
    """Return the log-odds of each row's best class against all others, under a softmax."""
    ordered = np.partition(logits, -2, axis=1)
    second, best = ordered[:, -2], ordered[:, -1]
    others = np.exp(ordered[:, :-1] - second[:, None]).sum(axis=1)
    return best - second - np.log(others)


def _above(margins: Array, threshold: float, may_be_empty: bool) -> Labels:
    if may_be_empty:
        return margins > threshold
    return (margins > threshold) | one_hot(margins.argmax(axis=1), margins.shape[1])


def _best_threshold(margins: Array, labels: Labels, may_be_empty: bool) -> float:
    """Return the threshold that gives these held-out documents the highest micro-F1."""
    if len(labels) < _ENOUGH:
        return _USUAL_THRESHOLD

    def micro_f1(threshold: float) -> float:
        given = _above(margins, threshold, may_be_empty)
        return 2 * (given & labels).sum() / max(given.sum() + labels.sum(), 1)

    return max(_THRESHOLDS, key=micro_f1)
