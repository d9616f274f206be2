"""Each labelled document, as a model sees it that did not learn from it."""

from dataclasses import dataclass

import numpy as np

from chisim_cli.analysis.folds import held_out_folds, run_randomness
from chisim_cli.analysis.scores import RANKED
from chisim_cli.arrays import Array, Labels, Rows, evenly_spaced
from chisim_cli.classifier.calibration import calibrate, fit_to_calibrate
from chisim_cli.classifier.estimator import TextClassifier
from chisim_cli.classifier.out_of_fold import OutOfFold
from chisim_cli.files.documents.document import text_key
from chisim_cli.jobs.inputs.settings import Settings
from chisim_cli.jobs.inputs.training_set import TrainingSet
from chisim_cli.label_matrices import best_first
from chisim_cli.threads import in_threads

_MOST_CALIBRATING = 4000  # documents


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """The arrays have a row for each of the training set's `rows`."""

    rows: Rows
    fold: Array
    given: Labels
    probabilities: Array
    confidence: Array
    ranking: Array  # the best few classes' positions

    def select(self, which: Array) -> "HeldOut":
        return HeldOut(**{name: values[which] for name, values in vars(self).items()})


def fit_and_hold_out(
    training: TrainingSet, settings: Settings, n_folds: int, most_per_fold: int
) -> tuple[TextClassifier, HeldOut | None]:
    """The folds that calibrate the classifier give these answers too, if any can be held out."""
    classifier = TextClassifier(**settings.with_defaults(calibration_folds=n_folds))
    n_folds = classifier.calibration_folds or n_folds
    folds = n_folds if training.groups is None else _group_folds(training, n_folds, settings.seed)
    found = classifier.fit_out_of_fold(
        **training.fit_arguments(), folds=folds, most_scored=most_per_fold
    )
    return classifier, _answers(found, training) if len(found.rows) else None


def why_none_is_held_out(training: TrainingSet) -> str:
    if not training.documents:
        return "no document has a label"
    cause = (
        "no class has two distinct texts" if training.groups is None else "the groups are too few"
    )
    return f"{cause}, so none can be held out"


def fold_notes(training: TrainingSet, settings: Settings) -> list[str]:
    """On what was kept together."""
    copies = _near_copies(training)
    n_copies = len(copies) - len(np.unique(copies))
    notes = []
    if n_copies:
        notes.append(
            f"{n_copies:,} document(s) are copies or near-copies of another, and share its fold."
        )
    if training.groups is not None:
        notes.append(f"Each {settings.dataset.group_column} is in one fold.")
    return notes


def _near_copies(training: TrainingSet) -> Array:
    texts = training.labelled_texts
    return texts.distinct.near_copies(texts.rows)


def _group_folds(training: TrainingSet, n_folds: int, seed: int) -> list[Rows]:
    """The folds that an experiment would draw, which do not try to keep the classes' shares."""
    assert training.groups is not None
    if not training.documents:
        return []
    keys = np.array([text_key(document) for document in training.documents], "S32")
    order = np.argsort(keys, kind="stable")  # that of an experiment's documents
    _, rng = run_randomness(seed, repeat=0)
    copies = _numbered_by_first_member(_near_copies(training)[order])
    folds = held_out_folds(
        training.labels[order], training.groups[order], n_folds, int(rng.integers(2**31)), copies
    )
    return [order[fold] for fold in folds]


def _numbered_by_first_member(groups: Array) -> Array:
    _, firsts, group_of = np.unique(groups, return_index=True, return_inverse=True)
    return firsts[group_of]


def _answers(found: OutOfFold, training: TrainingSet) -> HeldOut:
    """Each fold's margins are calibrated on the other folds', which saves folds within folds."""
    found = found.select(np.argsort(found.fold, kind="stable"))
    labels = training.labels[found.rows]
    may_be_empty = not training.labels.any(axis=1).all()
    usable = fit_to_calibrate(training.drawn[found.rows], training.labelled_texts.rows[found.rows])

    def answer_fold(number: int) -> tuple[Labels, Array, Array]:
        others = usable[found.fold[usable] != number]
        others = others[evenly_spaced(len(others), at_most=_MOST_CALIBRATING)]
        calibration = calibrate(
            found.margins[others], labels[others], training.multilabel, may_be_empty
        )
        margins = found.margins[found.fold == number]
        given = calibration.chosen(margins)
        probabilities = calibration.probabilities(margins)
        return given, probabilities, calibration.confidence(probabilities, given)

    answers = zip(*in_threads(answer_fold, np.unique(found.fold), most=2), strict=True)
    given, probabilities, confidence = map(np.concatenate, answers)
    return HeldOut(
        rows=found.rows,
        fold=found.fold,
        given=given,
        probabilities=probabilities,
        confidence=confidence,
        ranking=best_first(found.margins, RANKED),
    )
