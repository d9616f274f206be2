"""BERTopic's recipe (Grootendorst, 2022), as a baseline. Not in the papers."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any, Literal, Self

import numpy as np
from sklearn.cluster import HDBSCAN, AgglomerativeClustering, KMeans

from chisim_cli.arrays import Array
from chisim_cli.features.encoders.choice import pinned
from chisim_cli.features.encoders.encoder import encode
from chisim_cli.label_matrices import one_hot
from chisim_cli.papers.clustering.overlap import OverlappingClusterer
from chisim_cli.parameters import Count, check_parameters, parameters


@parameters
class BertopicRecipe(OverlappingClusterer):
    """A sentence encoder, UMAP to five dimensions, and clusters there. Needs the extra `bertopic`.

    Parameters
    ----------
    n_clusters : the number of groups.
    encoder : as for `TextClassifier`.
    clustering : "kmeans", which BERTopic advises for a known number of groups; or its default,
        "hdbscan", whose groups are merged down to that number and leave outliers in none.
    random_state : seeds UMAP and k-means.
    """

    n_clusters: Count = 8
    encoder: str = "all-MiniLM-L6-v2"
    clustering: Literal["kmeans", "hdbscan"] = "kmeans"
    random_state: Any = None

    def fit(self, X: Iterable[str], y: None = None) -> Self:
        check_parameters(self)
        if not find_spec("umap"):
            raise ValueError('it needs an extra: pip install ".[bertopic]" in a checkout')
        from umap import UMAP

        vectors = encode(pinned(self.encoder), list(X))
        umap = UMAP(15, 5, metric="cosine", min_dist=0.0, random_state=self.random_state, n_jobs=1)
        points = umap.fit_transform(vectors)
        if self.clustering == "kmeans":
            model = KMeans(self.n_clusters, n_init=10, random_state=self.random_state)
            groups = model.fit_predict(points)
        else:
            groups = self._merged(
                HDBSCAN(min_cluster_size=10, copy=True).fit_predict(points), vectors
            )
        self.memberships_ = one_hot(groups, self.n_clusters)
        return self

    def _merged(self, groups: Array, vectors: Array) -> Array:
        """By the average linkage of the groups' mean vectors. Outliers stay −1."""
        if groups.max() < self.n_clusters:
            return groups
        means = [vectors[groups == group].mean(axis=0) for group in range(groups.max() + 1)]
        linkage = AgglomerativeClustering(self.n_clusters, metric="cosine", linkage="average")
        return np.append(linkage.fit_predict(means), -1)[groups]
