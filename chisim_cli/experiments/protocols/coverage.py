"""One trial of `count` and of `train`'s accuracy: do their intervals hold the truth?"""

import numpy as np
from numpy.random import Generator

from chisim_cli.analysis.difference_estimator import DifferenceEstimate, Sample, best_weight
from chisim_cli.analysis.intervals import Shares, Z
from chisim_cli.arrays import Array, Labels, Rows
from chisim_cli.classifier.model import Decisions, TextModel
from chisim_cli.features.archive import Archive

_BATCHES = 4  # the first has the archive's mix of classes
_BATCH_SIZE = 500


def archive_scores(
    model: TextModel, texts: Archive, truth: Labels, at_random: Rows, unlabelled: Rows
) -> dict[str, float]:
    """For the archive that the model learned from. `truth` has the model's classes."""
    unseen, confidence, given = [], [], []
    for scored in model.score_batches(texts):
        unseen.append(model.calibration.probabilities(model.unseen_margins(scored)))
        decisions = model.decide(scored)
        confidence.append(decisions.probabilities.max(axis=1))
        given.append(decisions.chosen)
    probabilities = np.vstack(unseen)
    accuracy = (np.vstack(given) & truth)[unlabelled].any(axis=1).mean()

    sample = Sample(truth[at_random], probabilities[at_random], np.ones(len(at_random)))
    ours, alone = (
        DifferenceEstimate(sample, len(texts), probabilities.mean(axis=0), weight).shares()
        for weight in (best_weight(sample), 0.0)
    )
    return {
        "archive_coverage": _coverage(ours, truth.mean(axis=0)),
        "relative_width": (ours.high - ours.low).sum() / (alone.high - alone.low).sum(),
        "overconfidence": np.concatenate(confidence)[unlabelled].mean() - accuracy,
    }


def batch_scores(
    model: TextModel, new: Decisions, truth: Labels, true_classes: Array, rng: Generator
) -> dict[str, float]:
    """For batches of new documents, each with its classes' weights drawn anew."""
    quantifier = model.quantifier()
    if quantifier is None or model.provenance is None or model.provenance.score is None:
        raise ValueError("counting needs 30 labels or more, and calibration folds")
    found = []
    for number in range(_BATCHES):
        weights = rng.exponential(size=true_classes.max() + 1)[true_classes] ** (number > 0)
        size = min(_BATCH_SIZE, len(truth) // 2)
        rows = rng.choice(len(truth), size, replace=False, p=weights / weights.sum())
        real, counted = truth[rows].mean(axis=0), new.chosen[rows].mean(axis=0)
        shares = quantifier.shares(size, new.probabilities[rows].mean(axis=0), counted)
        errors = np.abs([shares.share - real, counted - real]).mean(axis=1)
        found.append([_coverage(shares, real), (shares.high - shares.low).mean(), *errors])
    names = ("batch_coverage", "batch_width", "batch_error", "counting_error")
    promised = model.provenance.score
    accuracy = (new.chosen & truth).any(axis=1).mean()
    # The new documents are only a sample too, so their accuracy has an error of its own.
    own_error = Z * np.sqrt(accuracy * (1 - accuracy) / len(truth))
    end = promised.high if accuracy > promised.value else promised.low
    is_held = abs(accuracy - promised.value) <= np.hypot(end - promised.value, own_error)
    return dict(zip(names, np.mean(found, axis=0), strict=True)) | {
        "accuracy_coverage": float(is_held)
    }


def _coverage(shares: Shares, real: Array) -> float:
    return float(((shares.low <= real) & (real <= shares.high)).mean())
