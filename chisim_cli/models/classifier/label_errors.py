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
# So many of a model's own errors look just like slips, and no fit can tell them apart.
_WILD_ERRORS = 0.025


def wrong_label_probabilities(
    probabilities: Array, chosen: Labels, labels: Labels, multilabel: bool
) -> Array:
    """For each document, the probability that a label is wrong, or with several also missing.

    It is 0 where the model's `chosen` labels are the given ones, and rises with the model's doubt.
    """
    log_odds = logit(probabilities.clip(_CERTAIN, 1 - _CERTAIN))
    found = np.zeros(labels.shape)
    found[labels & ~chosen] = _slip_probabilities(log_odds[~chosen], labels[~chosen])
    if multilabel:  # a missing label is the same with yes and no exchanged
        found[~labels & chosen] = _slip_probabilities(-log_odds[chosen], ~labels[chosen])
    return found.max(axis=1)


def _slip_probabilities(log_odds: Array, is_given: Array) -> Array:
    """From the classes that the model rejects: a probability for each that was given."""
    if not is_given.any():
        return np.zeros(0)
    slope, shift, slips = _fit(log_odds, is_given)
    applies = expit(slope * log_odds[is_given] + shift)
    found = slips * (1 - applies) / (slips * (1 - applies) + applies)
    models_errors = len(found) - found.sum()
    return found * max(0, 1 - _WILD_ERRORS * models_errors / max(found.sum(), _CERTAIN))


def _fit(log_odds: Array, is_given: Array) -> tuple[float, float, float]:
    """The slope, shift and rate of slips that have the highest likelihood."""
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
    slope, shift, log_slips = minimize(loss, start, bounds=[(1, 6), (-10, 10), (-16, -0.8)]).x
    return slope, shift, np.exp(log_slips)
