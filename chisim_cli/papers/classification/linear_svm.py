"""The linear SVM baseline."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.svm import LinearSVC

from chisim_cli.analysis.folds import stratified_folds
from chisim_cli.base.arrays import Array, Csr, one_hot, reciprocal, scale_rows, unit_rows
from chisim_cli.base.parameters import ClassWeight, Folds, PositiveChoice, parameters
from chisim_cli.papers.classification.base import DocumentClassifier
from chisim_cli.papers.linalg import quadratic_forms

# At the usual 1e-4, the processor's rounding decides where the solver stops, and so some labels.
_TOLERANCE = 1e-10

Setting = dict[str, float]


@dataclass(frozen=True)
class LinearModel:
    """One column per class, or a single one for two classes, on rows of length 1."""

    coefficients: Array
    intercepts: Array
    metric: Array | None = None

    def margins(self, X: Csr) -> Array:
        return unit_rows_under(self.metric, X) @ self.coefficients + self.intercepts


class TunedSVM(DocumentClassifier):
    """Picks a setting by cross-validated accuracy, ties going to the lower hinge loss."""

    cv: int
    random_state: Any

    def _settings(self) -> list[Setting]:
        raise NotImplementedError

    def _models(self, X: Csr, codes: Array, settings: list[Setting]) -> Iterator[LinearModel]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        X, codes = self._training_data(X, y)
        if len(self.classes_) < 2:
            raise ValueError("y has 1 class, and an SVM needs two or more")
        settings = self._settings()
        misses, loss = np.zeros((2, len(settings)))
        folds = stratified_folds(codes, self.cv, self.random_state) if len(settings) > 1 else []
        for fitting, held_out in folds:
            targets = signs(codes[held_out], len(self.classes_))
            for i, model in enumerate(self._models(X[fitting], codes[fitting], settings)):
                margins = model.margins(X[held_out])
                misses[i] += (_winners(margins) != codes[held_out]).sum()
                loss[i] += (np.maximum(0, 1 - targets * margins) ** 2).sum()
        self.best_params_ = settings[np.lexsort((loss, misses))[0]]
        [self._model] = self._models(X, codes, [self.best_params_])
        return self

    def decision_function(self, X: Any) -> Array:
        """Documents × classes. With two classes, one margin each: positive for the second."""
        X = self._new_data(X)
        margins = self._model.margins(X)
        return margins if margins.shape[1] > 1 else margins[:, 0]

    def predict(self, X: Any) -> Array:
        X = self._new_data(X)
        return self.classes_[_winners(self._model.margins(X))]


@parameters
class LinearSVM(TunedSVM):
    """scikit-learn's LinearSVC on rows of length 1.

    Parameters
    ----------
    C : one value, or several for cross-validation to choose from (`best_params_`). The default has
        as many as `ChiSimSVM` has settings.
    cv, random_state : the number of folds, and their seed.
    class_weight : LinearSVC's.
    """

    C: PositiveChoice = (0.03, 0.06, 0.1, 0.2, 0.3, 0.6, 1.0, 2.0, 3.0, 6.0, 10.0, 30.0)
    cv: Folds = 3
    random_state: Any = 0
    class_weight: ClassWeight = None
    _takes_negatives = True

    def _settings(self) -> list[Setting]:
        return [{"C": float(C)} for C in np.unique(self.C)]

    def _models(self, X: Csr, codes: Array, settings: list[Setting]) -> Iterator[LinearModel]:
        X = unit_rows(X)
        weights: Any = self.class_weight
        if isinstance(weights, dict):
            weights = {code: weights.get(label, 1) for code, label in enumerate(self.classes_)}
        for setting in settings:
            svc = LinearSVC(dual=False, tol=_TOLERANCE, class_weight=weights, **setting).fit(
                X, codes
            )
            yield LinearModel(svc.coef_.T, svc.intercept_)


def unit_rows_under(metric: Array | None, X: Csr) -> Csr:
    """Rows scaled so that x S xᵀ = 1, where S is the metric or else the identity."""
    if metric is None:
        return unit_rows(X)
    return scale_rows(X, reciprocal(np.sqrt(quadratic_forms(X, metric).clip(0))))


def signs(codes: Array, n_classes: int) -> Array:
    """One against the rest: ±1 in each of a LinearModel's columns."""
    targets = np.where(one_hot(codes, n_classes), 1.0, -1.0)
    return targets[:, 1:] if n_classes == 2 else targets


def _winners(margins: Array) -> Array:
    return margins.argmax(axis=1) if margins.shape[1] > 1 else (margins[:, 0] > 0).astype(int)
