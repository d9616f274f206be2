"""What the two SVMs share, so that both are tuned in the same way."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from chisim_cli.analysis.folds import stratified_folds
from chisim_cli.arrays import Array, Csr, reciprocal, scale_rows, unit_rows
from chisim_cli.label_matrices import one_hot
from chisim_cli.papers.classification.base import DocumentClassifier
from chisim_cli.papers.linalg import quadratic_forms

Setting = dict[str, float]


@dataclass(frozen=True)
class LinearModel:
    """One column per class, or a single one for two classes, on rows of length 1."""

    coefficients: Array
    intercepts: Array
    metric: Array | None = None

    def margins(self, X: Csr) -> Array:
        return unit_rows_under(self.metric, X) @ self.coefficients + self.intercepts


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
