"""Each labelled document, as a model sees it that did not learn from it."""

import logging
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from chisim_cli.apply.evaluate import answers_of, trained_on_note
from chisim_cli.apply.evaluation import Answered, Evaluation
from chisim_cli.apply.training import Training
from chisim_cli.arrays import Array, Labels, Rows, evenly_spaced
from chisim_cli.corpora.documents import text_key
from chisim_cli.errors import ChisimError
from chisim_cli.experiment.splits import held_out_folds, run_randomness
from chisim_cli.label_matrices import one_hot
from chisim_cli.models.classifier.calibration import calibrate
from chisim_cli.registry import METHODS, method_id

_log = logging.getLogger(__name__)

_UNSEEN_CLASS = -3.0  # the margin of a class that a fold's model has no document of
_MOST_CALIBRATING = 10_000  # documents


class NothingToHoldOutError(ChisimError):
    """The labelled documents are too few for any fold."""


Fold = tuple[Rows, Rows]  # the rows to fit, and those held out


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """The arrays have a row for each of `rows`."""

    rows: Rows
    given: Labels
    probabilities: Array
    confidence: Array


def expected_scores(training: Training, n_folds: int) -> Evaluation:
    """How the model and the baselines do: on the test part if one was named, or else in folds."""
    notes: list[str] = []
    if len(training.test_rows):
        folds = [(training.train_rows, training.test_rows)]
        model = training.saved.model
        answered = answers_of(model, training.texts[training.test_rows], training.classes)
        source = "of the test part, which the model did not learn from"
        notes += trained_on_note("the model", model, training.texts[training.test_rows])
    else:
        folds = make_folds(training, n_folds, notes)
        held_out = cross_validate(training, folds)
        answered = Answered(held_out.given, held_out.confidence)
        source = f"each held out in one of {len(folds)} folds"
    rows = np.concatenate([held_out_rows for _, held_out_rows in folds])
    return Evaluation(
        source=f"{len(rows):,} documents, {source}.",
        documents=[training.documents[row] for row in rows],
        classes=training.classes,
        truth=training.labels[rows],
        multilabel=not training.task.single_label,
        models={training.config.only_method[0]: answered},
        baselines=_baselines(training, folds),
        notes=notes,
    )


def make_folds(training: Training, n_folds: int, notes: list[str]) -> list[Fold]:
    """The runner's folds, with near-copies on one side. What that took is added to `notes`."""
    rows = training.train_rows
    if not len(rows):
        raise NothingToHoldOutError("no document has a label")
    keys = np.array([text_key(training.documents[row]) for row in rows], "S32")
    rows = rows[np.argsort(keys, kind="stable")]  # the order of an experiment's pool
    archive = training.texts[rows]
    copies = _numbered_in_order(archive.distinct.near_copies(archive.rows))
    groups = None if training.groups is None else training.groups[rows]
    _, rng = run_randomness(training.config.protocol.seed, repeat=0)
    tests = held_out_folds(training.labels[rows], groups, n_folds, int(rng.integers(2**31)), copies)
    folds = [(np.delete(rows, test), rows[test]) for test in tests]
    if not training.descriptions:  # then a fold needs labels of two classes
        folds = [fold for fold in folds if training.labels[fold[0]].any(axis=0).sum() > 1]
    if not folds:
        cause = "no class has two distinct texts" if groups is None else "the groups are too few"
        raise NothingToHoldOutError(f"{cause}, so none can be held out: give --folds 0")

    n_copies = len(copies) - len(np.unique(copies))
    if n_copies:
        notes.append(
            f"{n_copies:,} document(s) are copies or near-copies of another, and share its fold."
        )
    if groups is not None:
        notes.append(f"Each {training.config.dataset.group_column} is in one fold.")
    n_untested = len(rows) - sum(len(held_out) for _, held_out in folds)
    if n_untested:
        notes.append(f"{n_untested:,} could not be held out: their class would have no other text.")
    return folds


def _numbered_in_order(groups: Array) -> Array:
    """Each group by the position of its first member."""
    _, firsts, group_of = np.unique(groups, return_index=True, return_inverse=True)
    return firsts[group_of]


def cross_validate(training: Training, folds: list[Fold]) -> HeldOut:
    """Each fold's margins are calibrated on the other folds', which saves folds within folds."""
    spec = training.config.only_method[1] | {"calibration_folds": 0}
    margins = []
    for number, (fitting, held_out) in enumerate(folds, start=1):
        _log.info("Holding out fold %d of %d", number, len(folds))
        model = training.fit(fitting, spec).method.model_
        own = np.full((len(held_out), len(training.classes)), _UNSEEN_CLASS)
        own[:, training.positions_of(model.classes)] = model.decisions(
            training.texts[held_out]
        ).margins
        margins.append(own)
    rows = np.concatenate([held_out for _, held_out in folds])
    fold_of = np.repeat(np.arange(len(folds)), [len(own) for own in margins])
    all_margins = np.vstack(margins)
    multilabel = not training.task.single_label

    given = []
    probabilities = []
    confidence = []
    for number, own in enumerate(margins):
        others = np.flatnonzero(fold_of != number)
        others = others[evenly_spaced(len(others), at_most=_MOST_CALIBRATING)]
        calibration = calibrate(all_margins[others], training.labels[rows[others]], multilabel)
        given.append(calibration.chosen(own))
        probabilities.append(calibration.probabilities(own))
        confidence.append(calibration.confidence(probabilities[-1], given[-1]))
    return HeldOut(
        rows=rows,
        given=np.vstack(given),
        probabilities=np.vstack(probabilities),
        confidence=np.concatenate(confidence),
    )


def _baselines(training: Training, folds: list[Fold]) -> dict[str, Labels]:
    """What simpler methods give the held-out documents."""
    n_classes = len(training.classes)

    def of_method(name: str, fitting: Rows, held_out: Rows) -> Labels:
        predicted = training.fit(fitting, {"algorithm": name}).predict(training.texts[held_out])
        return training.task.given(predicted, training.classes)

    def of_majority(fitting: Rows, held_out: Rows) -> Labels:
        largest = training.labels[fitting].sum(axis=0).argmax()
        return one_hot(np.full(len(held_out), largest), n_classes)

    found = {}
    for name in (name for name, method in METHODS.items() if method.is_baseline):
        _log.info("Comparing with %s", method_id(name))
        with suppress(ValueError):  # it finds no words in emoji, say
            found[method_id(name)] = np.vstack([of_method(name, *fold) for fold in folds])
    return found | {"majority class": np.vstack([of_majority(*fold) for fold in folds])}
