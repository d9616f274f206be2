"""Splitting each topic again, as far as its documents fall into groups."""

import logging

import numpy as np

from chisim_cli.base.arrays import Array, Labels, unit_rows
from chisim_cli.topics.first_groups import (
    choose_number,
    first_groups,
    modularities,
)
from chisim_cli.topics.regression import scores_of, spread_by_centroids

_log = logging.getLogger(__name__)
_MOST_PARTS = 10
_SAMPLE = 600  # documents on which a topic's number of parts is chosen
_MARGIN = 0.08  # of modularity, over that by chance
_LEAST_SIZE = 10
_MOST_LEAVES = 200
_SIZE_PER_ROOT = 0.7  # parts have, on average, at least this times the root of all the documents


def grow_tree(
    vectors: Array, memberships: Labels, depth: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The sub-topics' parents and coefficients, as `Tree` has them."""
    n_documents, n_groups = memberships.shape
    usual_size = max(_LEAST_SIZE, _SIZE_PER_ROOT * n_documents**0.5, n_documents / _MOST_LEAVES)
    parents: list[int] = []
    coefficients = [np.zeros((vectors.shape[1] + 1, 0), np.float32)]
    level = {group: np.flatnonzero(memberships[:, group]) for group in range(n_groups)}
    for _ in range(depth - 1):
        below = {}
        for parent, rows in level.items():
            _log.info("Finding sub-topics, %d so far", len(parents))
            own = _parts(vectors[rows], min(_MOST_PARTS, int(len(rows) / usual_size)), rng)
            if own is None:
                continue
            parts = scores_of(vectors[rows], own).argmax(axis=1)
            for part in range(own.shape[1]):
                below[n_groups + len(parents)] = rows[parts == part]
                parents.append(parent)
            coefficients.append(own)
        level = below
    return np.array(parents, np.int32), np.hstack(coefficients)


def _parts(vectors: Array, most: int, rng: np.random.Generator) -> Array | None:
    """Coefficients for the parts of one topic, the largest first; or None if it has none."""
    if most < 2:
        return None
    mean = vectors.mean(axis=0)
    centered = unit_rows(vectors - mean)  # what its documents share cannot tell them apart
    sample = rng.permutation(len(vectors))[:_SAMPLE]
    choice = choose_number(centered[sample], rng, most)
    if choice.modularity[choice.best] < _by_chance(centered[sample], choice.best, rng) + _MARGIN:
        return None
    rows, groups = first_groups(centered[sample], choice.best, rng)
    coefficients = spread_by_centroids(centered, sample[rows], groups)
    sizes = np.bincount(scores_of(centered, coefficients).argmax(axis=1))
    largest_first = [
        part for part in np.argsort(-sizes, kind="stable") if sizes[part] >= _LEAST_SIZE / 2
    ]
    coefficients[-1] = -mean @ coefficients[:-1]
    return coefficients[:, largest_first] if len(largest_first) > 1 else None


def _by_chance(vectors: Array, k: int, rng: np.random.Generator) -> float:
    """The modularity of k groups in one Gaussian cloud that has these vectors' covariance."""
    cloud = unit_rows(rng.standard_normal((len(vectors), len(vectors)), np.float32) @ vectors)
    return modularities(cloud, [k], rng)[k]
