"""Each text's class from the classes' names alone: seeds, spread to the texts around them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from chisim_cli.arrays import Array, Csr, reciprocal, rows_summing_to_one
from chisim_cli.features.vectors.text_space import TextSpace, spread
from chisim_cli.label_matrices import one_hot

Spreading = Literal["neighbours", "class_columns", "none"]

_MENTION = 0.1  # of the shared wording that a class's best few texts have with its name
_BEST_FEW = 5
_SEED_SHARE = 0.7  # of the texts that mention a class and are nearest to it
_SIZE_POWER = 0.4  # 0 takes all classes for equally large, and 1 lets the largest swallow others
_SIZE_ROUNDS = 2


def shares_from_names(space: TextSpace, class_texts: Sequence[str], how: Spreading) -> Array:
    """Texts × classes, in rows that sum to 1, or to 0 for a text that no seed reaches."""
    names = space.place(class_texts)
    cosines = space.points.vectors @ names.vectors.T
    if how == "none":
        return one_hot(cosines.argmax(axis=1), len(class_texts)).astype(np.float32)
    # A vague name is somewhat near to every text, and would win too many.
    nearness = cosines * reciprocal(np.sqrt(cosines.std(axis=0)))
    nearness = spread(space.neighbours, nearness, reach=0.7, steps=10)
    seeds = _seeds(nearness, (space.points.wording @ names.wording.T).toarray())
    seeds *= reciprocal(seeds.sum(axis=0))  # every class starts with the same mass
    if how == "class_columns":
        return _with_class_sizes(_through_words(space.points.wording, seeds))
    return _with_class_sizes(spread(space.neighbours, seeds, reach=0.95, steps=30))


def _seeds(nearness: Array, shared_wording: Array) -> Array:
    """Texts × classes: 1 for the texts that are nearest to a name and use some of its words.

    Nearness alone would do for most classes. But a crowd of texts that are far from every name,
    such as tables of figures, is nearest to one of them by chance, and would seed the wrong class.
    A share of the texts, not a number, lets a broad class have seeds in all its corners.
    """
    nearest = nearness.argmax(axis=1)
    seeds = np.zeros(nearness.shape, np.float32)
    for column, shared in enumerate(shared_wording.T):
        mentions = shared > _MENTION * np.sort(shared)[-_BEST_FEW:].min()
        candidates = np.flatnonzero((nearest == column) & mentions)
        if not len(candidates):  # then whatever is nearest, as an encoder may still know the name
            candidates = np.flatnonzero((nearest == column) & (nearness[:, column] > 0))
        best_first = candidates[np.argsort(-nearness[candidates, column], kind="stable")]
        seeds[best_first[: max(_BEST_FEW, int(_SEED_SHARE * len(candidates)))], column] = 1
    return seeds


def _through_words(wording: Csr, seeds: Array) -> Array:
    """χ-Sim's own device: the seeds are class columns, carried from texts to words and back."""
    columns_by_word = rows_summing_to_one(wording.T.tocsr())
    words_by_text = rows_summing_to_one(wording)
    columns = seeds
    for _ in range(2):
        columns = words_by_text @ (columns_by_word @ columns)
    return columns


def _with_class_sizes(mass: Array) -> Array:
    """Each text's shares, leaning towards the classes that have turned out to be large."""
    shares = rows_summing_to_one(mass.astype(float))
    leaning = shares
    for _ in range(_SIZE_ROUNDS):
        sizes = rows_summing_to_one(leaning**2).mean(axis=0)
        leaning = rows_summing_to_one(shares * sizes**_SIZE_POWER)
    return leaning.astype(np.float32)
