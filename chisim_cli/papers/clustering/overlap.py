"""What the overlapping clusterers share. Algorithm 1 itself is in topics/okm.py."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from chisim_cli.base.arrays import Array


def random_documents(n_documents: int, n_clusters: int, rng: np.random.RandomState) -> Array:
    """Initial prototypes. Every method draws them here, so one seed gives all the same ones."""
    return rng.choice(n_documents, n_clusters, replace=False)


class OverlappingClusterer(BaseEstimator):
    """A clusterer whose `memberships_` is documents × clusters, bool."""

    n_clusters: int
    memberships_: Array

    def fit_predict(self, X: Any, y: None = None) -> Array:
        """The memberships of the documents in X."""
        return self.fit(X).memberships_

    def _require_documents(self, n_documents: int) -> None:
        if n_documents < self.n_clusters:
            raise ValueError(f"n_samples={n_documents} is less than n_clusters={self.n_clusters}")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
