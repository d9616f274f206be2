"""The model of the answers so far, and how it does on the documents drawn at random."""

import threading
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.intervals import share_with_interval
from chisim_cli.annotate.collection import Classes, Collection, LabelsByRow
from chisim_cli.annotate.journal.progress import Progress
from chisim_cli.arrays import Rows
from chisim_cli.classifier.estimator import TextClassifier

_FIRST_ON_CURVE = 10  # labels; each later point has twice as many

Predictions = dict[int, frozenset[str]]  # by row


class Accuracy(NamedTuple):
    labels: int  # that the model learned from
    share: float
    low: float
    high: float


class Learner:
    """It predicts all `held_out` texts in advance, so a new check needs no new work."""

    def __init__(self, collection: Collection, held_out: Rows) -> None:
        self.classifier: TextClassifier | None = None
        self._collection = collection
        self._held_out = held_out
        self._training_rows = np.setdiff1d(collection.rows, held_out)
        self._fitting = threading.Lock()
        self._learned: object = None  # the `_key` of what `classifier` learned from
        self._predictions: dict[object, Predictions] = {}  # by `_key`
        self._curve: list[tuple[int, Predictions]] = []

    def learn(self, labels: LabelsByRow, classes: Classes, should_stop: Callable[[], bool]) -> None:
        """Fit to all the labels; and until it should stop, to the first 10, 20, 40… of them."""
        with self._fitting:
            if self._learned != _key(labels, classes):
                self.classifier = self._fit(labels, classes)
                self._learned = _key(labels, classes)
            parts = [dict(islice(labels.items(), size)) for size in _curve_sizes(len(labels))]
            keys = [_key(part, classes) for part in parts]
            self._predictions = {k: v for k, v in self._predictions.items() if k in keys}
            for part, key in zip(parts, keys, strict=True):
                self._show_curve(parts, keys)
                if key not in self._predictions and not should_stop():
                    self._fit(part, classes)
            self._show_curve(parts, keys)

    def _show_curve(self, parts: list[Predictions], keys: list[object]) -> None:
        points = zip(map(len, parts), map(self._predictions.get, keys), strict=True)
        self._curve = [(size, predicted) for size, predicted in points if predicted]

    def _fit(self, labels: LabelsByRow, classes: Classes) -> TextClassifier | None:
        # One that was held out may have been labelled in a spreadsheet, and is then no check.
        labelled_anyway = np.intersect1d(self._held_out, list(labels))
        rows = np.union1d(self._training_rows, labelled_anyway).astype(int)
        classifier = self._collection.quick_model(labels, classes, rows)
        predictions = {}
        if classifier and len(self._held_out):
            names = classifier.classes_
            chosen = classifier.model_.decisions(self._collection.archive[self._held_out]).chosen
            given = (frozenset(names[own].tolist()) for own in chosen)
            predictions = dict(zip(self._held_out.tolist(), given, strict=True))
        self._predictions[_key(labels, classes)] = predictions
        return classifier

    def curve(self, checks: LabelsByRow) -> list[Accuracy]:
        """The share of the checks that get exactly their labels. The present model is last."""
        if not checks:
            return []
        points = []
        for size, predicted in self._curve:
            n_right = sum(predicted.get(row) == labels for row, labels in checks.items())
            points.append(Accuracy(size, *share_with_interval(n_right, len(checks))))
        return points

    def final_model(self, progress: Progress) -> TextClassifier | None:
        drawn = self._collection.draws.of_labelled(progress)
        with self._fitting:
            return self._collection.full_model(progress.all_labels(), progress.classes, drawn)


def _key(labels: LabelsByRow, classes: Classes) -> object:
    return frozenset(labels.items()), frozenset(classes.items())


def _curve_sizes(n_labels: int) -> list[int]:
    sizes = [0]
    while (size := max(_FIRST_ON_CURVE, 2 * sizes[-1])) < n_labels:
        sizes.append(size)
    return sorted({*sizes, n_labels})
