"""A trained model's answers about new documents. It imports little, so that it starts quickly."""

import numpy as np

from chisim_cli.apply.answers import Answers
from chisim_cli.methods.classification.explanation import weightiest
from chisim_cli.methods.classification.text_model import TextModel
from chisim_cli.text.views import Array

COLUMNS = ("document", "label", "score", "flag", "text", "confidence", "because")
NO_KNOWN_WORD = "no word in common with the training set"
_REASONS = 5


def label(model: TextModel, min_confidence: float, texts: list[str]) -> Answers:
    reading = model.read(texts)
    margins, chosen = reading.margins, model.confidence.chosen(reading.margins)
    confidence = model.confidence.of_answer(model.confidence.probabilities(margins), chosen).round(
        4
    )
    signs = model.familiarity(reading)
    flags = {
        "no text": np.array([not text for text in texts]),
        NO_KNOWN_WORD: signs[:, 0] == 0,
        "unlike the training documents": model.novelty.flags(signs),
        "low confidence": confidence < min_confidence,
    }
    return {
        "label": joined(model.classes, chosen),
        "score": margins.max(axis=1).round(4).tolist(),
        "flag": np.select(list(flags.values()), list(flags), "").tolist(),
        "confidence": confidence.tolist(),
        "because": [
            ", ".join([word for word, _ in own]) for own in weightiest(model, reading, _REASONS)
        ],
    }


def joined(names: list[str], chosen: Array) -> list[str]:
    """Each row's names, from rows × names, bool."""
    known = np.array([str(name) for name in names], object)
    cells = np.where(chosen.any(axis=1), known[chosen.argmax(axis=1)], "")
    for row in np.flatnonzero(chosen.sum(axis=1) > 1):
        cells[row] = ";".join(known[chosen[row]])
    return cells.tolist()
