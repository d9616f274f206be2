"""Each labelled document, as a model sees it that did not learn from it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chisim_cli.analysis.folds import held_out_folds, run_randomness
from chisim_cli.analysis.scores import RANKED
from chisim_cli.arrays import Array, Labels, Rows, evenly_spaced
from chisim_cli.classifier.calibration import calibrate
from chisim_cli.classifier.linear.baseline import TfidfBaseline
from chisim_cli.errors import ChisimError
from chisim_cli.experiments.registry import METHODS, method_id
from chisim_cli.files.documents.document import text_key
from chisim_cli.jobs.evaluate import answers_of, trained_on_note
from chisim_cli.jobs.inputs.training_set import Training
from chisim_cli.jobs.scoring.evaluation import Answered, Evaluation
from chisim_cli.label_matrices import best_first, one_hot
from chisim_cli.threads import in_threads

_log = logging.getLogger(__name__)

_UNSEEN_CLASS = -3.0  # the margin of a class that a fold's model has no document of
_MOST_CALIBRATING = 4000  # documents
_MOST_MARGINS = 2**25  # documents × classes, for the estimate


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
    ranking: Array  # the best few classes' positions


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
        most = _MOST_MARGINS // len(training.classes) // n_folds
        folds = [
            (fitting, held_out[evenly_spaced(len(held_out), at_most=most)])
            for fitting, held_out in make_folds(training, n_folds, notes)
        ]
        held_out = cross_validate(training, folds)
        answered = Answered(held_out.given, held_out.confidence, held_out.ranking)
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

    def score_fold(fold: Fold) -> Array:
        fitting, held_out = fold
        _log.info("Holding out %d texts", len(held_out))
        model = training.fit(fitting, spec).method.model_
        margins = np.full((len(held_out), len(training.classes)), _UNSEEN_CLASS)
        margins[:, training.positions_of(model.classes)] = model.margins(training.texts[held_out])
        return margins

    if not training.descriptions:  # count the views of all folds' texts at once
        archive = training.texts[training.train_rows]
        archive.distinct.views(np.unique(archive.rows))
    margins = [score_fold(folds[0])]  # alone, since it does the reading that the others share
    margins += in_threads(score_fold, folds[1:], most=2)
    rows = np.concatenate([held_out for _, held_out in folds])
    fold_of = np.repeat(np.arange(len(folds)), [len(own) for own in margins])
    all_margins = np.vstack(margins)
    multilabel = not training.task.single_label
    may_be_empty = not training.labels[training.train_rows].any(axis=1).all()

    def answer_fold(number: int) -> tuple[Labels, Array, Array]:
        others = np.flatnonzero(fold_of != number)
        others = others[evenly_spaced(len(others), at_most=_MOST_CALIBRATING)]
        calibration = calibrate(
            all_margins[others], training.labels[rows[others]], multilabel, may_be_empty
        )
        given = calibration.chosen(margins[number])
        probabilities = calibration.probabilities(margins[number])
        return given, probabilities, calibration.confidence(probabilities, given)

    answers = zip(*in_threads(answer_fold, range(len(folds)), most=2), strict=True)
    given, probabilities, confidence = map(np.concatenate, answers)
    return HeldOut(
        rows=rows,
        given=given,
        probabilities=probabilities,
        confidence=confidence,
        ranking=best_first(all_margins, RANKED),
    )


def _baselines(training: Training, folds: list[Fold]) -> dict[str, Answered]:
    """What simpler methods give the held-out documents."""
    n_classes = len(training.classes)
    archive = training.texts[np.arange(len(training.documents))]
    tfidf = TfidfBaseline(archive.distinct.words, archive.rows)

    def of_tfidf(fold: Fold) -> tuple[Labels, Array]:
        fitting, held_out = fold
        margins = tfidf.margins(fitting, training.labels[fitting], held_out)
        ranking = best_first(margins, RANKED)
        is_single = training.task.single_label
        return one_hot(ranking[:, 0], n_classes) if is_single else margins > 0, ranking

    def of_majority(fold: Fold) -> tuple[Labels, Array]:
        fitting, held_out = fold
        sizes = training.labels[fitting].sum(axis=0, keepdims=True)
        ranking = best_first(sizes, RANKED).repeat(len(held_out), axis=0)
        return one_hot(ranking[:, 0], n_classes), ranking

    def of_all_folds(of_fold: Callable[[Fold], tuple[Labels, Array]]) -> Answered:
        given, ranking = map(np.vstack, zip(*in_threads(of_fold, folds, most=2), strict=True))
        return Answered(given, confidence=None, ranking=ranking)

    [name] = (name for name, method in METHODS.items() if method.is_baseline)
    return {method_id(name): of_all_folds(of_tfidf), "majority class": of_all_folds(of_majority)}
