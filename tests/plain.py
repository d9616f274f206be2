"""The papers' equations, transcribed with no regard for speed.

The tests check that the fast code in chisim_cli gives the same results. Names follow the papers.
"""

from collections import Counter
from itertools import combinations, permutations

import numpy as np


def normaliser(sums_a, sums_b):
    """Return 1 / (a · b) for each pair of sums, and 0 where that product is 0."""
    product = np.outer(sums_a, sums_b)
    return np.divide(1, product, out=np.zeros(product.shape), where=product != 0)


def chisim(M, n_iter, y=None, cross_class=1.0):
    """Return χ-Sim's SR and SC, by equations 2.10 and 2.11, with λ as in section 4.2."""
    NR, NC = normaliser(M.sum(1), M.sum(1)), normaliser(M.sum(0), M.sum(0))
    if y is not None and cross_class != 1:
        NR[y[:, None] != y] *= cross_class
    SR, SC = np.eye(M.shape[0]), np.eye(M.shape[1])
    for _ in range(n_iter):
        SR, SC = (M @ SC @ M.T) * NR, (M.T @ SR @ M) * NC
        np.fill_diagonal(SR, 1)
        np.fill_diagonal(SC, 1)
    return SR, SC


def padded(X, y, w):
    """Append one dummy word of weight w for each class (section 4.1)."""
    return np.hstack([X, w * (y[:, None] == np.unique(y))])


def similarities_to(train, SC, X_test):
    """Return test documents × training documents (equation 4.1), or × class vectors (4.2)."""
    test = np.pad(X_test, [(0, 0), (0, train.shape[1] - X_test.shape[1])])
    return (test @ SC @ train.T) * normaliser(test.sum(1), train.sum(1))


def class_vectors(M, y):
    return np.array([M[y == label].sum(0) for label in np.unique(y)])


def knn_votes(similarities, y, k):
    nearest = np.argsort(-similarities, axis=1, kind="stable")[:, :k]
    weights = np.take_along_axis(similarities, nearest, axis=1).clip(0)
    return np.column_stack([(weights * (y[nearest] == label)).sum(1) for label in np.unique(y)])


def later_chisim(M, n_iter, k, p):
    """Return SR and SC of χ-Sim(k, p), the variant of Hussain, Bisson and Grimal."""

    def finish(S):
        lengths = np.sqrt(np.diag(S))
        S = (S * normaliser(lengths, lengths)) ** (1 / k)
        np.fill_diagonal(S, 1)
        S[np.sort(S.ravel())[int(p * (S.size - 1))] - 1e-13 > S] = 0
        return S

    P, SR, SC = M**k, np.eye(M.shape[0]), np.eye(M.shape[1])
    for _ in range(n_iter):
        SR, SC = finish(P @ SC @ P.T), finish(P.T @ SR @ P)
    return SR, SC


def simple_paths(linked, length):
    """Count the paths of that length between each two words that visit no word twice."""
    counts = np.zeros(linked.shape)
    for path in permutations(range(len(linked)), length + 1):
        counts[path[0], path[-1]] += all(linked[path[i], path[i + 1]] for i in range(length))
    return counts


def word_sequence_kernel(s, t, length, decay):
    """Return K(s, t) by equations 1 and 2, listing every subsequence."""

    def features(words):
        phi = Counter()
        for at in combinations(range(len(words)), length):
            phi[tuple(words[i] for i in at)] += decay ** (at[-1] - at[0] + 1)
        return phi

    phi_t = features(t)
    return sum(value * phi_t[u] for u, value in features(s).items())


def assign(error, n_clusters, previous):
    """Return one document's clusters: the nearest ones, for as long as each lowers its error.

    `error` takes a list of clusters. The `previous` clusters are kept if their error is lower.
    """
    order = sorted(range(n_clusters), key=lambda c: error([c]))
    chosen = order[:1]
    for c in order[1:]:
        if not error([*chosen, c]) < error(chosen) - 1e-11:
            break
        chosen.append(c)
    return previous if previous and error(previous) < error(chosen) - 1e-11 else chosen


def as_matrix(assignments, n_clusters):
    return np.array([[c in own for c in range(n_clusters)] for own in assignments])


def okm(X, prototypes, n_iter):
    """Run Cleuziou's OKM. Return the memberships, the prototypes and the objective's history."""
    m, sets, history = prototypes.copy(), [None] * len(X), []
    for step in range(n_iter + 1):
        for c in range(len(m)) if step else ():
            if members := [i for i, own in enumerate(sets) if c in own]:
                ideal = [
                    len(sets[i]) * X[i] - sum(m[o] for o in sets[i] if o != c) for i in members
                ]
                m[c] = np.average(ideal, axis=0, weights=[len(sets[i]) ** -2 for i in members])
        errors = [lambda cs, x=x: ((x - m[cs].mean(0)) ** 2).sum() for x in X]
        sets = [assign(error, len(m), own) for error, own in zip(errors, sets, strict=True)]
        history.append(sum(error(own) for error, own in zip(errors, sets, strict=True)))
    return as_matrix(sets, len(m)), m, history


def kokm(K, medoids, exponent=-2):
    """Run Algorithm 1 with equations 7 and 8. Return all (objective, memberships, medoids)."""
    m, sets, seen = list(medoids), [None] * len(K), []

    def error(q, cs):
        cross = sum(K[q, m[c]] for c in cs)
        return (
            K[q, q]
            - 2 * cross / len(cs)
            + sum(K[m[c], m[o]] for c in cs for o in cs) / len(cs) ** 2
        )

    def mean_distance(q, members):
        others = [j for j in members if j != q]
        distances = [K[q, q] - 2 * K[q, j] + K[j, j] for j in others]
        weights = [len(sets[j]) ** exponent for j in others]
        return round(np.average(distances, weights=weights), 10) if others else 0

    while True:
        sets = [assign(lambda cs, q=q: error(q, cs), len(m), own) for q, own in enumerate(sets)]
        objective = sum(error(q, own) for q, own in enumerate(sets))
        seen.append((objective, as_matrix(sets, len(m)), list(m)))
        if len(seen) > 1 and seen[-2][0] - objective <= 1e-10:
            return seen
        for c in range(len(m)):
            if members := [j for j, own in enumerate(sets) if c in own]:
                m[c] = min(members, key=lambda q, members=members: mean_distance(q, members))


def subpolynomial(K, p):
    """Raise the normalised K to the power p, and return its rows' cosines (Schölkopf et al.)."""
    K = K / np.sqrt(np.outer(np.diag(K), np.diag(K)))
    rows = np.sign(K) * np.abs(K) ** p
    K = rows @ rows.T
    return K / np.sqrt(np.outer(np.diag(K), np.diag(K)))


def overlap_scores(labels, clusters):
    """Return pair precision and recall, Omega and extended BCubed, one pair at a time."""
    n = len(labels)

    def shared(sets, i, j):
        return int((sets[i] & sets[j]).sum())

    def bcubed(sets):
        per_document = [
            np.mean(
                [
                    min(shared(labels, i, j), shared(clusters, i, j)) / shared(sets, i, j)
                    for j in range(n)
                    if shared(sets, i, j)
                ]
            )
            for i in range(n)
        ]
        return np.mean(per_document)

    true, found = np.array(
        [(shared(labels, i, j), shared(clusters, i, j)) for i, j in combinations(range(n), 2)]
    ).T
    both = ((true > 0) & (found > 0)).sum()
    expected = sum((true == count).mean() * (found == count).mean() for count in set(true))
    return {
        "precision": both / (found > 0).sum(),
        "recall": both / (true > 0).sum(),
        "f_measure": 2 * both / ((found > 0).sum() + (true > 0).sum()),
        "omega": ((true == found).mean() - expected) / (1 - expected),
        "bcubed_precision": bcubed(clusters),
        "bcubed_recall": bcubed(labels),
    }
