"""An SVM whose kernel is made of χ-Sim's word similarities. Not in the papers."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

from chisim_cli.base.arrays import Array, Csr, row_blocks
from chisim_cli.base.parameters import (
    Folds,
    Natural,
    NonNegative,
    NonNegativeChoice,
    PositiveChoice,
    Share,
    parameters,
)
from chisim_cli.papers.classification.linear_svm import (
    LinearModel,
    Setting,
    TunedSVM,
    signs,
    unit_rows_under,
)
from chisim_cli.papers.kernels.word_similarity import pad_with_classes, word_similarity
from chisim_cli.papers.linalg import indicator, product

_threads = cache(ThreadpoolController)
_CURVATURE = 0.1  # a guess that changes the solver's speed, not its solution


@parameters
class ChiSimSVM(TunedSVM):
    """A one-against-rest SVM with the kernel a W S W bᵀ, normalised.

    S = I + g·(SC − I), with its negative eigenvalues set to 0. W is diagonal, and weighs each
    word by its naive Bayes log-ratio. The SVM is solved for a factor of S, so its cost is linear
    in the number of documents.

    Parameters
    ----------
    strength : g. With 0, word similarities play no part.
    C : the cost of errors. `cv`-fold cross-validation picks among the given values of g and C
        (`best_params_`), and learns SC and W anew in each fold, since both have seen labels.
    log_ratio_power : the exponent of the weights in W. With 0, W is the identity.
    label_weight, cross_class, n_iter : as in `ChiSimClassifier`.
    cv, random_state : the number of folds, and their seed.
    """

    strength: NonNegativeChoice = (0.0, 1.0, 3.0)
    C: PositiveChoice = (0.1, 0.3, 1.0, 3.0)
    log_ratio_power: NonNegative = 0.5
    label_weight: NonNegative = 2.0
    cross_class: Share = 0.0
    n_iter: Natural = 3
    cv: Folds = 3
    random_state: Any = 0

    def _settings(self) -> list[Setting]:
        strengths = np.unique(self.strength).tolist()
        costs = np.unique(self.C).tolist()
        return [{"strength": g, "C": C} for g in strengths for C in costs]

    def _models(self, X: Csr, codes: Array, settings: list[Setting]) -> Iterator[LinearModel]:
        n_words = X.shape[1]
        n_classes = len(self.classes_)
        padded = pad_with_classes(X, codes, n_classes, self.label_weight)
        similarity = word_similarity(padded, self.n_iter, codes, self.cross_class)
        # S has the eigenvectors of SC whatever g is, so one decomposition serves all settings.
        values, vectors = np.linalg.eigh(similarity[:n_words, :n_words])
        vectors *= log_ratios(X, codes, n_classes)[:, None] ** self.log_ratio_power
        targets = signs(codes, n_classes)
        # Settings are only ranked, which takes less precision than the model that is kept.
        tolerance = 1e-6 if len(settings) > 1 else 1e-12
        for strength, group in groupby(settings, key=lambda setting: setting["strength"]):
            factor = vectors * np.sqrt(np.maximum(1 + strength * (values - 1), 0))
            metric = factor @ factor.T
            rows = unit_rows_under(metric, X)
            solution = np.zeros((n_words + 1, targets.shape[1]))
            for setting in group:
                solution = solve_svm(rows, factor, targets, setting["C"], solution, tolerance)
                yield LinearModel(factor @ solution[:-1], solution[-1], metric)


def log_ratios(X: Csr, codes: Array, n_classes: int) -> Array:
    """Per word, the largest log of its smoothed rate in a class over its rate in the others."""
    counts = (indicator(codes, n_classes).T @ X).toarray()
    inside = counts + 1
    outside = counts.sum(axis=0) - counts + 1
    ratios = inside / outside * (outside.sum(axis=1) / inside.sum(axis=1))[:, None]
    return np.log(ratios.max(axis=0)).clip(0)


def solve_svm(X: Csr, factor: Array, targets: Array, C: float, start: Array, tol: float) -> Array:
    """LinearSVC's problem for the features X @ factor, which are dense and so never formed.

    Returns one column of weights per column of targets, with the intercepts in the last row.
    """
    transposed = X.T.tocsr()
    # The factor's columns differ greatly in size. Searching in units that even out the loss's
    # curvature along them leads to the same minimum in far fewer steps.
    blocks = row_blocks(X.shape[0], factor.shape[1])
    sizes = sum((product(X[rows], factor) ** 2).sum(axis=0) for rows in blocks)
    units = (1 + _CURVATURE * C * np.append(sizes, X.shape[0]))[:, None] ** -0.5

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        weights = units * flat.reshape(start.shape)
        slack = np.maximum(0, 1 - targets * (X @ (factor @ weights[:-1]) + weights[-1]))
        pull = -2 * C * slack * targets
        gradient = weights + np.vstack([factor.T @ (transposed @ pull), pull.sum(axis=0)])
        return (weights**2).sum() / 2 + C * (slack**2).sum(), (units * gradient).ravel()

    # NumPy and SciPy each bring a BLAS. Called in turn, their idle threads fight for the cores.
    with _threads().limit(limits=1, user_api="blas"):
        found = minimize(
            loss_and_gradient,
            (start / units).ravel(),
            jac=True,
            method="L-BFGS-B",
            options={"ftol": tol},
        )
    return units * found.x.reshape(start.shape)
