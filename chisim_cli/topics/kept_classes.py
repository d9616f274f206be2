"""Keep the topics that the user has named, and find others in the remaining documents.

The documents are first cut into more groups than are wanted. Each named class takes those "fine"
groups that are near its description, and the remaining ones are merged into further topics.
first_groups.py says how the figures beside the constants were measured, here with half of a
corpus's classes named.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from chisim_cli.base.arrays import Array, one_hot
from chisim_cli.topics.first_groups import (
    ENOUGH_NEIGHBORS,
    MOST_CHOSEN,
    choose_number,
    first_groups,
    neighbor_edges,
)
from chisim_cli.topics.regression import (
    MANY_GROUPS,
    Ridge,
    centroids_of,
    scores_of,
    spread_by_centroids,
)

# The fine groups for each topic. Making at least 40 of them in all loses 2.6 ± 1.2.
_FINE_PER_TOPIC = 3
_LEAST_SIZE = 8  # documents for each fine group, which limits their number in a small corpus
# A class takes a fine group whose cosine with it is at least this share of its highest. Taking all
# groups loses 9.4 ± 1.3 points of the classes' mean F1, and taking only the nearest 13.9 ± 2.0.
_NEAR = 0.12
_SAMPLE = 4000  # bounds the documents in the graph by which groups are merged


def with_classes(
    vectors: Array, classes: Array, n_groups: int | None, rng: np.random.Generator
) -> Array:
    """Return coefficients for the classes, in their order, and then for the further groups.

    `classes` has a vector for each class's name and description. `n_groups` counts both kinds of
    group. If it is None, the number of further groups is chosen from the data.
    """
    n_fine = _number_of_fine_groups(len(vectors), len(classes), n_groups)
    coefficients = spread_by_centroids(vectors, *first_groups(vectors, n_fine, rng))
    fine = scores_of(vectors, coefficients).argmax(axis=1)
    if fine.max() + 1 < len(classes):
        raise ValueError(f"the documents are too few or too alike for {len(classes)} classes")
    directions = centroids_of(vectors - vectors.mean(axis=0), fine)
    groups = _owners(directions @ classes.T, takes_all=n_groups == len(classes))[fine]

    rest = np.flatnonzero(groups < 0)
    if len(rest):
        n_more = n_groups - len(classes) if n_groups else choose_number(vectors[rest], rng).best
        groups[rest] = len(classes) + _merged(vectors[rest], fine[rest], n_more, rng)
    # The scores are learned only once, since more rounds would let a class drift from its name.
    if groups.max() >= MANY_GROUPS:
        return np.vstack([centroids_of(vectors, groups).T, np.zeros(groups.max() + 1, np.float32)])
    return Ridge(vectors).coefficients(one_hot(groups, groups.max() + 1))


def agglomerated(links: Array, k: int) -> Array:
    """Merge the two closest groups until k remain, and return each old group's new number.

    `links` is groups × groups, with the weight of the edges between them. Two groups' closeness is
    that weight, divided by the product of the weights of all their edges.
    """
    links = links.astype(float) + 1e-6  # so that groups without any edges can be merged too
    merged_into = np.arange(len(links))
    while len(links) > k:
        volumes = links.sum(axis=1)
        closeness = np.triu(links / np.outer(volumes, volumes), 1)
        kept, gone = np.unravel_index(closeness.argmax(), closeness.shape)
        links[kept] += links[gone]
        links[:, kept] += links[:, gone]
        links = np.delete(np.delete(links, gone, axis=0), gone, axis=1)
        merged_into[merged_into == gone] = kept
        merged_into[merged_into > gone] -= 1
    return merged_into


def _number_of_fine_groups(n_documents: int, n_classes: int, n_groups: int | None) -> int:
    n_topics = n_groups or n_classes
    n_fine = _FINE_PER_TOPIC * n_topics
    if n_groups is None:  # there must be enough for any number of topics that may be chosen
        n_fine = max(n_fine, MOST_CHOSEN)
    return max(n_topics, min(n_fine, n_documents // _LEAST_SIZE))


def _owners(cosines: Array, takes_all: bool) -> Array:
    """Return each fine group's class, or −1 for none, given their cosines as groups × classes.

    Every class gets at least one group. With `takes_all`, every group gets a class.
    """
    relative = cosines / cosines.max(axis=0).clip(1e-6)
    owners = relative.argmax(axis=1)
    if not takes_all:
        owners[relative.max(axis=1) < _NEAR] = -1
    groups, classes = linear_sum_assignment(cosines, maximize=True)
    owners[groups] = classes
    return owners


def _merged(vectors: Array, groups: Array, k: int, rng: np.random.Generator) -> Array:
    """Merge the documents' groups down to k, and return each document's new group, from 0."""
    _, groups = np.unique(groups, return_inverse=True)
    sample = rng.permutation(len(vectors))[:_SAMPLE]
    edges = neighbor_edges(vectors[sample], ENOUGH_NEIGHBORS)
    members = one_hot(groups[sample], groups.max() + 1).astype(edges.dtype)
    return agglomerated(members.T @ edges @ members, k)[groups]
