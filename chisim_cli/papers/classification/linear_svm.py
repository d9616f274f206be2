"""The linear SVM baseline, and the tuning by cross-validation that it shares with ChiSimSVM."""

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
    """A fitted SVM, with one column for each class, or a single column for two classes.

    It reads documents scaled to length 1, where `metric` (words × words) defines length if given.
    """

    coefficients: Array
    intercepts: Array
    metric: Array | None = None

    def margins(self, X: Csr) -> Array:
        return unit_rows_under(self.metric, X) @ self.coefficients + self.intercepts


class TunedSVM(DocumentClassifier):
    """An SVM that chooses its own setting by cross-validation.

    The setting with the fewest errors wins, and a tie goes to the lower squared hinge loss.
    """

    cv: int
    random_state: Any

    def _settings(self) -> list[Setting]:
        """Return the settings to choose from."""
        raise NotImplementedError

    def _models(self, X: Csr, codes: Array, settings: list[Setting]) -> Iterator[LinearModel]:
        """Yield a model fitted to X for each of the settings, in their order."""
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
        """Return the margins, documents × classes.

        With two classes a document has one margin, which is positive for the second class.
        """
        X = self._new_data(X)
        margins = self._model.margins(X)
        return margins if margins.shape[1] > 1 else margins[:, 0]

    def predict(self, X: Any) -> Array:
        X = self._new_data(X)
        return self.classes_[_winners(self._model.margins(X))]


@parameters
class LinearSVM(TunedSVM):
    """A linear SVM (scikit-learn's LinearSVC) on documents scaled to length 1.

    Parameters
    ----------
    C : the cost of training errors: one value, or several for cross-validation to choose from. The
        default has twelve, so that this baseline is tuned as much as `ChiSimSVM`.
    cv : the number of folds of the cross-validation.
    random_state : the seed of the folds.
    class_weight : a factor on C for each class, or "balanced", as in LinearSVC.

    Attributes
    ----------
    best_params_ : the chosen `C`.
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
            svc = LinearSVC(dual=False, tol=_TOLERANCE, class_weight=weights, **setting)
            svc.fit(X, codes)
            yield LinearModel(svc.coef_.T, svc.intercept_)


def unit_rows_under(metric: Array | None, X: Csr) -> Csr:
    """Scale each row x so that x S xᵀ = 1, where S is the metric, or else the identity."""
    if metric is None:
        return unit_rows(X)
    return scale_rows(X, reciprocal(np.sqrt(quadratic_forms(X, metric).clip(0))))


def signs(codes: Array, n_classes: int) -> Array:
    """Return the targets for a LinearModel's columns: +1 in the class, and −1 outside it."""
    targets = np.where(one_hot(codes, n_classes), 1.0, -1.0)
    return targets[:, 1:] if n_classes == 2 else targets


def _winners(margins: Array) -> Array:
    return margins.argmax(axis=1) if margins.shape[1] > 1 else (margins[:, 0] > 0).astype(int)
