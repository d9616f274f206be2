"""Turn margins into labels and probabilities, by rules that are learned on held-out documents.

Only the learning needs SciPy's optimisers. They are imported there, to keep `predict` quick.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from chisim_cli.base.arrays import (
    Array,
    Labels,
    Rows,
    leads,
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

# A class is rare if the largest has at least this many times its labels.
_RARE = 5
_FEWEST_RARE = 2  # with fewer held-out labels of rare classes, they are treated like the others

_UNCHANGED = [1.0, 0.0]  # the slope and shift of a line that changes nothing


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """The rules that turn a document's margins into labels and probabilities.

    If a document may have several labels, each has the probability sigmoid(slope · margin + shift).
    If it has one, the probabilities are softmax(slope · margins), after which the log-odds of the
    best class are corrected by `odds_line`.

    An SVM seldom takes a rare class for the likeliest, even where it ranks that class's documents
    first. So the rare classes' margins get a boost before the labels are chosen. It is as large as
    it takes for the held-out documents to get those classes as often as they have them.
    """

    slope: float
    shift: float
    odds_line: list[float]  # a slope and a shift
    threshold: float | None  # a label is given above this margin; None with one label a document
    may_be_empty: bool = False  # whether it learned from documents to which no label applies
    is_learned: bool  # false if no document was held out, so that these are only the usual values
    rare: list[int] = field(default_factory=list)  # the positions of the rare classes
    rare_boost: float = 0.0  # is added to their margins, to choose the labels
    rare_shift: float = 0.0  # is added to their logits, to give the probabilities

    @property
    def multilabel(self) -> bool:
        return self.threshold is not None

    def boosted(self, margins: Array) -> Array:
        """Return the margins by which the labels are chosen."""
        return _added(margins, self.rare, self.rare_boost)

    def predicted(self, margins: Array) -> Labels:
        """Return the labels to give. Unless `may_be_empty`, they include the best class."""
        threshold = np.inf if self.threshold is None else self.threshold
        return _above(self.boosted(margins), threshold, self.may_be_empty)

    def leads(self, margins: Array) -> Array:
        """Return how far each document's margins are from giving it other labels."""
        margins = self.boosted(margins)
        if self.threshold is None:
            return leads(margins)
        from_threshold = np.abs(margins - self.threshold).min(axis=1)
        takes_the_best = (margins.max(axis=1) <= self.threshold) & (not self.may_be_empty)
        return np.where(takes_the_best, np.minimum(from_threshold, leads(margins)), from_threshold)

    def probabilities(self, margins: Array) -> Array:
        """Return the probabilities, as documents × classes."""
        logits = _added(self.slope * margins + self.shift, self.rare, self.rare_shift)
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
        return np.where(predicted, probabilities, 0).max(axis=1)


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
    rare = rare_classes(labels)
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
            rare=rare,
            rare_boost=_boost(threshold - margins[:, rare].ravel(), labels[:, rare].sum()),
        )
    targets = rows_summing_to_one(targets)  # a disputed text's labels share its one target
    slope, rare_shift = _softmax_line(margins, targets, rare)
    odds_line = _UNCHANGED
    if len(labels) >= _ENOUGH:
        # With 2,000 to 3,000 labels, and Ohsumed in place of SIB-200, this line lowers the
        # expected calibration error from 4.3 points to 2.3 (by 2.0 ± 0.7).
        logits = _added(slope * margins, rare, rare_shift)
        is_right = targets[np.arange(len(labels)), logits.argmax(axis=1)]
        odds_line = _logistic_line(_best_log_odds(logits), is_right, _ODDS_SLOPES, _ODDS_SHIFTS)
    found = Calibration(
        slope=slope, shift=0.0, odds_line=odds_line, threshold=None, is_learned=True
    )
    if not rare:
        return found
    behind = np.delete(margins, rare, axis=1).max(axis=1) - margins[:, rare].max(axis=1)
    # A rare class is given at least wherever it is the likeliest.
    boost = max(_boost(behind, labels[:, rare].sum()), round(rare_shift / slope, 3))
    return replace(found, rare=rare, rare_boost=boost, rare_shift=rare_shift)


def largest_class_size(labels: Labels) -> int:
    """Return the size of the largest class. Documents without any label count as a class."""
    return int(max(labels.sum(axis=0).max(initial=0), np.count_nonzero(~labels.any(axis=1))))


def rare_classes(labels: Labels) -> list[int]:
    """Return the positions of the rare classes."""
    sizes = labels.sum(axis=0)
    is_rare = _RARE * sizes <= largest_class_size(labels)
    return np.flatnonzero(is_rare).tolist() if sizes[is_rare].sum() >= _FEWEST_RARE else []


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


def _boost(behind: Array, n_wanted: int) -> float:
    """Return the boost with which `n_wanted` answers win, given how far each is behind."""
    if not n_wanted:
        return 0.0
    last_in_and_first_out = np.sort(behind)[n_wanted - 1 : n_wanted + 1]
    return round(max(0.0, float(last_in_and_first_out.mean())), 3)


def _added(values: Array, columns: list[int], amount: float) -> Array:
    """Return documents × classes, with the amount added in those columns."""
    return values + amount * np.isin(np.arange(values.shape[1]), columns) if amount else values


def _softmax_line(margins: Array, targets: Array, rare: list[int]) -> list[float]:
    """Return the slope, and the rare classes' shift, that give the targets the most likelihood."""
    behind_best = margins - margins.max(axis=1, keepdims=True)  # so that exp cannot overflow
    of_targets = np.array([(targets * behind_best).sum(), targets[:, rare].sum()])

    def cross_entropy_and_gradient(line: Array) -> tuple[float, Array]:
        powers = np.exp(_added(line[0] * behind_best, rare, line[1]))
        sums = powers.sum(axis=1)
        weighted = [np.einsum("ij,ij->i", powers, behind_best), powers[:, rare].sum(axis=1)]
        return np.log(sums).sum() - line @ of_targets, weighted @ (1 / sums) - of_targets

    return _least(cross_entropy_and_gradient, [_USUAL_SLOPE, 0.0], [_SLOPES, _SHIFTS])


def _logistic_line(
    x: Array, targets: Array, slopes: tuple[float, float], shifts: tuple[float, float]
) -> list[float]:
    """Return the slope and shift of the logistic regression of `targets` on x, within bounds."""
    x, targets = x.ravel(), targets.ravel()

    def cross_entropy_and_gradient(line: Array) -> tuple[float, Array]:
        logits = line[0] * x + line[1]
        fitted = sigmoid(logits)
        errors = fitted - targets
        loss = ((1 - targets) * logits - np.log(fitted)).sum()  # as log(1 − p) = log p − logit
        return loss, np.array([(errors * x).sum(), errors.sum()])

    return _least(cross_entropy_and_gradient, _UNCHANGED, [slopes, shifts])


def _least(
    loss_and_gradient: Callable[[Array], tuple[float, Array]],
    start: list[float],
    bounds: list[tuple[float, float]],
) -> list[float]:
    """Return the values within the bounds that have the least loss, to three decimals."""
    from scipy.optimize import minimize

    # The default tolerance stops before the third decimal has settled.
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12)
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
