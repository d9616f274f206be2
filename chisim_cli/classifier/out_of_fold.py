"""The one out-of-fold pass: what SVMs make of labelled texts that they were not fitted to.

Its margins serve calibration, novelty, class shares, `audit` and `train`'s table.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.analysis.folds import folds_keeping_together, joint_groups
from chisim_cli.base.arrays import Array, Rows, evenly_spaced
from chisim_cli.base.threads import in_threads
from chisim_cli.classifier.examples import Examples
from chisim_cli.classifier.inputs import Inputs
from chisim_cli.classifier.model import Cascade, Features, Linear
from chisim_cli.classifier.novelty import novelty_scores
from chisim_cli.classifier.pseudo_labels import Supervision
from chisim_cli.classifier.svms import SvmSettings, fit_linear
from chisim_cli.files.documents.draws import RANDOM

_ENOUGH = 2000  # held-out documents, after which calibration needs no further fold
_MOST_PER_FOLD = 10_000
_MOST_MARGINS = 2**23  # documents × classes, in one fold
_MOST_SIDE_BY_SIDE = 2**23  # entries of the first view; with more, two fits at a time save memory


class OutOfFold(NamedTuple):
    """Each array has a row for each held-out text."""

    rows: Rows  # as a `Supervision` numbers them
    fold: Array  # its number
    margins: Array  # texts × classes
    known_word_share: Array
    is_calibrating: Array  # whether it is among the first, which are enough to calibrate on

    def select(self, which: Array) -> "OutOfFold":
        return OutOfFold(*(values[which] for values in self))


def most_per_fold(n_classes: int) -> int:
    """The texts whose margins a model keeps."""
    return min(_MOST_PER_FOLD, _MOST_MARGINS // n_classes)


def draw_folds(examples: Examples, n_folds: int, seed: int) -> list[Rows]:
    """The examples that each holds out.

    Near-copies stay on one side, or the model would seem surer than it is of a new text.
    """
    if not n_folds or not len(examples.rows):
        return []
    groups = examples.archive.near_copies(examples.rows)
    if examples.groups is not None:
        groups = joint_groups(groups, examples.groups)
    folds = [rows for _, rows in folds_keeping_together(examples.labels, groups, n_folds, seed)]
    is_random = np.isin(groups, groups[examples.drawn == RANDOM])
    if not is_random.any() or not folds:
        return folds
    # Random texts give the accuracy. So their folds are smaller and keep every other text to learn
    # from. They hold out even a class's only text, which would flatter the model if it were spared.
    n_folds *= 2
    _, group_of = np.unique(groups[is_random], return_inverse=True)
    of_random = [np.flatnonzero(is_random)[group_of % n_folds == n] for n in range(n_folds)]
    of_others = [fold[~is_random[fold]] for fold in folds]
    return [fold for fold in of_random + of_others if 0 < len(fold) < len(groups)]


def fit_with_folds(
    features: Features,
    supervision: Supervision,
    settings: SvmSettings,
    folds: Callable[[], list[Rows]],
    most_scored: int,
) -> tuple[Linear, OutOfFold]:
    """The SVMs of all examples, and the margins of those held out.

    Beside those that calibration takes, it scores up to `most_scored` examples in each fold, and
    as many guessed texts. The fits share the threads, since the SVMs of a few classes keep only
    one busy.
    """
    everything = np.arange(len(supervision.positions))
    guessed = everything[len(supervision.labelled) :]

    def fit_to(examples: Rows) -> Linear:
        positions, labels, sample_weight = supervision.targets(examples)
        return fit_linear(features.select(positions), labels, sample_weight, settings)

    def score_fold(number: int, held_out: Rows, calibrating: Rows, unguessed: Rows) -> OutOfFold:
        linear = fit_to(np.setdiff1d(everything, np.append(held_out, unguessed)))
        rows = np.union1d(calibrating, _at_most(held_out, most_scored))
        rows = np.append(rows, _at_most(unguessed, most_scored))
        views, _, dense = features.select(supervision.positions[rows])
        margins = linear.margins(views, dense)
        novelty = novelty_scores(views, linear.squared_weights, margins)
        numbers = np.full(len(rows), number)
        return OutOfFold(
            rows, numbers, margins, novelty.known_word_share, np.isin(rows, calibrating)
        )

    def jobs() -> Iterator[Callable[[], Any]]:
        yield partial(fit_to, everything)  # first, so that it runs while the folds are drawn
        most = most_per_fold(supervision.n_classes)
        n_calibrating = 0
        all_folds = folds()
        for number, held_out in enumerate(all_folds):
            has_enough = n_calibrating >= min(_ENOUGH, most / 2)
            if has_enough and not most_scored:
                return
            calibrating = _at_most(held_out, 0 if has_enough else most)
            n_calibrating += len(calibrating)
            yield partial(
                score_fold, number, held_out, calibrating, guessed[number :: len(all_folds)]
            )

    is_large = features.views.words.nnz > _MOST_SIDE_BY_SIDE
    linear, *scored = in_threads(lambda job: job(), jobs(), most=2 if is_large else 4)
    return linear, _joined(scored, supervision.n_classes)


def fit_with_cascade(
    inputs: Inputs,
    supervision: Supervision,
    settings: SvmSettings,
    folds: list[Rows],
    most_scored: int,
) -> tuple[Linear, OutOfFold, Cascade | None]:
    """The same with the encoder and without it. The margins are as the cascade would give them."""
    linear, found = fit_with_folds(
        inputs.features, supervision, settings, lambda: folds, most_scored
    )
    without, squared_length = inputs.without_encoder()
    if not squared_length:
        return linear, found, None
    settings = replace(settings, C=settings.C / squared_length)  # as for texts of length 1
    of_words, by_words = fit_with_folds(without, supervision, settings, lambda: folds, most_scored)
    first = found.is_calibrating
    cascade = Cascade.fit(of_words, by_words.margins[first], found.margins[first])
    if cascade:
        is_sure = cascade.is_sure(by_words.margins)
        found.margins[is_sure] = by_words.margins[is_sure]
    return linear, found, cascade


def _at_most(rows: Rows, count: int) -> Rows:
    return rows[evenly_spaced(len(rows), at_most=count)] if count else rows[:0]


def _joined(folds: Sequence[OutOfFold], n_classes: int) -> OutOfFold:
    no_rows = np.zeros(0, np.intp)
    none = OutOfFold(no_rows, no_rows, np.zeros((0, n_classes)), np.zeros(0), np.zeros(0, bool))
    return OutOfFold(*map(np.concatenate, zip(none, *folds, strict=True)))
