"""Each training document, as a model sees it that learned from the other folds."""

import logging
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from chisim_cli.apply.training import Training
from chisim_cli.arrays import Array, Labels, Rows
from chisim_cli.corpora.documents import text_key
from chisim_cli.errors import ChisimError
from chisim_cli.label_matrices import one_hot, rarest_labels, stratified_folds
from chisim_cli.registry import METHODS, method_id

_log = logging.getLogger(__name__)

_UNSEEN_CLASS = -1e3  # the margin of a class that a fold's model has no document of


@dataclass(frozen=True, kw_only=True)
class CrossValidation:
    """The arrays have a row for each of `rows`. A class's only text is never held out."""

    training: Training
    n_folds: int
    rows: Rows
    given: Labels
    probabilities: Array
    confidence: Array
    baselines: dict[str, Labels]  # what other methods give


def cross_validate(training: Training, n_folds: int, with_baselines: bool) -> CrossValidation:
    folds = _folds(training, n_folds)
    given = []
    probabilities = []
    confidence = []
    baselines = defaultdict(list)
    for number, (fitting, held_out) in enumerate(folds, start=1):
        _log.info("Holding out fold %d of %d", number, len(folds))
        model = training.fit(fitting)["method"].model_
        margins = np.full((len(held_out), len(training.classes)), _UNSEEN_CLASS)
        margins[:, model.classes] = model.margins(training.texts[held_out])
        given.append(model.calibration.chosen(margins))
        probabilities.append(model.calibration.probabilities(margins))
        confidence.append(model.calibration.confidence(probabilities[-1], given[-1]))
        if with_baselines:
            for id, found in _baselines(training, fitting, held_out).items():
                baselines[id].append(found)
    return CrossValidation(
        training=training,
        n_folds=len(folds),
        rows=np.concatenate([held_out for _, held_out in folds]),
        given=np.vstack(given),
        probabilities=np.vstack(probabilities),
        confidence=np.concatenate(confidence),
        baselines={id: np.vstack(x) for id, x in baselines.items() if len(x) == len(folds)},
    )


def _folds(training: Training, n_folds: int) -> list[tuple[Rows, Rows]]:
    """Each fold's fitting and held-out rows. Copies of one text share a fold."""
    keys = np.array([text_key(document) for document in training.documents], "S32")
    _, firsts, copy_of = np.unique(keys, return_index=True, return_inverse=True)
    codes = rarest_labels(training.labels[firsts])
    folds = []
    for _, texts in stratified_folds(codes, n_folds, training.config.protocol.seed):
        is_held_out = np.isin(copy_of, texts)
        folds.append((np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)))
    if not folds:
        raise ChisimError(
            "no class has two distinct texts, so none can be held out: give --folds 0"
        )
    return folds


def _baselines(training: Training, fitting: Rows, held_out: Rows) -> dict[str, Labels]:
    n_classes = len(training.classes)
    found = {}
    for name, method in METHODS.items():
        if method.is_baseline:
            with suppress(ValueError):  # it finds no words in emoji, say
                pipeline = training.fit(fitting, {"algorithm": name})
                predicted = pipeline.predict(training.texts[held_out])
                found[method_id(name)] = training.task.given(predicted, n_classes)
    largest = training.labels[fitting].sum(axis=0).argmax()
    return found | {"majority class": one_hot(np.full(len(held_out), largest), n_classes)}
