"""The text classifier's SVMs, trained on any part of one set of documents."""

import logging
from dataclasses import dataclass

import numpy as np

from chisim_cli.methods.classification.dual_svm import INTERCEPT, Problem, solve
from chisim_cli.methods.classification.feature_weights import feature_weights
from chisim_cli.methods.classification.lanes import LANES
from chisim_cli.methods.classification.text_model import Linear, view_scales
from chisim_cli.methods.linalg import Array, Csr
from chisim_cli.text.views import VIEWS
from chisim_cli.threads import in_threads

_log = logging.getLogger(__name__)

_ORDERS = 8  # the solver's passes take them in turn


@dataclass(frozen=True, eq=False)
class Trainer:
    features: Csr  # (views · documents) × features
    starts: Array  # each view's first feature
    view_weights: Array
    dense: Array  # documents × dimensions
    labels: Array  # documents × classes, bool
    C: float
    log_ratio_power: float
    tol: float
    seed: int

    def features_of(self, rows: Array) -> Csr:
        return self.features[(rows + len(self.labels) * np.arange(len(VIEWS))[:, None]).ravel()]

    def train(self, rows: Array, stage: str) -> Linear:
        """The features' weights too are learned from `rows` alone."""
        problem, sizes = self._problem(rows), self.labels[rows].sum(axis=0)
        order = np.random.default_rng(self.seed).permuted(np.tile(rows, (_ORDERS, 1)), axis=1)
        costs = self.C * np.array([sizes.mean() / sizes.clip(1), np.ones(len(sizes))])
        n_sparse = self.features.shape[1]
        found = np.empty((n_sparse + problem.dense.shape[1], len(sizes)), np.float32)

        def solve_some(some: Array) -> int:
            at = slice(some[0], some[-1] + 1)
            found[:, at] = solve(problem, order, self.labels[:, at], costs[:, at], self.tol)
            return at.stop

        _log.info("%s, %d classes", stage, len(sizes))
        groups = np.array_split(np.arange(len(sizes)), -(-len(sizes) // LANES))
        for done in in_threads(solve_some, groups):
            _log.info("%s, class %d of %d", stage, done, len(sizes))
        sparse, dense, intercepts = found[:n_sparse], found[n_sparse:-1], INTERCEPT * found[-1]
        return Linear(problem.squared_weights, self.view_weights, sparse, dense, intercepts)

    def _problem(self, rows: Array) -> Problem:
        weights = feature_weights(
            self.features, self.starts, rows, self.labels[rows], self.log_ratio_power
        )
        scales = view_scales(self.features, weights**2, self.view_weights)
        dense = np.hstack([self.dense, np.full((len(self.dense), 1), INTERCEPT, np.float32)])
        squared_lengths = (self.view_weights**2) @ (scales > 0) + (dense**2).sum(axis=1)
        return Problem(self.features, weights**2, scales, dense, squared_lengths)
