"""What SVMs make of labelled texts that they were not trained on."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array, Labels, Rows, evenly_spaced
from chisim_cli.label_matrices import folds_keeping_together
from chisim_cli.models.classifier.examples import Examples
from chisim_cli.models.classifier.inputs import Inputs
from chisim_cli.models.classifier.novelty import novelty_scores
from chisim_cli.models.classifier.svms import SvmSettings, train_svms
from chisim_cli.models.classifier.teachers import LabelTeacher
from chisim_cli.models.reading.views import of_documents
from chisim_cli.text.near_copies import joint_groups

_ENOUGH = 2000  # held-out documents, after which no further fold is trained
_MOST_PER_FOLD = 10_000


@dataclass(frozen=True, eq=False)
class HeldOutMargins:
    """Each array has a row for each held-out document."""

    margins: Array
    novelty_scores: Array
    labels: Labels


def held_out_margins(
    examples: Examples, teacher: LabelTeacher, inputs: Inputs, settings: SvmSettings, n_folds: int
) -> HeldOutMargins:
    """From as many of the folds as it takes to hold out enough documents."""
    margins = [np.zeros((0, len(examples.classes)))]
    scores = [np.zeros((0, 2))]
    tested = np.zeros(0, np.intp)
    for fitting, held_out in _folds(examples, n_folds, settings.seed):
        if len(tested) >= _ENOUGH:
            break
        held_out = held_out[evenly_spaced(len(held_out), at_most=_MOST_PER_FOLD)]
        linear = train_svms(inputs, teacher.lesson(fitting), settings)
        positions = teacher.labelled[held_out]
        features = of_documents(inputs.features, positions)
        words = examples.archive.words.select(examples.rows[held_out])
        margins.append(linear.margins(features, inputs.dense[positions]))
        scores.append(novelty_scores(words, features, linear.squared_weights, margins[-1]))
        tested = np.append(tested, held_out)
    return HeldOutMargins(np.vstack(margins), np.vstack(scores), examples.labels[tested])


def _folds(examples: Examples, n_folds: int, seed: int) -> Iterable[tuple[Rows, Rows]]:
    """Near-copies stay on one side, or the model would seem surer than it is of a new text."""
    if not n_folds or not len(examples.rows):
        return []
    groups = examples.archive.near_copies(examples.rows)
    if examples.groups is not None:
        groups = joint_groups(groups, examples.groups)
    return folds_keeping_together(examples.labels, groups, n_folds, seed)
