"""Ward's clustering of a document similarity, as in Hussain, Bisson and Grimal (2010)."""

from typing import Any, Literal, Self

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.sparse.linalg import norm
from scipy.spatial.distance import squareform
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.utils import Tags
from sklearn.utils.validation import check_non_negative, validate_data

from chisim_cli.base.arrays import Array, Csr, one_hot
from chisim_cli.base.parameters import Count, Natural, Positive, Share, check_parameters, parameters
from chisim_cli.papers.clustering.overlap import OverlappingClusterer
from chisim_cli.papers.kernels.chisim import row_similarity
from chisim_cli.papers.linalg import as_csr, right_singular_vectors

# A projection shorter than this share of its document's length is taken for a rounding error.
_ROUNDING = 1e-8


@parameters
class WardClustering(OverlappingClusterer):
    """Ward's hierarchical clustering, by χ-Sim or the cosine. Each document gets one cluster.

    This is the method of Hussain, Bisson and Grimal (2010).

    Parameters
    ----------
    n_clusters : the number of clusters.
    similarity : the similarity s of two documents. It is "chisim", "cosine", or "lsa", which is the
        cosine after latent semantic analysis.
    rank : the number of dimensions that "lsa" keeps. The default is our choice.
    n_iter, power, prune : the settings of "chisim", as in `ChiSim`. The paper has four iterations.
    distance : how s becomes a distance. "root" is √(1 − s), which is Euclidean if s is an inner
        product. "plain" is 1 − s, and "square" is (1 − s)².
    """

    n_clusters: Count = 8
    similarity: Literal["cosine", "lsa", "chisim"] = "chisim"
    rank: Count = 20
    n_iter: Natural = 4
    power: Positive | None = None
    prune: Share = 0.0
    distance: Literal["root", "plain", "square"] = "root"

    def fit(self, X: Any, y: None = None) -> Self:
        check_parameters(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, ensure_min_samples=2)
        if self.similarity == "chisim":
            check_non_negative(X, type(self).__name__)
        self._require_documents(X.shape[0])
        # Rounded, so that equal distances are equal on every machine.
        plain = squareform(1 - self._similarities(as_csr(X)), checks=False).clip(0).round(12)
        exponent = {"root": 0.5, "plain": 1, "square": 2}[self.distance]
        tree = ward(plain**exponent)
        labels = fcluster(tree, self.n_clusters, "maxclust")
        self.memberships_ = one_hot(labels - 1, self.n_clusters)
        return self

    def _similarities(self, X: Csr) -> Array:
        if self.similarity == "chisim":
            return row_similarity(X, self.n_iter, self.power, self.prune)
        if self.similarity == "lsa":
            return cosine_similarity(_in_lsa_space(X, self.rank))
        return cosine_similarity(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.similarity == "chisim"
        return tags


def _in_lsa_space(X: Csr, rank: int) -> Array:
    """Return the documents' coordinates along the `rank` strongest singular vectors.

    A document that lies outside that space gets zeros, or its rounding errors would give it an
    arbitrary direction.
    """
    points = X @ right_singular_vectors(X, rank)
    points[np.linalg.norm(points, axis=1) < _ROUNDING * norm(X, axis=1)] = 0
    return points
