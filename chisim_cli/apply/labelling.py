"""Labels for new documents."""

from pathlib import Path
from typing import Any

import numpy as np

from chisim_cli.apply.rows import Rows, answer
from chisim_cli.config.schema import Config
from chisim_cli.corpora.user_files import read_documents, read_labelled
from chisim_cli.experiment.datasets import choose_documents, label_matrix, tokenize_some
from chisim_cli.experiment.limits import require_feasible
from chisim_cli.experiment.pipelines import build_pipeline, build_vectorizer
from chisim_cli.experiment.splits import require_classes
from chisim_cli.registry import method_of
from chisim_cli.terminal import note


def classify(config: Config, new_path: Path, memory_limit: float) -> Rows:
    """A label and a score for each new document, in input order."""
    dataset, [spec] = config.dataset, config.methods.values()
    labelled, notes = read_labelled(Path(dataset.source), dataset.columns())
    new = read_documents(new_path, dataset.columns(labelled=False))
    training, more_notes = choose_documents(labelled, dataset, single_label=True)
    for message in notes + more_notes:
        note(f"{Path(dataset.source).name}: {message}")
    classes, labels = label_matrix(training)
    require_classes(classes, dataset.source)

    texts, new_texts = ([document.text for document in part] for part in (training, new))
    words, codes = build_vectorizer(config.preprocessing_of(spec)), labels.argmax(axis=1)
    flags = [""] * len(new)
    if method_of(spec).reads(spec) != "text":
        known, unknown = tokenize_some(texts, words, dataset.source), words.tokenize(new_texts)
        selected, seen = words.fit(known, codes).vocabulary_, set(known.stems())
        require_feasible(spec["algorithm"], spec, (len(texts), len(selected)), memory_limit)
        flags = [_flag(stems, seen, selected) for stems in unknown.sequences()]
    if flagged := sum(map(bool, flags)):
        note(f"{new_path.name}: flagged {flagged:,} with no known word; their labels are guesses")
    model = build_pipeline(spec, words, len(classes), config.protocol.seed).fit(texts, codes)
    answers = zip(new, model.predict(new_texts), _scores(model, new_texts), flags, strict=True)
    return [answer(d, label=classes[c], score=score, flag=flag) for d, c, score, flag in answers]


def _flag(stems: list[str], seen: set[str], selected: dict[str, int]) -> str:
    if seen.isdisjoint(stems):
        return "no word in common with the training set"
    return "none of the selected words" if selected.keys().isdisjoint(stems) else ""


def _scores(model: Any, documents: Any) -> list[float | None]:
    """The winner's share or probability where the method has one, or else its margin."""
    if hasattr(model, "predict_proba"):
        return model.predict_proba(documents).max(axis=1).round(4).tolist()
    if hasattr(model, "decision_function"):
        margins = model.decision_function(documents)
        return (np.abs(margins) if margins.ndim == 1 else margins.max(axis=1)).round(4).tolist()
    return [None] * len(documents)
