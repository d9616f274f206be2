"""Which words to keep."""

from typing import Any, Literal

import numpy as np
from scipy import sparse

from chisim_cli.arrays import Array

Criterion = Literal["info_gain", "mutual_info", "pointwise_mi", "frequency"]
Weighting = Literal["binary", "count", "tfidf"]


def information_gain(counts: sparse.csr_array, labels: Array) -> Array:
    """Mutual information, in nats, between each word's presence and the class."""
    sizes = labels.sum(axis=0)
    present = (counts > 0).T @ labels.astype(float)
    return (_entropy(sizes) - _entropy(present) - _entropy(sizes - present)) / sizes.sum()


def mutual_information(counts: sparse.csr_array, labels: Array) -> Array:
    """Each word's term of the mutual information between word occurrences and classes."""
    joint = counts.T @ labels.astype(float)
    joint /= joint.sum()
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return (_x_log_y(joint, joint) - _x_log_y(joint, independent)).sum(axis=1)


def pointwise_information(counts: sparse.csr_array, labels: Array) -> Array:
    """Yang and Pedersen's (1997) measure: the largest log P(word | class) / P(word)."""
    present = (counts > 0).T @ labels.astype(float)
    sizes = labels.sum(axis=0)
    best_rate = (present / np.maximum(sizes, 1)).max(axis=1)
    return np.log(best_rate * len(labels) / document_frequency(counts))


def document_frequency(counts: sparse.csr_array, labels: Array | None = None) -> Array:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def _entropy(counts: Array) -> Array:
    """The entropy of the last axis, times its total."""
    totals = counts.sum(axis=-1)
    return _x_log_y(totals, totals) - _x_log_y(counts, counts).sum(axis=-1)


def _x_log_y(x: Array, y: Array) -> Array:
    from scipy.special import xlogy  # every command imports this module, and few come here

    return xlogy(x, y)


_CRITERIA: dict[str, Any] = {
    "info_gain": information_gain,
    "mutual_info": mutual_information,
    "pointwise_mi": pointwise_information,
    "frequency": document_frequency,
}


def select_words(
    counts: sparse.csr_array, labels: Any, by: str, top: int | None, min_documents: float = 1
) -> Array:
    """The columns of the best words that occur in `counts`. `labels` may be documents × classes.

    Scores are rounded so that ties go to the earlier column, which is the alphabetically first
    stem, on every machine. Pointwise information ties all words of one class, so there the
    commoner word goes first.
    """
    frequency = document_frequency(counts)
    seen = np.flatnonzero(frequency >= min_documents)
    if top is None or top >= len(seen):
        return seen
    if labels is None and by != "frequency":
        raise ValueError(f"without labels, words can be selected by frequency, but not by {by}")
    if np.ndim(labels) == 1:
        labels = np.asarray(labels)[:, None] == np.unique(labels)
    scores = _CRITERIA[by](counts[:, seen], labels).round(12)
    if by == "pointwise_mi":
        best_first = np.lexsort((-frequency[seen], -scores))
    else:
        best_first = np.argsort(-scores, kind="stable")
    return np.sort(seen[best_first[:top]])
