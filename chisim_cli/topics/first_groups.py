"""Find the groups that a topic model starts from, and choose their number.

Both come from spectral clustering of a sample of the documents. Each document is linked to its
nearest neighbours, and k-means cuts that graph by its leading eigenvectors. Throughout, `vectors`
has a row of length 1 for each document.

The figures beside the constants in this folder are paired differences with their standard errors,
in hundredths of the omega index unless they say otherwise. They were measured on samples of 700 to
1,500 training documents of 20 Newsgroups, Reuters, Ohsumed, BANKING77, TREC and SIB-200, by words
and with the English encoder. "Small" samples had 120 documents, and "large" ones 5,000.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans

from chisim_cli.analysis.spectra import strongest_eigenpairs
from chisim_cli.base.arrays import Array, Rows, row_blocks, unit_rows
from chisim_cli.topics.regression import MANY_GROUPS, scores_of, spread_groups

# The sample bounds the time of the eigenvectors, which grows with the cube of its size. It is
# larger where there are many groups, so that each is still seen.
_SAMPLE = 2000
_SAMPLE_PER_GROUP = 40
_MOST_SAMPLED = 5000
# A document's chance of being sampled falls with this power of how crowded its surroundings are.
# On large samples of Reuters, where two topics dominate, an even sample loses 3.4 ± 1.4.
_CROWDING_POWER = 3
_PROBES = 500  # crowding is measured against this many documents, which bounds its time
# How often k-means is started, for groups that are kept and for a trial of their number.
_STARTS = 5
_TRIAL_STARTS = 3

# A document's neighbours, as a share of the documents per group. A fixed 15 loses 1.8 ± 0.6.
_NEIGHBOR_SHARE = 0.35
# The same as a share of all documents, while the number of groups is being chosen. A fixed 12
# chooses six groups more on average, and loses 5.6 ± 2.1.
_TRIAL_NEIGHBOR_SHARE = 0.05
# With fewer neighbours, a small group falls apart. Without this floor, small samples of SIB-200
# with the encoder lose 9.1 ± 0.8. Other samples do not need it.
ENOUGH_NEIGHBORS = 12
_FEWEST_NEIGHBORS = 3  # even in the smallest corpus, since one or two would only link pairs
# k-means sees this many eigenvectors for each group, weighted by this power of their eigenvalues.
# The textbook's one unweighted vector for each group loses 1.1 ± 0.6, and the power 1 2.1 ± 0.7.
_EIGENVECTORS_PER_GROUP = 3
_EIGENVALUE_POWER = 4
# An eigenvalue above this marks an island: a part of the graph that hardly an edge leaves. No
# corpus had more islands than groups, but texts on narrow subjects that share few words do.
_ISLAND_EIGENVALUE = 0.97
# The numbers of groups in the clusterings that must agree, as multiples of the number wanted.
# A single clustering loses 4.2 ± 1.6 on 20 Newsgroups, and 0.5 ± 0.3 over all corpora.
_GRAINS = (1, 0.6, 1.5)

MOST_CHOSEN = 40
_CANDIDATES = (*range(2, 13), 14, 16, 18, 20, 24, 28, 34, MOST_CHOSEN)  # the numbers to try
# These two only decide how clear the choice of a number is said to be.
STRUCTURED = 0.3  # the modularity below which a graph is usually said to have no groups
_RIVAL_MARGIN = 0.02  # a rival's modularity is within this share of the best


def agreed_groups(vectors: Array, k: int, rng: np.random.Generator) -> Array:
    """Return the coefficients that score a vector for each of at most k groups.

    One clustering may split a subject or join two. Clusterings into fewer and into more groups
    seldom make the same mistake, so the groups come from k-means on the scores of all three.
    """
    if k > MANY_GROUPS:  # three clusterings would take long, and gain nothing on BANKING77
        return _one_clustering(vectors, k, rng)
    clusterings = [_one_clustering(vectors, max(2, round(grain * k)), rng) for grain in _GRAINS]
    rows = rng.permutation(len(vectors))[:_MOST_SAMPLED]
    scores = [scores_of(vectors[rows], coefficients) for coefficients in clusterings]
    points = np.hstack([unit_rows(own.clip(0)) for own in scores])
    return spread_groups(vectors, rows, _k_means(points, k, rng, _STARTS))


def first_groups(vectors: Array, k: int, rng: np.random.Generator) -> tuple[Rows, Array]:
    """Cluster a sample into k groups. Return the sampled rows, and the group of each."""
    rows = _sample(vectors, k, rng)
    group_size = len(rows) / k
    neighbors = max(_NEIGHBOR_SHARE * group_size, min(ENOUGH_NEIGHBORS, group_size))
    graph = _NeighborGraph(vectors[rows], neighbors, k)
    # With more islands than groups, it takes more neighbours to tell which belong together.
    while graph.n_islands > k and neighbors < group_size:
        neighbors *= 2
        graph = _NeighborGraph(vectors[rows], neighbors, k)
    return rows, graph.groups(k, rng, _STARTS)


@dataclass(frozen=True)
class Choice:
    """The numbers of groups that were tried, each with the modularity of its groups."""

    modularity: dict[int, float]

    @property
    def best(self) -> int:
        return max(self.modularity, key=self.modularity.__getitem__)

    @property
    def rivals(self) -> list[int]:
        """Return the best number and those that are nearly as good, in rising order."""
        top = self.modularity[self.best]
        needed = top - _RIVAL_MARGIN * abs(top)
        return [k for k, score in self.modularity.items() if score >= needed]


def choose_number(vectors: Array, rng: np.random.Generator, most: int = MOST_CHOSEN) -> Choice:
    """Try numbers of groups up to `most`, as far as they leave four documents for each group."""
    most = min(most, max(len(vectors) // 4, 2), len(vectors) - 1)
    candidates = [k for k in _CANDIDATES if k <= most]
    if not candidates:
        return Choice({1: 0.0})
    return Choice(modularities(vectors[rng.permutation(len(vectors))[:_SAMPLE]], candidates, rng))


def modularities(vectors: Array, numbers: list[int], rng: np.random.Generator) -> dict[int, float]:
    """Cut one neighbour graph into each of the `numbers` of groups, and return the modularities."""
    # Among a few dozen documents, a dozen neighbours would link every subject with every other.
    fewest_neighbors = min(ENOUGH_NEIGHBORS, len(vectors) / 6)
    neighbors = max(_TRIAL_NEIGHBOR_SHARE * len(vectors), fewest_neighbors)
    graph = _NeighborGraph(vectors, neighbors, max(numbers))
    return {k: modularity(graph.edges, graph.groups(k, rng, _TRIAL_STARTS)) for k in numbers}


def modularity(graph: Array, groups: Array) -> float:
    """Return Newman's modularity: the share of the edges' weight within groups, less chance."""
    members = (groups[:, None] == np.unique(groups)).astype(graph.dtype)
    between = members.T @ graph @ members / (graph.sum() or 1)
    return float(between.trace() - (between.sum(axis=0) ** 2).sum())


def neighbor_edges(vectors: Array, neighbors: float) -> Array:
    """Return the graph that links each document to its nearest ones.

    It is a symmetric matrix of documents × documents. An edge weighs the two documents' cosine, or
    half of that if only one of them is among the other's nearest.
    """
    n_neighbors = min(len(vectors), max(_FEWEST_NEIGHBORS, int(neighbors)))
    similarities = vectors @ vectors.T
    np.fill_diagonal(similarities, 0)
    weakest_kept = np.partition(similarities, -n_neighbors)[:, [-n_neighbors]].clip(0)
    similarities[similarities < weakest_kept] = 0
    return (similarities + similarities.T) / 2


def crowding_weights(degrees: Array) -> Array:
    """Return each document's weight in k-means, which is 1 over the square of its degree.

    Documents in a crowd count less, or one large subject would take several clusters. That gains
    1.8 ± 0.5 on Ohsumed and 2.0 ± 0.9 on 20 Newsgroups, but only 0.6 ± 0.6 over all corpora.

    The tenth with the lowest degrees all count alike, so that a stray document cannot take a
    cluster of its own. This gains nothing measurable here, but the recorded scores of the method
    `spectral_okm`, which uses the same weights, depend on it.
    """
    if not degrees.any():
        return np.ones(len(degrees))
    is_linked = degrees > 0
    lowest = np.quantile(degrees[is_linked], 0.1)
    return np.where(is_linked, 1 / np.maximum(degrees, lowest) ** 2, 0)


class _NeighborGraph:
    """Each document linked to its nearest ones, with the eigenvectors to cut it into groups."""

    def __init__(self, vectors: Array, neighbors: float, most_groups: int) -> None:
        self.edges = neighbor_edges(vectors, neighbors)
        self._degrees = self.edges.sum(axis=1)

        # This is D^−½ G D^−½, where G holds the edges and D the degrees. Its first eigenvector is
        # the root of the degrees, and tells no groups apart. Left in, it loses 2.4 ± 1.1.
        roots = np.sqrt(self._degrees.clip(1e-9))
        normalized = self.edges / roots / roots[:, None]
        normalized -= np.outer(roots, roots / (roots @ roots))
        values, vectors = strongest_eigenpairs(normalized, _EIGENVECTORS_PER_GROUP * most_groups)
        self._values = values[::-1]
        self._vectors = vectors[:, ::-1]

    @property
    def n_islands(self) -> int:
        """Count the eigenvalues of nearly 1, including the first, which was taken out."""
        return 1 + int((self._values > _ISLAND_EIGENVALUE).sum())

    def groups(self, k: int, rng: np.random.Generator, starts: int) -> Array:
        """Return each document's group, found by k-means on the weighted eigenvectors."""
        count = _EIGENVECTORS_PER_GROUP * k
        weights = self._values[:count].clip(0) ** _EIGENVALUE_POWER
        points = unit_rows(self._vectors[:, :count] * weights / (weights.max() or 1))
        document_weights = crowding_weights(self._degrees) + 1e-9  # so that none is 0
        return _k_means(points, k, rng, starts, document_weights)


def _one_clustering(vectors: Array, k: int, rng: np.random.Generator) -> Array:
    rows, groups = first_groups(vectors, k, rng)
    return spread_groups(vectors, rows, groups)


def _sample(vectors: Array, k: int, rng: np.random.Generator) -> Rows:
    """Draw the rows in which to look for k groups, and return them in rising order.

    Documents in a crowd are drawn less often, or one large subject would take several groups.
    A document's crowding is its mean cosine with the nearest k-th of some random documents.
    """
    n_documents = len(vectors)
    size = min(max(_SAMPLE, _SAMPLE_PER_GROUP * k), _MOST_SAMPLED)
    if n_documents <= size:
        return np.arange(n_documents)
    probes = vectors[rng.permutation(n_documents)[:_PROBES]]
    n_nearest = max(_FEWEST_NEIGHBORS, len(probes) // k)
    crowding = np.empty(n_documents, vectors.dtype)
    for rows in row_blocks(n_documents, _PROBES):
        cosines = vectors[rows] @ probes.T
        crowding[rows] = np.partition(cosines, -n_nearest)[:, -n_nearest:].mean(axis=1)
    # The first to end an exponential wait are a weighted sample without replacement.
    waits = rng.exponential(size=n_documents) * crowding.clip(1e-3) ** _CROWDING_POWER
    return np.sort(np.argsort(waits)[:size])


def _k_means(
    points: Array, k: int, rng: np.random.Generator, starts: int, weights: Array | None = None
) -> Array:
    """Return each point's group. There are fewer than k groups if fewer points are distinct."""
    n_distinct = len(np.unique(points.round(3), axis=0))
    model = KMeans(min(k, n_distinct), n_init=starts, random_state=rng.integers(2**31))
    return model.fit_predict(points, sample_weight=weights)
