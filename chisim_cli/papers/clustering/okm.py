"""Overlapping k-means (Cleuziou, 2008)."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator
from sklearn.cluster import kmeans_plusplus
from sklearn.utils import check_array, check_random_state
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted, validate_data

from chisim_cli.base.arrays import Array, dense
from chisim_cli.base.parameters import Count, Natural, NonNegative, check_parameters, parameters
from chisim_cli.papers.clustering.overlap import OverlappingClusterer, random_documents
from chisim_cli.topics.okm import Products, assign, minimize, updated_prototypes


def _known_init(init: Any) -> Any:
    if isinstance(init, str) and init not in ("random", "k-means++"):
        raise ValueError("should be 'random', 'k-means++' or the prototypes")
    return init


@parameters
class OverlappingKMeans(OverlappingClusterer):
    """Overlapping k-means (OKM): k-means in which a document can be in several clusters.

    A document's error is its squared distance from the mean of the centres of all its clusters. The
    objective is the sum of those errors (Cleuziou, 2008).

    Parameters
    ----------
    n_clusters : the number of clusters.
    init : the first centres: "random" documents, "k-means++", or an array of clusters × features.
    n_init : the number of random starts. The one with the lowest objective is kept.
    max_iter : the most updates that are made from one start.
    tol : a start ends when the objective falls by no more than this share.
    overlap_penalty : α, which discourages overlaps. A document in L clusters has its error
        multiplied by L^α. The published method has 0.
    random_state : the seed of the starts.

    Attributes
    ----------
    memberships_ : documents × clusters, True where the document is in the cluster.
    cluster_centers_ : clusters × features.
    objective_ : the objective of the start that was kept.
    objective_history_ : its value before the first update, and after each one.
    """

    n_clusters: Count = 8
    init: Annotated[Any, AfterValidator(_known_init)] = "random"
    n_init: Count = 1
    max_iter: Natural = 100
    tol: NonNegative = 1e-6
    overlap_penalty: NonNegative = 0.0
    random_state: Any = None

    def fit(self, X: Any, y: None = None, weights: Array | None = None) -> Self:
        """Cluster X, documents × features. Each document's error is multiplied by its weight."""
        check_parameters(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        self._require_documents(X.shape[0])
        weights = np.ones(X.shape[0]) if weights is None else np.asarray(weights, dtype=float)
        best = minimize(
            self._starts(X, weights),
            partial(Products.of, X, row_norms(X, squared=True)),
            partial(updated_prototypes, X, weights, self.overlap_penalty),
            max_iter=self.max_iter,
            tol=self.tol,
            penalty=self.overlap_penalty,
            weights=weights,
        )
        self.cluster_centers_ = best.prototypes
        self.memberships_ = best.memberships
        self.objective_ = best.objective
        self.objective_history_ = np.array(best.history)
        self.n_iter_ = len(best.history) - 1
        return self

    def predict(self, X: Any) -> Array:
        """Return the memberships of new documents, documents × clusters."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        products = Products.of(X, row_norms(X, squared=True), self.cluster_centers_)
        return assign(products, penalty=self.overlap_penalty)

    def _starts(self, X: Any, weights: Array) -> Iterator[Array]:
        if not isinstance(self.init, str):
            given = check_array(dense(self.init), dtype=np.float64, copy=True)
            expected = self.n_clusters, X.shape[1]
            if given.shape != expected:
                raise ValueError(f"init has the shape {given.shape}, not {expected}")
            yield given
            return
        rng = check_random_state(self.random_state)
        for _ in range(self.n_init):
            if self.init == "random":
                yield dense(X[random_documents(X.shape[0], self.n_clusters, rng)])
            else:
                centers, _ = kmeans_plusplus(
                    X, self.n_clusters, sample_weight=weights, random_state=rng
                )
                yield centers
