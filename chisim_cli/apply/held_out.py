"""Each training document, as a model sees it that learned from the other folds."""

import logging
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from chisim_cli.apply.training import Training
from chisim_cli.corpora.documents import text_key
from chisim_cli.errors import ChisimError
from chisim_cli.methods.classification.base import inner_folds
from chisim_cli.methods.classification.training_set import rarest_labels
from chisim_cli.methods.linalg import Array
from chisim_cli.registry import METHODS, method_id
from chisim_cli.text.words import batches

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HeldOut:
    """The arrays have a row for each of `rows`. A class's only text is never held out."""

    folds: int
    rows: Array
    given: Array  # documents × classes, bool
    probabilities: Array
    confidence: Array
    rivals: dict[str, Array]  # what other methods give


def hold_out(training: Training, n_folds: int, with_rivals: bool) -> HeldOut:
    """Copies of one text share a fold."""
    keys = np.array([text_key(document) for document in training.documents], "S32")
    _, firsts, copy_of = np.unique(keys, return_index=True, return_inverse=True)
    folds = list(
        inner_folds(rarest_labels(training.labels[firsts]), n_folds, training.config.protocol.seed)
    )
    if not folds:
        raise ChisimError(
            "no class has two distinct texts, so none can be held out: give --folds 0"
        )
    parts, rivals = [], dict[str, list[Array]]()
    for number, (_, distinct) in enumerate(folds, start=1):
        _log.info("Holding out fold %d of %d", number, len(folds))
        rows, rest = (np.flatnonzero(np.isin(copy_of, distinct) == side) for side in (True, False))
        texts, model = training.texts[rows], training.fit(rest)["method"].model_
        margins = np.full((len(rows), len(training.classes)), -1e3)
        margins[:, model.classes] = np.vstack(
            [model.read(batch).margins for batch in batches(texts)]
        )
        given, chances = model.confidence.chosen(margins), model.confidence.probabilities(margins)
        parts.append((rows, given, chances, model.confidence.of_answer(chances, given)))
        for id, found in _rivals(training, rest, texts).items() if with_rivals else ():
            rivals.setdefault(id, []).append(found)
    rows, given, chances, confidence = (np.concatenate(part) for part in zip(*parts, strict=True))
    complete = {id: np.vstack(found) for id, found in rivals.items() if len(found) == len(folds)}
    return HeldOut(len(folds), rows, given, chances, confidence, complete)


def _rivals(training: Training, rows: Array, texts: list[str]) -> dict[str, Array]:
    found, n_classes = {}, len(training.classes)
    for name in (name for name, method in METHODS.items() if method.is_baseline):
        with suppress(ValueError):  # it finds no words in emoji, say
            predicted = training.fit(rows, {"algorithm": name}).predict(texts)
            found[method_id(name)] = training.task.given(predicted, n_classes)
    commonest = np.arange(n_classes) == training.labels[rows].sum(axis=0).argmax()
    return found | {"majority class": np.tile(commonest, (len(texts), 1))}
