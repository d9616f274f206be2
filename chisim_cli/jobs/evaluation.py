"""An `Evaluation`: models' answers about labelled documents, and the scores that follow.

`cross_validation` makes one for a new model, and `scoring` for saved models.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, product
from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.acceptance import least_safe_confidence
from chisim_cli.analysis.intervals import Score, score_with_interval, with_raised_end
from chisim_cli.analysis.scores import RANKED, SCORES_OF_COUNTS, class_scores
from chisim_cli.base.arrays import Array, Labels, Rows, best_first, label_matrix
from chisim_cli.classifier.calibration import largest_class_size, rare_classes
from chisim_cli.classifier.memory import Recognised
from chisim_cli.classifier.model import TextModel
from chisim_cli.features.archive import Archive, read_in_batches
from chisim_cli.features.passages import NO_PASSAGES, Passages
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.draws import SampleRecord, sampling_weights
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.jobs.answers import header_of, joined

_CALIBRATION_BINS = 10  # points on the calibration curve, at most
_GUESSES_IN = "guesses in"  # with its column, this is the name of the guesses in a table
NO_CLASS = -1  # stands for "no label" where a class's position is expected

Confusions = dict[tuple[int, int], list[int]]  # documents' rows, by their true and given class


@dataclass(frozen=True)
class Answered:
    """One method's answers about the documents of an evaluation."""

    given: Labels
    confidence: Array | None  # None if the method has none, or it is not calibrated
    ranking: Array | None = None  # documents × the best few classes' positions
    is_by_heart: Array | None = None  # for each document, whether the model was trained on it
    unanswered_confidence: Array | None = None  # for each unanswered document of the sample
    held_out_share: float = 0.0  # of its training texts, which it lacked when it answered


class Totals(NamedTuple):
    """The counts over a whole file that is too large to keep in memory.

    The arrays have a row for each outcome, which is a distinct combination of true and given
    labels.
    """

    truth: Labels
    given: dict[str, Labels]  # by model
    weights: Array  # the documents that each outcome stands for; they sum to the file's number


class Acceptable(NamedTuple):
    """The documents whose labels can be accepted unread at some precision."""

    least_confidence: float | None  # None if nothing can be promised
    n_accepted: int
    n_tested: int  # the documents that the model was not trained on
    n_rare_missed: int = 0  # accepted documents that were not given the rare class that they have
    n_rare: int = 0  # tested documents that have a rare class


class Mistakes(NamedTuple):
    """The mistakes of one class."""

    position: int
    n_missed: int  # documents that have it, but were not given it
    n_added: int  # documents that were given it, but do not have it


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """Labelled documents, with the answers of one or more models about them."""

    source: str  # a sentence on where the documents are from
    scored_on: str  # the same as a keyword, for a model's provenance
    documents: list[Document]
    classes: list[str]
    truth: Labels
    multilabel: bool
    models: dict[str, Answered]  # by name
    baselines: dict[str, Answered] = field(default_factory=dict)  # only their scores are shown
    notes: list[str] = field(default_factory=list)
    passages: Passages = NO_PASSAGES  # those that the first model ignores
    totals: Totals | None = None  # if `documents` are only a sample
    sample: SampleRecord | None = None  # if `documents` were drawn at random

    @property
    def metric(self) -> str:
        return "micro_f1" if self.multilabel else "accuracy"

    @property
    def main_methods(self) -> list[str]:
        """The names of those whose scores are given by class: the models, and any guesses."""
        return [*self.models, *(name for name in self.baselines if name.startswith(_GUESSES_IN))]

    @property
    def n_documents(self) -> int:
        return round(self.totals.weights.sum()) if self.totals else len(self.documents)

    @cached_property
    def weights(self) -> Array:
        """Return how many documents of the archive each document stands for."""
        return sampling_weights(self.documents) if self.sample else np.ones(len(self.documents))

    @property
    def unanswered_share(self) -> float:
        """The share of the random sample that got no label."""
        unanswered = sampling_weights(self.sample.unanswered if self.sample else []).sum()
        answered = self.weights.mean() * self.n_documents
        return float(unanswered / (unanswered + answered))

    def counts(self, model: str) -> tuple[Array, Array, Array]:
        """Return each class's numbers of right, true and given labels, for a model or baseline."""
        if self.totals is None:
            truth, given = self.truth, (self.models | self.baselines)[model].given
            weights = self.weights / self.weights.mean()
        else:
            truth, given, weights = self.totals.truth, self.totals.given[model], self.totals.weights
        return weights @ (truth & given), weights @ truth, weights @ given

    def score(self, model: str) -> Score:
        """Return the accuracy or micro-F1 of a model or baseline, with its 95% interval."""
        answered = (self.models | self.baselines)[model]
        return with_raised_end(self._score_of_answers(model), self.truth, answered.held_out_share)

    def _score_of_answers(self, model: str) -> Score:
        given = (self.models | self.baselines)[model].given
        unanswered = sampling_weights(self.sample.unanswered if self.sample else [])
        score = score_with_interval(self.truth, given, self.multilabel, self.weights, unanswered)
        if self.totals is None or len(unanswered):
            return score
        # Only a sample was kept. Centre its interval on the whole file's score, and narrow it.
        value = float(SCORES_OF_COUNTS[self.metric](*self.counts(model)))
        narrowing = np.sqrt(score.n_tested / self.n_documents)
        low, high = (value + narrowing * (end - score.value) for end in (score.low, score.high))
        return Score(value, max(low, 0), min(high, 1), self.n_documents)

    def is_right(self, given: Labels) -> Array:
        """Tell for each document whether it got exactly its labels."""
        return np.all(given == self.truth, axis=1)

    def class_rows(self, model: str) -> list[tuple[str, int, float, float, float]]:
        """Return each tested class's name, size, precision, recall and F1, the worst F1 first."""
        right, true, given = self.counts(model)
        precision, recall, f1 = (x.tolist() for x in class_scores(right, true, given))
        sizes = true.round().astype(int) if self.totals else self.truth.sum(axis=0)
        rows = zip(self.classes, sizes.tolist(), precision, recall, f1, strict=True)
        tested = compress(rows, true > 0)
        return sorted(tested, key=lambda row: (row[-1], -row[1]))

    @cached_property
    def rare(self) -> list[int]:
        """The positions of the rare classes, if one class has most documents, and else none."""
        return rare_beside_majority(self.truth)

    @property
    def untested_classes(self) -> list[str]:
        return list(compress(self.classes, (self.totals or self).truth.sum(axis=0) == 0))

    def per_class(self) -> Sheet:
        """Return each model's scores: overall in a row with an empty label, and then by class."""
        rows: list[Row] = []
        for name in self.main_methods:
            totals = (x.sum(keepdims=True) for x in self.counts(name))
            whole = [round(float(score[0]), 4) for score in class_scores(*totals)]
            rows.append([name, "", self.n_documents, *whole])
            for label, size, *scores in self.class_rows(name):
                rows.append([name, label, size, *(round(score, 4) for score in scores)])
        return Sheet(["model", "label", "documents", "precision", "recall", "f1"], rows)

    def confusions(self, model: str) -> Confusions:
        """Return the documents' rows for each (true, given) pair of classes, most confident first.

        With several labels, (x, NO_CLASS) has every document whose label x was missed, and
        (NO_CLASS, y) every one to which y was added. (x, y) has those to which both happened.
        """
        answered = self.models[model]
        order = np.arange(len(self.documents))
        if answered.confidence is not None:
            order = np.argsort(-answered.confidence, kind="stable")
        cells = defaultdict(list)
        for row in order.tolist():
            true = set(np.flatnonzero(self.truth[row]).tolist())
            given = set(np.flatnonzero(answered.given[row]).tolist())
            missed, added = true - given, given - true
            pairs = [*((x, x) for x in true & given), *product(missed, added)]
            if self.multilabel or not (missed and added):
                pairs += [*product(missed, [NO_CLASS]), *product([NO_CLASS], added)]
            for pair in pairs:
                cells[pair].append(row)
        return cells

    def mistakes_by_class(self, model: str) -> list[Mistakes]:
        """Return how often each class was missed and added, the one with most mistakes first."""
        given = self.models[model].given
        missed = (self.truth & ~given).sum(axis=0).tolist()
        added = (given & ~self.truth).sum(axis=0).tolist()
        classes = map(Mistakes, range(len(self.classes)), missed, added)
        return sorted(classes, key=lambda own: -own.n_missed - own.n_added)

    def calibration_curve(self, model: str) -> list[tuple[float, float, int]]:
        """Return the mean confidence, share right and number of documents in each bin."""
        answered = self.models[model]
        if answered.confidence is None:
            return []
        is_right = self.is_right(answered.given)
        bins = (answered.confidence * _CALIBRATION_BINS).astype(int).clip(max=_CALIBRATION_BINS - 1)
        masks = [bins == number for number in np.unique(bins)]
        return [(answered.confidence[x].mean(), is_right[x].mean(), x.sum()) for x in masks]

    def acceptable(self, model: str, precision: float) -> Acceptable:
        """Return the lowest confidence that promises `precision`, and the documents reaching it."""
        answered = self.models[model]
        is_new = np.ones(len(self.documents), bool)
        if answered.is_by_heart is not None:
            is_new = ~answered.is_by_heart
        if answered.confidence is None:
            return Acceptable(None, 0, int(is_new.sum()))
        documents = list(compress(self.documents, is_new))
        confidence = answered.confidence[is_new]
        is_right = self.is_right(answered.given)[is_new]
        if self.sample and answered.unanswered_confidence is not None:
            # Nobody has confirmed these, so they count as mistakes.
            documents += self.sample.unanswered
            confidence = np.append(confidence, answered.unanswered_confidence)
            is_right = np.pad(is_right, (0, len(self.sample.unanswered)))
        confidence = confidence.round(4)  # as `predict` writes it
        is_evidence = _is_first_copy(documents)
        if self.sample:
            is_evidence &= _thinned_to_equal_chances(documents)
        least = least_safe_confidence(confidence[is_evidence], is_right[is_evidence], precision)
        n_accepted = 0 if least is None else int((confidence >= least).sum())
        has_rare = self.truth[is_new][:, self.rare]
        is_missed = (has_rare & ~answered.given[is_new][:, self.rare]).any(axis=1)
        is_accepted = confidence[: len(has_rare)] >= (np.inf if least is None else least)
        n_missed = int((is_missed & is_accepted).sum())
        n_rare = int(has_rare.any(axis=1).sum())
        return Acceptable(least, n_accepted, len(documents), n_missed, n_rare)

    @property
    def new_to_all(self) -> Rows:
        """Return the rows that no model was trained on, where the models compare fairly."""
        known = [x.is_by_heart for x in self.models.values() if x.is_by_heart is not None]
        return np.flatnonzero(~np.any([np.zeros(len(self.documents), bool), *known], axis=0))

    def disagreements(self) -> Rows:
        """Return the rows on which the models differ."""
        first, *others = (answered.given for answered in self.models.values())
        return np.flatnonzero(np.any([np.any(other != first, axis=1) for other in others], axis=0))

    def changed_rows(self) -> Sheet:
        """List the documents on which the models differ, with the true labels and each model's."""
        rows = self.disagreements()
        documents = [self.documents[row] for row in rows]
        labels = [self.truth, *(answered.given for answered in self.models.values())]
        columns = [
            [document.name for document in documents],
            *(joined(self.classes, matrix[rows]) for matrix in labels),
            [document.as_written for document in documents],
        ]
        header = header_of(["document", "label"], [*self.models, "text"])
        return Sheet(header, list(zip(*columns, strict=True)))


def rare_beside_majority(labels: Labels) -> list[int]:
    """Return the positions of the rare classes, if most documents have one class or have none."""
    if 2 * largest_class_size(labels) <= len(labels):
        return []
    return [column for column in rare_classes(labels) if labels[:, column].any()]


def _is_first_copy(documents: list[Document]) -> Array:
    """Mark one of each set of copies, since a text that is repeated is no further evidence."""
    rows = {(x.text, x.labels): row for row, x in reversed(list(enumerate(documents)))}
    return np.isin(np.arange(len(documents)), list(rows.values()))


def _thinned_to_equal_chances(documents: list[Document]) -> Array:
    """Mark a random subsample that every document of the archive had the same chance to enter."""
    weights = sampling_weights(documents)
    return np.random.default_rng(0).random(len(weights)) * weights.max(initial=1) <= weights


def answers_of(
    model: TextModel, texts: Archive, classes: list[str], unseen: bool = False
) -> Answered:
    """Return the model's answers, with a column for each of `classes`, which include its own.

    With `unseen`, a text that it learned from is answered by the fold that held it out.
    """
    margins, probabilities, chosen = model.decisions(texts)
    if unseen:
        margins = np.vstack([model.unseen_margins(scored) for scored in model.score_batches(texts)])
        probabilities = model.calibration.probabilities(margins)
        chosen = model.calibration.predicted(margins)
    confidence = model.calibration.confidence(probabilities, chosen)
    ranking = _columns_of(model, classes)[best_first(model.calibration.boosted(margins), RANKED)]
    given = among_classes(chosen, model, classes)
    is_learned, is_held_out = _recognised(model, texts)
    is_by_fold = is_held_out & unseen
    held_out_share = model.provenance.held_out_share * is_by_fold.sum() / max(len(texts), 1)
    return Answered(
        given, confidence, ranking, is_learned & ~is_by_fold, held_out_share=held_out_share
    )


def answers_of_guesses(
    column: str, documents: list[Document], classes: list[str]
) -> tuple[dict[str, Answered], list[str]]:
    """Return the documents' matched guesses as a method's answers, by its name, and notes.

    There are no answers if none of the documents has a guess.
    """
    guessed = [document for document in documents if document.guess]
    if not guessed:
        return {}, ["None of these has a guess, so the guesses' own accuracy is unknown."]
    notes = []
    if n_missing := len(documents) - len(guessed):
        share = np.mean([document.guess == document.labels for document in guessed])
        notes.append(
            f"The guess is missing for {n_missing:,} of these, which counts as its mistake."
            f" Of the other guesses, {share:.1%} are right."
        )
    given = label_matrix([document.guess for document in documents], classes)
    return {f"{_GUESSES_IN} {column}": Answered(given, confidence=None)}, notes


def _recognised(model: TextModel, texts: Archive) -> Recognised:
    none = Recognised(np.zeros(0, bool), np.zeros(0, bool))
    batches = (batch.without(model.passages) for batch in read_in_batches(texts))
    found = (model.memory.recognise(batch.words) for batch in batches)
    return Recognised(*map(np.concatenate, zip(none, *found, strict=True)))


def sample_notes(sample: SampleRecord | None) -> list[str]:
    """Say which documents a score from this sample does not speak for."""
    notes = []
    if sample and sample.unanswered:
        notes.append(
            f"Another {len(sample.unanswered):,} were drawn but have no label. The interval allows"
            " for all of them being wrong, or all right."
        )
    if sample and sample.n_new:
        notes.append(
            f"The scores say nothing of the {sample.n_new:,} documents that came after the last"
            " draw. `chisim label` draws from those next."
        )
    return notes


def unanswered_confidence(model: TextModel, sample: SampleRecord | None) -> Array | None:
    """Return the model's confidence on the documents that were drawn but got no label, if any."""
    if not (sample and sample.unanswered):
        return None
    texts = Archive([document.text for document in sample.unanswered])
    return answers_of(model, texts, list(map(str, model.classes)), unseen=True).confidence


def among_classes(chosen: Labels, model: TextModel, classes: list[str]) -> Labels:
    """Widen `chosen`, which is documents × the model's classes, to documents × `classes`."""
    given = np.zeros((len(chosen), len(classes)), bool)
    given[:, _columns_of(model, classes)] = chosen
    return given


def _columns_of(model: TextModel, classes: list[str]) -> Rows:
    column = {name: position for position, name in enumerate(classes)}
    return np.array([column[str(label)] for label in model.classes])


def trained_on_note(name: str, model: TextModel, texts: Archive, unseen: bool = False) -> list[str]:
    """Return notes on how many of the texts the model was trained on."""
    if model.memory.n_labelled is None:
        return [f"The file {name} doesn't record which texts it was trained on."]
    is_learned, is_held_out = _recognised(model, texts)
    n_by_fold = int(is_held_out.sum()) if unseen else 0
    n_inflating = int(is_learned.sum()) - n_by_fold
    notes = {
        f"Texts that {name} was trained on, which inflate its scores": n_inflating,
        f"Texts answered by the fold of {name} that held them out": n_by_fold,
    }
    return [f"{what}: {count:,}." for what, count in notes.items() if count]
