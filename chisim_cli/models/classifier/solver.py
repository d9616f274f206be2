"""A linear SVM with the squared hinge loss, by dual coordinate descent (Hsieh et al., 2008).

Document i is Σ_v scales[v, i] · (its row of view v) ∘ weights, followed by its dense row. That
matrix is never formed, so all folds and classes share one copy of the features. The coefficients
found include the weights, and apply to the features as they are.
"""

from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array, Csr, Labels
from chisim_cli.methods.linalg import compiled
from chisim_cli.models.classifier.simd import SIMD_WIDTH, add_row, aligned_rows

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


def solve(problem: Problem, orders: Array, labels: Labels, costs: Array, tol: float) -> Array:
    """The coefficients of the features and then of the dense columns, for up to 16 classes.

    `labels` and `costs` are documents × classes. Each row of `orders` is a permutation of the
    documents to learn from. It ends when each class's non-zero projected gradients have a root
    mean square below `tol`.
    """
    features = problem.features
    coefficients = aligned_rows(features.shape[1] + problem.dense.shape[1])
    _descend(
        indptr=features.indptr,
        indices=features.indices,
        data=features.data,
        squared_weights=problem.squared_weights,
        scales=problem.scales,
        dense=problem.dense,
        squared_lengths=problem.squared_lengths,
        orders=orders,
        targets=np.ascontiguousarray(np.where(labels, 1.0, -1.0)),
        ridge=np.ascontiguousarray(0.5 / costs),
        tol=tol,
        alpha=np.zeros(labels.shape),
        is_resting=np.zeros(len(labels), bool),
        margins=aligned_rows(1),
        steps=aligned_rows(1),
        coefficients=coefficients,
    )
    return coefficients[:, : labels.shape[1]]


@compiled
def _descend(
    indptr: Array,
    indices: Array,
    data: Array,
    squared_weights: Array,
    scales: Array,
    dense: Array,
    squared_lengths: Array,
    orders: Array,
    targets: Array,
    ridge: Array,
    tol: float,
    alpha: Array,
    is_resting: Array,
    margins: Array,
    steps: Array,
    coefficients: Array,
) -> None:
    """The classes go side by side, since fetching a feature's coefficients is what takes time.

    A document far from every margin rests until the others have converged, and is checked then.
    """
    n_views, n_documents = scales.shape
    first_dense = len(squared_weights)
    visits_all = True
    for turn in range(_MOST_PASSES):
        excess = np.zeros(targets.shape[1])  # of the squared gradients over tol²
        has_skipped = False
        for i in orders[turn % len(orders)]:
            if is_resting[i] and not visits_all:
                has_skipped = True
                continue

            for c in range(SIMD_WIDTH):
                margins[0, c] = 0
            for j in range(dense.shape[1]):
                add_row(margins, 0, coefficients, first_dense + j, dense[i, j])
            for view in range(n_views):
                row = view * n_documents + i
                scale = scales[view, i]
                for p in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                    add_row(margins, 0, coefficients, indices[p], scale * data[p])

            is_resting[i] = True
            has_changed = False
            for c in range(targets.shape[1]):
                gradient = targets[i, c] * margins[0, c] - 1 + ridge[i, c] * alpha[i, c]
                change = max(-gradient / (squared_lengths[i] + ridge[i, c]), -alpha[i, c])
                if change or gradient < _NEAR:
                    is_resting[i] = False
                if change:
                    has_changed = True
                    excess[c] += gradient**2 - tol**2
                alpha[i, c] += change
                steps[0, c] = change * targets[i, c]

            if has_changed:
                for j in range(dense.shape[1]):
                    add_row(coefficients, first_dense + j, steps, 0, dense[i, j])
                for view in range(n_views):
                    row = view * n_documents + i
                    scale = scales[view, i]
                    for p in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                        factor = scale * data[p] * squared_weights[np.uint32(indices[p])]
                        add_row(coefficients, indices[p], steps, 0, factor)
        has_converged = excess.max() <= 0
        if has_converged and not has_skipped:
            break
        visits_all = has_converged
