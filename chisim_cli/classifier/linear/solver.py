"""Linear SVMs with the squared hinge loss, by dual coordinate descent (Hsieh et al., 2008).

Document i is Σ_v scales[i, v] · (its view v) ∘ weights, followed by its dense row. That matrix is
never formed, so all folds and classes share one copy of the views. The coefficients found include
the weights, and apply to the views as they are.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from chisim_cli.arrays import Array, Labels, Rows
from chisim_cli.features.views import Views
from chisim_cli.native.kernels import call

_WIDTHS = (8, 16, 20, 24)  # numbers of classes that the kernel can solve side by side
_CACHE_LINE = 16  # values of float32
_ORDERS = 8  # random orders of the documents, which the passes take in turn


@dataclass(frozen=True, kw_only=True)
class Problem:
    views: Views
    squared_weights: Array  # of the features
    scales: Array  # documents × views
    dense: Array  # documents × dimensions, with the intercept's constant among them
    squared_lengths: Array  # of the documents

    @property
    def n_dense(self) -> int:
        return self.dense.shape[1]

    def select(self, rows: Rows) -> "Problem":
        return replace(
            self,
            views=self.views.select(rows),
            scales=self.scales[rows],
            dense=self.dense[rows],
            squared_lengths=self.squared_lengths[rows],
        )


def batches_of_classes(n_classes: int) -> list[Array]:
    """Those that are solved together: all, or as many as fill a cache line."""
    n_batches = 1 if n_classes <= max(_WIDTHS) else math.ceil(n_classes / _CACHE_LINE)
    return np.array_split(np.arange(n_classes), n_batches)


def solve(problem: Problem, labels: Labels, costs: Array, tol: float, seed: int) -> Array:
    """(Features + dense columns) × a width: the coefficients of a batch of classes, and zeros.

    `labels` and `costs` are documents × classes. It ends when each class's non-zero projected
    gradients have a root mean square below `tol`.
    """
    documents = np.tile(np.arange(len(labels), dtype=np.int32), (_ORDERS, 1))
    width = min(width for width in _WIDTHS if width >= labels.shape[1])
    table = _aligned_zeros(problem.views.starts[-1] + problem.n_dense, width)
    ridge = 0.5 / costs
    orders = np.random.default_rng(seed).permuted(documents, axis=1)
    alpha = np.zeros(labels.shape, np.float32)
    is_resting = np.zeros(len(labels), np.uint8)
    call(
        "descend",
        problem,
        labels,
        ridge,
        labels.shape[1],
        orders,
        _ORDERS,
        tol,
        width,
        out=[alpha, is_resting, table],
    )
    return table


def _aligned_zeros(n_rows: int, width: int) -> Array:
    """Starting with a cache line, so that a row lies in as few as it can."""
    flat = np.zeros(n_rows * width + _CACHE_LINE, np.float32)
    to_next_line = -(flat.ctypes.data // flat.itemsize) % _CACHE_LINE
    return flat[to_next_line:][: n_rows * width].reshape(n_rows, width)


def pruned(table: Array, candidates: Array, least: Array, n_classes: int) -> sparse.coo_array:
    """Features × classes: the `candidates`' coefficients that exceed their feature's `least`."""
    most = len(candidates) * table.shape[1]
    features = np.empty(most, np.int32)
    classes = np.empty(most, np.uint8)
    values = np.empty(most, np.float32)
    n = call(
        "large_coefficients",
        table,
        table.shape[1],
        candidates,
        len(candidates),
        least,
        out=[features, classes, values],
    )
    return sparse.coo_array(
        (values[:n].copy(), (features[:n].copy(), classes[:n])), (len(least), n_classes)
    )
