"""The trivial clustering, which any real one has to beat."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import validate_data

from chisim_cli.papers.clustering.overlap import OverlappingClusterer


class OneCluster(OverlappingClusterer):
    """Every document in one cluster: what pair scores give for learning nothing."""

    def fit(self, X: Any, y: None = None) -> Self:
        X = validate_data(self, X, accept_sparse="csr")
        self.memberships_ = np.ones((X.shape[0], 1), dtype=bool)
        return self
