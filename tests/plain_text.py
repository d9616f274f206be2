"""chisim-text and chisim-okm as their equations read: dense, and with loops."""

from collections import Counter
from itertools import pairwise

import numpy as np


def unit(rows):
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return rows / np.where(lengths > 1e-9, lengths, 1)


def saturated(items):
    return {item: 2.2 * n / (n + 1.2) for item, n in Counter(items).items()}


def grams(word):
    return [f" {word} "[i : i + 4] for i in range(len(word) - 1)]


def views(words):
    """Words, lead, pairs and spelling, each as {feature: value}."""
    whole, lead, spelling = saturated(words), saturated(words[:30]), Counter()
    for word, value in [*whole.items(), *lead.items()]:
        for gram in grams(word):
            spelling[gram] += value
    return whole, lead, saturated(pairwise(["^", *words])), spelling


def weighted_views(train, labels, new, view_weights, power):
    """The rows that the SVM sees, of `train` and then of `new`. `labels` is documents × classes."""
    parts, all_views = [], [views(words) for words in train + new]
    for view, view_weight in enumerate(view_weights):
        frequency = Counter(feature for own in all_views[: len(train)] for feature in own[view])
        features = [feature for feature, n in frequency.items() if n >= (2 if view == 2 else 1)]
        X = np.array([[own[view].get(feature, 0) for feature in features] for own in all_views])
        present, largest = X[: len(train)] > 0, np.full(len(features), 1 + 1e-6)
        for members in labels.T:
            inside, outside = present[members].sum(axis=0), present[~members].sum(axis=0)
            ratio = (inside + 0.7) / (inside + 0.7).sum() / (outside + 0.7) * (outside + 0.7).sum()
            largest = np.maximum(largest, ratio * (inside > 0))
        idf = 1 + np.log((1 + len(train)) / (1 + present.sum(axis=0)))
        parts.append(view_weight * unit(X * np.sqrt(idf) * np.log(largest) ** power))
    return np.hstack(parts) / np.linalg.norm(view_weights)


def word_vectors(X, dimensions):
    """Unit rows of SC V, with SC = N Nᵀ formed in full."""
    N = unit(X.T)
    return unit((N @ N.T) @ np.linalg.svd(X)[2][1 : dimensions + 1].T)


def stressed_counts(documents, vocabulary, lead):
    counts = np.zeros((len(documents), len(vocabulary)))
    for row, words in enumerate(documents):
        for place, word in enumerate(word for word in words if word in vocabulary):
            counts[row, vocabulary.index(word)] += 1 + lead * np.exp(-place / 15)
    return np.where(counts > 0, 1 + np.log(counts.clip(1)), 0)


def modularity(graph, groups):
    degrees, total, n = graph.sum(axis=1), graph.sum(), len(graph)
    pairs = ((i, j) for i in range(n) for j in range(n) if groups[i] == groups[j])
    return sum(graph[i, j] - degrees[i] * degrees[j] / total for i, j in pairs) / total


def neighbour_means(vectors, n_neighbours):
    links = np.zeros((len(vectors), len(vectors)))
    for i, vector in enumerate(vectors):
        others = sorted(set(range(len(vectors))) - {i}, key=lambda j: -vector @ vectors[j])
        for j in others[:n_neighbours]:
            links[i, j] += max(vector @ vectors[j], 0)
            links[j, i] += max(vector @ vectors[j], 0)
    return links / links.sum(axis=1, keepdims=True)
