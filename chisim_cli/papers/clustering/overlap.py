"""The base class of the clusterers. The loop that OKM and KOKM share is in topics/okm.py."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from chisim_cli.base.arrays import Array


def random_documents(n_documents: int, n_clusters: int, rng: np.random.RandomState) -> Array:
    """Draw the rows of the first centres. OKM and KOKM both call this, so they start alike."""
    return rng.choice(n_documents, n_clusters, replace=False)


class OverlappingClusterer(BaseEstimator):
    """A clusterer that gives `memberships_`, a Boolean array of documents × clusters."""

    n_clusters: int
    memberships_: Array

    def fit_predict(self, X: Any, y: None = None) -> Array:
        """Cluster the documents of X, and return their memberships."""
        return self.fit(X).memberships_

    def _require_documents(self, n_documents: int) -> None:
        if n_documents < self.n_clusters:
            raise ValueError(f"n_samples={n_documents} is less than n_clusters={self.n_clusters}")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
