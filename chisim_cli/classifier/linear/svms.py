"""One SVM for each class, trained on any part of the texts."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from chisim_cli.arrays import Array, Csr, Labels
from chisim_cli.classifier.linear.model import Features, Linear
from chisim_cli.classifier.linear.shortlists import MANY_CLASSES, Shortlists
from chisim_cli.classifier.linear.solver import Problem, batches_of_classes, pruned, solve
from chisim_cli.classifier.linear.weights import (
    document_frequency,
    half_precision,
    squared_feature_weights,
)
from chisim_cli.features.views import PAIRS, Views
from chisim_cli.threads import in_threads

_log = logging.getLogger(__name__)

INTERCEPT = 0.3  # the constant feature; a larger one slows the descent
_FULLY_PRUNED = 10_000  # documents; a model of fewer is small anyway, and can spare less


@dataclass(frozen=True, kw_only=True)
class SvmSettings:
    """As `TextClassifier` describes them."""

    C: float
    log_ratio_power: float
    prune: float
    tol: float
    seed: int


def fit_linear(X: Features, labels: Labels, sample_weight: Array, settings: SvmSettings) -> Linear:
    """The features' weights too come from these documents alone."""
    views = X.views
    frequency = document_frequency(views)
    pair_frequency = frequency[views.starts[PAIRS] : views.starts[PAIRS + 1]]
    pair_frequency[pair_frequency < 2] = 0
    squared_weights = squared_feature_weights(views, labels, frequency, settings.log_ratio_power)
    problem = problem_of(views, squared_weights, X.view_weights, X.dense)

    sizes = labels.sum(axis=0)
    class_weights = sizes.mean() / sizes.clip(1)  # a small class's documents cost more
    # A coefficient matters by its size, and by the number of documents that it acts on.
    prune = settings.prune * min(1, len(labels) / _FULLY_PRUNED)
    least = prune / np.sqrt(frequency.clip(1).astype(np.float32))
    coefficients, dense = solve_all(problem, labels, class_weights, sample_weight, least, settings)
    return Linear(
        squared_weights=squared_weights,
        view_weights=X.view_weights,
        coefficients=coefficients,
        dense_coefficients=dense[:-1],
        intercepts=INTERCEPT * dense[-1],
    )


def problem_of(views: Views, squared_weights: Array, view_weights: Array, dense: Array) -> Problem:
    scales = views.scales(squared_weights, view_weights)
    dense = np.hstack([dense, np.full((len(dense), 1), INTERCEPT, np.float32)])
    return Problem(
        views=views,
        squared_weights=squared_weights,
        scales=scales,
        dense=dense,
        squared_lengths=(scales > 0) @ view_weights**2 + (dense**2).sum(axis=1),
    )


def solve_all(
    problem: Problem,
    labels: Labels,
    class_weights: Array,
    sample_weight: Array,
    least: Array,
    settings: SvmSettings,
) -> tuple[Csr, Array]:
    """The features' coefficients that exceed their `least`, and the dense columns'; × classes.

    An error costs C times its `sample_weight`, and on a class's own documents the class's weight.
    """
    n_documents, n_classes = labels.shape
    shortlists = None
    if n_classes > MANY_CLASSES:
        shortlists = Shortlists(problem.views, problem.squared_weights, settings.seed)
    seen = np.flatnonzero(problem.squared_weights).astype(np.int32)

    def solve_batch(classes: Array) -> tuple[sparse.coo_array, Array]:
        _log.info("Training on %d texts, class %d of %d", n_documents, classes[0] + 1, n_classes)
        own = labels[:, classes[0] : classes[-1] + 1]
        rows = shortlists.of(own) if shortlists else np.arange(n_documents)
        part = problem.select(rows)
        costs = (
            settings.C * np.where(own[rows], class_weights[classes], 1) * sample_weight[rows, None]
        )
        table = solve(part, own[rows], costs, settings.tol, settings.seed)
        used = np.flatnonzero(document_frequency(part.views)) if shortlists else seen
        return pruned(table, used, least, len(classes)), table[len(least) :, : len(classes)].copy()

    batches = batches_of_classes(n_classes)
    of_features, of_dense = zip(*in_threads(solve_batch, batches), strict=True)
    coefficients = sparse.hstack(of_features).tocsr()
    if settings.prune:
        coefficients.data = half_precision(coefficients.data)
    return coefficients, np.hstack(of_dense)
