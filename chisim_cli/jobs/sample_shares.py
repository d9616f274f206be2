"""Estimate the shares of an archive that holds a random labelled sample.

The archive has up to three kinds of row, whose counts are added up. Those that had a chance to be
drawn form the sampling *frame*, which is estimated from its draws. Of the rows that had none, those
with a label count as they are, and the others are a new batch.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.design_based import (
    Sample,
    ShareEstimate,
    chances_within,
    weight_for_shares,
)
from chisim_cli.analysis.intervals import Shares
from chisim_cli.analysis.quantification import Quantifier
from chisim_cli.base.arrays import Array, Labels, alphabetical, label_matrix
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.files.documents.labels import as_classes, label_form
from chisim_cli.jobs.tallies import Known, Sums, Tally

WANTED_RADIUS = 0.02  # the half-width of interval that the advice on more labels aims at
# A model that knows more of the sample's labels by heart than this share is not used. So few
# can be counted as they are, without a bias that shows.
_MOST_BY_HEART = 0.1


class Predictor(NamedTuple):
    """What counting needs to know of whatever gave the probabilities."""

    classes: list[str]
    multilabel: bool
    quantifier: Callable[[], Quantifier | None]  # gives what corrects the shares of a new batch
    dependence: Callable[[list[Known], Labels], float]  # of those rows' residuals; see `Sample`


class _Frame(NamedTuple):
    size: int
    mean_probabilities: Array
    unevenness: float  # of the chances; see `ShareEstimate`
    answered: list[Known]  # drawn at random
    unanswered: list[Known]


class SampleShares:
    def __init__(self, whole: Tally, predictor: Predictor, has_chances: bool) -> None:
        """If the file records no chances, every row is taken to have had the same one.

        The exception is the rows that were labelled outside the random draw.
        """
        self._whole = whole
        self._multilabel = predictor.multilabel
        self.has_chances = has_chances
        written = {row.labels for row in whole.known if row.labels is not None}
        self._classes_of = {cells: _as_classes(cells, predictor.classes) for cells in written}
        found = set().union(*self._classes_of.values())
        self.new_classes = alphabetical(found - set(predictor.classes))
        self.classes = predictor.classes + self.new_classes

        answered = [row for row in _labelled(whole) if row.drawn == RANDOM]
        self.size = len(answered)
        self.n_unanswered = len(whole.known) - len(_labelled(whole))
        self.new_batch = self._new_batch(whole)
        self.n_new = self.new_batch.size
        self.n_outside = sum(not self._had_chance(row) for row in _labelled(whole))
        self.has_equal_chances = len({row.chance for row in answered}) == 1
        n_by_heart = sum(row.is_known_by_heart for row in answered)
        self.uses_model = bool(n_by_heart <= _MOST_BY_HEART * self.size)
        usable = [row for row in answered if not self._counts_as_it_is(row)]
        self.weight = self._dependence = 0.0
        if self.uses_model and usable:
            self.weight = weight_for_shares(self._sample(usable, self._frame(whole)))
        if self.weight:
            self._dependence = predictor.dependence(usable, self._labels(usable))
        # A model that lacks a class cannot tell how much of a new batch belongs to it.
        self.quantifier = predictor.quantifier() if self.n_new and not self.new_classes else None

    def shares(self, tally: Tally) -> Shares:
        """Return each class's share of one group, with its interval."""
        certain = self._labels([row for row in _labelled(tally) if self._counts_as_it_is(row)])
        counts = certain.sum(axis=0) + self._counts_in_frame(tally) + self._counts_in_batch(tally)
        size = tally.of_all.size
        share, low, high = counts / size

        # Whatever the model says, the labels themselves are certain.
        least = self._labels(_labelled(tally)).sum(axis=0) / size
        unlabelled = 1 - len(_labelled(tally)) / size
        above_least = (share - least).clip(0, unlabelled)
        if not self._multilabel and above_least.sum():
            above_least *= unlabelled / above_least.sum()
        share = least + above_least
        return Shares(share, low.clip(least, share), high.clip(share, least + unlabelled))

    def lacks_sample(self, tally: Tally) -> bool:
        """Say whether the group has rows that could be drawn, but none with a random label."""
        frame = self._frame(tally)
        return bool(frame.size) and not frame.answered

    def more_labels_needed(self, tally: Tally) -> int:
        """Count the random labels, in the whole archive, that give this group ± WANTED_RADIUS."""
        size, whole_size = tally.of_all.size, self._whole.of_all.size
        frame = self._frame(tally)
        if not frame.answered:
            return 0
        estimate = self._estimate(frame, self._sample(frame.answered, frame))
        needed = estimate.labels_needed(WANTED_RADIUS * size / frame.size, frame.size)
        lacking = math.ceil((needed - len(frame.answered)) * whole_size / size)
        return int(np.clip(lacking, 0, whole_size - len(_labelled(self._whole))))

    def _counts_in_frame(self, tally: Tally) -> Array:
        """Return three rows: each class's count, its lowest and its highest."""
        frame = self._frame(tally)
        if not frame.answered:
            return _unknown_counts(frame.size * frame.mean_probabilities, frame.size)
        share, low, high = self._estimate(frame, self._sample(frame.answered, frame)).shares()
        if frame.unanswered:
            # The interval reaches from no unanswered row having the class to all of them.
            with_unanswered = self._sample(frame.answered + frame.unanswered, frame)
            low = self._estimate(frame, with_unanswered).shares().low
            with_unanswered.labels[len(frame.answered) :] = True
            high = self._estimate(frame, with_unanswered).shares().high
        return frame.size * np.array([share, low, high])

    def _counts_in_batch(self, tally: Tally) -> Array | float:
        """Return the same for the new batch."""
        batch = self._new_batch(tally)
        if not batch.size:
            return 0.0
        if self.quantifier:
            return batch.size * np.array(batch.corrected_shares(self.quantifier))
        return _unknown_counts(self._padded(batch.given), batch.size)

    def _frame(self, tally: Tally) -> _Frame:
        others = tally.undrawn if self.has_chances else tally.without_chance
        rows = [x for x in tally.known if x.labels is None or not self._counts_as_it_is(x)]
        size = others.size + len(rows)
        probabilities = others.probabilities + sum(row.probabilities for row in rows)
        chances = np.array([row.chance for row in rows if row.chance])
        unevenness = (others.chances + chances.sum()) * (others.weights + (1 / chances).sum())
        return _Frame(
            size=size,
            mean_probabilities=self._padded(probabilities / max(size, 1)),
            unevenness=max(unevenness / max(size, 1) ** 2, 1.0),
            answered=[row for row in rows if row.drawn == RANDOM and row.labels is not None],
            unanswered=[row for row in rows if row.labels is None],
        )

    def _new_batch(self, tally: Tally) -> Sums:
        return tally.without_chance if self.has_chances else Sums()

    def _had_chance(self, row: Known) -> bool:
        return row.chance > 0 if self.has_chances else bool(row.drawn)

    def _counts_as_it_is(self, row: Known) -> bool:
        return not self._had_chance(row) or (self.uses_model and row.is_known_by_heart)

    def _estimate(self, frame: _Frame, sample: Sample) -> ShareEstimate:
        return ShareEstimate(sample, frame.mean_probabilities, self.weight, frame.unevenness)

    def _sample(self, rows: list[Known], frame: _Frame) -> Sample:
        probabilities = np.array([self._padded(row.probabilities) for row in rows], float)
        chances = chances_within(np.array([row.chance or 1 for row in rows]), frame.size)
        return Sample(self._labels(rows), probabilities, chances, self._dependence)

    def _padded(self, by_model_class: Array) -> Array:
        """Add zeros for the classes that only the sample has."""
        n_known = len(self.classes) - len(self.new_classes)
        return np.pad(np.broadcast_to(by_model_class, n_known), (0, len(self.new_classes)))

    def _labels(self, rows: list[Known]) -> Labels:
        labels = [self._classes_of[row.labels] if row.labels else () for row in rows]
        return label_matrix(labels, self.classes)


def _unknown_counts(likeliest: Array, size: int) -> Array:
    """Return the three rows for documents that may be of any class."""
    return np.array([likeliest, np.zeros_like(likeliest), np.full_like(likeliest, size)])


def _labelled(tally: Tally) -> list[Known]:
    return [row for row in tally.known if row.labels is not None]


def _as_classes(cells: frozenset[str], classes: list[str]) -> frozenset[str]:
    """Spell a row's labels as the model's classes are spelled."""
    by_form = {label_form(name): name for name in classes}
    return frozenset(by_form.get(label_form(name), name) for name in as_classes(cells, classes))
