"""Topics that the user has named: each takes the small groups that are near its description."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from chisim_cli.arrays import Array, rows_summing_to_one
from chisim_cli.label_matrices import one_hot
from chisim_cli.topics.first_groups import choose_number, first_groups
from chisim_cli.topics.merging import links_between, merge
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
