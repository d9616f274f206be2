"""Split each topic into sub-topics, for as long as its documents fall into clear parts.

The figures here are hundredths of the adjusted mutual information between the narrowest topics and
a corpus's classes. first_groups.py says on which samples they were measured.
"""

import logging

import numpy as np

from chisim_cli.base.arrays import Array, Labels, unit_rows
from chisim_cli.topics.first_groups import choose_number, first_groups, modularities
from chisim_cli.topics.regression import scores_of, spread_by_centroids

_log = logging.getLogger(__name__)

# These three keep the tree small enough to read.
_MOST_PARTS = 10  # into which one topic is split
_LEAST_SIZE = 10  # documents in a topic's parts, on average
_MOST_LEAVES = 200  # parts have, on average, at least the documents divided by this
_SAMPLE = 600  # bounds the documents in which one topic's parts are looked for
# A split must have this much more modularity than chance gives. A margin of 0 makes three
# more sub-topics, and loses 0.5 ± 0.2 against one of 0.08.
# On made-up texts, real parts lead chance by 0.08 or more, and a topic without parts by nothing.
_MARGIN = 0.05


def grow_tree(
    vectors: Array, memberships: Labels, depth: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Find sub-topics to `depth` levels. Return their parents and coefficients for a `Tree`."""
    n_documents, n_groups = memberships.shape
    # A larger corpus gets more sub-topics, and larger ones. Without the root, it gets about fifty
    # more of them, which loses 5.0 ± 0.7.
    usual_size = max(_LEAST_SIZE, n_documents**0.5, n_documents / _MOST_LEAVES)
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
    """Return coefficients for one topic's parts, the largest first, or None if it has no parts."""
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
    largest_first = np.argsort(-sizes, kind="stable")
    coefficients[-1] = -mean @ coefficients[:-1]  # so that they apply to vectors not centred
    return coefficients[:, largest_first] if len(largest_first) > 1 else None


def _by_chance(vectors: Array, k: int, rng: np.random.Generator) -> float:
    """Return the modularity of k groups in a Gaussian cloud with these vectors' covariance."""
    cloud = unit_rows(rng.standard_normal((len(vectors), len(vectors)), np.float32) @ vectors)
    return modularities(cloud, [k], rng)[k]
