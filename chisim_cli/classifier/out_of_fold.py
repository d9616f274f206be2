"""What SVMs make of labelled texts that they were not trained on."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.analysis.folds import folds_keeping_together, joint_groups
from chisim_cli.arrays import Array, Labels, Rows, evenly_spaced
from chisim_cli.classifier.examples import Examples
from chisim_cli.classifier.inputs import Inputs
from chisim_cli.classifier.linear.model import Linear
from chisim_cli.classifier.linear.svms import SvmSettings, train_svms
from chisim_cli.classifier.novelty import novelty_scores
from chisim_cli.classifier.pseudo_labels import LabelTeacher
from chisim_cli.threads import in_threads

_ENOUGH = 2000  # held-out documents, after which no further fold is trained
_MOST_PER_FOLD = 10_000
_MOST_MARGINS = 2**23  # documents × classes, in one fold
_MOST_SIDE_BY_SIDE = 2**23  # entries of the first view; with more, two fits at a time save memory


class HeldOutMargins(NamedTuple):
    """Each array has a row for each held-out document."""

    margins: Array
    novelty_scores: Array
    labels: Labels


def train_and_hold_out(
    examples: Examples, teacher: LabelTeacher, inputs: Inputs, settings: SvmSettings, n_folds: int
) -> tuple[Linear, HeldOutMargins]:
    """The SVMs of all examples; and the margins in as many folds as hold out enough of them.

    The two share the threads, since the SVMs of a few classes keep only one busy.
    """

    def train_on_all() -> Linear:
        return train_svms(inputs, teacher.lesson(np.arange(len(examples.rows))), settings)

    def score_fold(fitting: Rows, held_out: Rows) -> HeldOutMargins:
        linear = train_svms(inputs, teacher.lesson(fitting), settings)
        positions = teacher.labelled[held_out]
        views = inputs.views.select(positions)
        margins = linear.margins(views, inputs.dense[positions])
        scores = novelty_scores(views, linear.squared_weights, margins)
        return HeldOutMargins(margins, scores, examples.labels[held_out])

    def jobs() -> Iterator[Callable[[], Any]]:
        yield train_on_all
        most = min(_MOST_PER_FOLD, _MOST_MARGINS // len(examples.classes))
        n_held_out = 0
        for fitting, held_out in _folds(examples, n_folds, settings.seed):
            held_out = held_out[evenly_spaced(len(held_out), at_most=most)]
            yield partial(score_fold, fitting, held_out)
            n_held_out += len(held_out)
            if n_held_out >= min(_ENOUGH, most / 2):
                break

    is_large = inputs.views.words.nnz > _MOST_SIDE_BY_SIDE
    linear, *folds = in_threads(lambda job: job(), jobs(), most=2 if is_large else 4)
    none = HeldOutMargins(
        np.zeros((0, len(examples.classes))), np.zeros((0, 2)), examples.labels[:0]
    )
    return linear, HeldOutMargins(*map(np.vstack, zip(none, *folds, strict=True)))


def _folds(examples: Examples, n_folds: int, seed: int) -> Iterable[tuple[Rows, Rows]]:
    """Near-copies stay on one side, or the model would seem surer than it is of a new text."""
    if not n_folds or not len(examples.rows):
        return []
    groups = examples.archive.near_copies(examples.rows)
    if examples.groups is not None:
        groups = joint_groups(groups, examples.groups)
    return folds_keeping_together(examples.labels, groups, n_folds, seed)
