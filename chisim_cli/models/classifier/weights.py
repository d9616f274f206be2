"""How much each feature counts: more if it is rare, and more if it points to a class."""

import numpy as np

from chisim_cli.arrays import Array, Csr, Labels, Rows
from chisim_cli.methods.linalg import compiled
from chisim_cli.models.reading.views import PAIRS, VIEWS
from chisim_cli.threads import in_threads

IDF_POWER = 0.5
SMOOTHING = 0.7


def feature_weights(
    features: Csr, starts: Array, rows: Rows, labels: Labels, power: float
) -> Array:
    """Each feature's √IDF · r^power, r being its largest naive Bayes log-ratio in its view.

    Only `rows` count, with their `labels`. A feature that they lack weighs nothing, and so does a
    pair that only one of them has. `starts` has each view's first feature.
    """

    def document_frequency(documents: Rows) -> Array:
        counts = np.zeros(features.shape[1], np.int32)
        _count_documents(features.indptr, features.indices, documents, len(VIEWS), counts)
        return counts

    frequency = document_frequency(rows)
    pair_frequency = frequency[starts[PAIRS] : starts[PAIRS + 1]]
    pair_frequency[pair_frequency < 2] = 0

    def ratios(is_member: Array) -> Array:
        found = np.ones(len(frequency), np.float32)
        _ratios(document_frequency(rows[is_member]), frequency, starts, found)
        return found

    # Just over 1, so that only an unseen feature weighs 0.
    largest_ratio = np.full(len(frequency), 1 + 1e-6, np.float32)
    if power:
        for found in in_threads(ratios, labels.T):
            np.maximum(largest_ratio, found, out=largest_ratio)
    idf = 1 + np.log((1 + len(rows)) / (1 + frequency), dtype=np.float32)
    weights = idf**IDF_POWER * np.log(largest_ratio) ** np.float32(power)
    return np.where(frequency > 0, weights, 0)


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
