"""Embed a kernel's neighbour graph, then cluster the embedding. Not in the papers.

In a text kernel's own space every document is far from all others, so OKM puts each in every
cluster. Without the diagonal, and in a few dimensions, the distances mean something again.
"""

from collections.abc import Hashable, Iterator, Sequence
from numbers import Number
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.validation import validate_data

from chisim_cli.base.arrays import Array, Csr, one_hot, reciprocal, row_blocks, scale_rows
from chisim_cli.base.parameters import Count, NonNegative, Positive, check_parameters, parameters
from chisim_cli.papers.clustering.okm import OverlappingKMeans
from chisim_cli.papers.clustering.overlap import OverlappingClusterer
from chisim_cli.papers.kernels.word_sequence_kernel import WordSequenceKernel, as_token_lists
from chisim_cli.papers.linalg import as_csr, product
from chisim_cli.papers.vectorizer import TextVectorizer
from chisim_cli.topics.first_groups import FIRST_TO_SECOND, crowding_weights
from chisim_cli.topics.okm import ROUNDING

Kernel = Literal["subwords", "wsk", "cosine"]

_FEWEST_NEIGHBORS = 3
_MOST_EDGES = 25_000_000  # bounds the memory of a large corpus
_DENSE_DOCUMENTS = 300

_LEAD_WORDS = 10


class _Spectral(OverlappingClusterer):
    kernel: Kernel
    lead: float
    neighbors: float

    def fit(self, X: Any, y: None = None) -> Self:
        check_parameters(self)
        X = self._validated(X)
        n_documents = X.shape[0] if sparse.issparse(X) else len(X)
        self._require_documents(n_documents)
        wanted = max(int(self.neighbors * n_documents / self.n_clusters), _FEWEST_NEIGHBORS)
        n_neighbors = min(wanted, n_documents, _MOST_EDGES // n_documents)
        graph = neighbor_graph(self._kernel_rows(X), n_neighbors)
        self.embedding_ = embed(graph, 2 * self.n_clusters)
        self.memberships_ = self._cluster(self.embedding_, crowding_weights(graph.sum(axis=1)))
        return self

    def _validated(self, X: Any) -> Any:
        if self.kernel == "wsk" or (self.kernel == "subwords" and not _is_matrix(X)):
            documents = X if isinstance(X, str) or sparse.issparse(X) else list(X)
            if all(isinstance(document, str) for document in documents):
                return TextVectorizer(output="tokens").fit_transform(documents)
            return as_token_lists(documents)
        return as_csr(validate_data(self, X, accept_sparse="csr", dtype=np.float64))

    def _cluster(self, embedding: Array, weights: Array) -> Array:
        raise NotImplementedError

    def _kernel_rows(self, X: Any) -> Iterator[tuple[slice, Array]]:
        if self.kernel == "wsk":
            kernel = WordSequenceKernel()
            scale = reciprocal(np.sqrt(kernel.diag(X)))
            for rows in row_blocks(len(X), len(X), 2**25):  # large: each makes the features anew
                yield rows, kernel(X[rows], X) * scale * scale[rows, None]
        else:
            X = normalize(X if sparse.issparse(X) else subword_features(X, self.lead))
            for rows in row_blocks(X.shape[0], max(X.shape)):
                yield rows, product(X, X[rows].T.toarray()).T.copy()


@parameters
class SpectralKMeans(_Spectral):
    """Plain k-means on the embedding of `SpectralOKM`: its baseline without overlap.

    Parameters
    ----------
    n_clusters, kernel, lead, neighbors, n_init, random_state : as in `SpectralOKM`.
    """

    n_clusters: Count = 8
    kernel: Kernel = "subwords"
    lead: NonNegative = 3.0
    neighbors: Positive = 3.0
    n_init: Count = 10
    random_state: Any = None

    def _cluster(self, embedding: Array, weights: Array) -> Array:
        model = KMeans(self.n_clusters, n_init=self.n_init, random_state=self.random_state)
        labels = model.fit_predict(embedding, sample_weight=weights)
        return one_hot(labels, self.n_clusters)


@parameters
class SpectralOKM(_Spectral):
    """Overlapping k-means on a spectral embedding of the documents.

    Parameters
    ----------
    kernel : "subwords" (see `subword_features`) and "wsk" (length 2, decay 0.9) take token
        lists, or strings, which get `TextVectorizer`'s English stop list and stems. "cosine" takes
        a documents × features matrix, and is what "subwords" does with one.
    lead : for "subwords", the extra weight of a document's first words.
    neighbors : each document's neighbours in the graph, in units of documents per cluster.
    overlap_penalty, n_init : as in `OverlappingKMeans`, which starts from k-means++.
    n_clusters, random_state : the number of clusters, and the seed of the starts.

    Attributes
    ----------
    memberships_ : documents × clusters, bool.
    embedding_ : documents × 2·n_clusters at most. Rows have length 1, or 0 without neighbours.
    """

    n_clusters: Count = 8
    kernel: Kernel = "subwords"
    lead: NonNegative = 3.0
    neighbors: Positive = 3.0
    overlap_penalty: NonNegative = 0.1
    n_init: Count = 10
    random_state: Any = None

    def _cluster(self, embedding: Array, weights: Array) -> Array:
        model = OverlappingKMeans(
            self.n_clusters,
            init="k-means++",
            n_init=self.n_init,
            tol=1e-4,
            overlap_penalty=self.overlap_penalty,
            random_state=self.random_state,
        )
        return model.fit(embedding, weights=weights).memberships_


def neighbor_graph(kernel_rows: Iterator[tuple[slice, Array]], n_neighbors: int) -> Csr:
    """Each document's largest kernel values but its own, ties included, made symmetric."""
    blocks = []
    for rows, block in kernel_rows:
        np.fill_diagonal(block[:, rows], 0)
        least = np.partition(block, -n_neighbors, axis=1)[:, [-n_neighbors]].clip(0)
        block[block < least * (1 - ROUNDING)] = 0
        blocks.append(sparse.csr_array(block))
    graph = sparse.vstack(blocks, format="csr")
    return (graph + graph.T) / 2


def embed(graph: Csr, n_dimensions: int) -> Array:
    """The top eigenvectors of D^−½ G D^−½ times their eigenvalues squared, in rows of length 1.

    The first, √D, tells no documents apart and would swamp the others, so it is turned down. It
    is not dropped: it keeps a document on two subjects between them when rows get length 1.
    """
    n_documents = graph.shape[0]
    root_degree = np.sqrt(graph.sum(axis=1))
    if not graph.nnz:
        return np.zeros((n_documents, 1))
    scale = reciprocal(root_degree)
    walk = scale_rows(graph, scale)
    walk.data *= scale[walk.indices]
    if n_documents <= max(_DENSE_DOCUMENTS, 2 * n_dimensions):
        values, vectors = np.linalg.eigh(walk.toarray())
    else:
        start = np.random.default_rng(0).random(n_documents)
        values, vectors = eigsh(walk, n_dimensions, which="LA", v0=start)
    weights = values.clip(0) ** 2
    first = root_degree / np.linalg.norm(root_degree)
    vectors = (vectors * weights)[:, -n_dimensions:]
    # By projection, since in a graph of several parts it is any mix of the leading columns.
    vectors -= (1 - FIRST_TO_SECOND * weights[-2]) * np.outer(first, first @ vectors)
    vectors[np.linalg.norm(vectors, axis=1) < ROUNDING] = 0  # or noise would get length 1
    return normalize(vectors)


def subword_features(documents: list[Sequence[Hashable]], lead: float) -> Csr:
    """Documents × 4-grams, IDF-weighted. The word at position i counts 1 + lead·exp(−i/10).

    Titles and first sentences name the subject, and 4-grams link "cardiac" to "myocardial".
    """
    numbers: dict[Hashable, int] = {}
    ids = [numbers.setdefault(word, len(numbers)) for document in documents for word in document]
    if not numbers:
        raise ValueError("the documents have no words")
    positions = np.concatenate([np.arange(len(document)) for document in documents])
    offsets = np.cumsum([0, *map(len, documents)])
    words = sparse.csr_array((1 + lead * np.exp(-positions / _LEAD_WORDS), ids, offsets))
    grams = CountVectorizer(analyzer="char_wb", ngram_range=(4, 4)).fit_transform(map(str, numbers))
    features = as_csr(words @ grams)
    features.data *= np.log((1 + len(documents)) / np.bincount(features.indices))[features.indices]
    return features


def _is_matrix(X: Any) -> bool:
    """Sparse, or rows of one length that hold no strings."""
    if sparse.issparse(X):
        return True
    cells = np.asarray(X, object)
    return cells.ndim > 0 and (not cells.size or any(isinstance(x, Number) for x in cells.flat))
