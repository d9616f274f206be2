"""A linear SVM with the squared hinge loss, by dual coordinate descent (Hsieh et al., 2008).

Document i is Σ_v scales[v, i] · (its row of view v) ∘ weights, followed by its dense row. That
matrix is never formed, so all folds and classes share one copy of the features. The coefficients
found include the weights, and apply to the features as they are.
"""

from dataclasses import dataclass

import numpy as np

from chisim_cli.methods.classification.lanes import LANES, add_row, aligned_rows
from chisim_cli.methods.linalg import Array, Csr, compiled

INTERCEPT = 0.3  # the constant feature; a larger one slows the descent
_MOST_PASSES = 200
_NEAR = 0.2  # to the margin


@dataclass(frozen=True)
class Problem:
    features: Csr  # (views · documents) × features
    squared_weights: Array
    scales: Array  # views × documents
    dense: Array  # documents × dimensions, the intercept's among them
    squared_lengths: Array


def solve(problem: Problem, order: Array, labels: Array, costs: Array, tol: float) -> Array:
    """The features' coefficients and then the dense columns', for each of up to LANES classes.

    `labels` is documents × classes, and `costs` has each class's C for its own documents and then
    for the others. Each row of `order` is a permutation of the documents to learn from. It ends
    when each class's non-zero projected gradients have a root mean square below `tol`.
    """
    p, X = problem, problem.features
    found = aligned_rows(X.shape[1] + p.dense.shape[1])
    sparse = X.indptr, X.indices, X.data, p.squared_weights, p.scales
    targets, ridge = np.where(labels, 1.0, -1.0), 0.5 / np.where(labels, costs[0], costs[1])
    state = np.zeros(labels.shape), np.zeros(len(labels), bool), aligned_rows(1)
    classes = map(np.ascontiguousarray, (targets, ridge))
    _descend(*sparse, p.dense, p.squared_lengths, order, *classes, tol, *state, found)
    return found[:, : labels.shape[1]]


@compiled
def _descend(
    indptr: Array, indices: Array, data: Array, squared_weights: Array, scales: Array, dense: Array,
    squared_lengths: Array, order: Array, targets: Array, ridge: Array, tol: float,
    alpha: Array, resting: Array, lanes: Array, found: Array,
) -> None:  # fmt: skip
    """The classes go side by side, since fetching a feature's coefficients is what takes time."""
    (n_views, n), first_dense, is_full = scales.shape, len(squared_weights), True
    for turn in range(_MOST_PASSES):
        excess, has_rested = np.zeros(targets.shape[1]), False
        for i in order[turn % len(order)]:
            if resting[i] and not is_full:
                has_rested = True
                continue
            for c in range(LANES):
                lanes[0, c] = 0
            for j in range(dense.shape[1]):
                add_row(lanes, 0, found, first_dense + j, dense[i, j])
            for view in range(n_views):
                row, scale = view * n + i, scales[view, i]
                for p in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                    add_row(lanes, 0, found, indices[p], scale * data[p])
            resting[i] = True  # unless it is near a margin, it waits for the last check
            has_changed = False
            for c in range(targets.shape[1]):
                gradient = targets[i, c] * lanes[0, c] - 1 + ridge[i, c] * alpha[i, c]
                change = max(-gradient / (squared_lengths[i] + ridge[i, c]), -alpha[i, c])
                if change or gradient < _NEAR:
                    resting[i] = False
                if change:
                    has_changed = True
                    excess[c] += gradient**2 - tol**2
                alpha[i, c] += change
                lanes[0, c] = change * targets[i, c]
            if has_changed:
                for j in range(dense.shape[1]):
                    add_row(found, first_dense + j, lanes, 0, dense[i, j])
                for view in range(n_views):
                    row, scale = view * n + i, scales[view, i]
                    for p in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                        factor = scale * data[p] * squared_weights[np.uint32(indices[p])]
                        add_row(found, indices[p], lanes, 0, factor)
        is_full = excess.max() <= 0
        if is_full and not has_rested:
            break
