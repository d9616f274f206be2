"""Guess the classes of unlabelled texts from the classes' names.

Each name is a seed for the texts that are near it, and the seeds spread from each text to its
neighbours. A class that takes *the rest*, such as "other", has no seeds. It gets the texts that
the seeds of no name reach well.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from chisim_cli.base.arrays import Array, Csr, one_hot, reciprocal, rows_summing_to_one
from chisim_cli.features.class_names import THE_REST
from chisim_cli.features.vectors.text_space import TextSpace, spread

Spreading = Literal["neighbours", "class_columns", "none"]

# The gains below are in points of accuracy, with their standard errors. They are from training
# parts that were split again, mostly of five corpora with three seeds each.

# A text's seed is its cosine with the name, to this power. With a power of 1, a crowd of texts that
# is far from every name seeds whichever is nearest by chance. From names alone, 4 gains 4.3 ± 1.8.
_SEED_POWER = 4
# At each step of spreading, a text takes this share of its value from its neighbours. From names
# alone it gains 3.0 ± 2.1 over no spreading: 16 on R8, but −3 on 20 Newsgroups and −4 on SIB-200.
_REACH = 0.9
# Among fewer texts than this, a text's neighbours say less about it than an encoder does, so the
# reach shrinks in proportion. For an archive of 100 texts, that gains 6.9 ± 2.2.
_ENOUGH_TEXTS = 500
# Guesses lean towards the classes that turn out to be large, by their size to this power. From
# names alone that gains 3.4 on R8, whose classes are as unequal as those of most archives. It loses
# 2.3 on 20 Newsgroups and 1.4 on SIB-200, and over all five corpora it is within the noise.
_SIZE_POWER = 0.3
_STEPS = 25  # of spreading; more would change nothing


def shares_from_names(space: TextSpace, class_texts: Sequence[str], how: Spreading) -> Array:
    """Return texts × classes: how far each text belongs to each class, by the names alone.

    A row sums to 1, or to 0 if no seed reaches its text.
    """
    is_named = np.array([text != THE_REST for text in class_texts])
    shares = np.ones((len(space), len(class_texts)), np.float32)
    if not is_named.any():
        return rows_summing_to_one(shares)
    names = [text for text in class_texts if text != THE_REST]
    cosines = space.points.vectors @ space.place_names(names).T
    if is_named.all():
        return _among_names(space, cosines, how)
    shares[:, is_named] = _against_the_rest(space, cosines)
    return rows_summing_to_one(shares)


def _among_names(space: TextSpace, cosines: Array, how: Spreading) -> Array:
    """Return each text's shares of the classes, given its cosine with each name."""
    if how == "none":
        return one_hot(cosines.argmax(axis=1), cosines.shape[1]).astype(np.float32)
    seeds = cosines.clip(0) ** _SEED_POWER
    seeds *= reciprocal(seeds.sum(axis=0))  # every class starts with the same mass
    if how == "class_columns":
        return _with_class_sizes(_through_words(space.points.wording, seeds))
    reach = _REACH * (min(1, len(space) / _ENOUGH_TEXTS) if space.has_encoder else 1)
    return _with_class_sizes(spread(space.neighbours, seeds, reach=reach, steps=_STEPS))


def _against_the_rest(space: TextSpace, cosines: Array) -> Array:
    """Return texts × names: each name's claim to each text, where the rest has a claim of 1.

    The *density* of a name's seeds is 1 on average over the archive, and higher among the name's
    own texts. A name claims the texts whose density is above a cut between those two. A name that
    means nearly the same as one of the texts stands for a narrow class, and its cut is high. One
    that is far from all texts is a broad heading, and its cut is low. So the cut's place between
    the two densities, on a logarithmic scale, is the name's highest cosine.
    """
    seeds = cosines.clip(0) ** _SEED_POWER
    seeds *= reciprocal(seeds.mean(axis=0))
    density = spread(space.neighbours, seeds, reach=_REACH, steps=_STEPS)
    among_own = (density**2).sum(axis=0) * reciprocal(density.sum(axis=0))
    return density * reciprocal(among_own ** cosines.max(axis=0).clip(0))


def _through_words(wording: Csr, seeds: Array) -> Array:
    """Spread the seeds as χ-Sim does its class columns: from texts to words and back, twice."""
    columns_by_word = rows_summing_to_one(wording.T.tocsr())
    words_by_text = rows_summing_to_one(wording)
    columns = seeds
    for _ in range(2):
        columns = words_by_text @ (columns_by_word @ columns)
    return columns


def _with_class_sizes(mass: Array) -> Array:
    """Return each text's shares, leaning towards the classes that have turned out to be large."""
    shares = rows_summing_to_one(mass.astype(float))
    leaning = shares
    for _ in range(2):
        sizes = rows_summing_to_one(leaning**2).mean(axis=0)
        leaning = rows_summing_to_one(shares * sizes**_SIZE_POWER)
    return leaning.astype(np.float32)
