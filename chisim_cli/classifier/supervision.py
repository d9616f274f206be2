"""Decide which texts and labels the SVMs are fitted to.

They learn from people's labels, and from *guesses* about the unlabelled texts. A text's guess is
the one that came with it (given_guesses.py), or else follows from the classes' names
(name_guesses.py). Either way, people's labels correct the guesses for the texts that are like
theirs, and a text that has a label never gets a guess. For the student (student.py), the guesses
are its teacher's answers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.gaussian_process import corrected, lead_of_best
from chisim_cli.base.arrays import Array, Labels, Rows, one_hot
from chisim_cli.classifier.examples import Examples
from chisim_cli.classifier.given_guesses import GivenGuesses, least_agreement, probabilities_from
from chisim_cli.classifier.model import Linear
from chisim_cli.classifier.name_guesses import Spreading, shares_from_names
from chisim_cli.classifier.svms import Features, SvmSettings, fit_linear
from chisim_cli.features.class_names import THE_REST
from chisim_cli.features.encoders.encoder import MOST_WORDS
from chisim_cli.features.vectors.text_space import SpaceSettings
from chisim_cli.files.documents.draws import CHOSEN

# The gains below are in points of accuracy, with their standard errors. They are from training
# parts that were split again, mostly of five corpora with three seeds each.

# The weight of a sure guess from the names or the teacher, where a label has 1. Against 1, it
# gains 1.0 ± 0.3 with three labels a class and no encoder, and about nothing with an encoder.
_GUESS_WEIGHT = 0.25
# The weight of a class's name. A weight of 1 is no worse (0.3 ± 0.1 better with three labels a
# class), but `chisim check` would then fail on results that earlier releases recorded.
_NAME_WEIGHT = 0.3
# Beside given guesses, the labels have already acted by correcting those, and need not be fitted so
# closely. Against a weight of 1, this gains 0.9 on the politeness corpus with 500 labels.
_LABEL_WEIGHT = 1 / 3

# These bound the time. A class's name and guesses count half once it has _HALF_WEIGHT_LABELS
# labels, and are dropped once they count less than _LEAST_SHARE.
_HALF_WEIGHT_LABELS = 100
_LEAST_SHARE = 0.01
_FEWEST_UNLABELLED = 10  # with fewer unlabelled texts, none is learned from
_MOST_CORRECTING = 3000  # labelled texts that correct the guesses, in time by their cube
# Where only the student needs the unlabelled texts, the teacher reads at most so many of them, with
# at most so many words in all.
_MOST_TAUGHT = 10_000
_MOST_WORDS_TAUGHT = 400_000

# A function that takes texts' positions, and returns its labels for them and their leads.
Teacher = Callable[[Rows], tuple[Labels, Array]]


class Targets(NamedTuple):
    """What one fit learns from. Each array has a row for each text."""

    positions: Rows  # among the texts of a `Supervision`
    labels: Labels
    sample_weight: Array

    def fit(self, features: Features, settings: SvmSettings) -> Linear:
        """Return the SVMs for these targets. `features` has a row for each position."""
        return fit_linear(
            features.select(self.positions), self.labels, self.sample_weight, settings
        )


class Supervision:
    """The texts to learn from, with their labels or guesses.

    A text is known in three ways:

    - Its *row* is its place in the archive. `rows` lists those of the texts that are learned from.
    - Its *position* is its place in `rows`, and so in the features. The `class_texts` come last.
    - Its *number* is what folds go by. The examples come first, and then the unlabelled texts.
    """

    def __init__(
        self, examples: Examples, space: SpaceSettings, spreading: Spreading, has_student: bool
    ) -> None:
        self.class_texts = examples.class_texts
        self.n_classes = len(examples.classes)
        self._examples = examples
        self._guesser = None
        unlabelled = examples.unlabelled_rows
        if _is_worth_guessing(examples):
            self._guesser = _Guesser(examples, space, spreading)
            unlabelled = np.intersect1d(unlabelled, self._guesser.rows)
        elif has_student and len(unlabelled) >= _FEWEST_UNLABELLED:
            n_words = examples.archive.words.lengths[unlabelled].clip(max=MOST_WORDS).cumsum()
            unlabelled = unlabelled[n_words <= _MOST_WORDS_TAUGHT][:_MOST_TAUGHT]
        else:
            unlabelled = unlabelled[:0]
        self.rows = np.union1d(examples.rows, unlabelled)
        if not len(self.rows) and not self.class_texts:
            raise ValueError(f"without labels, at least {_FEWEST_UNLABELLED} texts need a guess")
        self.labelled = np.searchsorted(self.rows, examples.rows)  # the position of each example
        self.unlabelled = np.searchsorted(self.rows, unlabelled)
        # How much the given guesses count, from 0 to 1. trials.py chooses it on held-out labels.
        self.trust = 1.0

    @property
    def positions(self) -> Rows:
        """Return the position of each numbered text."""
        return np.append(self.labelled, self.unlabelled)

    @property
    def teacher_learns_unlabelled(self) -> bool:
        """Whether the unlabelled texts have guesses, and do not serve only the student."""
        return self._guesser is not None

    def n_given_guesses(self) -> int:
        """Return the number of unlabelled texts whose given guess is learned from."""
        guesses = self._examples.guesses
        all_examples = np.arange(len(self.labelled))
        if not (
            guesses and self.trust and _checked_guesses(self._examples, all_examples).agreement
        ):
            return 0
        return len(guesses.select(self.rows[self.unlabelled]).rows) if self._guesser else 0

    def targets(self, known: Rows, teacher: Teacher | None = None) -> Targets:
        """Return what to fit to if only the texts with these numbers are known.

        The guesses are made anew from the known examples, so no held-out label corrects them.
        With a `teacher`, its answers are the guesses.
        """
        examples = known[known < len(self.labelled)]
        unlabelled = self.positions[known[known >= len(self.labelled)]]
        given = self._examples.labels[examples]
        has_given = self._guesser and self._examples.guesses and self.trust
        weight = _LABEL_WEIGHT if has_given else 1.0
        parts = [Targets(self.labelled[examples], given, np.full(len(examples), weight))]
        if self.class_texts:
            is_named = np.array([text != THE_REST for text in self.class_texts])
            positions = len(self.rows) + np.arange(self.n_classes)
            weights = _NAME_WEIGHT * _fading(given) * is_named
            parts.append(Targets(positions, np.eye(self.n_classes, dtype=bool), weights))
        if teacher:
            answers, leads = teacher(unlabelled)
            parts.append(Targets(unlabelled, answers, _GUESS_WEIGHT * leads.clip(max=1)))
        elif self._guesser:
            guesses = self._guesser.guess(self.rows[unlabelled], examples, self.trust)
            parts.append(Targets(unlabelled, *guesses))
        positions, labels, weights = map(np.concatenate, zip(*parts, strict=True))
        in_order = np.argsort(positions)
        used = in_order[weights[in_order] > _GUESS_WEIGHT * _LEAST_SHARE]
        return Targets(positions[used], labels[used], weights[used])


class _Guesser:
    """Guesses the classes of a bounded sample of the archive, whose `rows` it keeps."""

    def __init__(self, examples: Examples, settings: SpaceSettings, spreading: Spreading) -> None:
        self._examples = examples
        self._correcting = _balanced_rows(examples.labels, _MOST_CORRECTING)
        correcting_rows = examples.rows[self._correcting]
        with_guess = examples.guesses.rows if examples.guesses else np.arange(0)
        preferred = np.intersect1d(with_guess, examples.unlabelled_rows)
        space = examples.archive.space(correcting_rows, settings, preferred)
        self.rows = space.rows
        self._in_space = np.searchsorted(space.rows, correcting_rows)
        self._kernel = space.kernel(self._in_space)
        self._from_names = np.zeros((len(space), len(examples.classes)), np.float32)
        if examples.class_texts:
            self._from_names = shares_from_names(space, examples.class_texts, spreading)

    def guess(self, rows: Rows, known: Rows, trust: float) -> tuple[Labels, Array]:
        """Return the labels and weights of the guesses for those rows, given the known examples."""
        examples = self._examples
        labels = examples.labels[known]
        positions = np.searchsorted(self.rows, rows)
        first_scores = self._from_names.copy()
        has_given = np.zeros(len(self.rows), bool)
        given_weight = 0.0
        if examples.guesses and trust:
            guesses = examples.guesses.select(self.rows)
            has_given[guesses.rows] = True
            checked = _checked_guesses(examples, known)
            first_scores[has_given] = probabilities_from(
                guesses.select(guesses.rows),
                checked.guesses,
                checked.labels,
                examples.multilabel,
                checked.is_chosen,
            )
            given_weight = trust * checked.agreement

        scores = self._corrected(first_scores, known)[positions]
        best = scores.argmax(axis=1)
        guessed = one_hot(best, labels.shape[1])
        if examples.multilabel:
            guessed |= scores > 0.5  # a score is about 1 if its class applies, or 0
        of_names = _GUESS_WEIGHT * _fading(labels)[best] * bool(examples.class_texts)
        weights = np.where(has_given[positions], given_weight, of_names)
        return guessed, weights * lead_of_best(scores)

    def _corrected(self, scores: Array, known: Rows) -> Array:
        """Return the scores of the sample's texts × classes, corrected by the known examples."""
        is_known = np.isin(self._correcting, known)
        labels = self._examples.labels[self._correcting[is_known]]
        return corrected(scores, self._kernel[:, is_known], self._in_space[is_known], labels)


class _Checked(NamedTuple):
    """The examples that have a given guess as well as a label."""

    guesses: GivenGuesses
    labels: Labels
    is_chosen: Array

    @property
    def agreement(self) -> float:
        # `label` chooses texts whose guess is likely wrong, so those count only if no others can.
        is_fair = ~self.is_chosen | self.is_chosen.all()
        return least_agreement(self.guesses.classes[is_fair], self.labels[is_fair])


def _checked_guesses(examples: Examples, known: Rows) -> _Checked:
    assert examples.guesses
    known = known[examples.guesses.select(examples.rows[known]).rows]
    guesses = examples.guesses.select(examples.rows[known])
    return _Checked(guesses, examples.labels[known], examples.drawn[known] == CHOSEN)


def _is_worth_guessing(examples: Examples) -> bool:
    names_count = bool(examples.class_texts) and _fading(examples.labels).max() > _LEAST_SHARE
    has_source = names_count or examples.guesses is not None
    return has_source and len(examples.unlabelled_rows) >= _FEWEST_UNLABELLED


def _fading(labels: Labels) -> Array:
    """Return the factor by which each class's name and the guesses from it count.

    It is 1 for a class without labels, and falls towards 0 as the class gets many.
    """
    return 1 / (1 + (labels.sum(axis=0) / _HALF_WEIGHT_LABELS) ** 2)


def _balanced_rows(labels: Labels, total: int) -> Rows:
    """Return at most `total` rows, leaving out those of the largest classes first."""
    rank_in_class = np.where(labels, labels.cumsum(axis=0), len(labels)).min(axis=1)
    return np.sort(np.argsort(rank_in_class, kind="stable")[:total])
