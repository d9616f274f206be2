"""Each text's class from the classes' names alone: seeds, spread to the texts around them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from chisim_cli.arrays import Array, Csr, reciprocal, rows_summing_to_one
from chisim_cli.features.vectors.text_space import TextSpace, spread
from chisim_cli.label_matrices import one_hot

Spreading = Literal["neighbours", "class_columns", "none"]

# With a lower power, a crowd of texts that is far from every name, such as tables of figures, seeds
# whichever is nearest by chance. With a higher one, a broad class has too few seeds.
_SEED_POWER = 4
_REACH = 0.9  # further, and the classes of a small archive run together
_ENOUGH_TEXTS = 500  # among fewer, a text's neighbours say less than an encoder does of it
_SIZE_POWER = 0.3  # 0 takes all classes for equally large, and 1 lets the largest swallow others


def shares_from_names(space: TextSpace, class_texts: Sequence[str], how: Spreading) -> Array:
    """Texts × classes, in rows that sum to 1 at most, and to 0 for a text that no seed reaches."""
    cosines = space.points.vectors @ space.place_names(class_texts).T
    if how == "none":
        return one_hot(cosines.argmax(axis=1), len(class_texts)).astype(np.float32)
    seeds = cosines.clip(0) ** _SEED_POWER
    seeds *= reciprocal(seeds.sum(axis=0))  # every class starts with the same mass
    # If the texts know only a few of the names, those would claim them all, and outvote labels.
    trust = float(seeds.any(axis=0).mean()) ** 2
    if how == "class_columns":
        return trust * _with_class_sizes(_through_words(space.points.wording, seeds))
    reach = _REACH * (min(1, len(space) / _ENOUGH_TEXTS) if space.has_encoder else 1)
    return trust * _with_class_sizes(spread(space.neighbours, seeds, reach=reach, steps=25))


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
    for _ in range(2):
        sizes = rows_summing_to_one(leaning**2).mean(axis=0)
        leaning = rows_summing_to_one(shares * sizes**_SIZE_POWER)
    return leaning.astype(np.float32)
