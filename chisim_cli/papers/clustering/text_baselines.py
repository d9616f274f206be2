"""The usual baselines for clustering texts. Not in the papers."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from chisim_cli.label_matrices import one_hot
from chisim_cli.papers.clustering.nmf import ThresholdedNMF
from chisim_cli.papers.clustering.overlap import OverlappingClusterer
from chisim_cli.parameters import Count, check_parameters, parameters


def _weighted_words(texts: Iterable[str]) -> Any:
    return TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2).fit_transform(texts)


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
