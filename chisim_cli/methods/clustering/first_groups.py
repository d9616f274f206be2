"""Groups to start from, and their number: spectral clustering of a sample of the documents."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from sklearn.cluster import KMeans

from chisim_cli.methods.clustering.spectral import FIRST_TO_SECOND, crowding_weights
from chisim_cli.methods.linalg import Array, row_blocks
from chisim_cli.text.embedding import unit_rows

_log = logging.getLogger(__name__)

_SAMPLE, _SAMPLE_PER_GROUP, _MOST_SAMPLED = 2000, 40, 5000
_PROBES = 500
_NEIGHBORS, _FEWEST_NEIGHBORS = 0.35, 3  # the first in units of documents per group
_CANDIDATES = (*range(2, 13), 14, 16, 18, 20, 24, 28, 34, 40)
_ENOUGH_NEIGHBORS = 12  # with fewer, a small group falls apart
_CHOOSING_SHARE = 0.05  # of the documents are neighbours, while the number is unknown
_NEARLY = 0.98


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
        return [k for k, q in self.modularity.items() if q >= top - (1 - _NEARLY) * abs(top)]


def choose_number(E: Array, rng: np.random.Generator) -> Choice:
    """`E` has a row of length 1 for each document."""
    candidates = [k for k in _CANDIDATES if k <= max(len(E) // 4, 2) and k < len(E)]
    if not candidates:
        return Choice({1: 0.0})
    E = E[rng.permutation(len(E))[:_SAMPLE]]
    graph = _graph(E, max(_CHOOSING_SHARE * len(E), min(_ENOUGH_NEIGHBORS, len(E) / 6)))
    values, vectors = _spectrum(graph, 3 * candidates[-1])
    scores = {}
    for k in candidates:
        _log.info("Trying %d groups", k)
        scores[k] = modularity(graph, _k_means(graph, values, vectors, k, 3, rng))
    return Choice(scores)


def first_groups(E: Array, k: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """The sampled rows of `E`, and the group of each."""
    rows = _sample(E, k, rng)
    share = _NEIGHBORS * len(rows) / k
    graph = _graph(E[rows], max(share, min(_ENOUGH_NEIGHBORS, 2.5 * share)))
    return rows, _k_means(graph, *_spectrum(graph, 3 * k), k, 10, rng)


def modularity(graph: Array, groups: Array) -> float:
    """Newman's: the share of the edges' weight that lies within groups, less that by chance."""
    members = (groups[:, None] == np.unique(groups)).astype(graph.dtype)
    between = members.T @ graph @ members / (graph.sum() or 1)
    return float(between.trace() - (between.sum(axis=0) ** 2).sum())


def _sample(E: Array, k: int, rng: np.random.Generator) -> Array:
    """Documents in a crowd are drawn less often, or one large subject would take several groups."""
    size = max(k, min(max(_SAMPLE, _SAMPLE_PER_GROUP * k), _MOST_SAMPLED))
    if len(E) <= size:
        return np.arange(len(E))
    probes, nearest = E[rng.permutation(len(E))[:_PROBES]], max(_FEWEST_NEIGHBORS, _PROBES // k)
    blocks = (E[rows] @ probes.T for rows in row_blocks(len(E), _PROBES))
    crowd = np.concatenate([np.partition(x, -nearest)[:, -nearest:].mean(axis=1) for x in blocks])
    waits = rng.exponential(size=len(E)) * crowd.clip(max(np.quantile(crowd, 0.3), 1e-3)) ** 3
    return np.sort(np.argsort(waits)[:size])


def _graph(E: Array, neighbors: float) -> Array:
    n_neighbors = min(len(E), max(_FEWEST_NEIGHBORS, int(neighbors)))
    graph = E @ E.T
    np.fill_diagonal(graph, 0)
    graph[graph < np.partition(graph, -n_neighbors)[:, [-n_neighbors]].clip(0)] = 0
    return (graph + graph.T) / 2


def _spectrum(graph: Array, size: int) -> tuple[Array, Array]:
    """The top eigenvalues and vectors of D^−½ G D^−½, the strongest first."""
    scale, n = graph.sum(axis=1).clip(1e-9) ** -0.5, len(graph)
    strongest = max(n - size, 0), n - 1
    values, vectors = linalg.eigh(graph * scale * scale[:, None], subset_by_index=strongest)
    return values[::-1], vectors[:, ::-1]


def _k_means(
    graph: Array, values: Array, vectors: Array, k: int, starts: int, rng: np.random.Generator
) -> Array:
    weights = values[: 3 * k].clip(0) ** 4
    weights[0] = FIRST_TO_SECOND * weights[min(1, len(weights) - 1)]  # it tells no documents apart
    Z = unit_rows(vectors[:, : 3 * k] * weights / (weights.max() or 1))
    k = min(k, len(np.unique(Z.round(3), axis=0)))
    model = KMeans(k, n_init=starts, random_state=rng.integers(2**31))
    return model.fit_predict(Z, sample_weight=crowding_weights(graph.sum(axis=1)) + 1e-9)
