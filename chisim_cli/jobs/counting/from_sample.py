"""The shares of an archive that holds a random labelled sample."""

import math

import numpy as np

from chisim_cli.analysis.difference_estimator import DifferenceEstimate, Sample, best_weight
from chisim_cli.analysis.intervals import Shares
from chisim_cli.arrays import Array, Labels
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.files.documents.labels import as_classes, label_form
from chisim_cli.jobs.counting.tallies import Labelled, Tally
from chisim_cli.label_matrices import alphabetical, label_matrix

WANTED_RADIUS = 0.02
_MOST_BY_HEART = 0.1  # of the sample; so few can be counted as they are, without a bias that shows


class SampleCount:
    """The sample stands for all rows but those that had a label before it was drawn."""

    def __init__(self, whole: Tally, model_classes: list[str], multilabel: bool) -> None:
        self._whole = whole
        self._multilabel = multilabel
        written = {row.labels for row in whole.labelled}
        self._classes_of = {cells: _as_classes(cells, model_classes) for cells in written}
        self.new_classes = alphabetical(
            set().union(*self._classes_of.values()) - set(model_classes)
        )
        self.classes = model_classes + self.new_classes

        at_random = [row for row in whole.labelled if row.drawn == RANDOM]
        self.size = len(at_random)
        self.n_known_before = sum(not row.drawn for row in whole.labelled)
        n_by_heart = sum(row.is_known_by_heart for row in at_random)
        self.uses_model = bool(n_by_heart <= _MOST_BY_HEART * self.size)
        self.weight = best_weight(self._sample(whole)) if self.uses_model else 0.0

    def shares(self, tally: Tally) -> Shares:
        """A group without a random label may have any share that its other labels leave open."""
        known = [row for row in tally.labelled if self._is_counted_as_it_is(row)]
        n_open = tally.size - len(known)
        mean = self._mean_probabilities(tally)
        of_open = Shares(mean, np.zeros_like(mean), np.ones_like(mean))
        if estimate := self._estimate(tally):
            of_open = estimate.shares()
        share, low, high = (
            self._labels(known).sum(axis=0) + n_open * np.array(of_open)
        ) / tally.size

        # Whatever the model says, the labels themselves are certain.
        least = self._labels(tally.labelled).sum(axis=0) / tally.size
        unlabelled = 1 - len(tally.labelled) / tally.size
        above_least = (share - least).clip(0, unlabelled)
        if not self._multilabel and above_least.sum():
            above_least *= unlabelled / above_least.sum()
        share = least + above_least
        return Shares(share, low.clip(least, share), high.clip(share, least + unlabelled))

    def has_sample(self, tally: Tally) -> bool:
        return any(map(self._is_in_sample, tally.labelled))

    def more_labels_needed(self, tally: Tally) -> int:
        """Random ones in the whole archive, for that group's intervals to be ± WANTED_RADIUS."""
        n_open = tally.size - sum(map(self._is_counted_as_it_is, tally.labelled))
        estimate = self._estimate(tally)
        if estimate is None:
            return 0
        lacking = estimate.labels_needed(WANTED_RADIUS * tally.size / n_open) - len(
            self._sample(tally).labels
        )
        n_unlabelled = self._whole.size - len(self._whole.labelled)
        return int(np.clip(math.ceil(lacking * self._whole.size / tally.size), 0, n_unlabelled))

    def _is_counted_as_it_is(self, row: Labelled) -> bool:
        return not row.drawn or (self.uses_model and row.is_known_by_heart)

    def _is_in_sample(self, row: Labelled) -> bool:
        return row.drawn == RANDOM and not self._is_counted_as_it_is(row)

    def _estimate(self, tally: Tally) -> DifferenceEstimate | None:
        if not self.has_sample(tally):
            return None
        n_open = tally.size - sum(map(self._is_counted_as_it_is, tally.labelled))
        return DifferenceEstimate(
            self._sample(tally), n_open, self._mean_probabilities(tally), self.weight
        )

    def _mean_probabilities(self, tally: Tally) -> Array:
        """Of the rows that the sample stands for."""
        known = [row.probabilities for row in tally.labelled if self._is_counted_as_it_is(row)]
        means = (tally.probabilities - sum(known)) / max(tally.size - len(known), 1)
        return np.pad(means, (0, len(self.new_classes)))

    def _sample(self, tally: Tally) -> Sample:
        rows = list(filter(self._is_in_sample, tally.labelled))
        probabilities = np.array([row.probabilities for row in rows], float)
        return Sample(
            self._labels(rows), np.pad(probabilities, [(0, 0), (0, len(self.new_classes))])
        )

    def _labels(self, rows: list[Labelled]) -> Labels:
        return label_matrix([self._classes_of[row.labels] for row in rows], self.classes)


def _as_classes(cells: frozenset[str], classes: list[str]) -> frozenset[str]:
    by_form = {label_form(name): name for name in classes}
    return frozenset(by_form.get(label_form(name), name) for name in as_classes(cells, classes))
