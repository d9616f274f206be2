"""Cross-validation: the margins that training texts get from SVMs that were fitted without them.

This is done once for each model. Its margins serve calibration, novelty, class shares,
`chisim audit` and the table that `chisim train` prints.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.analysis.folds import folds_keeping_together, joint_groups
from chisim_cli.base.arrays import Array, Rows, evenly_spaced
from chisim_cli.base.threads import in_threads
from chisim_cli.classifier.calibration import Calibration, calibrate, calibration_rows
from chisim_cli.classifier.examples import Examples
from chisim_cli.classifier.model import Linear
from chisim_cli.classifier.novelty import novelty_scores
from chisim_cli.classifier.supervision import Supervision
from chisim_cli.classifier.svms import Features
from chisim_cli.files.documents.draws import CHOSEN, RANDOM, is_representative

# To save time, no further fold is fitted just for calibration once this many texts are held out.
_ENOUGH = 2000
# These bound the texts, and the texts × classes, whose margins a model keeps from one fold.
_MOST_PER_FOLD = 10_000
_MOST_MARGINS = 2**23
# To save memory, only two fits run at a time if the view of words has more entries than this.
_MOST_SIDE_BY_SIDE = 2**23
# A fold holds out at most one in so many unlabelled texts, even if the folds are fewer.
FEWEST_PARTS = 5

# A function that fits SVMs to the texts with the given numbers. It is also told the fold's number,
# which is None for the fit to all texts.
Fit = Callable[[Rows, int | None], Linear]


class OutOfFold(NamedTuple):
    """What the folds say of the texts that they held out. Each array has a row for each text."""

    rows: Rows  # the text's number in the `Supervision`: first the examples, then the others
    fold: Array  # the number of the fold that held it out
    margins: Array  # texts × classes
    known_word_share: Array  # the share of its words that the fold's SVMs had learned from
    is_calibrating: Array  # whether it is among the first ones, which are enough to calibrate on

    def select(self, which: Array) -> "OutOfFold":
        return OutOfFold(*(values[which] for values in self))


def most_per_fold(n_classes: int) -> int:
    """Return the largest number of texts whose margins a model keeps from one fold."""
    return min(_MOST_PER_FOLD, _MOST_MARGINS // n_classes)


def draw_folds(examples: Examples, n_folds: int, seed: int) -> list[Rows]:
    """Return, for each fold, the numbers of the examples that it holds out.

    Near-copies are held out together, or the model would seem better than it is on new texts.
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
    # The accuracy is measured on the randomly drawn texts. They get twice as many folds, and none
    # holds out any other text, so that each fold's SVMs are nearly as good as the final ones. Even
    # a class's only text is held out, since sparing it would flatter the model.
    n_folds *= 2
    _, group_of = np.unique(groups[is_random], return_inverse=True)
    of_random = [np.flatnonzero(is_random)[group_of % n_folds == n] for n in range(n_folds)]
    of_others = [fold[~is_random[fold]] for fold in folds]
    return [fold for fold in of_random + of_others if 0 < len(fold) < len(groups)]


def held_out_share(folds: list[Rows], examples: Examples) -> float:
    """Return the mean share of the examples in a fold, over the texts that give the accuracy."""
    is_tested = is_representative(examples.drawn)
    n_tested = [is_tested[fold].sum() for fold in folds]
    if not any(n_tested):
        return 0.0
    return float(np.average([len(fold) for fold in folds], weights=n_tested)) / len(examples.rows)


def fit_with_folds(
    fit: Fit,
    features: Features,
    supervision: Supervision,
    folds: Callable[[], list[Rows]],
    most_scored: int,
) -> tuple[Linear, OutOfFold]:
    """Return the SVMs fitted to all texts, and the margins of the texts that the folds hold out.

    Each fold scores the examples that calibration needs. Beyond those, it scores up to
    `most_scored` of its examples, and as many unlabelled texts. If `most_scored` is 0, the folds
    stop as soon as calibration has enough.

    The fits run side by side in threads, since the SVMs of a few classes keep only one core busy.
    `folds` is a function so that the folds can be drawn while the first fit is running.
    """
    everything = np.arange(len(supervision.positions))
    unlabelled = everything[len(supervision.labelled) :]

    def score_fold(
        number: int, held_out: Rows, calibrating: Rows, held_out_unlabelled: Rows
    ) -> OutOfFold:
        linear = fit(np.setdiff1d(everything, np.append(held_out, held_out_unlabelled)), number)
        rows = np.union1d(calibrating, _at_most(held_out, most_scored))
        rows = np.append(rows, _at_most(held_out_unlabelled, most_scored))
        views, _, dense = features.select(supervision.positions[rows])
        margins = linear.margins(views, dense)
        novelty = novelty_scores(views, linear.squared_weights, margins)
        numbers = np.full(len(rows), number)
        return OutOfFold(
            rows, numbers, margins, novelty.known_word_share, np.isin(rows, calibrating)
        )

    def jobs() -> Iterator[Callable[[], Any]]:
        yield partial(fit, everything, None)
        most = most_per_fold(supervision.n_classes)
        n_calibrating = 0
        all_folds = folds()
        for number, held_out in enumerate(all_folds):
            has_enough = n_calibrating >= min(_ENOUGH, most / 2)
            if has_enough and not most_scored:
                return
            calibrating = _at_most(held_out, 0 if has_enough else most)
            n_calibrating += len(calibrating)
            held_out_unlabelled = unlabelled[number :: max(len(all_folds), FEWEST_PARTS)]
            yield partial(score_fold, number, held_out, calibrating, held_out_unlabelled)

    is_large = features.views.words.nnz > _MOST_SIDE_BY_SIDE
    linear, *scored = in_threads(lambda job: job(), jobs(), most=2 if is_large else 4)
    return linear, _joined(scored, supervision.n_classes)


def calibrating_texts(found: OutOfFold, examples: Examples) -> OutOfFold:
    """Return those of the held-out texts that probabilities and novelty are learned from."""
    labelled = found.select(found.rows < len(examples.rows))
    drawn = examples.drawn[labelled.rows]
    if RANDOM in drawn and CHOSEN in drawn:
        return labelled.select(calibration_rows(drawn, order=labelled.rows))
    return labelled.select(labelled.is_calibrating)


def calibration_of(calibrating: OutOfFold, examples: Examples) -> Calibration:
    labels = examples.labels[calibrating.rows]
    return calibrate(calibrating.margins, labels, examples.multilabel, examples.may_be_empty)


def _at_most(rows: Rows, count: int) -> Rows:
    return rows[evenly_spaced(len(rows), at_most=count)] if count else rows[:0]


def _joined(folds: Sequence[OutOfFold], n_classes: int) -> OutOfFold:
    no_rows = np.zeros(0, np.intp)
    none = OutOfFold(no_rows, no_rows, np.zeros((0, n_classes)), np.zeros(0), np.zeros(0, bool))
    return OutOfFold(*map(np.concatenate, zip(none, *folds, strict=True)))
