"""Answers from a method that keeps no model: it gives labels and scores, but no confidence."""

from collections.abc import Callable
from typing import Any

import numpy as np

from chisim_cli.apply.answers import Answers
from chisim_cli.apply.labelling import NO_KNOWN_WORD, joined
from chisim_cli.apply.training import Training
from chisim_cli.experiment.datasets import tokenize_some
from chisim_cli.experiment.limits import require_feasible
from chisim_cli.experiment.pipelines import build_vectorizer
from chisim_cli.registry import method_of


def labeller(training: Training, memory_limit: float) -> Callable[[list[str]], Answers]:
    config, spec, texts = training.config, training.spec, training.texts.strings
    words, seen = build_vectorizer(config.preprocessing_of(spec)), None
    if method_of(spec).reads(spec) != "text":
        known = tokenize_some(texts, words, config.dataset.source)
        words, seen = words.fit(known, training.labels), set(known.stems())
        require_feasible(
            spec["algorithm"], spec, (len(texts), len(words.vocabulary_)), memory_limit
        )
    text, model = training.fit()

    def flag(stems: list[str]) -> str:
        if not seen or seen.isdisjoint(stems):
            return NO_KNOWN_WORD
        return "none of the selected words" if words.vocabulary_.keys().isdisjoint(stems) else ""

    def label(new: list[str]) -> Answers:
        features = text.transform(new)
        given = training.task.given(model.predict(features), len(training.classes))
        flags = (
            [*map(flag, words.tokenize(new).sequences())]
            if seen
            else ["no text" * (not x) for x in new]
        )
        return {
            "label": joined(training.classes, given),
            "score": _scores(model, features) or [None] * len(new),
            "flag": flags,
            "confidence": [None] * len(new),
            "because": [""] * len(new),
        }

    return label


def _scores(model: Any, documents: Any) -> list[float]:
    """The winner's share or probability where the method has one, or else its margin."""
    if hasattr(model, "predict_proba"):
        return model.predict_proba(documents).max(axis=1).round(4).tolist()
    if hasattr(model, "decision_function"):
        margins = model.decision_function(documents)
        return (np.abs(margins) if margins.ndim == 1 else margins.max(axis=1)).round(4).tolist()
    return []
