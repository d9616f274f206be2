"""Groups to start from, and their number: spectral clustering of a sample of the documents.

The groups on which several clusterings agree.

One clustering depends on its sample, and may split a subject or join two. Those of other samples,
into fewer and into more groups, seldom make the same mistake.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans

from chisim_cli.analysis.spectra import strongest_eigenpairs
from chisim_cli.base.arrays import Array, Rows, row_blocks, unit_rows
from chisim_cli.topics.regression import MANY_GROUPS, scores_of, spread_groups

_SAMPLE = 2000  # documents, or for many groups more:
_SAMPLE_PER_GROUP = 40
_MOST_SAMPLED = 5000
_PROBES = 500  # documents against which each one's crowding is measured
_NEIGHBORS = 0.35  # in units of documents per group
_FEWEST_NEIGHBORS = 3
_ENOUGH_NEIGHBORS = 12  # with fewer, a small group falls apart
_NEIGHBOR_SHARE = 0.05  # of the documents, while the number of groups is unknown
_CANDIDATES = (*range(2, 13), 14, 16, 18, 20, 24, 28, 34, 40)
STRUCTURED = 0.3  # the modularity below which a graph is usually said to have no groups
_NEARLY_ONE = 0.97
_NEARLY = 0.98  # of the best modularity
FIRST_TO_SECOND = 0.6  # the weight of the first eigenvector against that of the second

_GRAINS = (1, 0.6, 1.5)  # each clustering's number of groups, against the number wanted
_LEAST_SIZE = 10  # documents for each group of the finest one
_SAMPLE_CONSENSUS = 4000
_STARTS = 5


def modularity(graph: Array, groups: Array) -> float:
    """Newman's: the share of the edges' weight that lies within groups, less that by chance."""
    members = (groups[:, None] == np.unique(groups)).astype(graph.dtype)
    between = members.T @ graph @ members / (graph.sum() or 1)
    return float(between.trace() - (between.sum(axis=0) ** 2).sum())


@dataclass(frozen=True)
class Choice:
    """How many groups, by the modularity of each number's groups in one neighbour graph."""

    modularity: dict[int, float]

    @property
    def best(self) -> int:
        return max(self.modularity, key=self.modularity.__getitem__)

    @property
    def rivals(self) -> list[int]:
        """The numbers that are nearly as good, the best among them."""
        top = self.modularity[self.best]
        needed = top - (1 - _NEARLY) * abs(top)
        return [k for k, score in self.modularity.items() if score >= needed]


def choose_number(vectors: Array, rng: np.random.Generator, most: int = _CANDIDATES[-1]) -> Choice:
    """`vectors` has a row of length 1 for each document."""
    most = min(most, max(len(vectors) // 4, 2), len(vectors) - 1)
    candidates = [k for k in _CANDIDATES if k <= most]
    if not candidates:
        return Choice({1: 0.0})
    return Choice(modularities(vectors[rng.permutation(len(vectors))[:_SAMPLE]], candidates, rng))


def modularities(vectors: Array, numbers: list[int], rng: np.random.Generator) -> dict[int, float]:
    """For each number of groups, that of the groups found."""
    fewest_neighbors = min(_ENOUGH_NEIGHBORS, len(vectors) / 6)
    neighbors = max(_NEIGHBOR_SHARE * len(vectors), fewest_neighbors)
    graph = _NeighborGraph(vectors, neighbors, max(numbers))
    return {k: modularity(graph.edges, graph.groups(k, rng, starts=3)) for k in numbers}


def first_groups(vectors: Array, k: int, rng: np.random.Generator) -> tuple[Rows, Array]:
    """The sampled rows of `vectors`, and the group of each."""
    rows = _sample(vectors, k, rng)
    usual = _NEIGHBORS * len(rows) / k
    neighbors = max(usual, min(_ENOUGH_NEIGHBORS, 2.5 * usual))
    graph = _NeighborGraph(vectors[rows], neighbors, k)
    # With more islands than groups, it takes more neighbours to tell which belong together.
    while graph.n_islands > k and neighbors < len(rows) / k:
        neighbors *= 2
        graph = _NeighborGraph(vectors[rows], neighbors, k)
    return rows, graph.groups(k, rng, starts=10)


def k_means(
    points: Array, k: int, rng: np.random.Generator, starts: int, weights: Array | None = None
) -> Array:
    """Each point's group: of k, or of as many as there are distinct points."""
    n_distinct = len(np.unique(points.round(3), axis=0))
    model = KMeans(min(k, n_distinct), n_init=starts, random_state=rng.integers(2**31))
    return model.fit_predict(points, sample_weight=weights)


def neighbor_edges(vectors: Array, neighbors: float) -> Array:
    """Documents × documents: the cosines of each with its nearest ones, made symmetric."""
    n_neighbors = min(len(vectors), max(_FEWEST_NEIGHBORS, int(neighbors)))
    similarities = vectors @ vectors.T
    np.fill_diagonal(similarities, 0)
    weakest_kept = np.partition(similarities, -n_neighbors)[:, [-n_neighbors]].clip(0)
    similarities[similarities < weakest_kept] = 0
    return (similarities + similarities.T) / 2


def crowding_weights(degrees: Array) -> Array:
    """Documents in a crowd count less, or one large subject would take several clusters.

    The loneliest tenth count alike, or a stray document would take a cluster of its own.
    """
    if not degrees.any():
        return np.ones(len(degrees))
    return (degrees > 0) / np.maximum(degrees, np.quantile(degrees[degrees > 0], 0.1)) ** 2


def agreed_groups(vectors: Array, k: int, rng: np.random.Generator, are_vague: bool) -> Array:
    """Coefficients for k groups at most, from k-means on all the clusterings' scores."""
    numbers = [max(2, round(grain * k)) for grain in _GRAINS]
    if k > MANY_GROUPS or len(vectors) < _LEAST_SIZE * max(numbers):
        return _one_clustering(vectors, k, rng, are_vague)
    clusterings = [_one_clustering(vectors, number, rng, are_vague) for number in numbers]

    sample = rng.permutation(len(vectors))[:_SAMPLE_CONSENSUS]
    scores = [scores_of(vectors[sample], coefficients) for coefficients in clusterings]
    points = np.hstack([unit_rows(own.clip(0)) for own in scores])
    return spread_groups(vectors, sample, k_means(points, k, rng, _STARTS), are_vague)


def _sample(vectors: Array, k: int, rng: np.random.Generator) -> Rows:
    """Documents in a crowd are drawn less often, or one large subject would take several groups."""
    n_documents = len(vectors)
    size = max(k, min(max(_SAMPLE, _SAMPLE_PER_GROUP * k), _MOST_SAMPLED))
    if n_documents <= size:
        return np.arange(n_documents)
    probes = vectors[rng.permutation(n_documents)[:_PROBES]]
    nearest = max(_FEWEST_NEIGHBORS, _PROBES // k)
    crowding = np.empty(n_documents, vectors.dtype)
    for rows in row_blocks(n_documents, _PROBES):
        similarities = vectors[rows] @ probes.T
        crowding[rows] = np.partition(similarities, -nearest)[:, -nearest:].mean(axis=1)
    crowding = crowding.clip(max(np.quantile(crowding, 0.3), 1e-3))
    # The first to end an exponential wait are a weighted sample without replacement.
    waits = rng.exponential(size=n_documents) * crowding**3
    return np.sort(np.argsort(waits)[:size])


class _NeighborGraph:
    """Each document linked to its nearest ones, with the spectrum to cut it into groups."""

    def __init__(self, vectors: Array, neighbors: float, most_groups: int) -> None:
        self.edges = neighbor_edges(vectors, neighbors)

        # The top eigenvalues and vectors of D^−½ G D^−½, the strongest first.
        scale = self.edges.sum(axis=1).clip(1e-9) ** -0.5
        values, vectors = strongest_eigenpairs(self.edges * scale * scale[:, None], 3 * most_groups)
        self._values = values[::-1]
        self._vectors = vectors[:, ::-1]

    @property
    def n_islands(self) -> int:
        """The parts that hardly an edge joins. Each gives an eigenvalue of nearly 1."""
        return int((self._values > _NEARLY_ONE).sum())

    def groups(self, k: int, rng: np.random.Generator, starts: int) -> Array:
        """Each document's group, by k-means on 3k eigenvectors."""
        weights = self._values[: 3 * k].clip(0) ** 4
        second = weights[min(1, len(weights) - 1)]
        weights[0] = FIRST_TO_SECOND * second  # the first tells no documents apart
        points = unit_rows(self._vectors[:, : 3 * k] * weights / (weights.max() or 1))
        document_weights = crowding_weights(self.edges.sum(axis=1)) + 1e-9
        return k_means(points, k, rng, starts, document_weights)


def _one_clustering(vectors: Array, k: int, rng: np.random.Generator, are_vague: bool) -> Array:
    return spread_groups(vectors, *first_groups(vectors, k, rng), are_vague)
