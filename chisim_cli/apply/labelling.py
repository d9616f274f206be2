"""A trained model's answers about new documents. It imports little, so that it starts quickly."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from chisim_cli.apply.answers import Answers, joined
from chisim_cli.models.classifier.model import TextModel
from chisim_cli.models.classifier.reasons import top_words
from chisim_cli.terminal import note

LABEL_COLUMNS = ("document", "label", "score", "flag", "text", "confidence", "because")
NO_TEXT = "no text"
NO_KNOWN_WORD = "no word in common with the training set"
_REASONS = 5

UNCALIBRATED = (
    "the confidence is uncalibrated, as the model had too few labels to check it on."
    " It ranks the documents, but is not the probability of being right"
)


@dataclass(frozen=True, kw_only=True)
class AnswerOptions:
    """What a caller asks of the labels, beyond the labels themselves."""

    min_confidence: float = 0.0
    no_reasons: bool = False

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> "AnswerOptions":
        """Those among a caller's options, from which they are removed."""
        return cls(**{field.name: given.pop(field.name, field.default) for field in fields(cls)})


@dataclass(frozen=True)
class ModelLabeller:
    model: TextModel
    asked: AnswerOptions

    columns = LABEL_COLUMNS
    is_thread_safe = True

    @property
    def row_size(self) -> int:
        return len(self.model.classes)

    def answer(self, texts: list[str]) -> Answers:
        model = self.model
        scored = model.score(texts)
        _, probabilities, chosen = model.decide(scored)
        confidence = model.calibration.confidence(probabilities, chosen).round(4)
        novelty = model.novelty_scores(scored)
        flags = {  # a document gets the first that applies
            NO_TEXT: np.array([not text for text in texts]),
            NO_KNOWN_WORD: novelty[:, 0] == 0,
            "unlike the training documents": model.novelty.is_novel(novelty),
            "low confidence": confidence < self.asked.min_confidence,
        }
        because = [""] * len(texts)
        if not self.asked.no_reasons:
            words, _ = top_words(model, scored, probabilities.argmax(axis=1), _REASONS)
            because = [", ".join(own) for own in words]
        return {
            "label": joined(model.classes, chosen),
            "score": scored.margins.max(axis=1).round(4).tolist(),
            "flag": np.select(list(flags.values()), list(flags), "").tolist(),
            "confidence": confidence.tolist(),
            "because": because,
        }

    def __post_init__(self) -> None:
        if not self.model.calibration.is_learned:
            note(f"Note: {UNCALIBRATED}")
