"""`audit`: find the rows whose label is probably wrong.

Each row gets probabilities from a model that did not learn from it. A model that disagrees with a
label is often wrong itself, so disagreement alone proves little. The labels are therefore fitted as
a mixture of two causes. Most name the true class, which follows the model's probabilities after a
recalibration. The rest are slips: mistakes in labelling, which fall on every other class alike.
The rate of slips can be estimated because only slips explain labels that the model finds very
unlikely. Bayes' rule then gives each label's probability of being one.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from chisim_cli.base.arrays import Array, Labels, evenly_spaced, softmax
from chisim_cli.base.errors import ChisimError
from chisim_cli.classifier.calibration import rare_classes
from chisim_cli.files.documents.document_file import INFLATED
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers import Answers, header_of, joined, rows_of
from chisim_cli.jobs.cross_validation import fit_and_hold_out, fold_notes, why_none_is_held_out
from chisim_cli.jobs.reading import print_notes
from chisim_cli.jobs.settings import Settings
from chisim_cli.jobs.training_set import read_training_set

_COLUMNS = ("document", "label", "suggested", "confidence", "text")
# The summary calls a row worth reading if its label is at least this likely to be wrong.
_WORTH_READING = 0.2

# Two limits bound the time of a fit. With several labels for each document, it runs on a histogram
# of the log-odds with this many bins. With one, it runs on a sample of this many probabilities.
_BINS = 500
_MOST_FITTED = 2**19
_LEAST_PROBABILITY = 1e-12  # keeps logarithms finite
_LOG_SLIP_RATE_BOUNDS = -16, -0.8  # from next to no slips up to 45% of the labels
_KNOWN_SLIPS = 0.05
_END_OF_INTERVAL = 1.92  # how far the log-likelihood has fallen at the ends of a 95% interval

Bounds = list[tuple[float, float]]


def find_wrong_labels(
    data: Source, settings: Settings, *, folds: int, unlabelled: Sequence[Source]
) -> Sheet:
    """List the rows to which a model that never saw them gives other labels.

    The column `confidence` is the probability that a row's label is wrong, and the highest comes
    first. If a row has several labels, it is that of the most doubtful one.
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
        f"{is_suggested.sum():,} row(s) have a label under `suggested`, which is more likely right"
        " than their own. In the other rows, fill that column in if you find the label wrong"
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
    """Return each document's probability of being labelled wrongly.

    The arrays are documents × classes: the model's held-out `probabilities`, the labels that it has
    `chosen`, and the `labels` to check. With several labels for each document, a missing label is
    wrong too, and the result is the probability of the document's likeliest mistake.
    """
    if multilabel:
        return _slip_probabilities(probabilities, chosen, labels, is_cautious=False).max(axis=1)
    return 1 - _true_classes(probabilities, labels, is_cautious=False)[labels]


def corrected_labels(
    probabilities: Array, chosen: Labels, labels: Labels, multilabel: bool
) -> Labels:
    """Return the labels, replaced by the model's wherever those are more likely to be right.

    The arguments are those of `wrong_label_probabilities`. A weak model's errors can pass for
    slips, so this assumes the lowest rate of slips that the data allow. In the trials that `_joint`
    describes, that halves the number of right labels that are replaced, from 12.5 to 6.3.
    """
    if multilabel:
        return labels ^ (_slip_probabilities(probabilities, chosen, labels, is_cautious=True) > 0.5)
    true = _true_classes(probabilities, labels, is_cautious=True)
    return np.where((true[chosen] > true[labels])[:, None], chosen, labels)


def _worth_reading(wrong: Array, n_wrong: float) -> str:
    """Return the note that says how many labels are wrong, and how far to read the list.

    `wrong` has each listed row's probability of a wrong label. `n_wrong` is the expected number of
    wrong labels among all rows, listed or not.
    """
    worth = wrong[wrong >= _WORTH_READING]
    overall = (
        f"about {n_wrong:,.0f} label(s) are wrong. The model disagrees with {len(wrong):,} row(s)"
    )
    if not len(worth):
        return (
            f"{overall}, but none is worth reading: the model is more likely wrong than the label"
        )
    return (
        f"{overall}. The first {len(worth):,} row(s) are worth reading: each is at least"
        f" {_WORTH_READING:.0%} likely to be wrong, and about {worth.sum():,.0f} of them will be"
    )


def _true_classes(probabilities: Array, labels: Labels, is_cautious: bool) -> Array:
    """Return how likely each class is to be the true one, given the document's single label.

    The result is documents × classes. `_fit` explains `is_cautious`.
    """
    log_probabilities = np.log(probabilities.clip(_LEAST_PROBABILITY))
    sample = evenly_spaced(len(labels), at_most=max(_MOST_FITTED // labels.shape[1], 100))
    fitted = log_probabilities[sample], labels[sample]
    rare = [column for column in rare_classes(labels) if labels[sample, column].any()]
    has_rare = labels[sample][:, rare]

    def loss(values: Array) -> float:
        joint = _joint(*fitted, values)
        likelihoods = joint.sum(axis=1)
        # If the model cannot recognise a rare class, its labels fit as well if all are slips. So
        # each such class counts as having one more label, which is known to be right.
        right = (joint[:, rare] / likelihoods[:, None] * has_rare).sum(axis=0)
        of_known_right = np.log(right / has_rare.sum(axis=0)).sum()
        # Likewise, a few slips fit as well as errors of the model's, and their rate would come out
        # as 0. A weak prior prevents that: a fraction of one slip is taken as known.
        of_known_slips = _KNOWN_SLIPS * values[-1] if rare else 0
        return -np.log(likelihoods).sum() - of_known_right - of_known_slips

    # The parameters are the sharpening, slope and shift of `_joint`.
    values = _fit(loss, [2, 1, 0], [(1, 8), (0.5, 1), (-3, 3)], is_cautious)
    joint = _joint(log_probabilities, labels, values)
    return joint / joint.sum(axis=1, keepdims=True)


def _joint(log_probabilities: Array, labels: Labels, values: Array) -> Array:
    """Return P(the class is the true one, and the document gets its label), as documents × classes.

    The model's probabilities were calibrated on labels with slips, so those of the true classes are
    sharper: they are raised to a power. As in that calibration, the log-odds of the best class are
    then multiplied by a slope and shifted.

    Both steps are needed. Among 1,500 training texts of R8, BANKING77, TREC or the emotions, with 2
    or 10% of the labels changed, the estimated number of wrong labels is off by 14 on average.
    Without the power that error grows by 52 ± 9, and without the slope and shift by 19 ± 7.
    """
    sharpening, slope, shift, log_slip_rate = values
    true = softmax(sharpening * log_probabilities).clip(_LEAST_PROBABILITY)
    best = np.arange(len(true)), true.argmax(axis=1)
    best_log = np.log(true[best])
    true[best] = 0
    of_others = true.sum(axis=1)
    of_best = expit(slope * (best_log - np.log(of_others)) + shift)
    true *= ((1 - of_best) / of_others)[:, None]
    true[best] = of_best
    slip_rate = np.exp(log_slip_rate)
    return true * np.where(labels, 1 - slip_rate, slip_rate / (labels.shape[1] - 1))


def _slip_probabilities(
    probabilities: Array, chosen: Labels, labels: Labels, is_cautious: bool
) -> Array:
    """Return the probability that giving a class, or leaving it out, was a slip.

    This is for documents with several labels. The result is documents × classes, and is 0 wherever
    the model agrees with the label.
    """
    log_odds = logit(probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))
    found = np.zeros(labels.shape)
    found[labels & ~chosen] = _wrongly_given(log_odds[~chosen], labels[~chosen], is_cautious)
    # A missing label is the same with yes and no exchanged.
    found[~labels & chosen] = _wrongly_given(-log_odds[chosen], ~labels[chosen], is_cautious)
    return found


def _wrongly_given(log_odds: Array, is_given: Array, is_cautious: bool) -> Array:
    """Return the probability of a slip for each label that was given though the model rejects it.

    Both arrays have a value for every pair of a document and a class that the model rejects. The
    result has one for each pair where `is_given` is true.
    """
    if not is_given.any():
        return np.zeros(0)
    total, edges = np.histogram(log_odds, _BINS)
    given, _ = np.histogram(log_odds[is_given], edges)

    def causes(log_odds: Array, values: Array) -> tuple[Array, Array]:
        """Return the probabilities that the label is given rightly, and given by a slip."""
        slope, shift, log_slip_rate = values
        applies = expit(slope * log_odds + shift)
        return applies, np.exp(log_slip_rate) * (1 - applies)

    def loss(values: Array) -> float:
        applies, slipped = causes((edges[:-1] + edges[1:]) / 2, values)
        rate = (applies + slipped).clip(_LEAST_PROBABILITY, 1 - 1e-9)
        return -(given @ np.log(rate) + (total - given) @ np.log1p(-rate))

    # The parameters are the slope and shift of `causes`.
    values = _fit(loss, [1.5, 0], [(1, 6), (-10, 10)], is_cautious)
    applies, slipped = causes(log_odds[is_given], values)
    return slipped / (applies + slipped)


def _fit(
    loss: Callable[[Array], float], start: list[float], bounds: Bounds, is_cautious: bool
) -> Array:
    """Return the parameters that minimise `loss`, a negative log-likelihood.

    The last parameter is the log of the rate of slips, and `start` and `bounds` describe those
    before it. If `is_cautious`, the rate is instead the lower end of its 95% profile-likelihood
    interval, and the other parameters are the best for that rate.
    """
    # With next to no slips the loss is flat in their rate, and a search may get stuck there.
    # So it starts from a high rate, e⁻² or 14%.
    best = minimize(loss, [*start, -2], bounds=[*bounds, _LOG_SLIP_RATE_BOUNDS])
    values = best.x
    if is_cautious:
        for log_slip_rate in np.arange(values[-1], _LOG_SLIP_RATE_BOUNDS[0], -0.25)[1:]:
            fewer = minimize(
                loss,
                [*values[:-1], log_slip_rate],
                bounds=[*bounds, (log_slip_rate, log_slip_rate)],
            )
            if fewer.fun > best.fun + _END_OF_INTERVAL:
                break
            values = fewer.x
    return values
