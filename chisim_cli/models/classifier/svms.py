"""One SVM for each class, trained on any part of the labelled texts."""

import logging
import math
from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array, Labels, Rows
from chisim_cli.models.classifier.inputs import Inputs
from chisim_cli.models.classifier.model import Linear
from chisim_cli.models.classifier.simd import SIMD_WIDTH
from chisim_cli.models.classifier.solver import INTERCEPT, Problem, solve
from chisim_cli.models.classifier.teachers import Lesson
from chisim_cli.models.classifier.weights import feature_weights
from chisim_cli.models.reading.views import view_scales
from chisim_cli.threads import in_threads

_log = logging.getLogger(__name__)

_ORDERS = 8  # random orders of the documents, which the solver's passes take in turn


@dataclass(frozen=True, kw_only=True)
class SvmSettings:
    """As `TextClassifier` describes them."""

    C: float
    log_ratio_power: float
    tol: float
    seed: int


def train_svms(inputs: Inputs, lesson: Lesson, settings: SvmSettings) -> Linear:
    """The features' weights too come from the lesson's texts alone."""
    rows, labels, trust = lesson
    problem = _problem(inputs, labels, rows, settings.log_ratio_power)
    orders = np.random.default_rng(settings.seed).permuted(np.tile(rows, (_ORDERS, 1)), axis=1)
    sizes = labels[rows].sum(axis=0)
    own_costs = settings.C * (sizes.mean() / sizes.clip(1))  # a small class's documents cost more
    n_classes = len(sizes)
    n_features = inputs.features.shape[1]
    solution = np.empty((n_features + problem.dense.shape[1], n_classes), np.float32)

    def solve_batch(classes: Array) -> int:
        batch = slice(classes[0], classes[-1] + 1)
        costs = np.where(labels[:, batch], own_costs[batch], settings.C)
        if trust is not None:
            costs = costs * trust[:, None].clip(1e-9)  # no text of trust 0 is in the lesson
        solution[:, batch] = solve(problem, orders, labels[:, batch], costs, settings.tol)
        return batch.stop

    class_batches = np.array_split(np.arange(n_classes), math.ceil(n_classes / SIMD_WIDTH))
    for done in in_threads(solve_batch, class_batches):
        _log.info("Training on %s texts, class %d of %d", f"{len(rows):,}", done, n_classes)
    return Linear(
        squared_weights=problem.squared_weights,
        view_weights=inputs.view_weights,
        coefficients=solution[:n_features],
        dense_coefficients=solution[n_features:-1],
        intercepts=INTERCEPT * solution[-1],
    )


def _problem(inputs: Inputs, labels: Labels, rows: Rows, log_ratio_power: float) -> Problem:
    starts = inputs.vocabulary.starts
    weights = feature_weights(inputs.features, starts, rows, labels[rows], log_ratio_power)
    scales = view_scales(inputs.features, weights**2, inputs.view_weights)
    constant = np.full((len(inputs.dense), 1), INTERCEPT, np.float32)
    dense = np.hstack([inputs.dense, constant])
    return Problem(
        features=inputs.features,
        squared_weights=weights**2,
        scales=scales,
        dense=dense,
        squared_lengths=(inputs.view_weights**2) @ (scales > 0) + (dense**2).sum(axis=1),
    )
