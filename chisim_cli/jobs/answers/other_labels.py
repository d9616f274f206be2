"""The answers of any other classifier, which has labels and perhaps scores, but no confidence."""

from dataclasses import dataclass
from typing import Protocol

from chisim_cli.arrays import Labels
from chisim_cli.files.documents.dataset import FileDataset
from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.answers.labels import LABEL_COLUMNS, NO_KNOWN_WORD, blank_for_empty_texts
from chisim_cli.jobs.answers.rows import Answers, joined


class OtherClassifier(Protocol):
    """The experiments' adapter makes one of any method."""

    classes: list[str]

    @property
    def dataset(self) -> FileDataset: ...

    def fit(self, data: Source) -> None: ...

    def decide(self, texts: list[str]) -> tuple[Labels, list[float | None]]:
        """Documents × classes, and each document's score."""

    def count_words(self, texts: list[str]) -> list[tuple[int, int]] | None:
        """How many of each text's words it met in training, and kept. None if it reads text."""


@dataclass(frozen=True)
class OtherLabeller:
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
