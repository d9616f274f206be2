"""A baseline for overlapping clusters. Not in the papers."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from chisim_cli.papers.clustering.overlap import OverlappingClusterer
from chisim_cli.parameters import Count, PositiveShare, check_parameters, parameters


@parameters
class ThresholdedNMF(OverlappingClusterer):
    """A document joins each NMF topic that has enough of its weight.

    Parameters
    ----------
    threshold : the least share of the document's largest weight.
    n_clusters, random_state : the number of clusters, and the seed of the starts.
    """

    n_clusters: Count = 8
    threshold: PositiveShare = 0.5
    random_state: Any = None

    def fit(self, X: Any, y: None = None) -> Self:
        check_parameters(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        self._require_documents(X.shape[0])
        model = NMF(self.n_clusters, random_state=self.random_state)
        # The thresholded weights settle long before NMF's own criterion is met.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            weights = model.fit_transform(X) * np.linalg.norm(model.components_, axis=1)
        self.memberships_ = weights >= self.threshold * weights.max(axis=1, keepdims=True)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
