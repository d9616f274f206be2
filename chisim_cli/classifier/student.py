"""Teach SVMs without the encoder to answer in place of those with it, and find where they can.

Encoding is by far the slowest step of answering. So the SVMs that have the encoder, the *teacher*,
answer for the unlabelled texts, and the *student* learns from the labels and from those answers, by
the words alone. A new text is then encoded only if the student's answer is a close call. How close
is learned from the teacher's answers for held-out texts, so it takes no labels.
"""

import math
from dataclasses import replace

import numpy as np

from chisim_cli.base.arrays import Array, Labels, Rows, with_values
from chisim_cli.classifier.calibration import Calibration
from chisim_cli.classifier.examples import Examples
from chisim_cli.classifier.inputs import Inputs
from chisim_cli.classifier.model import Linear, Student
from chisim_cli.classifier.out_of_fold import (
    FEWEST_PARTS,
    OutOfFold,
    calibrating_texts,
    calibration_of,
    fit_with_folds,
)
from chisim_cli.classifier.supervision import Supervision
from chisim_cli.classifier.svms import SvmSettings, half_precision

# These were chosen on parts of the training sets of R8, 20 Newsgroups, BANKING77, TREC and the
# emotions, with 50 to 8,500 labels, so that the student costs less than half a point of accuracy.
_MOST_LOST = 0.004  # the accuracy that the teacher may expect the student's answers to cost
# A student gains from texts that its teacher did not learn from, and the teacher cannot see that.
# So it may expect up to this much more loss, if such texts are _MANY and the labels are few.
_GAINED = 0.04
_MANY = 3000
_RARE_FACTOR = 3  # among the texts of rare classes, the loss may be so many times as high
# Fewer texts cannot measure so small a loss. They also flatter the student, since its word vectors
# have been learned from the held-out texts too. With SIB-200's 701 it would cost 0.7 points.
_FEWEST_TEXTS = 1000
# The encoder always gets the closest calls, since texts in words that are new to the student are
# among them.
_MOST_SPARED = 0.95
_LEAST_SPARED = 0.1  # a student that spares the encoder no more of the texts is not worth storing


def can_teach(inputs: Inputs) -> bool:
    """Say whether there is an encoder to spare, with words and enough texts to learn from."""
    has_words = inputs.features.view_weights.any()
    is_enough = len(inputs.features.dense) >= _FEWEST_TEXTS
    return bool(inputs.embedding.encoder and has_words and is_enough)


def fit_with_student(
    inputs: Inputs,
    examples: Examples,
    supervision: Supervision,
    settings: SvmSettings,
    folds: list[Rows],
    most_scored: int,
) -> tuple[Linear, Student | None, OutOfFold]:
    """Return the teacher, the student unless it spares too little, and their held-out margins.

    Each fold has a teacher and a student of its own. A held-out text gets the margins of whichever
    would answer it.
    """
    features = inputs.features
    if not folds:  # so they hold out only unlabelled texts, until they have half the fewest
        n_needed = math.ceil(FEWEST_PARTS * _FEWEST_TEXTS / 2 / len(supervision.positions))
        folds = [np.arange(0)] * min(n_needed, FEWEST_PARTS)
    teachers: dict[int | None, Linear] = {}

    def fit_teacher(known: Rows, fold: int | None) -> Linear:
        teachers[fold] = supervision.targets(known).fit(features, settings)
        return teachers[fold]

    teacher, found = fit_with_folds(fit_teacher, features, supervision, lambda: folds, most_scored)
    calibration = calibration_of(calibrating_texts(found, examples), examples)

    of_words, squared_length = inputs.without_encoder()
    # Without the encoder the texts' vectors are shorter than 1. A larger C makes up for that.
    settings = replace(settings, C=settings.C / squared_length)

    def fit_student(known: Rows, fold: int | None) -> Linear:
        def answer(positions: Rows) -> tuple[Labels, Array]:
            views, _, dense = features.select(positions)
            margins = teachers[fold].margins(views, dense)
            return calibration.predicted(margins), calibration.leads(margins)

        return supervision.targets(known, answer).fit(of_words, settings)

    linear, tested = fit_with_folds(fit_student, of_words, supervision, lambda: folds, most_scored)
    scale, shifts = _line_to_teacher(tested.margins, found.margins, calibration.rare)
    by_student = scale * tested.margins + shifts
    lead = least_lead(by_student, found.margins, calibration, _most_lost(supervision))
    if lead is None:
        return teacher, None, found
    is_sure = calibration.leads(by_student) > lead
    margins = np.where(is_sure[:, None], by_student, found.margins)
    return (
        teacher,
        Student(_rescaled(linear, scale, shifts), lead),
        tested._replace(margins=margins),
    )


def least_lead(
    by_student: Array, by_teacher: Array, calibration: Calibration, most_lost: float
) -> float | None:
    """Return the lowest lead above which the student may answer, or None if it spares too little.

    Both arrays are the margins of held-out texts × classes. Where the two answer differently, the
    loss is how much likelier the teacher finds its own answer, of the two. Its mean must be
    at most `most_lost`, and also small over the texts that either gives a rare class.
    """
    of_student, of_teacher = calibration.predicted(by_student), calibration.predicted(by_teacher)
    margins = calibration.boosted(by_teacher) - (calibration.threshold or 0)
    regrets = (margins * of_teacher - margins * of_student).sum(axis=1)
    # Of two answers whose log-odds are x, the likelier leads by a probability of tanh(x / 2).
    losses = np.tanh(calibration.slope * np.abs(regrets) / 2)
    if not calibration.is_learned:  # nothing is known of the odds, so each change may be an error
        losses = (of_student != of_teacher).any(axis=1)
    is_rare = (of_student | of_teacher)[:, calibration.rare].any(axis=1)

    leads = calibration.leads(by_student)
    surest_first = np.argsort(-leads, kind="stable")
    is_safe = losses[surest_first].cumsum() <= most_lost * len(losses)
    is_safe &= (losses * is_rare)[surest_first].cumsum() <= _RARE_FACTOR * most_lost * is_rare.sum()
    sure = surest_first[is_safe][: int(_MOST_SPARED * len(leads))]
    return float(leads[sure[-1]]) if len(sure) > _LEAST_SPARED * len(leads) else None


def _most_lost(supervision: Supervision) -> float:
    """Return the loss of accuracy that the teacher may expect from this student."""
    if supervision.teacher_learns_unlabelled:
        return _MOST_LOST
    n_unlabelled = len(supervision.unlabelled)
    share = n_unlabelled / len(supervision.rows)
    return _MOST_LOST + _GAINED * share**2 * min(1, n_unlabelled / _MANY)


def _line_to_teacher(by_student: Array, by_teacher: Array, rare: list[int]) -> tuple[float, Array]:
    """Return a scale, and a shift for each class, that put the student's margins on the teacher's.

    The student has more texts to learn from, and so has wider margins. Once they have the spread
    and the mean of the teacher's, one calibration serves both. The rare classes' margins are
    shifted by themselves, since the student has learned their boost from the teacher's answers.
    """
    is_rare = np.isin(np.arange(by_student.shape[1]), rare)

    def centres(margins: Array) -> Array:
        means = margins.mean(axis=0)
        return np.array([means[is_rare == kind].mean() for kind in is_rare])

    of_student, of_teacher = centres(by_student), centres(by_teacher)
    scale = float((by_teacher - of_teacher).std() / max((by_student - of_student).std(), 1e-6))
    return scale, of_teacher - scale * of_student


def _rescaled(linear: Linear, scale: float, shifts: Array) -> Linear:
    """Return SVMs whose margins are `scale` times those of `linear`, plus the shifts."""
    return replace(
        linear,
        coefficients=with_values(
            linear.coefficients, half_precision(scale * linear.coefficients.data)
        ),
        dense_coefficients=scale * linear.dense_coefficients,
        intercepts=(scale * linear.intercepts + shifts).astype(np.float32),
    )
