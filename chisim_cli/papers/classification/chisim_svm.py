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
# A guess at the curvature of the loss. It changes how fast the solver is, not what it finds.
_CURVATURE = 0.1


@parameters
class ChiSimSVM(TunedSVM):
    """An SVM that uses χ-Sim's word similarities to compare documents.

    The kernel of two documents a and b is a W S W bᵀ, normalised to 1 for equal documents. S is I +
    g·(SC − I) with its negative eigenvalues set to 0, where SC holds χ-Sim's word similarities. W
    is diagonal, and weighs each word by how well it tells the classes apart (its naive Bayes
    log-ratio). Each class is learned against the rest, in a time that is linear in the number of
    documents.

    The method and its defaults are ours. The study `chisim-svm-parts` measures what S and W add.

    Parameters
    ----------
    strength : g, how much the word similarities count. With 0, they play no part.
    C : the cost of training errors. If `strength` or `C` has several values, cross-validation
        chooses among them. It learns SC and W anew in each fold, since both depend on the labels.
    log_ratio_power : the power to which the weights in W are raised. With 0, all words weigh alike.
    label_weight, cross_class, n_iter : χ-Sim's w, λ and t, as in `ChiSimClassifier`.
    cv : the number of folds of the cross-validation.
    random_state : the seed of the folds.

    Attributes
    ----------
    best_params_ : the chosen `strength` and `C`.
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
    """Return each word's largest log-ratio over the classes, or 0 if that is negative.

    The ratio is the word's rate inside a class over its rate outside, with 1 added to each count.
    """
    counts = (indicator(codes, n_classes).T @ X).toarray()
    inside = counts + 1
    outside = counts.sum(axis=0) - counts + 1
    ratios = inside / outside * (outside.sum(axis=1) / inside.sum(axis=1))[:, None]
    return np.log(ratios.max(axis=0)).clip(0)


def solve_svm(X: Csr, factor: Array, targets: Array, C: float, start: Array, tol: float) -> Array:
    """Minimise LinearSVC's loss for the features X @ factor, without forming that dense matrix.

    Return one column of weights for each column of `targets`, with the intercepts in the last row.
    The search begins at `start`, which has that shape too.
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
