"""The probability that a label is a slip, where held-out probabilities disagree with it.

A model that disagrees with a label is often wrong itself. So among the classes that it rejects
for a document, the rate at which they were given anyway is fitted as a mixture of two causes:

    P(given | p) = slips · (1 − t) + t,    t = sigmoid(slope · logit p + shift)

Here p is the model's probability of the class, and t the probability that the class applies.
A slip falls on any class alike, so `slips` shows in the classes that the model finds least likely.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from chisim_cli.arrays import Array, Labels

_BINS = 500  # of log-odds; the fit takes their counts in place of every document and class
_CERTAIN = 1e-12
_LINE_BOUNDS = [(1, 6), (-10, 10)]  # of the slope and the shift
_FEWEST_SLIPS = -16  # the log of their rate
_END_OF_INTERVAL = 1.92  # how far the log-likelihood has fallen at the ends of a 95% interval
# So many of a model's own errors look just like slips, and no fit can tell them apart.
_WILD_ERRORS = 0.025


def wrong_label_probabilities(
    probabilities: Array, chosen: Labels, labels: Labels, multilabel: bool
) -> Array:
    """For each document, the probability that a label is wrong, or with several also missing.

    It is 0 where the model's `chosen` labels are the given ones, and rises with the model's doubt.
    """
    return _by_label(probabilities, chosen, labels, multilabel, is_cautious=False).max(axis=1)


def corrected_labels(
    probabilities: Array, chosen: Labels, labels: Labels, multilabel: bool
) -> Labels:
    """The labels, with the model's in place of those that are less likely to be right.

    A weak model's errors can pass for slips, so this takes the fewest slips that the data allow.
    """
    wrong = _by_label(probabilities, chosen, labels, multilabel, is_cautious=True)
    if multilabel:
        return labels ^ (wrong > 0.5)
    wrong = wrong.max(axis=1)
    # If the label is wrong, any other class may be the right one.
    share_of_chosen = probabilities[chosen] / (1 - probabilities[labels]).clip(_CERTAIN)
    return np.where((wrong * share_of_chosen > 1 - wrong)[:, None], chosen, labels)


def _by_label(
    probabilities: Array, chosen: Labels, labels: Labels, multilabel: bool, is_cautious: bool
) -> Array:
    """Documents × classes: the probability that giving the class, or not giving it, was a slip."""
    log_odds = logit(probabilities.clip(_CERTAIN, 1 - _CERTAIN))
    found = np.zeros(labels.shape)
    found[labels & ~chosen] = _slip_probabilities(log_odds[~chosen], labels[~chosen], is_cautious)
    if multilabel:  # a missing label is the same with yes and no exchanged
        found[~labels & chosen] = _slip_probabilities(
            -log_odds[chosen], ~labels[chosen], is_cautious
        )
    return found


def _slip_probabilities(log_odds: Array, is_given: Array, is_cautious: bool) -> Array:
    """From the classes that the model rejects: a probability for each that was given."""
    if not is_given.any():
        return np.zeros(0)
    slope, shift, log_slips = _fit(log_odds, is_given, is_cautious)
    slips = np.exp(log_slips)
    applies = expit(slope * log_odds[is_given] + shift)
    found = slips * (1 - applies) / (slips * (1 - applies) + applies)
    models_errors = len(found) - found.sum()
    return found * max(0, 1 - _WILD_ERRORS * models_errors / max(found.sum(), _CERTAIN))


def _fit(log_odds: Array, is_given: Array, is_cautious: bool) -> Array:
    """The likeliest slope, shift and log of the rate of slips; or those at the rate's lower end."""
    total, edges = np.histogram(log_odds, _BINS)
    given, _ = np.histogram(log_odds[is_given], edges)
    centers = (edges[:-1] + edges[1:]) / 2

    def loss(values: Array) -> float:
        slope, shift, log_slips = values
        applies = expit(slope * centers + shift)
        rate = (np.exp(log_slips) * (1 - applies) + applies).clip(_CERTAIN, 1 - 1e-9)
        return -(given @ np.log(rate) + (total - given) @ np.log1p(-rate))

    among_least_likely = is_given[log_odds <= np.median(log_odds)].mean()
    start = [1.5, 0, np.log(among_least_likely.clip(1e-6, 0.4))]
    best = minimize(loss, start, bounds=[*_LINE_BOUNDS, (_FEWEST_SLIPS, -0.8)])
    values = best.x
    if is_cautious:  # by the profile likelihood
        for log_slips in np.arange(values[-1], _FEWEST_SLIPS, -0.25)[1:]:
            start = [*values[:2], log_slips]
            fewer = minimize(loss, start, bounds=[*_LINE_BOUNDS, (log_slips, log_slips)])
            if fewer.fun > best.fun + _END_OF_INTERVAL:
                break
            values = fewer.x
    return values
