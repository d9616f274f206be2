"""`classify`: train any classifier and label new documents with it, without saving a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from chisim_cli.base.arrays import Labels
from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.dataset import FileDataset
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers import Answers, answer_all, joined
from chisim_cli.jobs.cross_validation import fit_and_score
from chisim_cli.jobs.evaluation import Evaluation
from chisim_cli.jobs.predict import (
    LABEL_COLUMNS,
    NO_KNOWN_WORD,
    AnswerOptions,
    ModelLabeller,
    blank_for_empty_texts,
)
from chisim_cli.jobs.reading import print_notes
from chisim_cli.jobs.settings import CLASSIFIER_ID, Settings
from chisim_cli.jobs.train import absent_name_notes, guess_notes
from chisim_cli.jobs.training_set import read_training_set


class OtherClassifier(Protocol):
    """A classifier other than the default. `experiments.adapter.AnyClassifier` implements it."""

    classes: list[str]

    @property
    def dataset(self) -> FileDataset: ...

    def fit(self, data: Source) -> None: ...

    def decide(self, texts: list[str]) -> tuple[Labels, list[float | None]]:
        """Return the labels given, as documents × classes, and each document's score."""

    def count_words(self, texts: list[str]) -> list[tuple[int, int]] | None:
        """Return how many of each text's words were seen in training, and how many were selected.

        Return None if the method reads the raw text, and so has no vocabulary.
        """


def classify_documents(
    data: Source,
    new: Source,
    method: Settings | OtherClassifier,
    asked: AnswerOptions,
    *,
    folds: int,
    unlabelled: Sequence[Source],
) -> tuple[Sheet, Evaluation | None]:
    """Return a row for each document of `new` and, unless `folds` is 0, the held-out scores.

    `method` is the settings of the default classifier, or else another classifier.
    """
    file = DocumentFile(new, method.dataset.columns(labelled=False))
    if not isinstance(method, Settings):
        advice = f"use {CLASSIFIER_ID}, the default"
        if folds or asked.needing_confidence:
            raise ChisimError(
                "this method gives no confidence, which --folds, --min-confidence, --top and"
                f" --allow-none need: {advice}"
            )
        if method.dataset.guess_column:
            raise ChisimError(f"this method learns nothing from guesses: {advice}")
        if unlabelled:
            raise ChisimError(f"this method learns nothing from unlabelled texts: {advice}")
        method.fit(data)
        return answer_all(file, OtherLabeller(method)), None

    settings = method
    training = read_training_set(data, settings, unlabelled)
    print_notes(data, absent_name_notes(training, settings.classes))
    classifier, expected = fit_and_score(training, settings, folds)
    if training.guess_column:
        print_notes(data, guess_notes(classifier.model_, training))
    return answer_all(file, ModelLabeller(classifier.model_, asked)), expected


@dataclass(frozen=True)
class OtherLabeller:
    """The `Answerer` for another classifier, which gives no confidence and no reasons."""

    classifier: OtherClassifier

    columns = LABEL_COLUMNS
    is_thread_safe = False

    @property
    def row_size(self) -> int:
        return len(self.classifier.classes)

    def answer(self, texts: list[str]) -> Answers:
        given, scores = self.classifier.decide(texts)
        counts = self.classifier.count_words(texts)
        answers: Answers = {
            "label": joined(self.classifier.classes, given),
            "score": scores,
            "flag": [_flag(*own) for own in counts] if counts else [""] * len(texts),
            "confidence": [None] * len(texts),
            "because": [""] * len(texts),
        }
        return blank_for_empty_texts(answers, texts)


def _flag(n_known: int, n_selected: int) -> str:
    if not n_known:
        return NO_KNOWN_WORD
    return "" if n_selected else "none of the selected words"
