"""Decide whether to use the sentence encoder, and choose its weight by cross-validation."""

import numpy as np

from chisim_cli.base.arrays import Array, evenly_spaced
from chisim_cli.base.threads import in_threads
from chisim_cli.classifier.calibration import calibrate
from chisim_cli.classifier.examples import Examples
from chisim_cli.classifier.inputs import Inputs
from chisim_cli.classifier.out_of_fold import draw_folds
from chisim_cli.classifier.pseudo_labels import Supervision
from chisim_cli.classifier.svms import Features, SvmSettings, fit_linear

USUAL_WEIGHT = 2.0  # with five labels a class, it gains 5.2 ± 1.4 over a weight of 1
# The multiples of the usual weight to try. With 400 labels of R8, 20 Newsgroups, the emotions, and
# SIB-200 in English, Swahili and Thai, trying gains 2.8 ± 0.8. The middle one adds 0.5 ± 0.4 of it.
_FACTORS = (1, 0.4, 0)
_FEWEST_HELD_OUT = 30  # fewer examples cannot tell the weights apart

# These bound the time that choosing takes.
_FOLDS = 4
_MOST_EXAMPLES = 1500

# With this many labelled texts, of this many words on average, encoding would take minutes.
_MANY_LABELS = 2000
_LONG = 50


def why_no_encoder(examples: Examples) -> str | None:
    """Return the reason why an encoder would not be worth its time, or None if it would."""
    lengths = examples.archive.words.lengths[examples.rows]
    if len(lengths) >= _MANY_LABELS and lengths.mean() >= _LONG:
        return "the texts are long, and many have labels"
    return None


def with_best_encoder_weight(
    inputs: Inputs, examples: Examples, supervision: Supervision, settings: SvmSettings
) -> Inputs:
    """Return the inputs with the encoder's weight that has the best held-out Brier score.

    A lower weight is taken only if it beats the usual one by more than the standard error of the
    difference.
    """
    sample = evenly_spaced(len(examples.rows), at_most=_MOST_EXAMPLES)
    folds = [np.intersect1d(fold, sample) for fold in draw_folds(examples, _FOLDS, settings.seed)]
    folds = [fold for fold in folds if 0 < len(fold) < len(sample)]
    if sum(map(len, folds)) < _FEWEST_HELD_OUT:
        return inputs
    truth = examples.labels[np.concatenate(folds)]

    def margins_of(features: Features, held_out: Array) -> Array:
        fitting = np.setdiff1d(sample, held_out)
        X = features.select(supervision.labelled[fitting])
        linear = fit_linear(X, examples.labels[fitting], np.ones(len(fitting)), settings)
        views, _, dense = features.select(supervision.labelled[held_out])
        return linear.margins(views, dense)

    def brier_scores(factor: float) -> Array:
        features = inputs.with_encoder_scaled(factor).features
        margins = np.vstack([margins_of(features, fold) for fold in folds])
        calibration = calibrate(margins, truth, examples.multilabel, examples.may_be_empty)
        return ((calibration.probabilities(margins) - truth) ** 2).sum(axis=1)

    losses = np.array(list(in_threads(brier_scores, _FACTORS)))
    gains = losses[0] - losses
    sure_gains = gains.mean(axis=1) - gains.std(axis=1) / np.sqrt(len(truth))
    return inputs.with_encoder_scaled(_FACTORS[sure_gains.argmax()])
