"""A baseline for overlapping clusters. Not in the papers."""

import warnings
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any, Literal, Self

import numpy as np
from sklearn.cluster import HDBSCAN, AgglomerativeClustering, KMeans
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from chisim_cli.base.arrays import Array, one_hot
from chisim_cli.base.parameters import Count, PositiveShare, check_parameters, parameters
from chisim_cli.features.encoders.choice import pinned
from chisim_cli.features.encoders.encoder import encode
from chisim_cli.papers.clustering.overlap import OverlappingClusterer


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


@parameters
class LSAKMeans(OverlappingClusterer):
    """k-means on LSA of sublinear TF-IDF, with English stop words dropped: one group a text.

    Parameters
    ----------
    n_clusters : the number of groups.
    dimensions : LSA's, if the documents and words are as many.
    n_init : the number of starts.
    random_state : seeds LSA and the starts.
    """

    n_clusters: Count = 8
    dimensions: Count = 100
    n_init: Count = 10
    random_state: Any = None

    def fit(self, X: Iterable[str], y: None = None) -> Self:
        check_parameters(self)
        words = _weighted_words(X)
        lsa = TruncatedSVD(min(self.dimensions, *words.shape), random_state=self.random_state)
        model = KMeans(self.n_clusters, n_init=self.n_init, random_state=self.random_state)
        groups = model.fit_predict(normalize(lsa.fit_transform(words)))
        self.memberships_ = one_hot(groups, self.n_clusters)
        return self


@parameters
class TfidfNMF(OverlappingClusterer):
    """NMF of sublinear TF-IDF, with English stop words dropped: a text joins its largest topic.

    Parameters
    ----------
    n_clusters : the number of groups.
    random_state : seeds NMF's start.
    """

    n_clusters: Count = 8
    random_state: Any = None

    def fit(self, X: Iterable[str], y: None = None) -> Self:
        check_parameters(self)
        model = ThresholdedNMF(self.n_clusters, threshold=1, random_state=self.random_state)
        # A text with no known word ties on all topics.
        groups = model.fit(_weighted_words(X)).memberships_.argmax(axis=1)
        self.memberships_ = one_hot(groups, self.n_clusters)
        return self


class OneCluster(OverlappingClusterer):
    """Every document in one cluster: what pair scores give for learning nothing."""

    def fit(self, X: Any, y: None = None) -> Self:
        X = validate_data(self, X, accept_sparse="csr")
        self.memberships_ = np.ones((X.shape[0], 1), dtype=bool)
        return self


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


def _weighted_words(texts: Iterable[str]) -> Any:
    return TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2).fit_transform(texts)
