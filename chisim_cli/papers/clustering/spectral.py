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
from chisim_cli.topics.first_groups import crowding_weights
from chisim_cli.topics.okm import ROUNDING

Kernel = Literal["subwords", "wsk", "cosine"]

_FEWEST_NEIGHBORS = 3  # keeps some edges in the graph where clusters are tiny
_MOST_EDGES = 25_000_000  # bounds the memory of a large corpus
_DENSE_DOCUMENTS = 300  # up to this size, the graph's eigenvectors come from a dense solver
_FIRST_TO_SECOND = 0.6  # the weight of the first eigenvector against that of the second
# A word's extra weight falls by a factor of e over this many words. Our choice, about a title.
_LEAD_WORDS = 10


class _Spectral(OverlappingClusterer):
    """Embeds the graph of each document's neighbours. A subclass clusters the result."""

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
        # Two dimensions for each cluster is our choice, like the other defaults of this method.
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
        """Yield the normalised kernel in blocks of rows, each with the slice that it covers."""
        if self.kernel == "wsk":
            kernel = WordSequenceKernel()
            scale = reciprocal(np.sqrt(kernel.diag(X)))
            # The blocks are large, because the kernel's features are computed anew for each one.
            for rows in row_blocks(len(X), len(X), 2**25):
                yield rows, kernel(X[rows], X) * scale * scale[rows, None]
        else:
            X = normalize(X if sparse.issparse(X) else subword_features(X, self.lead))
            for rows in row_blocks(X.shape[0], max(X.shape)):
                yield rows, product(X, X[rows].T.toarray()).T.copy()


@parameters
class SpectralKMeans(_Spectral):
    """Plain k-means on the coordinates that `SpectralOKM` uses, to show what overlaps add.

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
    """Overlapping k-means on coordinates taken from a graph of similar documents.

    Each document is linked to its nearest neighbours, and the graph's leading eigenvectors give its
    coordinates. The time is quadratic in the number of documents.

    The method and its defaults are ours, and were chosen with its reported scores in view. The
    study `spectral-parts` measures what the kernel and `lead` add.

    Parameters
    ----------
    n_clusters : the number of clusters.
    kernel : how neighbours are found. "subwords" compares runs of four letters, and "wsk" is the
        word sequence kernel on pairs of words. Both read lists of words, or strings, which are
        stemmed and lose their English stop words. "cosine" reads a documents × features matrix.
        Given a matrix, "subwords" acts as "cosine".
    lead : for "subwords", the extra weight of a document's first word. It fades over the next ones.
    neighbors : the number of each document's neighbours, as a multiple of the mean size of a
        cluster.
    overlap_penalty : how much overlaps are discouraged, as in `OverlappingKMeans`.
    n_init : the number of starts, each from k-means++. The best is kept.
    random_state : the seed of the starts.

    Attributes
    ----------
    memberships_ : documents × clusters, True where the document is in the cluster.
    embedding_ : the documents' coordinates, in at most 2·n_clusters dimensions. A row has length 1,
        or is 0 if its document has no neighbours.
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
            tol=1e-4,  # the default of scikit-learn's KMeans
            overlap_penalty=self.overlap_penalty,
            random_state=self.random_state,
        )
        return model.fit(embedding, weights=weights).memberships_


def neighbor_graph(kernel_rows: Iterator[tuple[slice, Array]], n_neighbors: int) -> Csr:
    """Return a symmetric graph that links each document to its most similar others.

    An edge's weight is the kernel's value. Documents that tie for the last place are all kept.
    """
    blocks = []
    for rows, block in kernel_rows:
        np.fill_diagonal(block[:, rows], 0)
        least = np.partition(block, -n_neighbors, axis=1)[:, [-n_neighbors]].clip(0)
        block[block < least * (1 - ROUNDING)] = 0
        blocks.append(sparse.csr_array(block))
    graph = sparse.vstack(blocks, format="csr")
    return (graph + graph.T) / 2


def embed(graph: Csr, n_dimensions: int) -> Array:
    """Return the documents' coordinates in the graph G, as rows of length 1.

    They are the top eigenvectors of D^−½ G D^−½, where D holds the degrees, each multiplied by its
    eigenvalue squared. The first eigenvector, √D, tells no documents apart and would swamp the
    others, so it is scaled down. It is not dropped, because it keeps a document on two subjects
    between them when the rows are scaled.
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
    # The first eigenvector is found by projection. If the graph has several components, the solver
    # may have spread it over any of the leading columns.
    vectors -= (1 - _FIRST_TO_SECOND * weights[-2]) * np.outer(first, first @ vectors)
    vectors[np.linalg.norm(vectors, axis=1) < ROUNDING] = 0  # or noise would get length 1
    return normalize(vectors)


def subword_features(documents: list[Sequence[Hashable]], lead: float) -> Csr:
    """Return documents × runs of four letters, weighted by IDF.

    The word at position i counts 1 + lead·exp(−i/10), since titles and first sentences name the
    subject. Runs of letters link words such as "cardiac" and "myocardial".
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
    """Return whether X is a matrix of numbers, and not strings or lists of words."""
    if sparse.issparse(X):
        return True
    cells = np.asarray(X, object)
    return cells.ndim > 0 and (not cells.size or any(isinstance(x, Number) for x in cells.flat))
