"""Overlapping k-means, or OKM (Cleuziou, 2008), which lets a document be in several clusters.

Each cluster has a prototype. A document's error is its squared distance to the mean of its
clusters' prototypes. `minimize` lowers the sum of the errors by taking turns at `assign` and
`updated_prototypes`. The topic model and the papers' methods share this module.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from chisim_cli.base.arrays import Array

# Two values count as equal if they differ by less than this share of their size.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Products:
    """The inner products that an assignment needs. A kernel can give them without any vectors."""

    own: Array  # each document with itself
    cross: Array  # documents × prototypes
    between: Array  # prototypes × prototypes

    @classmethod
    def of(cls, X: Any, squared_norms: Array, prototypes: Array) -> "Products":
        """Return the products for the documents in the rows of X, which may be sparse."""
        return cls(squared_norms, X @ prototypes.T, prototypes @ prototypes.T)

    def errors(self, memberships: Array) -> Array:
        """Return each document's squared distance to the mean of its prototypes (equation 7)."""
        shares = memberships / memberships.sum(axis=1, keepdims=True)
        return self.own + (shares * (shares @ self.between - 2 * self.cross)).sum(axis=1)


def assign(products: Products, previous: Array | None = None, penalty: float = 0.0) -> Array:
    """Return the memberships, as booleans of documents × clusters.

    A document joins the cluster of its nearest prototype, and then the next nearest for as long as
    that strictly lowers its cost. The cost is its error times L^`penalty`, where L is its number of
    clusters. A document keeps its `previous` clusters if their cost is strictly lower.
    """
    own = products.own
    cross = products.cross
    between = products.between
    n_documents, n_clusters = cross.shape
    size = np.abs(between).max() or 1.0
    margin = ROUNDING * (np.abs(own) + size)
    distances = np.round((between.diagonal() - 2 * cross) / size, 12)
    order = np.argsort(distances, axis=1, kind="stable")

    memberships = np.zeros(cross.shape, dtype=bool)
    cost = np.full(n_documents, np.inf)
    growing = np.arange(n_documents)  # the documents that may still join another cluster
    # The sums of the products over the prototypes that each of those has chosen so far.
    cross_sum = np.zeros(n_documents)
    between_sum = np.zeros(n_documents)
    for count in range(1, n_clusters + 1):
        added = order[growing, count - 1]
        with_chosen = (between[added] * memberships[growing]).sum(axis=1)
        cross_sum = cross_sum + cross[growing, added]
        between_sum = between_sum + 2 * with_chosen + between[added, added]
        error = own[growing] - 2 * cross_sum / count + between_sum / count**2
        new_cost = error * np.float64(count) ** penalty
        falls = new_cost < cost[growing] - margin[growing]
        growing = growing[falls]
        cross_sum = cross_sum[falls]
        between_sum = between_sum[falls]
        memberships[growing, added[falls]] = True
        cost[growing] = new_cost[falls]

    if previous is not None:
        stays = _costs(products, previous, penalty) < cost - margin
        memberships[stays] = previous[stays]
    return memberships


def _costs(products: Products, memberships: Array, penalty: float) -> Array:
    return products.errors(memberships) * memberships.sum(axis=1) ** float(penalty)


def updated_prototypes(
    X: Any, weights: Array, penalty: float, prototypes: Array, memberships: Array
) -> Array:
    """Return the prototypes after each in turn has moved to its optimum, given the others.

    `weights` has one for each row of X. The prototype of an empty cluster stays where it is.
    """
    counts = memberships.sum(axis=1, keepdims=True).astype(float)
    weighted = memberships * weights[:, None] * counts ** (penalty - 1)
    targets = (X.T @ weighted).T
    coupling = weighted.T @ (memberships / counts)
    prototypes = prototypes.copy()
    for c in np.flatnonzero(coupling.diagonal()):
        prototypes[c] += (targets[c] - coupling[c] @ prototypes) / coupling[c, c]
    return prototypes


@dataclass(frozen=True)
class Solution:
    """The best state of a descent, with the objective at each of its steps in `history`."""

    prototypes: Array
    memberships: Array
    objective: float
    history: list[float]


def minimize(
    starts: Iterable[Array],
    products_of: Callable[[Array], Products],
    update: Callable[[Array, Array], Array],
    *,
    max_iter: int,
    tol: float,
    penalty: float = 0.0,
    weights: Array | float = 1.0,
) -> Solution:
    """Descend from each set of prototypes in `starts`, and return the best solution seen.

    `update` takes prototypes and memberships, and returns new prototypes. A descent stops once a
    step lowers the objective by no more than the share `tol` of its value. The tolerance is
    relative because a kernel's scale is arbitrary.
    """
    best = None
    for prototypes in starts:
        memberships = None
        history: list[float] = []
        while True:
            products = products_of(prototypes)
            memberships = assign(products, memberships, penalty)
            history.append(float((weights * _costs(products, memberships, penalty)).sum()))
            if best is None or history[-1] < best.objective - ROUNDING * abs(best.objective):
                best = Solution(prototypes, memberships, history[-1], history)
            if len(history) > max_iter or _has_stalled(history, max(tol, ROUNDING)):
                break
            prototypes = update(prototypes, memberships)
    assert best is not None
    return best


def _has_stalled(history: list[float], tol: float) -> bool:
    return len(history) > 1 and history[-2] - history[-1] <= tol * abs(history[-2])
