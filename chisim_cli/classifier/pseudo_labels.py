"""Decide which texts and labels the SVMs are fitted to.

Without class names, those are just the labelled texts (`Supervision`). With names, the SVMs also
learn from the names themselves and from pseudo-labels, which are guesses for the unlabelled texts
(`PseudoLabelling`). A guess is made in three steps:

1. Each name is a seed for the texts that are near it.
2. The seeds spread from each text to its neighbours.
3. The given labels correct the guesses for the texts that are like theirs.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from chisim_cli.analysis.gaussian_process import corrected, lead_of_best
from chisim_cli.base.arrays import (
    Array,
    Csr,
    Labels,
    Rows,
    one_hot,
    reciprocal,
    rows_summing_to_one,
)
from chisim_cli.classifier.examples import Examples
from chisim_cli.features.vectors.text_space import SpaceSettings, TextSpace, spread

Spreading = Literal["neighbours", "class_columns", "none"]

# The gains below are in points of accuracy, with their standard errors. They are from training
# parts that were split again, mostly of five corpora with three seeds each.

# The weight of a guess that has no rival, where a given label has 1. Against a weight of 1, it
# gains 1.0 ± 0.3 with three labels a class and no encoder, and about nothing with an encoder.
_GUESS_WEIGHT = 0.25
# The weight of a class's name. A weight of 1 is no worse (0.3 ± 0.1 better with three labels a
# class), but `chisim check` would then fail on results that earlier releases recorded.
_NAME_WEIGHT = 0.3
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

# These bound the time. A class's name and guesses count half once it has _HALF_WEIGHT_LABELS
# labels, and are dropped once they count less than _LEAST_SHARE.
_HALF_WEIGHT_LABELS = 100
_LEAST_SHARE = 0.01
_FEWEST_UNLABELLED = 10  # with fewer unlabelled texts, none is guessed
_MOST_CORRECTING = 3000  # labelled texts that correct the guesses, in time by their cube
_STEPS = 25  # of spreading


class Targets(NamedTuple):
    """What one fit learns from. Each array has a row for each text."""

    positions: Rows  # among the texts of a `Supervision`
    labels: Labels
    sample_weight: Array


class Supervision:
    """The texts to learn from, if only the given labels are used.

    A text has a *position* and may have a *number*. Positions count through the archive's `rows`
    and then the `class_texts`, as the rows of the features do. Numbers count the texts that a fold
    can hold out: first the examples, and then the texts that get a guess.
    """

    def __init__(self, examples: Examples) -> None:
        self.rows = examples.rows
        self.class_texts: list[str] = []
        self.labelled = np.arange(len(examples.rows))  # the position of each example
        self.guessed = np.arange(0)  # the position of each text that gets a guess
        self.n_classes = len(examples.classes)
        self._examples = examples

    @property
    def positions(self) -> Rows:
        """Return the position of each numbered text."""
        return np.append(self.labelled, self.guessed)

    def targets(self, known: Rows) -> Targets:
        """Return what to fit to if only the texts with these numbers are known."""
        return Targets(known, self._examples.labels[known], np.ones(len(known)))


class PseudoLabelling(Supervision):
    """The texts to learn from, with each class's name and with guesses for unlabelled texts."""

    def __init__(self, examples: Examples, settings: SpaceSettings, spreading: Spreading) -> None:
        super().__init__(examples)
        self.class_texts = examples.class_texts
        self._space = None
        is_worth_guessing = _fading(examples.labels).max() > _LEAST_SHARE
        if not is_worth_guessing or len(examples.unlabelled_rows) < _FEWEST_UNLABELLED:
            return
        self._correcting = _balanced_rows(examples.labels, _MOST_CORRECTING)
        self._space = space = examples.archive.space(examples.rows[self._correcting], settings)
        self._guess = shares_from_names(space, self.class_texts, spreading)
        self._in_space = np.searchsorted(space.rows, examples.rows[self._correcting])
        self._kernel = space.kernel(self._in_space)
        unlabelled = np.intersect1d(examples.unlabelled_rows, space.rows)
        self.rows = np.union1d(examples.rows, unlabelled)
        self.labelled = np.searchsorted(self.rows, examples.rows)
        self.guessed = np.searchsorted(self.rows, unlabelled)

    def targets(self, known: Rows) -> Targets:
        """Return the known examples, the class names, and guesses for the known unlabelled texts.

        The guesses are made anew from the known examples, so no held-out label leaks into them.
        """
        is_labelled = known < len(self.labelled)
        positions = self.positions[known[~is_labelled]]  # of the texts to guess
        known = known[is_labelled]
        given = self._examples.labels[known]
        n_classes = given.shape[1]
        fading = _fading(given)
        labels = np.vstack(
            [np.zeros((len(self.rows), n_classes), bool), np.eye(n_classes, dtype=bool)]
        )
        sample_weight = np.append(np.zeros(len(self.rows)), _NAME_WEIGHT * fading)
        labels[self.labelled[known]] = given
        sample_weight[self.labelled[known]] = 1
        if self._space is not None:
            scores = self._scores(known)[np.searchsorted(self._space.rows, self.rows[positions])]
            best = scores.argmax(axis=1)
            labels[positions] = one_hot(best, n_classes)
            if self._examples.multilabel:
                labels[positions] |= scores > 0.5  # a score is about 1 if its class applies, or 0
            sample_weight[positions] = _GUESS_WEIGHT * fading[best] * lead_of_best(scores)
        used = np.flatnonzero(sample_weight > _GUESS_WEIGHT * _LEAST_SHARE)
        return Targets(used, labels[used], sample_weight[used])

    def _scores(self, known: Rows) -> Array:
        """Return the space's texts × classes: the names' guesses, corrected by these examples."""
        is_known = np.isin(self._correcting, known)
        labels = self._examples.labels[self._correcting[is_known]]
        return corrected(self._guess, self._kernel[:, is_known], self._in_space[is_known], labels)


def shares_from_names(space: TextSpace, class_texts: Sequence[str], how: Spreading) -> Array:
    """Return texts × classes: how far each text belongs to each class, by the names alone.

    A row sums to 1, or to 0 if no seed reaches its text.
    """
    cosines = space.points.vectors @ space.place_names(class_texts).T
    if how == "none":
        return one_hot(cosines.argmax(axis=1), len(class_texts)).astype(np.float32)
    seeds = cosines.clip(0) ** _SEED_POWER
    seeds *= reciprocal(seeds.sum(axis=0))  # every class starts with the same mass
    if how == "class_columns":
        return _with_class_sizes(_through_words(space.points.wording, seeds))
    reach = _REACH * (min(1, len(space) / _ENOUGH_TEXTS) if space.has_encoder else 1)
    return _with_class_sizes(spread(space.neighbours, seeds, reach=reach, steps=_STEPS))


def _fading(labels: Labels) -> Array:
    """Return the factor by which each class's name and guesses count.

    It is 1 for a class without labels, and falls towards 0 as the class gets many.
    """
    return 1 / (1 + (labels.sum(axis=0) / _HALF_WEIGHT_LABELS) ** 2)


def _balanced_rows(labels: Labels, total: int) -> Rows:
    """Return at most `total` rows, leaving out those of the largest classes first."""
    rank_in_class = np.where(labels, labels.cumsum(axis=0), len(labels)).min(axis=1)
    return np.sort(np.argsort(rank_in_class, kind="stable")[:total])


def _through_words(wording: Csr, seeds: Array) -> Array:
    """Spread the seeds as χ-Sim does its class columns: from texts to words and back, twice."""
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
