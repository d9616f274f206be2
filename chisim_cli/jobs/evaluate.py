"""`evaluate`: saved models, scored on labelled documents."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.provenance import OF_RANDOM_SAMPLE, OF_TEST_PART
from chisim_cli.errors import ChisimError, listed
from chisim_cli.features.archive import Archive
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import read_labelled
from chisim_cli.files.documents.draws import RANDOM, is_representative
from chisim_cli.files.documents.labels import spelled_as
from chisim_cli.files.model_file.store import stored_version
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers.rows import tell
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.saved_models import load_any_model, load_classifier, open_for
from chisim_cli.jobs.scoring.evaluation import Evaluation, answers_of, trained_on_note
from chisim_cli.jobs.scoring.methods_paragraph import methods_paragraph, score_text
from chisim_cli.label_matrices import alphabetical, label_matrix

_MOST_LISTED = 50  # classes or groups


def evaluate(models: Sequence[Path], data: Source, options: Options) -> Evaluation:
    saved = {str(path): load_classifier(path) for path in models}
    if len(saved) < len(models):
        raise ChisimError("a model is named twice")
    file = open_for(next(iter(saved.values())), data, replace(options.columns(), labelled=True))
    documents, notes = read_labelled(file)
    tell(data, notes)

    known = [str(label) for one in saved.values() for label in one.model.classes]
    documents = spelled_as([document for document in documents if document.is_labelled], known)
    documents, notes = _representative(documents)
    is_random = all(document.drawn == RANDOM for document in documents)
    true_classes = {label for document in documents for label in document.labels}
    classes = alphabetical([*known, *true_classes])
    texts = Archive([document.text for document in documents])
    for name, one in saved.items():
        notes += _unknown_class_note(name, one.model, true_classes)
        notes += trained_on_note(name, one.model, texts, unseen=is_random)
    has_several = any(len(document.labels) != 1 for document in documents)
    how = "documents drawn at random from" if is_random else "labelled documents of"
    return Evaluation(
        source=f"{len(documents):,} {how} {data.name}.",
        scored_on=OF_RANDOM_SAMPLE if is_random else OF_TEST_PART,
        documents=documents,
        classes=classes,
        truth=label_matrix([document.labels for document in documents], classes),
        multilabel=has_several or any(one.model.multilabel for one in saved.values()),
        models={
            name: answers_of(one.model, texts, classes, is_random) for name, one in saved.items()
        },
        notes=notes,
    )


def _representative(documents: list[Document]) -> tuple[list[Document], list[str]]:
    """Those that stand for the others, if any do; and a note."""
    kept = list(compress(documents, is_representative([document.drawn for document in documents])))
    if not kept:
        return documents, ["All were chosen as the hardest, so other documents will score higher."]
    n_others = len(documents) - len(kept)
    return kept, [f"The other {n_others:,} labels were not drawn at random."] if n_others else []


def _unknown_class_note(name: str, model: TextModel, true_classes: set[str]) -> list[str]:
    unknown = sorted(true_classes.difference(map(str, model.classes)))
    if not unknown:
        return []
    return [f"{name} has no class {listed(map(repr, unknown), 5)}: such documents count as wrong."]


def describe_models(models: Sequence[Path]) -> Sheet:
    """What each file holds, a row for each fact."""
    rows = [(str(path), *fact) for path in models for fact in _facts(path).items()]
    return Sheet(["model", "property", "value"], rows)


def paragraph_of(path: Path, evaluation: Evaluation | None = None) -> str:
    """For a methods section: on the model, and on its score in the evaluation."""
    findings = []
    if evaluation:
        score = evaluation.score(evaluation.models[str(path)].given)
        tested = evaluation.source.removesuffix(".")
        findings = [f"On {tested}, its {score_text(score, evaluation.multilabel)}."]
        findings += evaluation.notes
    return methods_paragraph(load_any_model(path).model, *findings)


def _facts(path: Path) -> dict[str, Any]:
    saved = load_any_model(path)
    model = saved.model
    facts: dict[str, Any] = {"kind": saved.kind}
    if saved.kind == "classifier":
        facts["classes"] = (
            f"{len(model.classes):,}: {listed(map(str, model.classes), _MOST_LISTED)}"
        )
        facts["labels a document"] = "several" if model.multilabel else "one"
        n_labelled = len(model.known_texts.fingerprints)
        facts["labelled texts"] = n_labelled if model.known_texts.is_recorded else "not recorded"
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
        "format version": stored_version(path),
        "size": f"{path.stat().st_size / 2**20:.1f} MiB",
    }
