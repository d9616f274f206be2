"""Estimate the shares of an archive that holds a random labelled sample.

The archive has up to three kinds of row, whose counts are added up. Those that had a chance to be
drawn form *strata* by that chance, and each stratum is estimated from its own draws. Of the rows
that had none, those with a label count as they are, and the others are a new batch.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.difference_estimator import DifferenceEstimate, Sample, best_weight
from chisim_cli.analysis.intervals import Shares
from chisim_cli.base.arrays import Array, Labels, alphabetical, label_matrix
from chisim_cli.classifier.model import TextModel
from chisim_cli.files.documents.draws import RANDOM, sampling_weights
from chisim_cli.files.documents.labels import as_classes, label_form
from chisim_cli.jobs.tallies import NO_CHANCE, Known, Sums, Tally, stratum_of

WANTED_RADIUS = 0.02  # the half-width of interval that the advice on more labels aims at
# A model that knows more of the sample's labels by heart than this share is not used. So few
# can be counted as they are, without a bias that shows.
_MOST_BY_HEART = 0.1
# A file was cut down if its sample stands for this many times its rows. That is more than the luck
# of the draw explains.
_CUT_DOWN = 1.5


class _Stratum(NamedTuple):
    size: int
    mean_probabilities: Array
    answered: list[Known]  # drawn at random
    unanswered: list[Known]


class SampleShares:
    def __init__(self, whole: Tally, model: TextModel, has_chances: bool) -> None:
        """If the file records no chances, every row is taken to have had the same one.

        The exception is the rows that were labelled outside the random draw.
        """
        self._whole = whole
        self._multilabel = model.multilabel
        self.has_chances = has_chances
        model_classes = list(map(str, model.classes))
        written = {row.labels for row in whole.known if row.labels is not None}
        self._classes_of = {cells: _as_classes(cells, model_classes) for cells in written}
        found = set().union(*self._classes_of.values())
        self.new_classes = alphabetical(found - set(model_classes))
        self.classes = model_classes + self.new_classes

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
        self.model_weight = best_weight(self._sample(usable)) if self.uses_model else 0.0
        # A model that lacks a class cannot tell how much of a new batch belongs to it.
        self.quantifier = model.quantifier() if self.n_new and not self.new_classes else None

    def shares(self, tally: Tally) -> Shares:
        """Return each class's share of one group, with its interval."""
        certain = self._labels([row for row in _labelled(tally) if self._counts_as_it_is(row)])
        counts = certain.sum(axis=0) + self._counts_in_strata(tally) + self._counts_in_batch(tally)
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

    @property
    def lacks_undrawn_rows(self) -> bool:
        """Whether the file has been cut down to its labelled rows, though they stand for more."""
        strata = list(self._strata(self._whole))
        stood_for = sum(sampling_weights(stratum.answered).sum() for stratum in strata)
        n_rows = sum(stratum.size for stratum in strata)
        return not self._whole.unknown and stood_for > _CUT_DOWN * n_rows

    def lacks_sample(self, tally: Tally) -> bool:
        """Say whether the group has a stratum in which no row got a random label."""
        return any(not stratum.answered for stratum in self._strata(tally))

    def more_labels_needed(self, tally: Tally) -> int:
        """Count the random labels, in the whole archive, that give this group ± WANTED_RADIUS."""
        size, whole_size = tally.of_all.size, self._whole.of_all.size
        strata = [stratum for stratum in self._strata(tally) if stratum.answered]
        if not strata:
            return 0
        n_sampled = sum(stratum.size for stratum in strata)
        means = np.sum([x.size * x.mean_probabilities for x in strata], axis=0) / n_sampled
        answered = [row for stratum in strata for row in stratum.answered]
        estimate = DifferenceEstimate(self._sample(answered), n_sampled, means, self.model_weight)
        needed = estimate.labels_needed(WANTED_RADIUS * size / n_sampled)
        lacking = math.ceil((needed - len(answered)) * whole_size / size)
        return int(np.clip(lacking, 0, whole_size - len(_labelled(self._whole))))

    def _counts_in_strata(self, tally: Tally) -> Array:
        """Return three rows: each class's count, its lowest and its highest.

        What is simply unknown adds up in full. The strata's sampling errors are independent, so
        their squares add up (Zou and Donner, 2008).
        """
        counts = np.zeros((3, len(self.classes)))
        squared_errors = np.zeros((2, len(self.classes)))  # downwards and upwards
        for stratum in self._strata(tally):
            if not stratum.answered:
                counts[0] += stratum.size * stratum.mean_probabilities
                counts[2] += stratum.size
                continue
            likeliest = self._estimate(stratum, self._sample(stratum.answered))
            # The interval reaches from no unanswered row having the class to all of them.
            with_unanswered = self._sample(stratum.answered + stratum.unanswered)
            lowest = self._estimate(stratum, with_unanswered)
            with_unanswered.labels[len(stratum.answered) :] = True
            highest = self._estimate(stratum, with_unanswered)
            counts += stratum.size * np.array([likeliest.share, lowest.share, highest.share])
            errors = np.array([lowest.share - lowest.low, highest.high - highest.share])
            squared_errors += (stratum.size * errors) ** 2
        counts[1] -= np.sqrt(squared_errors[0])
        counts[2] += np.sqrt(squared_errors[1])
        return counts

    def _counts_in_batch(self, tally: Tally) -> Array | float:
        """Return the same for the new batch. Without a correction, its counts may be anything."""
        batch = self._new_batch(tally)
        if not batch.size:
            return 0.0
        if self.quantifier:
            return batch.size * np.array(batch.corrected_shares(self.quantifier))
        given = self._padded(batch.given)
        return np.array([given, np.zeros_like(given), np.full_like(given, batch.size)])

    def _strata(self, tally: Tally) -> Iterator[_Stratum]:
        unknown = dict(tally.unknown)
        if self.has_chances:
            unknown.pop(NO_CHANCE, None)
        known = defaultdict(list)
        for row in tally.known:
            if row.labels is None or not self._counts_as_it_is(row):
                known[stratum_of(row.chance)].append(row)
        for number in sorted({*unknown, *known}):
            sums, rows = unknown.get(number, Sums()), known[number]
            size = sums.size + len(rows)
            probabilities = sums.probabilities + sum(row.probabilities for row in rows)
            yield _Stratum(
                size=size,
                mean_probabilities=self._padded(probabilities / size),
                answered=[row for row in rows if row.drawn == RANDOM and row.labels is not None],
                unanswered=[row for row in rows if row.labels is None],
            )

    def _new_batch(self, tally: Tally) -> Sums:
        return tally.unknown.get(NO_CHANCE, Sums()) if self.has_chances else Sums()

    def _had_chance(self, row: Known) -> bool:
        return row.chance > 0 if self.has_chances else bool(row.drawn)

    def _counts_as_it_is(self, row: Known) -> bool:
        return not self._had_chance(row) or (self.uses_model and row.is_known_by_heart)

    def _estimate(self, stratum: _Stratum, sample: Sample) -> Shares:
        means = stratum.mean_probabilities
        return DifferenceEstimate(sample, stratum.size, means, self.model_weight).shares()

    def _sample(self, rows: list[Known]) -> Sample:
        probabilities = np.zeros((len(rows), len(self.classes)))
        for number, row in enumerate(rows):
            probabilities[number] = self._padded(row.probabilities)
        return Sample(self._labels(rows), probabilities, sampling_weights(rows))

    def _padded(self, by_model_class: Array) -> Array:
        """Add zeros for the classes that only the sample has."""
        return np.pad(by_model_class, (0, len(self.new_classes)))

    def _labels(self, rows: list[Known]) -> Labels:
        labels = [self._classes_of[row.labels] if row.labels else () for row in rows]
        return label_matrix(labels, self.classes)


def _labelled(tally: Tally) -> list[Known]:
    return [row for row in tally.known if row.labels is not None]


def _as_classes(cells: frozenset[str], classes: list[str]) -> frozenset[str]:
    """Spell a row's labels as the model's classes are spelled."""
    by_form = {label_form(name): name for name in classes}
    return frozenset(by_form.get(label_form(name), name) for name in as_classes(cells, classes))
