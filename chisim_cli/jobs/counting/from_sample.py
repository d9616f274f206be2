"""The shares of an archive that holds a random labelled sample."""

import math

import numpy as np

from chisim_cli.analysis.difference_estimator import DifferenceEstimate, Sample, best_weight
from chisim_cli.analysis.intervals import Shares
from chisim_cli.arrays import Array, Labels
from chisim_cli.classifier.model import TextModel
from chisim_cli.files.documents.draws import RANDOM, sampling_weights
from chisim_cli.files.documents.labels import as_classes, label_form
from chisim_cli.jobs.counting.tallies import Known, Sums, Tally
from chisim_cli.label_matrices import alphabetical, label_matrix

WANTED_RADIUS = 0.02
_MOST_BY_HEART = 0.1  # of the sample; so few can be counted as they are, without a bias that shows


class SampleCount:
    """An archive has up to three parts, whose counts and bounds are added up.

    The *frame* is the rows that had a chance to be drawn, and the sample stands for it. Of the
    rows that had none, those with a label count as they are, and the others are a new batch.
    """

    def __init__(self, whole: Tally, model: TextModel, has_chances: bool) -> None:
        self._whole = whole
        self._model = model
        self._has_chances = has_chances
        model_classes = list(map(str, model.classes))
        written = {row.labels for row in whole.known if row.labels is not None}
        self._classes_of = {cells: _as_classes(cells, model_classes) for cells in written}
        found = set().union(*self._classes_of.values())
        self.new_classes = alphabetical(found - set(model_classes))
        self.classes = model_classes + self.new_classes

        answered = [row for row in _labelled(whole) if row.drawn == RANDOM]
        self.size = len(answered)
        self.n_unanswered = len(whole.known) - len(_labelled(whole))
        self.n_new = self._new_batch(whole).size
        self.n_outside = sum(not self._is_in_frame(row) for row in _labelled(whole))
        self.has_equal_chances = len({row.chance for row in answered}) == 1
        n_by_heart = sum(row.is_known_by_heart for row in answered)
        self.uses_model = bool(n_by_heart <= _MOST_BY_HEART * self.size)
        self.weight = best_weight(self._sample(self._answered(whole))) if self.uses_model else 0.0
        # A model that lacks a class cannot tell how much of a new batch belongs to it.
        self.quantifier = model.quantifier() if self.n_new and not self.new_classes else None

    def shares(self, tally: Tally) -> Shares:
        size = tally.of_all.size
        counts = (
            self._labels(self._counted_as_they_are(tally)).sum(axis=0)
            + self._frame_size(tally) * np.array(self._frame_shares(tally))
            + self._new_batch_counts(self._new_batch(tally))
        )
        share, low, high = counts / size

        # Whatever the model says, the labels themselves are certain.
        least = self._labels(_labelled(tally)).sum(axis=0) / size
        unlabelled = 1 - len(_labelled(tally)) / size
        above_least = (share - least).clip(0, unlabelled)
        if not self._model.multilabel and above_least.sum():
            above_least *= unlabelled / above_least.sum()
        share = least + above_least
        return Shares(share, low.clip(least, share), high.clip(share, least + unlabelled))

    def lacks_sample(self, tally: Tally) -> bool:
        """Say whether some of the group's rows had a chance, but none got a random label."""
        return self._frame_size(tally) > 0 and not self._answered(tally)

    def more_labels_needed(self, tally: Tally) -> int:
        """Count the random labels, in the whole archive, that give this group ± WANTED_RADIUS."""
        answered = self._answered(tally)
        if not answered:
            return 0
        size, whole_size = tally.of_all.size, self._whole.of_all.size
        estimate = self._estimate(tally, self._sample(answered))
        needed = estimate.labels_needed(WANTED_RADIUS * size / self._frame_size(tally))
        lacking = math.ceil((needed - len(answered)) * whole_size / size)
        return int(np.clip(lacking, 0, whole_size - len(_labelled(self._whole))))

    def _frame_shares(self, tally: Tally) -> Shares:
        """A frame without a random label may have any share."""
        answered = self._answered(tally)
        if not answered:
            mean = self._mean_probabilities(tally)
            return Shares(mean, np.zeros_like(mean), np.ones_like(mean))
        shares = self._estimate(tally, self._sample(answered)).shares()
        if unanswered := [row for row in tally.known if row.labels is None]:
            # The interval reaches from none of them having the class to all of them having it.
            sample = self._sample(answered + unanswered)
            low = self._estimate(tally, sample).shares().low
            sample.labels[len(answered) :] = True
            return Shares(shares.share, low, self._estimate(tally, sample).shares().high)
        return shares

    def _new_batch_counts(self, batch: Sums) -> Array | float:
        """Return each class's count with its two bounds. Without a correction it may be any."""
        if not batch.size:
            return 0.0
        if self.quantifier:
            means = batch.probabilities / batch.size, batch.given / batch.size
            return batch.size * np.array(self.quantifier.shares(batch.size, *means))
        given = self._padded(batch.given)
        return np.array([given, np.zeros_like(given), np.full_like(given, batch.size)])

    def _is_in_frame(self, row: Known) -> bool:
        return row.chance > 0 if self._has_chances else bool(row.drawn)

    def _is_counted_as_it_is(self, row: Known) -> bool:
        return not self._is_in_frame(row) or (self.uses_model and row.is_known_by_heart)

    def _counted_as_they_are(self, tally: Tally) -> list[Known]:
        return list(filter(self._is_counted_as_it_is, _labelled(tally)))

    def _answered(self, tally: Tally) -> list[Known]:
        at_random = (row for row in _labelled(tally) if row.drawn == RANDOM)
        return [row for row in at_random if not self._is_counted_as_it_is(row)]

    def _new_batch(self, tally: Tally) -> Sums:
        return tally.without_chance if self._has_chances else Sums()

    def _frame_size(self, tally: Tally) -> int:
        n_outside = len(self._counted_as_they_are(tally)) + self._new_batch(tally).size
        return tally.of_all.size - n_outside

    def _estimate(self, tally: Tally, sample: Sample) -> DifferenceEstimate:
        size, means = self._frame_size(tally), self._mean_probabilities(tally)
        return DifferenceEstimate(sample, size, means, self.weight)

    def _mean_probabilities(self, tally: Tally) -> Array:
        """Return the model's mean probabilities over the frame."""
        total = tally.of_all.probabilities - self._new_batch(tally).probabilities
        total -= sum(row.probabilities for row in self._counted_as_they_are(tally))
        return self._padded(total / max(self._frame_size(tally), 1))

    def _sample(self, rows: list[Known]) -> Sample:
        probabilities = np.zeros((len(rows), len(self.classes)))
        for number, row in enumerate(rows):
            probabilities[number] = self._padded(row.probabilities)
        return Sample(self._labels(rows), probabilities, sampling_weights(rows))

    def _padded(self, by_model_class: Array) -> Array:
        return np.pad(by_model_class, (0, len(self.new_classes)))

    def _labels(self, rows: list[Known]) -> Labels:
        labels = [self._classes_of[row.labels] if row.labels else () for row in rows]
        return label_matrix(labels, self.classes)


def _labelled(tally: Tally) -> list[Known]:
    return [row for row in tally.known if row.labels is not None]


def _as_classes(cells: frozenset[str], classes: list[str]) -> frozenset[str]:
    by_form = {label_form(name): name for name in classes}
    return frozenset(by_form.get(label_form(name), name) for name in as_classes(cells, classes))
