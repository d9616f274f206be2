"""`evaluate`: saved models, scored on labelled documents."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from chisim_cli.analysis.scores import RANKED
from chisim_cli.classifier.model import TextModel
from chisim_cli.errors import ChisimError, listed
from chisim_cli.features.archive import Archive
from chisim_cli.files.documents.document_file import read_labelled
from chisim_cli.files.documents.labels import spelled_as
from chisim_cli.files.model_file.store import load_model
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers.rows import tell
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.predict import open_for
from chisim_cli.jobs.scoring.evaluation import Answered, Evaluation
from chisim_cli.label_matrices import alphabetical, best_first, label_matrix

_MOST_LISTED = 50  # classes or groups


def evaluate(models: Sequence[Path], data: Path, options: Options) -> Evaluation:
    saved = {str(path): load_model(path) for path in models}
    if len(saved) < len(models):
        raise ChisimError("a model is named twice")
    for name, one in saved.items():
        if one.kind != "classifier":
            raise ChisimError(f"{name} is a model of topics, and has no labels to score")
    file = open_for(next(iter(saved.values())), data, replace(options.columns(), labelled=True))
    documents, notes = read_labelled(file)
    tell(data, notes)

    known = [str(label) for one in saved.values() for label in one.model.classes]
    documents = spelled_as([document for document in documents if document.is_labelled], known)
    true_classes = {label for document in documents for label in document.labels}
    classes = alphabetical([*known, *true_classes])
    texts = Archive([document.text for document in documents])
    notes = []
    for name, one in saved.items():
        notes += _unknown_class_note(name, one.model, true_classes)
        notes += trained_on_note(name, one.model, texts)
    has_several = any(len(document.labels) != 1 for document in documents)
    return Evaluation(
        source=f"{len(documents):,} labelled documents of {data.name}.",
        documents=documents,
        classes=classes,
        truth=label_matrix([document.labels for document in documents], classes),
        multilabel=has_several or any(one.model.multilabel for one in saved.values()),
        models={name: answers_of(one.model, texts, classes) for name, one in saved.items()},
        notes=notes,
    )


def answers_of(model: TextModel, texts: Archive, classes: list[str]) -> Answered:
    """Its labels as documents × `classes`, which include its own."""
    margins, probabilities, chosen = model.decisions(texts)
    column = {name: position for position, name in enumerate(classes)}
    given = np.zeros((len(texts), len(classes)), bool)
    columns = np.array([column[str(label)] for label in model.classes])
    given[:, columns] = chosen
    confidence = model.calibration.confidence(probabilities, chosen)
    return Answered(given, confidence, columns[best_first(margins, RANKED)])


def trained_on_note(name: str, model: TextModel, texts: Archive) -> list[str]:
    if not len(model.known_texts.fingerprints) and model.calibration.is_learned:  # version 1
        return [f"The file {name} doesn't record which texts it was trained on."]
    seen = int(model.known_texts.were_seen(texts.distinct.words)[texts.rows].sum())
    if not seen:
        return []
    return [f"{seen:,} of these are texts that {name} was trained on, which inflates its scores."]


def _unknown_class_note(name: str, model: TextModel, true_classes: set[str]) -> list[str]:
    unknown = sorted(true_classes.difference(map(str, model.classes)))
    if not unknown:
        return []
    return [f"{name} has no class {listed(map(repr, unknown), 5)}: such documents count as wrong."]


def describe_models(models: Sequence[Path]) -> Sheet:
    """What each file holds, a row for each fact."""
    rows = [(str(path), *fact) for path in models for fact in _facts(path).items()]
    return Sheet(["model", "property", "value"], rows)


def _facts(path: Path) -> dict[str, Any]:
    saved = load_model(path)
    model = saved.model
    facts: dict[str, Any] = {"kind": saved.kind}
    if saved.kind == "classifier":
        facts["classes"] = (
            f"{len(model.classes):,}: {listed(map(str, model.classes), _MOST_LISTED)}"
        )
        facts["labels a document"] = "several" if model.multilabel else "one"
        n_labelled = len(model.known_texts.fingerprints)
        facts["labelled texts"] = n_labelled if saved.format_version > 1 else "not recorded"
        facts["confidence"] = "calibrated" if model.calibration.is_learned else "uncalibrated"
    else:
        facts["groups"] = f"{len(model.names):,}: {' | '.join(model.names[:_MOST_LISTED])}"
    return facts | {
        "words": len(model.vocabulary),
        "encoder": model.embedding.encoder.source if model.embedding.encoder else "none",
        "text columns": ", ".join(saved.text_columns) or "found by name",
        "parameters": ", ".join(
            f"{key}={value}" for key, value in saved.parameters.items() if key != "classes"
        ),
        "format version": saved.format_version,
        "size": f"{path.stat().st_size / 2**20:.1f} MiB",
    }
