"""`evaluate`: score saved models, check new documents for drift, or describe a model file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.model_file import stored_version
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers import streamed
from chisim_cli.jobs.drift import Drift, observe
from chisim_cli.jobs.evaluation import Evaluation
from chisim_cli.jobs.methods_paragraph import methods_paragraph, score_text
from chisim_cli.jobs.reading import Reading, load_any_model, load_classifier, open_for, print_notes
from chisim_cli.jobs.scoring import score_file, score_with_guesses

_MOST_LISTED = 50  # classes or groups that a model's description names


class LowAccuracyError(ChisimError):
    exit_code = 1


def evaluate_models(
    paths: Sequence[Path], data: Source, reading: Reading, keeps_all: bool = False
) -> Evaluation | list[Drift]:
    """Return the models' scores, or each model's report on drift if no document has a label.

    Of a large file only a sample is kept for the details, unless `keeps_all` is set. A column of
    guesses is scored as one more model, and `paths` may then be empty.
    """
    saved = {str(path): load_classifier(path) for path in paths}
    if len(saved) < len(paths):
        raise ChisimError("a model is named twice")
    models = {name: one.model for name, one in saved.items()}
    columns = replace(reading.columns(), labelled=True, labels_optional=True)
    if reading.guess_column:
        usual_text = next((tuple(one.text_columns) for one in saved.values()), ())
        return score_with_guesses(
            models, DocumentFile(data, replace(columns, usual_text=usual_text))
        )
    file = open_for(next(iter(saved.values())), data, columns)
    batches = file.batches(row_size=sum(len(model.classes) for model in models.values()))
    # The file is read only once, so drift is measured until a label turns up.
    first_with_labels = []

    def until_labelled() -> Iterator[list[Document]]:
        for batch in batches:
            if any(document.text and document.is_labelled for document in batch):
                first_with_labels.append(batch)
                return
            yield [document for document in batch if document.text]

    drifts = [Drift(name, model) for name, model in models.items()]
    for _, observed in streamed(partial(observe, list(models.values())), until_labelled()):
        for drift, own in zip(drifts, observed, strict=True):
            drift.add(own)
    if first_with_labels:
        return score_file(models, file, chain(first_with_labels, batches), keeps_all)
    file.require_text()
    print_notes(data, file.notes("no labels"))
    return drifts


def require_accuracy(found: Evaluation | list[Drift], least: float) -> None:
    """Raise a LowAccuracyError unless every model's accuracy is known to reach `least`.

    `least` is a share, or a percentage if it is above 1.
    """
    least = least / 100 if least > 1 else least
    accuracies: list[tuple[str, float | None]]
    caveat = ""
    if isinstance(found, Evaluation):
        if found.unanswered_share:
            caveat = ", if the drawn documents without a label count as mistakes"
        confirmed = 1 - found.unanswered_share
        # Beside a model, the guesses are only there to compare it with.
        names = [name for name, x in found.models.items() if x.confidence is not None]
        accuracies = [(x, confirmed * found.score(x).value) for x in names or found.models]
    else:
        accuracies = [(drift.name, drift.expected_accuracy) for drift in found]
    for name, accuracy in accuracies:
        if accuracy is None:
            raise LowAccuracyError(
                f"the accuracy of {name} cannot be estimated: label some documents"
            )
        if accuracy < least:
            raise LowAccuracyError(
                f"the accuracy of {name} is {accuracy:.1%}, below {least:.1%}{caveat}"
            )


def describe_models(models: Sequence[Path]) -> Sheet:
    """Return what each model file holds, with a row for each fact."""
    facts = ((path, *fact) for path in models for fact in _facts(path).items())
    rows = [tuple(map(str, fact)) for fact in facts]
    return Sheet(["model", "property", "value"], rows)


def paragraph_of(path: Path, evaluation: Evaluation | None = None) -> str:
    """Return a paragraph for a methods section, on the model and on its score if one is given."""
    findings = []
    if evaluation:
        score = evaluation.score(str(path))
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
        facts["labels per document"] = "several" if model.multilabel else "one"
        n_labelled = model.memory.n_labelled
        facts["labelled texts"] = "not recorded" if n_labelled is None else n_labelled
        facts["confidence"] = "calibrated" if model.calibration.is_learned else "uncalibrated"
    else:
        facts["groups"] = f"{len(model.names):,}: {' | '.join(model.names[:_MOST_LISTED])}"
    return facts | {
        "words": len(model.vocabulary),
        "encoder": model.embedding.encoder.source if model.embedding.encoder else "none",
        "repeated passages": len(model.passages),
        "text columns": ", ".join(saved.text_columns) or "found by name",
        "parameters": ", ".join(
            f"{key}={value}" for key, value in saved.parameters.items() if key != "classes"
        ),
        "format version": stored_version(path),
        "size": f"{path.stat().st_size / 2**20:.1f} MiB",
    }
