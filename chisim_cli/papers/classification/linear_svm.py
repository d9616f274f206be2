"""The linear SVM baseline."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

from chisim_cli.arrays import Array, Csr, unit_rows
from chisim_cli.papers.classification.tuned_svm import LinearModel, Setting, TunedSVM
from chisim_cli.parameters import ClassWeight, Folds, PositiveChoice, parameters

# At the usual 1e-4, the processor's rounding decides where the solver stops, and so some labels.
_TOLERANCE = 1e-10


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
