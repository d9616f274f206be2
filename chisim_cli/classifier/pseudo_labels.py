"""What the SVMs are fitted to: the labels alone, or also the class names and pseudo-labels."""

from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.gaussian_process import corrected, lead_of_best
from chisim_cli.arrays import Array, Labels, Rows
from chisim_cli.classifier.examples import Examples
from chisim_cli.classifier.seeds import Spreading, shares_from_names
from chisim_cli.features.vectors.text_space import SpaceSettings
from chisim_cli.label_matrices import one_hot

_GUESS_WEIGHT = 0.25  # of a pseudo-label that has no rival, where a given one has 1
_NAME_WEIGHT = 0.3
_HALF_WEIGHT_LABELS = 100  # of a class; with many more, its name and guesses no longer count
_LEAST_SHARE = 0.01  # of the full weight, for guessing to be worth its time
_FEWEST_UNLABELLED = 10
_MOST_CORRECTING = 3000  # labelled texts


class Targets(NamedTuple):
    """Each has a row for each text to learn from."""

    positions: Rows  # among the texts of a `Supervision`
    labels: Labels
    sample_weight: Array


class Supervision:
    """The texts are the archive's `rows`, and after them any `class_texts`.

    Those that a fold can hold out are numbered: the labelled ones first, and then the guessed.
    """

    def __init__(self, examples: Examples) -> None:
        self.rows = examples.rows
        self.class_texts: list[str] = []
        self.labelled = np.arange(len(examples.rows))  # each example's position among the texts
        self.guessed = np.arange(0)  # the same of the texts that get a pseudo-label
        self.n_classes = len(examples.classes)
        self._examples = examples

    @property
    def positions(self) -> Rows:
        """Of each numbered text."""
        return np.append(self.labelled, self.guessed)

    def targets(self, known: Rows) -> Targets:
        """From the texts with those numbers. The others are held out."""
        return Targets(known, self._examples.labels[known], np.ones(len(known)))


class PseudoLabelling(Supervision):
    """Each class's name is an example too, and unlabelled texts get the label guessed for them."""

    def __init__(self, examples: Examples, settings: SpaceSettings, spreading: Spreading) -> None:
        super().__init__(examples)
        self.class_texts = examples.class_texts
        self._space = None
        is_worth_guessing = _fading(examples.labels).max() > _LEAST_SHARE
        if not is_worth_guessing or len(examples.unlabelled_rows) < _FEWEST_UNLABELLED:
            return
        self._correcting = _at_most_per_class(examples.labels, _MOST_CORRECTING)
        self._space = space = examples.archive.space(examples.rows[self._correcting], settings)
        self._guess = shares_from_names(space, self.class_texts, spreading)
        self._in_space = np.searchsorted(space.rows, examples.rows[self._correcting])
        self._kernel = space.kernel(self._in_space)
        unlabelled = np.intersect1d(examples.unlabelled_rows, space.rows)
        self.rows = np.union1d(examples.rows, unlabelled)
        self.labelled = np.searchsorted(self.rows, examples.rows)
        self.guessed = np.searchsorted(self.rows, unlabelled)

    def targets(self, known: Rows) -> Targets:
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
                labels[positions] |= scores > 0.5
            sample_weight[positions] = _GUESS_WEIGHT * fading[best] * lead_of_best(scores)
        used = np.flatnonzero(sample_weight > _GUESS_WEIGHT * _LEAST_SHARE)
        return Targets(used, labels[used], sample_weight[used])

    def _scores(self, known: Rows) -> Array:
        """The space's texts × classes, from the names and those examples."""
        is_known = np.isin(self._correcting, known)
        labels = self._examples.labels[self._correcting[is_known]]
        return corrected(self._guess, self._kernel[:, is_known], self._in_space[is_known], labels)


def _fading(labels: Labels) -> Array:
    """For each class: 1 without labels, and falling towards 0 as it gets many."""
    return 1 / (1 + (labels.sum(axis=0) / _HALF_WEIGHT_LABELS) ** 2)


def _at_most_per_class(labels: Labels, total: int) -> Rows:
    """So many rows at most, of which the large classes give up the most."""
    rank_in_class = np.where(labels, labels.cumsum(axis=0), len(labels)).min(axis=1)
    return np.sort(np.argsort(rank_in_class, kind="stable")[:total])
