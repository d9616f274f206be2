"""Choose by cross-validation the few settings that no one value suits.

They are the weight of the sentence encoder, whether small classes do better by their words alone,
and how much any given guesses count.
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from chisim_cli.base.arrays import Array, Rows, evenly_spaced
from chisim_cli.base.threads import in_threads
from chisim_cli.classifier.calibration import calibrate
from chisim_cli.classifier.examples import Examples
from chisim_cli.classifier.inputs import Inputs
from chisim_cli.classifier.out_of_fold import draw_folds
from chisim_cli.classifier.supervision import Supervision, Targets
from chisim_cli.classifier.svms import Features, SvmSettings
from chisim_cli.files.documents.draws import CHOSEN

_Candidate = TypeVar("_Candidate")

USUAL_WEIGHT = 2.0  # of the encoder; with five labels a class, it gains 5.2 ± 1.4 over 1
# The multiples of the usual weight to try. With 400 labels of R8, 20 Newsgroups, the emotions, and
# SIB-200 in English, Swahili and Thai, trying gains 2.8 ± 0.8. The middle one adds 0.5 ± 0.4 of it.
_FACTORS = (1, 0.4, 0)
_TRUSTS = (1, 0.2, 0)  # the weights to try for the given guesses
_FEWEST_HELD_OUT = 30  # fewer examples cannot tell the candidates apart
# Plain words are tried only where classes are many and have few examples each. A larger class
# shows its SVM which features to ignore.
_MANY_CLASSES = 30
_FEW_EXAMPLES = 10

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


def has_many_small_classes(examples: Examples) -> bool:
    sizes = examples.labels.sum(axis=0)
    return bool(np.count_nonzero(sizes) >= _MANY_CLASSES and np.median(sizes) <= _FEW_EXAMPLES)


class Trials:
    """Folds of a bounded sample of the examples, on which candidates are compared."""

    def __init__(self, examples: Examples, supervision: Supervision, seed: int) -> None:
        self._examples = examples
        self._supervision = supervision
        self._seed = seed
        self._sample = _sample(examples)
        # Classes that have no example in the sample would only take time.
        is_present = examples.labels[self._sample].any(axis=0)
        self._classes = np.flatnonzero(is_present | (is_present.sum() < 2))

    @cached_property
    def _folds(self) -> list[Rows]:
        folds = draw_folds(self._examples, _FOLDS, self._seed)
        folds = [np.intersect1d(fold, self._sample) for fold in folds]
        return [fold for fold in folds if 0 < len(fold) < len(self._sample)]

    def with_best_encoder_weight(self, inputs: Inputs, settings: SvmSettings) -> Inputs:
        def margins_of(factor: float) -> Array:
            return self._from_labels(inputs.with_encoder_scaled(factor).features, settings)

        return inputs.with_encoder_scaled(self._best(_FACTORS, margins_of, self._folds))

    def with_best_words(self, inputs: Inputs, settings: SvmSettings) -> tuple[Inputs, SvmSettings]:
        """Return the inputs and settings as they are, or those of plain words if that is better.

        A few texts are too few for log-ratios, which then take any rare word for a telling one. In
        prose that is mostly right. In lists of keywords or codes it is not, and word order and
        spelling mean nothing there either.
        """
        plain = inputs.with_plain_words(), replace(settings, log_ratio_power=0)
        return self._best(
            [(inputs, settings), plain],
            lambda candidate: self._from_labels(candidate[0].features, candidate[1]),
            self._folds,
        )

    def best_trust(self, inputs: Inputs, settings: SvmSettings) -> float:
        """Return how much the given guesses should count."""
        everything = np.arange(len(self._supervision.positions))
        # `label` chooses texts whose guess is likely wrong, so those cannot judge the guesses.
        folds = [fold[self._examples.drawn[fold] != CHOSEN] for fold in self._folds]
        folds = [fold for fold in folds if len(fold)]

        def margins_of(trust: float) -> Array:
            supervision = copy(self._supervision)
            supervision.trust = trust
            margins = self._margins(
                inputs.features,
                settings,
                folds,
                lambda held_out: supervision.targets(np.setdiff1d(everything, held_out)),
            )
            return margins[:, self._classes]

        return self._best(_TRUSTS, margins_of, folds)

    def _best(
        self,
        candidates: Sequence[_Candidate],
        margins_of: Callable[[_Candidate], Array],
        folds: list[Rows],
    ) -> _Candidate:
        """Return the candidate whose held-out margins have the best Brier score.

        The first is the usual one. Another must beat it by the standard error of the difference.
        """
        if sum(map(len, folds)) < _FEWEST_HELD_OUT:
            return candidates[0]
        examples = self._examples
        truth = examples.labels[np.concatenate(folds)][:, self._classes]

        def brier_scores(candidate: _Candidate) -> Array:
            margins = margins_of(candidate)
            calibration = calibrate(margins, truth, examples.multilabel, examples.may_be_empty)
            return ((calibration.probabilities(margins) - truth) ** 2).sum(axis=1)

        losses = np.array(list(in_threads(brier_scores, candidates)))
        gains = losses[0] - losses
        sure_gains = gains.mean(axis=1) - gains.std(axis=1) / np.sqrt(len(truth))
        return candidates[sure_gains.argmax()]

    def _from_labels(self, features: Features, settings: SvmSettings) -> Array:
        """Return the held-out margins of SVMs that learn from the sample's labels alone."""

        def targets(held_out: Rows) -> Targets:
            fitting = np.setdiff1d(self._sample, held_out)
            labels = self._examples.labels[fitting][:, self._classes]
            return Targets(self._supervision.labelled[fitting], labels, np.ones(len(fitting)))

        return self._margins(features, settings, self._folds, targets)

    def _margins(
        self,
        features: Features,
        settings: SvmSettings,
        folds: list[Rows],
        targets: Callable[[Rows], Targets],
    ) -> Array:
        """Return the margins of all folds. `targets` says what to fit to without a fold's rows."""
        found = []
        for held_out in folds:
            linear = targets(held_out).fit(features, settings)
            views, _, dense = features.select(self._supervision.labelled[held_out])
            found.append(linear.margins(views, dense))
        return np.vstack(found)


def _sample(examples: Examples) -> Rows:
    """Return a bounded sample of the examples. Small classes are taken whole or not at all."""
    n_examples, n_classes = examples.labels.shape
    if not has_many_small_classes(examples):
        return evenly_spaced(n_examples, at_most=_MOST_EXAMPLES)
    classes = evenly_spaced(n_classes, at_most=max(1, n_classes * _MOST_EXAMPLES // n_examples))
    members = np.flatnonzero(examples.labels[:, classes].any(axis=1))
    return members[evenly_spaced(len(members), at_most=2 * _MOST_EXAMPLES)]
