"""The model of the answers so far, and how it does on the documents drawn at random."""

import threading
from collections.abc import Callable
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.intervals import accuracy_with_interval
from chisim_cli.annotate.collection import Classes, Collection, LabelsByRow
from chisim_cli.annotate.labelled_file import how_drawn
from chisim_cli.annotate.progress import Progress
from chisim_cli.annotate.sample import SamplingFrame
from chisim_cli.base.arrays import Rows
from chisim_cli.classifier.estimator import TextClassifier
from chisim_cli.jobs.evaluation import answers_of

_FOLDS = 5  # as `train` has by default
_FIRST_ON_CURVE = 10  # labels; each later point has twice as many

Predictions = dict[int, frozenset[str]]  # by row


class Accuracy(NamedTuple):
    labels: int  # that the model learned from
    share: float
    low: float
    high: float


class Learner:
    """The page's model, which follows the answers.

    It answers all the `held_out` rows, which are or will be checks, as soon as it is fitted. So a
    new check changes the accuracy without another fit.
    """

    def __init__(self, collection: Collection, held_out: Rows, texts: Rows) -> None:
        """`texts` are the rows that the model may read before they have a label."""
        self.classifier: TextClassifier | None = None
        self._collection = collection
        self._held_out = held_out
        self._training_rows = texts
        self._fitting = threading.Lock()
        self._learned: object = None  # the `_key` of what `classifier` learned from
        self._predictions: dict[object, Predictions] = {}  # by `_key`
        self._curve: list[tuple[int, Predictions]] = []

    def learn(self, progress: Progress, should_stop: Callable[[], bool]) -> None:
        """Fit to all the labels and then, for the curve, to the first 10, 20, 40… of them."""
        labels, classes = progress.labels_of_originals(are_checks=False), progress.classes
        checks = progress.labels_of_originals(are_checks=True)
        if len(checks) > len(labels):  # without --choose, it has nothing else
            labels |= checks
        with self._fitting:
            if self._learned != _key(labels, classes):
                self.classifier = self._fit(labels, classes, progress.checks)
                self._learned = _key(labels, classes)
            parts = [dict(islice(labels.items(), size)) for size in _curve_sizes(len(labels))]
            keys = [_key(part, classes) for part in parts]
            self._predictions = {k: v for k, v in self._predictions.items() if k in keys}
            for part, key in zip(parts, keys, strict=True):
                self._show_curve(parts, keys)
                if key not in self._predictions and not should_stop():
                    self._fit(part, classes, progress.checks)
            self._show_curve(parts, keys)

    def curve(self, progress: Progress, frame: SamplingFrame) -> list[Accuracy]:
        """Return the share of the random sample that each model gets exactly right.

        The present model is last. A drawn row counts by the inverse of its chance, and the interval
        allows for those that got no answer.
        """
        original = self._collection.identities.original
        weights = {x: 1 / (frame.chance(progress.sample, x) or 1) for x in progress.sample.rows}
        truth = {row: progress.labels_of(row) for row in weights}
        unanswered = np.array([weights[row] for row in truth if truth[row] is None])
        points = []
        for size, predicted in self._curve:
            rows = [x for x in truth if truth[x] is not None and original[x] in predicted]
            if rows:
                is_right = np.array([predicted[original[row]] == truth[row] for row in rows])
                own_weights = np.array([weights[row] for row in rows])
                interval = accuracy_with_interval(is_right, own_weights, unanswered)
                points.append(Accuracy(size, *interval))
        return points

    def final_model(self, progress: Progress) -> TextClassifier | None:
        drawn = how_drawn(self._collection, progress)
        with self._fitting:
            return self._collection.full_model(progress.all_labels(), progress.classes, drawn)

    def _show_curve(self, parts: list[Predictions], keys: list[object]) -> None:
        points = zip(map(len, parts), map(self._predictions.get, keys), strict=True)
        self._curve = [(size, predicted) for size, predicted in points if predicted]

    def _fit(
        self, labels: LabelsByRow, classes: Classes, checks: set[int]
    ) -> TextClassifier | None:
        """Fit a model, and predict the held-out texts. Folds answer those that it learned from."""
        rows = np.union1d(self._training_rows, list(labels)).astype(int)
        n_folds = 0 if checks.isdisjoint(labels) else _FOLDS
        classifier = self._collection.quick_model(labels, classes, rows, n_folds)
        predictions = {}
        tested = np.union1d(self._held_out, list(checks)).astype(int)
        if classifier and len(tested):
            model = classifier.model_
            names = list(map(str, model.classes))
            answered = answers_of(model, self._collection.archive[tested], names, unseen=True)
            assert answered.is_by_heart is not None
            # A text may have the very words of one that was learned, and is then rightly known.
            is_fair = ~(answered.is_by_heart & np.isin(tested, list(labels)))
            for row, given in zip(tested[is_fair].tolist(), answered.given[is_fair], strict=True):
                predictions[row] = frozenset(compress(names, given))
        self._predictions[_key(labels, classes)] = predictions
        return classifier


def _key(labels: LabelsByRow, classes: Classes) -> object:
    return frozenset(labels.items()), frozenset(classes.items())


def _curve_sizes(n_labels: int) -> list[int]:
    sizes = [0]
    while (size := max(_FIRST_ON_CURVE, 2 * sizes[-1])) < n_labels:
        sizes.append(size)
    return sorted({*sizes, n_labels})
