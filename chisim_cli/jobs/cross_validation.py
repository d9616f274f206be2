"""Fit a classifier, and score it on held-out documents beside two baselines."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from chisim_cli.analysis.folds import folds_keeping_together, held_out_folds, run_randomness
from chisim_cli.analysis.intervals import Score, score_with_interval
from chisim_cli.analysis.scores import RANKED
from chisim_cli.base.arrays import (
    Array,
    Labels,
    Rows,
    best_first,
    evenly_spaced,
    label_matrix,
    one_hot,
)
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.base.threads import in_threads
from chisim_cli.classifier.baseline import TfidfBaseline
from chisim_cli.classifier.calibration import calibrate, calibration_rows
from chisim_cli.classifier.estimator import TextClassifier
from chisim_cli.classifier.memory import OF_FOLDS, OF_RANDOM_SAMPLE, OF_TEST_PART
from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.out_of_fold import OutOfFold
from chisim_cli.features.archive import Archive
from chisim_cli.files.documents.document import Document, text_key
from chisim_cli.files.documents.draws import RANDOM, SampleRecord, is_representative
from chisim_cli.jobs.evaluation import (
    Answered,
    Evaluation,
    answers_of,
    answers_of_guesses,
    sample_notes,
    trained_on_note,
    unanswered_confidence,
)
from chisim_cli.jobs.scoring import scored_documents
from chisim_cli.jobs.settings import CLASSIFIER_ID, Settings
from chisim_cli.jobs.training_set import TrainingSet

# Held-out margins (documents × classes) that are kept in memory, over all folds.
_MOST_MARGINS = 2**25
_MOST_CALIBRATING = 4000  # documents that one fold is calibrated on, which bounds the time
# The agreement with the guesses is measured on a fifth of them at most, and on about so many.
_FEWEST_FOLDS_OF_GUESSES = 5
_MOST_COMPARED = 2000
_FEWEST_GUESSED = 20  # with fewer, too few would be left to learn from

_TFIDF = "tfidf-svm"
ONLY_CHOSEN = (
    "No accuracy can be given: every labelled document was chosen for being hard, so a score on"
    " them would be too low. `chisim label` draws random ones to measure it on"
)

Fold = tuple[Rows, Rows]  # the rows to fit, and those held out


def fit_and_score(
    training: TrainingSet, settings: Settings, n_folds: int
) -> tuple[TextClassifier, Evaluation | None]:
    """Fit the classifier, and return it with its scores on documents that it did not learn from.

    Those are the test part if the user named one, and else the folds of a cross-validation. The
    scores are None if `n_folds` is 0, if active learning chose every labelled document, or if the
    model learns from class names or guesses and has too few labels to hold any out.
    """
    if not n_folds or training.test_documents:
        classifier = TextClassifier(**settings.parameters).fit(**training.fit_arguments())
        if not n_folds:
            return classifier, None
        return classifier, _with_guesses(_on_test_part(classifier, training), training)
    most_per_fold = _MOST_MARGINS // len(training.classes) // n_folds
    classifier, held_out = fit_and_hold_out(training, settings, n_folds, most_per_fold)
    if held_out is None and not (settings.classes or training.guess_column):
        raise ChisimError(f"{why_none_is_held_out(training)}: give --folds 0")
    if held_out is None:
        return classifier, None
    tested = held_out.select(is_representative(training.drawn[held_out.rows]))
    if not len(tested.rows):
        note(ONLY_CHOSEN)
        return classifier, None
    expected = _in_folds(classifier.model_, tested, held_out, training, settings)
    return classifier, _with_guesses(expected, training)


def agreement_with_guesses(training: TrainingSet, settings: Settings, n_folds: int) -> Score | None:
    """Return how often a model gives the guess of a text that it has not learned from.

    A second model is fitted for this, without one fold of the unlabelled texts. The result is None
    if too few of those have a guess.
    """
    n_labelled = len(training.documents)
    guessed = label_matrix([x.guess for x in training.unlabelled], training.classes)
    rows = np.flatnonzero(guessed.any(axis=1))
    if len(rows) < _FEWEST_GUESSED:
        return None
    texts = training.texts[n_labelled:]
    groups = texts.distinct.near_copies(texts.rows[rows])
    n_folds = max(n_folds, _FEWEST_FOLDS_OF_GUESSES, len(rows) // _MOST_COMPARED)
    fold = next(iter(folds_keeping_together(guessed[rows], groups, n_folds, settings.seed)), None)
    if fold is None:
        return None
    tested = rows[fold[1]]
    kept = np.setdiff1d(np.arange(len(texts)), tested)
    arguments = training.fit_arguments() | {"unlabelled": texts[kept]}
    arguments |= training.guesses(training.documents + [training.unlabelled[x] for x in kept])
    classifier = TextClassifier(**settings.parameters).set_params(calibration_folds=0)
    classifier.fit(**arguments)
    given = answers_of(classifier.model_, texts[tested], training.classes).given
    return score_with_interval(guessed[tested], given, training.multilabel)


def _with_guesses(expected: Evaluation, training: TrainingSet) -> Evaluation:
    """Add the guesses themselves as the first baseline, if the documents came with any."""
    if not training.guess_column:
        return expected
    answers, notes = answers_of_guesses(training.guess_column, expected.documents, expected.classes)
    return replace(expected, baselines=answers | expected.baselines, notes=expected.notes + notes)


def with_score(model: TextModel, expected: Evaluation) -> TextModel:
    """Return the model with the evaluation's score recorded in its provenance."""
    score = expected.score(CLASSIFIER_ID)
    provenance = replace(
        model.provenance,
        score=score,
        scored_on=expected.scored_on,
        unanswered_share=expected.unanswered_share,
    )
    return replace(model, provenance=provenance)


def with_sample_score(
    model: TextModel, labelled: list[Document], sample: SampleRecord
) -> TextModel:
    """Return the model with its score recomputed from the record of the random sample.

    Fitting knows neither the documents' chances of being drawn nor which ones got no answer.
    """
    if model.provenance.score is None or model.provenance.scored_on != OF_RANDOM_SAMPLE:
        return model
    return with_score(model, scored_documents({CLASSIFIER_ID: model}, labelled, "", sample))


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """The answers about held-out documents. Each array has an entry for each of `rows`."""

    rows: Rows  # in the training set
    fold: Array  # the number of the fold that held the document out
    given: Labels
    probabilities: Array
    confidence: Array
    ranking: Array  # the best few classes' positions

    def select(self, which: Array) -> "HeldOut":
        return HeldOut(**{name: values[which] for name, values in vars(self).items()})


def fit_and_hold_out(
    training: TrainingSet, settings: Settings, n_folds: int, most_per_fold: int
) -> tuple[TextClassifier, HeldOut | None]:
    """Fit the classifier, and return it with its answers about held-out documents.

    The answers come from the folds that calibrate it. They are None if nothing can be held out.
    """
    classifier = TextClassifier(**settings.with_defaults(calibration_folds=n_folds))
    n_folds = classifier.calibration_folds or n_folds
    folds = n_folds if training.groups is None else _group_folds(training, n_folds, settings.seed)
    found = classifier.fit_out_of_fold(
        **training.fit_arguments(), folds=folds, most_scored=most_per_fold
    )
    return classifier, _answers(found, training) if len(found.rows) else None


def why_none_is_held_out(training: TrainingSet) -> str:
    if not training.documents:
        return "no document has a label"
    if training.groups is None:
        return "no class has two distinct texts, so none can be held out"
    return (
        "there is only one group, once groups that share a text or a near-copy of one are joined,"
        " so none can be held out"
    )


def fold_notes(training: TrainingSet, settings: Settings) -> list[str]:
    """Return notes on the documents that were kept together in one fold."""
    copies = _near_copies(training)
    n_copies = len(copies) - len(np.unique(copies))
    notes = []
    if n_copies:
        notes.append(
            f"{n_copies:,} document(s) are copies or near-copies of another, and share its fold."
        )
    if training.groups is not None:
        notes.append(
            f"Rows with the same value in column {settings.dataset.group_column} share a fold."
        )
    return notes


def _in_folds(
    model: TextModel, tested: HeldOut, held_out: HeldOut, training: TrainingSet, settings: Settings
) -> Evaluation:
    """Return the evaluation by cross-validation.

    `tested` is the part of `held_out` that is representative of new documents. Only it is scored.
    """
    rows = tested.rows
    # In the order of the texts' hashes, so that the order of the file changes no baseline.
    everything = np.argsort(training.labelled_texts.rows, kind="stable")
    folds = [
        (
            everything[~np.isin(everything, held_out.rows[held_out.fold == number])],
            rows[tested.fold == number],
        )
        for number in np.unique(tested.fold)
    ]
    notes = fold_notes(training, settings)
    if n_untested := len(everything) - len(held_out.rows):
        notes.append(
            f"{n_untested:,} were not held out. That happens when a class has only one text, or"
            " when the documents are very many."
        )
    if n_others := len(held_out.rows) - len(rows):
        notes.append(f"The other {n_others:,} labels were not drawn at random, and are not tested.")
    is_random = set(training.drawn[rows]) == {RANDOM}
    documents = "documents drawn at random" if is_random else "documents"
    sample = training.sample if is_random else None
    answered = Answered(
        tested.given,
        tested.confidence,
        tested.ranking,
        unanswered_confidence=unanswered_confidence(model, sample),
        held_out_share=model.provenance.held_out_share,
    )
    baselines = _baselines(training.labelled_texts, training, folds, majority_of=rows)
    baselines[_TFIDF] = replace(baselines[_TFIDF], held_out_share=answered.held_out_share)
    return Evaluation(
        source=f"{len(rows):,} {documents}, each held out in one of {len(folds)} folds.",
        scored_on=OF_RANDOM_SAMPLE if is_random else OF_FOLDS,
        documents=[training.documents[row] for row in rows],
        classes=training.classes,
        truth=training.labels[rows],
        multilabel=training.multilabel,
        models={CLASSIFIER_ID: answered},
        passages=model.passages,
        baselines=baselines,
        notes=notes + sample_notes(sample),
        sample=sample,
    )


def _on_test_part(classifier: TextClassifier, training: TrainingSet) -> Evaluation:
    """Return the evaluation on the test part that the user named."""
    documents = training.test_documents
    both = Archive([document.text for document in training.documents + documents])
    fitting, tested = np.split(np.arange(len(both)), [len(training.documents)])
    return Evaluation(
        source=f"{len(tested):,} documents, of the test part, which the model did not learn from.",
        scored_on=OF_TEST_PART,
        documents=documents,
        classes=training.classes,
        truth=label_matrix([document.labels for document in documents], training.classes),
        multilabel=training.multilabel,
        models={CLASSIFIER_ID: answers_of(classifier.model_, both[tested], training.classes)},
        passages=classifier.model_.passages,
        baselines=_baselines(both, training, [(fitting, tested)], majority_of=fitting),
        notes=trained_on_note("the model", classifier.model_, both[tested]),
    )


def _baselines(
    texts: Archive, training: TrainingSet, folds: list[Fold], majority_of: Rows
) -> dict[str, Answered]:
    """Return the answers of the two baselines about the held-out texts.

    The majority class is the commonest among the rows `majority_of`, and is the same in all folds.
    A fold's own majority class would be the one that it holds out least of, and so would score
    below chance.
    """
    n_classes = len(training.classes)
    tfidf = TfidfBaseline(texts.whole.distinct.words, texts.whole.rows)

    def of_tfidf(fold: Fold) -> tuple[Labels, Array]:
        fitting, held_out = fold
        margins = tfidf.margins(fitting, training.labels[fitting], held_out)
        ranking = best_first(margins, RANKED)
        return margins > 0 if training.multilabel else one_hot(ranking[:, 0], n_classes), ranking

    def of_majority(fold: Fold) -> tuple[Labels, Array]:
        _, held_out = fold
        sizes = training.labels[majority_of].sum(axis=0, keepdims=True)
        ranking = best_first(sizes, RANKED).repeat(len(held_out), axis=0)
        return one_hot(ranking[:, 0], n_classes), ranking

    def of_all_folds(of_fold: Callable[[Fold], tuple[Labels, Array]]) -> Answered:
        given, ranking = map(np.vstack, zip(*in_threads(of_fold, folds, most=2), strict=True))
        return Answered(given, confidence=None, ranking=ranking)

    return {_TFIDF: of_all_folds(of_tfidf), "majority class": of_all_folds(of_majority)}


def _near_copies(training: TrainingSet) -> Array:
    """Number the labelled documents so that copies and near-copies share a number."""
    texts = training.labelled_texts
    return texts.distinct.near_copies(texts.rows)


def _group_folds(training: TrainingSet, n_folds: int, seed: int) -> list[Rows]:
    """Return each fold's held-out rows, with every group in a single fold.

    These are the folds that an experiment would draw. They do not keep the classes' shares.
    """
    assert training.groups is not None
    if not training.documents:
        return []
    keys = np.array([text_key(document) for document in training.documents], "S32")
    order = np.argsort(keys, kind="stable")  # the order in which an experiment has them
    _, rng = run_randomness(seed, repeat=0)
    copies = _numbered_by_first_member(_near_copies(training)[order])
    folds = held_out_folds(
        training.labels[order], training.groups[order], n_folds, int(rng.integers(2**31)), copies
    )
    return [order[fold] for fold in folds]


def _numbered_by_first_member(groups: Array) -> Array:
    _, firsts, group_of = np.unique(groups, return_index=True, return_inverse=True)
    return firsts[group_of]


def _answers(found: OutOfFold, training: TrainingSet) -> HeldOut:
    """Turn held-out margins into labels, probabilities and confidence.

    Each fold is calibrated on the margins of the other folds, which avoids nested cross-validation.
    """
    found = found.select(np.argsort(found.fold, kind="stable"))
    labels = training.labels[found.rows]
    may_be_empty = not training.labels.any(axis=1).all()
    usable = calibration_rows(training.drawn[found.rows], training.labelled_texts.rows[found.rows])

    def answer_fold(number: int) -> tuple[Labels, Array, Array, Array]:
        others = usable[found.fold[usable] != number]
        others = others[evenly_spaced(len(others), at_most=_MOST_CALIBRATING)]
        calibration = calibrate(
            found.margins[others], labels[others], training.multilabel, may_be_empty
        )
        margins = found.margins[found.fold == number]
        given = calibration.predicted(margins)
        probabilities = calibration.probabilities(margins)
        ranking = best_first(calibration.boosted(margins), RANKED)
        return given, probabilities, calibration.confidence(probabilities, given), ranking

    answers = zip(*in_threads(answer_fold, np.unique(found.fold), most=2), strict=True)
    given, probabilities, confidence, ranking = map(np.concatenate, answers)
    return HeldOut(
        rows=found.rows,
        fold=found.fold,
        given=given,
        probabilities=probabilities,
        confidence=confidence,
        ranking=ranking,
    )
