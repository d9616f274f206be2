"""Standard ways to cluster documents, as baselines. None of them is in the papers."""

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
    """Finds topics by matrix factorisation (NMF), and puts a document in all its strong ones.

    Parameters
    ----------
    n_clusters : the number of topics.
    threshold : a document joins each topic whose weight is at least this share of its largest
        weight. The default, a half, is our choice.
    random_state : the seed of NMF's start.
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
    """k-means after latent semantic analysis (LSA) of raw text. Each text gets one cluster.

    Words are weighted by sublinear TF-IDF. English stop words, and words of one text only, are
    dropped.

    Parameters
    ----------
    n_clusters : the number of clusters.
    dimensions : the number of dimensions that LSA keeps, or fewer if there are fewer texts or
        words. scikit-learn recommends 100 for LSA.
    n_init : the number of random starts of k-means, of which the best is kept.
    random_state : the seed of LSA and of the starts.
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
    """Finds topics in raw text by matrix factorisation (NMF). Each text gets its strongest one.

    Words are weighted by sublinear TF-IDF. English stop words, and words of one text only, are
    dropped.

    Parameters
    ----------
    n_clusters : the number of topics.
    random_state : the seed of NMF's start.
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
    """Puts every document in one cluster, to show the scores that learning nothing gets."""

    def fit(self, X: Any, y: None = None) -> Self:
        X = validate_data(self, X, accept_sparse="csr")
        self.memberships_ = np.ones((X.shape[0], 1), dtype=bool)
        return self


@parameters
class BertopicRecipe(OverlappingClusterer):
    """BERTopic's recipe: a sentence encoder, UMAP down to five dimensions, and then clustering.

    The settings of UMAP and HDBSCAN are BERTopic's defaults. It needs the extra `bertopic`.

    Parameters
    ----------
    n_clusters : the number of clusters.
    encoder : the name or folder of the sentence encoder, as in `TextClassifier`.
    clustering : "kmeans", which BERTopic advises when the number of clusters is known, or
        "hdbscan", which is BERTopic's default. HDBSCAN's clusters are merged down to `n_clusters`,
        and its outliers join none.
    random_state : the seed of UMAP and of k-means.
    """

    n_clusters: Count = 8
    encoder: str = "all-MiniLM-L6-v2"
    clustering: Literal["kmeans", "hdbscan"] = "kmeans"
    random_state: Any = None

    def fit(self, X: Iterable[str], y: None = None) -> Self:
        check_parameters(self)
        if not find_spec("umap"):
            raise ValueError('UMAP needs an extra: pip install ".[bertopic]" in a checkout')
        from umap import UMAP

        vectors = encode(pinned(self.encoder), list(X))
        umap = UMAP(
            n_neighbors=15,
            n_components=5,
            metric="cosine",
            min_dist=0.0,
            random_state=self.random_state,
            n_jobs=1,
        )
        points = umap.fit_transform(vectors)
        if self.clustering == "kmeans":
            model = KMeans(self.n_clusters, n_init=10, random_state=self.random_state)
            groups = model.fit_predict(points)
        else:
            groups = HDBSCAN(min_cluster_size=10, copy=True).fit_predict(points)
            groups = self._merged(groups, vectors)
        self.memberships_ = one_hot(groups, self.n_clusters)
        return self

    def _merged(self, groups: Array, vectors: Array) -> Array:
        """Merge groups down to `n_clusters`, by the average linkage of their mean vectors.

        Return each document's new group. Outliers keep the group −1.
        """
        if groups.max() < self.n_clusters:
            return groups
        means = [vectors[groups == group].mean(axis=0) for group in range(groups.max() + 1)]
        linkage = AgglomerativeClustering(self.n_clusters, metric="cosine", linkage="average")
        return np.append(linkage.fit_predict(means), -1)[groups]


def _weighted_words(texts: Iterable[str]) -> Any:
    return TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2).fit_transform(texts)
