"""Topics that the user has named: each takes the small groups that are near its description."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from chisim_cli.base.arrays import Array, one_hot, rows_summing_to_one
from chisim_cli.topics.first_groups import choose_number, first_groups, neighbor_edges
from chisim_cli.topics.regression import (
    MANY_GROUPS,
    Ridge,
    centroids_of,
    scores_of,
    spread_by_centroids,
)

_FINE_GROUPS = 40  # at least; and three for each topic
_LEAST_SIZE = 8  # documents for each of them
_SURROUNDED = 0.5  # the share of a group's outer links that make it part of a class
_NEAR = 0.12  # of a class's affinity to its nearest group

_SAMPLE = 4000
_NEIGHBORS = 8  # and a tenth of the documents per group
_ALL_PAIRS = 0.02  # their share of the links
_SIZE_PENALTY = 0.88  # with 1, two groups' links count against their sizes in full


def with_classes(
    vectors: Array, classes: Array, n_groups: int | None, rng: np.random.Generator
) -> Array:
    """Coefficients for the classes, in their order, and then for the groups found in the rest.

    `classes` has the vector of each one's name and description. `n_groups` counts both kinds.
    """
    wanted = n_groups or len(classes)
    n_fine = max(wanted, min(max(_FINE_GROUPS, 3 * wanted), len(vectors) // _LEAST_SIZE))
    coefficients = spread_by_centroids(vectors, *first_groups(vectors, n_fine, rng))
    fine = scores_of(vectors, coefficients).argmax(axis=1)
    if fine.max() + 1 < len(classes):
        raise ValueError(f"the documents are too few or too alike for {len(classes)} classes")
    directions = centroids_of(vectors - vectors.mean(axis=0), fine)
    owners = _owners(directions @ classes.T, takes_all=n_groups == len(classes))
    groups = _with_neighbours(owners, links_between(vectors, fine, n_fine, rng))[fine]

    rest = np.flatnonzero(groups < 0)
    if len(rest):
        n_more = n_groups - len(classes) if n_groups else choose_number(vectors[rest], rng).best
        groups[rest] = len(classes) + merge(vectors[rest], fine[rest], n_more, rng)
    # One round only: more would let a class drift from its description.
    if groups.max() >= MANY_GROUPS:
        return np.vstack([centroids_of(vectors, groups).T, np.zeros(groups.max() + 1, np.float32)])
    return Ridge(vectors).coefficients(one_hot(groups, groups.max() + 1))


def merge(vectors: Array, groups: Array, k: int, rng: np.random.Generator) -> Array:
    """The documents' groups, numbered from 0, once they are merged down to k."""
    _, groups = np.unique(groups, return_inverse=True)
    return agglomerated(links_between(vectors, groups, k, rng), k)[groups]


def links_between(vectors: Array, groups: Array, k: int, rng: np.random.Generator) -> Array:
    """Groups × groups: the weight of the edges between them, in a graph that suits k topics."""
    sample = rng.permutation(len(vectors))[:_SAMPLE]
    edges = neighbor_edges(vectors[sample], _NEIGHBORS + len(sample) / k / 10)
    members = one_hot(groups[sample], groups.max() + 1).astype(edges.dtype)
    links = members.T @ edges @ members
    sums = members.T @ vectors[sample]
    cosines = (sums @ sums.T).clip(0)  # of all pairs; they decide where no neighbours do
    return links + _ALL_PAIRS * links.sum() * cosines / cosines.sum()


def agglomerated(links: Array, k: int) -> Array:
    """Each group's new number. `links` is what `links_between` gives."""
    links = links.astype(float) + 1e-6
    merged_into = np.arange(len(links))
    while len(links) > k:
        volumes = links.sum(axis=1)
        closeness = np.triu(links / np.outer(volumes, volumes) ** _SIZE_PENALTY, 1)
        kept, gone = np.unravel_index(closeness.argmax(), closeness.shape)
        links[kept] += links[gone]
        links[:, kept] += links[:, gone]
        links = np.delete(np.delete(links, gone, axis=0), gone, axis=1)
        merged_into[merged_into == gone] = kept
        merged_into[merged_into > gone] -= 1
    return merged_into


def _owners(affinity: Array, takes_all: bool) -> Array:
    """From groups × classes, each group's class, or −1. Every class gets at least one group."""
    relative = affinity / affinity.max(axis=0).clip(1e-6)
    owners = relative.argmax(axis=1)
    if not takes_all:
        owners[relative.max(axis=1) < _NEAR] = -1
    groups, classes = linear_sum_assignment(affinity, maximize=True)
    owners[groups] = classes
    return owners


def _with_neighbours(owners: Array, links: Array) -> Array:
    """A description names only some of a topic's words, so a class takes what it surrounds too."""
    np.fill_diagonal(links, 0)
    for _ in range(2):
        shares = rows_summing_to_one(links) @ one_hot(owners, owners.max() + 1)
        joins = (owners < 0) & (shares.max(axis=1) > _SURROUNDED)
        owners = np.where(joins, shares.argmax(axis=1), owners)
    return owners
