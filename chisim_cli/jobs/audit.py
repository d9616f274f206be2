"""`audit`: the rows whose label is probably wrong.

The probability that a label is a slip, where held-out probabilities disagree with it.

A model that disagrees with a label is often wrong itself. So the labels are fitted as a mixture of
two causes: true classes, whose probabilities are the model's, made surer or less sure; and slips,
which fall on any other class alike. Slips show in the classes that the model finds least likely.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from chisim_cli.base.arrays import Array, Labels, evenly_spaced, softmax
from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.document_file import INFLATED
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers import Answers, header_of, joined, rows_of
from chisim_cli.jobs.cross_validation import fit_and_hold_out, fold_notes, why_none_is_held_out
from chisim_cli.jobs.reading import print_notes
from chisim_cli.jobs.settings import Settings
from chisim_cli.jobs.training_set import read_training_set

_COLUMNS = ("document", "label", "suggested", "confidence", "text")
_WORTH_READING = 0.2  # the least probability of a wrong label

_BINS = 500  # of log-odds; with several labels, their counts stand for every document and class
_MOST_FITTED = 2**19  # documents × classes
_CERTAIN = 1e-12
_SLIP_RATES = -16, -0.8  # the least and the most, as logs
_END_OF_INTERVAL = 1.92  # how far the log-likelihood has fallen at the ends of a 95% interval

Bounds = list[tuple[float, float]]


def find_wrong_labels(
    data: Source, settings: Settings, *, folds: int, unlabelled: Sequence[Source]
) -> Sheet:
    """Those to which a model that never saw them gives other labels, the likeliest error first.

    The confidence is the probability that the label is wrong: with several, its worst one.
    """
    for key in ("test_path", "split_column"):
        if getattr(settings.dataset, key):
            raise ChisimError(f"dataset.{key} cannot be used here: `audit` checks every row alike")
    training = read_training_set(data, settings, unlabelled)
    _, held_out = fit_and_hold_out(training, settings, folds, most_per_fold=len(training.documents))
    if held_out is None:
        raise ChisimError(why_none_is_held_out(training))
    notes = fold_notes(training, settings)
    labels = training.labels[held_out.rows]
    multilabel = training.multilabel
    wrong = wrong_label_probabilities(held_out.probabilities, held_out.given, labels, multilabel)
    disputed = np.flatnonzero((held_out.given != labels).any(axis=1))
    order = disputed[np.argsort(-wrong[disputed], kind="stable")]
    corrected = corrected_labels(held_out.probabilities, held_out.given, labels, multilabel)[order]
    is_suggested = (corrected != labels[order]).any(axis=1)
    suggesting = (
        f"{is_suggested.sum():,} row(s) have a suggestion that is more likely right than their"
        " label. In the others, fill in `suggested` where you find the label wrong"
    )
    print_notes(
        data, [*notes, _worth_reading(wrong[order], n_wrong=wrong.sum()), suggesting, INFLATED]
    )

    answers: Answers = {
        "label": joined(training.classes, labels[order]),
        "suggested": joined(training.classes, corrected & is_suggested[:, None]),
        "confidence": wrong[order].round(4).tolist(),
    }
    layout = training.layout
    documents = [training.documents[row] for row in held_out.rows[order]]
    documents = [replace(d, others=layout.without_labels(d.others)) for d in documents]
    others = layout.without_labels([layout.header[i] for i in layout.other_positions])
    return Sheet(header_of(_COLUMNS, others), rows_of(documents, _COLUMNS, answers))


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


def _worth_reading(wrong: Array, n_wrong: float) -> str:
    """From the disputed rows' probabilities of being wrong, the highest first."""
    worth = wrong[wrong >= _WORTH_READING]
    overall = f"about {n_wrong:,.0f} label(s) are wrong. The model disagrees with {len(wrong):,}"
    if not len(worth):
        return f"{overall}, but none is worth reading: it is more likely wrong itself"
    return (
        f"{overall}. The first {len(worth):,} row(s) are worth reading: each has a chance of"
        f" {_WORTH_READING:.0%} or more to be wrong, and about {worth.sum():,.0f} of them are"
    )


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
