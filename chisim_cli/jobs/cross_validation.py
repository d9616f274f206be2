"""What to expect of a new classifier, beside two baselines."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from chisim_cli.analysis.folds import held_out_folds, run_randomness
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
    sample_notes,
    trained_on_note,
    unanswered_confidence,
)
from chisim_cli.jobs.scoring import scored_documents
from chisim_cli.jobs.settings import CLASSIFIER_ID, Settings
from chisim_cli.jobs.training_set import TrainingSet

_MOST_MARGINS = 2**25  # documents × classes

ONLY_CHOSEN = (
    "No accuracy can be given: every labelled document was chosen, and those are the hardest."
    " `chisim label --only-random` draws some that can tell"
)

Fold = tuple[Rows, Rows]  # the rows to fit, and those held out

_MOST_CALIBRATING = 4000  # documents


def fit_and_score(
    training: TrainingSet, settings: Settings, n_folds: int
) -> tuple[TextClassifier, Evaluation | None]:
    """The scores are on the test part if one was named, or else out of fold.

    There are none if `n_folds` is 0, if all labels were chosen, or if the model is of names and
    too few labels to hold any out.
    """
    if not n_folds or training.test_documents:
        classifier = TextClassifier(**settings.parameters).fit(**training.fit_arguments())
        return classifier, _on_test_part(classifier, training) if n_folds else None
    most_per_fold = _MOST_MARGINS // len(training.classes) // n_folds
    classifier, held_out = fit_and_hold_out(training, settings, n_folds, most_per_fold)
    if held_out is None and not settings.classes:
        raise ChisimError(f"{why_none_is_held_out(training)}: give --folds 0")
    if held_out is None:
        return classifier, None
    tested = held_out.select(is_representative(training.drawn[held_out.rows]))
    if not len(tested.rows):
        note(ONLY_CHOSEN)
        return classifier, None
    return classifier, _in_folds(classifier.model_, tested, held_out, training, settings)


def with_score(model: TextModel, expected: Evaluation) -> TextModel:
    score = expected.score(CLASSIFIER_ID)
    provenance = replace(model.provenance, score=score, scored_on=expected.scored_on)
    return replace(model, provenance=provenance)


def with_sample_score(
    model: TextModel, labelled: list[Document], sample: SampleRecord
) -> TextModel:
    """Score a new model again by the record of its sample, of which fitting knows nothing."""
    if model.provenance.score is None or model.provenance.scored_on != OF_RANDOM_SAMPLE:
        return model
    return with_score(model, scored_documents({CLASSIFIER_ID: model}, labelled, "", sample))


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """The arrays have a row for each of the training set's `rows`."""

    rows: Rows
    fold: Array
    given: Labels
    probabilities: Array
    confidence: Array
    ranking: Array  # the best few classes' positions

    def select(self, which: Array) -> "HeldOut":
        return HeldOut(**{name: values[which] for name, values in vars(self).items()})


def fit_and_hold_out(
    training: TrainingSet, settings: Settings, n_folds: int, most_per_fold: int
) -> tuple[TextClassifier, HeldOut | None]:
    """The folds that calibrate the classifier give these answers too, if any can be held out."""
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
    cause = (
        "no class has two distinct texts" if training.groups is None else "the groups are too few"
    )
    return f"{cause}, so none can be held out"


def fold_notes(training: TrainingSet, settings: Settings) -> list[str]:
    """On what was kept together."""
    copies = _near_copies(training)
    n_copies = len(copies) - len(np.unique(copies))
    notes = []
    if n_copies:
        notes.append(
            f"{n_copies:,} document(s) are copies or near-copies of another, and share its fold."
        )
    if training.groups is not None:
        notes.append(f"Each {settings.dataset.group_column} is in one fold.")
    return notes


def _in_folds(
    model: TextModel, tested: HeldOut, held_out: HeldOut, training: TrainingSet, settings: Settings
) -> Evaluation:
    """`tested` are those of the held-out documents that stand for new ones."""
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
        notes.append(f"{n_untested:,} were not held out, as when their class has no other text.")
    if n_others := len(held_out.rows) - len(rows):
        notes.append(f"The other {n_others:,} labels are learned from, but not tested.")
    is_random = set(training.drawn[rows]) == {RANDOM}
    documents = "documents drawn at random" if is_random else "documents"
    sample = training.sample if is_random else None
    answered = Answered(
        tested.given,
        tested.confidence,
        tested.ranking,
        unanswered_confidence=unanswered_confidence(model, sample),
    )
    return Evaluation(
        source=f"{len(rows):,} {documents}, each held out in one of {len(folds)} folds.",
        scored_on=OF_RANDOM_SAMPLE if is_random else OF_FOLDS,
        documents=[training.documents[row] for row in rows],
        classes=training.classes,
        truth=training.labels[rows],
        multilabel=training.multilabel,
        models={CLASSIFIER_ID: answered},
        baselines=_baselines(training.labelled_texts, training, folds, majority_of=rows),
        notes=notes + sample_notes(sample),
        sample=sample,
    )


def _on_test_part(classifier: TextClassifier, training: TrainingSet) -> Evaluation:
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
        baselines=_baselines(both, training, [(fitting, tested)], majority_of=fitting),
        notes=trained_on_note("the model", classifier.model_, both[tested]),
    )


def _baselines(
    texts: Archive, training: TrainingSet, folds: list[Fold], majority_of: Rows
) -> dict[str, Answered]:
    """Answer the held-out texts by simpler methods.

    One class, the commonest among the rows `majority_of`, serves all folds. Each fold's own would
    be the class that it holds out least of, and so would score below chance.
    """
    n_classes = len(training.classes)
    tfidf = TfidfBaseline(texts.distinct.words, texts.rows)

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

    return {"tfidf-svm": of_all_folds(of_tfidf), "majority class": of_all_folds(of_majority)}


def _near_copies(training: TrainingSet) -> Array:
    texts = training.labelled_texts
    return texts.distinct.near_copies(texts.rows)


def _group_folds(training: TrainingSet, n_folds: int, seed: int) -> list[Rows]:
    """The folds that an experiment would draw, which do not try to keep the classes' shares."""
    assert training.groups is not None
    if not training.documents:
        return []
    keys = np.array([text_key(document) for document in training.documents], "S32")
    order = np.argsort(keys, kind="stable")  # that of an experiment's documents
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
    """Each fold's margins are calibrated on the other folds', which saves folds within folds."""
    found = found.select(np.argsort(found.fold, kind="stable"))
    labels = training.labels[found.rows]
    may_be_empty = not training.labels.any(axis=1).all()
    usable = calibration_rows(training.drawn[found.rows], training.labelled_texts.rows[found.rows])

    def answer_fold(number: int) -> tuple[Labels, Array, Array]:
        others = usable[found.fold[usable] != number]
        others = others[evenly_spaced(len(others), at_most=_MOST_CALIBRATING)]
        calibration = calibrate(
            found.margins[others], labels[others], training.multilabel, may_be_empty
        )
        margins = found.margins[found.fold == number]
        given = calibration.chosen(margins)
        probabilities = calibration.probabilities(margins)
        return given, probabilities, calibration.confidence(probabilities, given)

    answers = zip(*in_threads(answer_fold, np.unique(found.fold), most=2), strict=True)
    given, probabilities, confidence = map(np.concatenate, answers)
    return HeldOut(
        rows=found.rows,
        fold=found.fold,
        given=given,
        probabilities=probabilities,
        confidence=confidence,
        ranking=best_first(found.margins, RANKED),
    )
