"""What SVMs make of labelled texts that they were not trained on."""

from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array, Labels, evenly_spaced
from chisim_cli.label_matrices import rarest_labels, stratified_folds
from chisim_cli.models.classifier.examples import Examples
from chisim_cli.models.classifier.inputs import Inputs
from chisim_cli.models.classifier.novelty import novelty_scores
from chisim_cli.models.classifier.svms import SvmSettings, train_svms
from chisim_cli.models.reading.views import of_documents

_FOLDS = 5
_ENOUGH = 2000  # held-out documents, after which no further fold is trained
_MOST_PER_FOLD = 10_000


@dataclass(frozen=True, eq=False)
class HeldOutMargins:
    """Each array has a row for each held-out document."""

    margins: Array
    novelty_scores: Array
    labels: Labels


def held_out_margins(examples: Examples, inputs: Inputs, settings: SvmSettings) -> HeldOutMargins:
    """From as many of five folds as it takes to hold out enough documents."""
    labels = examples.labels
    margins = [np.zeros((0, labels.shape[1]))]
    scores = [np.zeros((0, 2))]
    tested = np.zeros(0, np.intp)
    for fitting, held_out in stratified_folds(rarest_labels(labels), _FOLDS, settings.seed):
        if len(tested) >= _ENOUGH:
            break
        held_out = held_out[evenly_spaced(len(held_out), at_most=_MOST_PER_FOLD)]
        linear = train_svms(inputs, labels, fitting, settings)
        features = of_documents(inputs.features, held_out)
        words = examples.archive.words.select(examples.rows[held_out])
        margins.append(linear.margins(features, inputs.dense[held_out]))
        scores.append(novelty_scores(words, features, linear.squared_weights, margins[-1]))
        tested = np.append(tested, held_out)
    return HeldOutMargins(np.vstack(margins), np.vstack(scores), labels[tested])
