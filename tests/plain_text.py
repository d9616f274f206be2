"""Slow and plain versions of the equations of chisim-text and chisim-okm.

They use dense arrays and loops. The tests compare the package's fast code with them.
"""

from collections import Counter
from itertools import pairwise

import numpy as np


def unit(rows):
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return rows / np.where(lengths > 1e-9, lengths, 1)


def saturated(items):
    """Return each item's count, saturated as in BM25 with k = 1.2."""
    return {item: 2.2 * n / (n + 1.2) for item, n in Counter(items).items()}


def grams(word):
    """Return the runs of four characters in the word, with a space at each of its ends."""
    return [f" {word} "[i : i + 4] for i in range(len(word) - 1)]


def views(words):
    """Return the views of all words, first words, pairs and spelling, as {feature: value}."""
    whole, lead, spelling = saturated(words), saturated(words[:30]), Counter()
    for word, value in [*whole.items(), *lead.items()]:
        for gram in grams(word):
            spelling[gram] += value
    return whole, lead, saturated(pairwise(["^", *words])), spelling


def weighted_views(train, labels, new, view_weights, power):
    """Return the rows that the SVM sees, for the texts `train` and then `new`.

    `labels` is documents × classes, and `power` is the exponent of the log-ratios.
    """
    parts, all_views = [], [views(words) for words in train + new]
    for view, view_weight in enumerate(view_weights):
        frequency = Counter(feature for own in all_views[: len(train)] for feature in own[view])
        features = [feature for feature, n in frequency.items() if n >= (2 if view == 2 else 1)]
        X = np.array([[own[view].get(feature, 0) for feature in features] for own in all_views])
        present, largest = X[: len(train)] > 0, np.full(len(features), 1 + 1e-6)
        smoothing = min(0.7, 2 * present.sum() / labels.shape[1] / len(features))
        for members in labels.T:
            inside, outside = present[members].sum(axis=0), present[~members].sum(axis=0)
            within, without = inside + smoothing, outside + 0.7
            ratio = (within / within.sum()) / (without / without.sum())
            largest = np.maximum(largest, ratio * (inside > 0))
        idf = 1 + np.log((1 + len(train)) / (1 + present.sum(axis=0)))
        parts.append(view_weight * unit(X * np.sqrt(idf) * np.log(largest) ** power))
    return np.hstack(parts) / np.linalg.norm(view_weights)


def word_vectors(X, dimensions):
    """Return the unit rows of SC V, where the word similarities SC = N Nᵀ are formed in full."""
    N = unit(X.T)
    return unit((N @ N.T) @ np.linalg.svd(X)[2][1 : dimensions + 1].T)


def lead_weighted_counts(documents, vocabulary, lead):
    """Return documents × words of log counts, in which a text's first words count for more."""
    counts = np.zeros((len(documents), len(vocabulary)))
    for row, words in enumerate(documents):
        for place, word in enumerate(word for word in words if word in vocabulary):
            counts[row, vocabulary.index(word)] += 1 + lead * np.exp(-place / 15)
    return np.where(counts > 0, 1 + np.log(counts.clip(1)), 0)


def modularity(graph, groups):
    """Return the modularity of the groups in a weighted graph."""
    degrees, total, n = graph.sum(axis=1), graph.sum(), len(graph)
    pairs = ((i, j) for i in range(n) for j in range(n) if groups[i] == groups[j])
    return sum(graph[i, j] - degrees[i] * degrees[j] / total for i, j in pairs) / total


def neighbour_means(vectors, n_neighbours):
    """Return texts × texts: the weights by which each text averages over its neighbours."""
    links = np.zeros((len(vectors), len(vectors)))
    for i, vector in enumerate(vectors):
        others = sorted(set(range(len(vectors))) - {i}, key=lambda j: -vector @ vectors[j])
        for j in others[:n_neighbours]:
            links[i, j] += max(vector @ vectors[j], 0)
            links[j, i] += max(vector @ vectors[j], 0)
    return links / links.sum(axis=1, keepdims=True)
