"""How much each feature counts: more if it is rare, and more if it points to a class."""

import numpy as np

from chisim_cli.methods.linalg import Array, Csr, compiled
from chisim_cli.text.views import VIEWS
from chisim_cli.threads import in_threads

IDF_POWER = 0.5
SMOOTHING = 0.7


def feature_weights(
    features: Csr, starts: Array, rows: Array, labels: Array, power: float
) -> Array:
    """√IDF · r^power, r being the feature's largest naive Bayes log-ratio in its view.

    Only `rows` count, with their `labels`. A feature that they lack weighs nothing, and so does a
    pair that only one of them has.
    """

    def frequency(documents: Array) -> Array:
        counts = np.zeros(features.shape[1], np.int32)
        _count_documents(features.indptr, features.indices, documents, len(VIEWS), counts)
        return counts

    everywhere, pairs = frequency(rows), slice(*starts[VIEWS.index("pairs") :][:2])
    everywhere[pairs][everywhere[pairs] < 2] = 0
    used = everywhere > 0

    def ratios(members: Array) -> Array:
        found = np.ones(len(used), np.float32)
        _ratios(frequency(rows[members]), everywhere, starts, found)
        return found

    largest = np.full(len(used), 1 + 1e-6, np.float32)  # so that only an unseen feature weighs 0
    for found in in_threads(ratios, labels.T if power else ()):
        np.maximum(largest, found, out=largest)
    idf = 1 + np.log((1 + len(rows)) / (1 + everywhere), dtype=np.float32)
    return used * idf**IDF_POWER * np.log(largest) ** np.float32(power)


@compiled
def _count_documents(indptr: Array, indices: Array, rows: Array, n_views: int, out: Array) -> None:
    n = (len(indptr) - 1) // n_views
    for view in range(n_views):
        for row in rows:
            for p in range(indptr[view * n + row], indptr[view * n + row + 1]):
                out[np.uint32(indices[p])] += 1


@compiled
def _ratios(inside: Array, everywhere: Array, starts: Array, out: Array) -> None:
    """The smoothed rate in the class over that outside it, for the features that the class has."""
    for view in range(len(starts) - 1):
        total_inside = total_outside = 1e-9
        for j in range(starts[view], starts[view + 1]):
            if everywhere[j]:
                total_inside += inside[j] + SMOOTHING
                total_outside += everywhere[j] - inside[j] + SMOOTHING
        for j in range(starts[view], starts[view + 1]):
            if inside[j] and everywhere[j]:
                odds = (inside[j] + SMOOTHING) / (everywhere[j] - inside[j] + SMOOTHING)
                out[j] = odds * total_outside / total_inside
