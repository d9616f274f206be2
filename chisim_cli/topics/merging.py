"""Merging small groups into topics: those that are linked most, first."""

import numpy as np

from chisim_cli.arrays import Array
from chisim_cli.label_matrices import one_hot
from chisim_cli.topics.first_groups import neighbor_edges

_SAMPLE = 4000
_NEIGHBORS = 8  # and a tenth of the documents per group
_ALL_PAIRS = 0.02  # their share of the links
_SIZE_PENALTY = 0.88  # with 1, two groups' links count against their sizes in full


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
