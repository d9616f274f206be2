"""The probability that a label is a slip, where held-out probabilities disagree with it.

A model that disagrees with a label is often wrong itself. So the labels are fitted as a mixture of
two causes: true classes, whose probabilities are the model's, made surer or less sure; and slips,
which fall on any other class alike. Slips show in the classes that the model finds least likely.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from chisim_cli.arrays import Array, Labels, evenly_spaced, softmax

_BINS = 500  # of log-odds; with several labels, their counts stand for every document and class
_MOST_FITTED = 2**19  # documents × classes
_CERTAIN = 1e-12
_SLIP_RATES = -16, -0.8  # the least and the most, as logs
_END_OF_INTERVAL = 1.92  # how far the log-likelihood has fallen at the ends of a 95% interval

Bounds = list[tuple[float, float]]


def wrong_label_probabilities(
    probabilities: Array, chosen: Labels, labels: Labels, multilabel: bool
) -> Array:
    """For each document, the probability that a label is wrong, or with several also missing."""
    if multilabel:
        return _of_several(probabilities, chosen, labels, is_cautious=False).max(axis=1)
    return 1 - _true_classes(probabilities, labels, is_cautious=False)[labels]


def corrected_labels(
    probabilities: Array, chosen: Labels, labels: Labels, multilabel: bool
) -> Labels:
    """The labels, with the model's in place of those that are less likely to be right.

    A weak model's errors can pass for slips, so this takes the fewest slips that the data allow.
    """
    if multilabel:
        return labels ^ (_of_several(probabilities, chosen, labels, is_cautious=True) > 0.5)
    true = _true_classes(probabilities, labels, is_cautious=True)
    return np.where((true[chosen] > true[labels])[:, None], chosen, labels)


def _true_classes(probabilities: Array, labels: Labels, is_cautious: bool) -> Array:
    """Documents × classes: how likely each is the true one, given the document's one label."""
    log_probabilities = np.log(probabilities.clip(_CERTAIN))
    sample = evenly_spaced(len(labels), at_most=max(_MOST_FITTED // labels.shape[1], 100))
    fitted = log_probabilities[sample], labels[sample]

    def loss(values: Array) -> float:
        return -np.log(_joint(*fitted, values).sum(axis=1)).sum()

    values = _fit(loss, [2, 1, 0], [(1, 8), (0.5, 1), (-3, 3)], is_cautious)
    joint = _joint(log_probabilities, labels, values)
    return joint / joint.sum(axis=1, keepdims=True)


def _joint(log_probabilities: Array, labels: Labels, values: Array) -> Array:
    """Documents × classes: the probability that the class is true, and the label as it is.

    The model's probabilities were calibrated on labels with slips, so the true ones are sharper.
    As in that calibration, the best class's log-odds then go through a line of their own.
    """
    sharpening, slope, shift, log_slips = values
    true = softmax(sharpening * log_probabilities).clip(_CERTAIN)
    best = np.arange(len(true)), true.argmax(axis=1)
    best_log = np.log(true[best])
    true[best] = 0
    of_others = true.sum(axis=1)
    of_best = expit(slope * (best_log - np.log(of_others)) + shift)
    true *= ((1 - of_best) / of_others)[:, None]
    true[best] = of_best
    slips = np.exp(log_slips)
    return true * np.where(labels, 1 - slips, slips / (labels.shape[1] - 1))


def _of_several(probabilities: Array, chosen: Labels, labels: Labels, is_cautious: bool) -> Array:
    """Documents × classes: the probability that giving the class, or not giving it, was a slip."""
    log_odds = logit(probabilities.clip(_CERTAIN, 1 - _CERTAIN))
    found = np.zeros(labels.shape)
    found[labels & ~chosen] = _wrongly_given(log_odds[~chosen], labels[~chosen], is_cautious)
    # A missing label is the same with yes and no exchanged.
    found[~labels & chosen] = _wrongly_given(-log_odds[chosen], ~labels[chosen], is_cautious)
    return found


def _wrongly_given(log_odds: Array, is_given: Array, is_cautious: bool) -> Array:
    """From the classes that the model rejects: a probability for each that was given."""
    if not is_given.any():
        return np.zeros(0)
    total, edges = np.histogram(log_odds, _BINS)
    given, _ = np.histogram(log_odds[is_given], edges)

    def causes(log_odds: Array, values: Array) -> tuple[Array, Array]:
        slope, shift, log_slips = values
        applies = expit(slope * log_odds + shift)
        return applies, np.exp(log_slips) * (1 - applies)

    def loss(values: Array) -> float:
        applies, slipped = causes((edges[:-1] + edges[1:]) / 2, values)
        rate = (applies + slipped).clip(_CERTAIN, 1 - 1e-9)
        return -(given @ np.log(rate) + (total - given) @ np.log1p(-rate))

    values = _fit(loss, [1.5, 0], [(1, 6), (-10, 10)], is_cautious)
    applies, slipped = causes(log_odds[is_given], values)
    return slipped / (applies + slipped)


def _fit(
    loss: Callable[[Array], float], start: list[float], bounds: Bounds, is_cautious: bool
) -> Array:
    """The likeliest values, and last the log of the rate of slips; or those at its lower end."""
    # With next to no slips the loss is flat in their rate, and one search may get stuck there.
    fits = [minimize(loss, [*start, x], bounds=[*bounds, _SLIP_RATES]) for x in (-5, -2)]
    best = min(fits, key=lambda fit: fit.fun)
    values = best.x
    if is_cautious:  # by the profile likelihood
        for log_slips in np.arange(values[-1], _SLIP_RATES[0], -0.25)[1:]:
            fewer = minimize(
                loss, [*values[:-1], log_slips], bounds=[*bounds, (log_slips, log_slips)]
            )
            if fewer.fun > best.fun + _END_OF_INTERVAL:
                break
            values = fewer.x
    return values
