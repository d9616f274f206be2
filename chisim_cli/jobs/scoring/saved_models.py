"""Saved models' scores on labelled documents."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress

from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.provenance import OF_RANDOM_SAMPLE, OF_TEST_PART
from chisim_cli.errors import listed
from chisim_cli.features.archive import Archive
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile, with_merged_labels
from chisim_cli.files.documents.draws import (
    RANDOM,
    SampleRecord,
    is_representative,
    sampling_weights,
)
from chisim_cli.files.documents.labels import spelled_as
from chisim_cli.jobs.answers.rows import tell
from chisim_cli.jobs.scoring import labelled_stream
from chisim_cli.jobs.scoring.evaluation import (
    Evaluation,
    Totals,
    among_classes,
    answers_of,
    sample_notes,
    trained_on_note,
    unanswered_confidence,
)
from chisim_cli.jobs.scoring.labelled_stream import LabelledStream
from chisim_cli.label_matrices import alphabetical, label_matrix

Models = dict[str, TextModel]  # by name


def scored(
    models: Models, file: DocumentFile, batches: Iterator[list[Document]], keeps_all: bool
) -> Evaluation:
    """On what is left of the file's batches. Unless it `keeps_all`, memory stays bounded."""
    first: list[Document] = []
    for batch in batches:
        first += batch
        if len(first) > labelled_stream.MOST_KEPT and not keeps_all:
            stream = LabelledStream(list(models.values()), chain(_emptied(first), batches))
            tell(file.path, file.notes())
            return _of_stream(models, stream, file.path.name, file.sample)
    documents, notes = with_merged_labels(first, file)
    tell(file.path, notes)
    labelled = [document for document in documents if document.is_labelled]
    return scored_documents(models, labelled, file.path.name, file.sample)


def _emptied(documents: list[Document], size: int = 5000) -> Iterator[list[Document]]:
    while documents:
        yield documents[:size]
        del documents[:size]


def scored_documents(
    models: Models,
    documents: list[Document],
    source: str,
    record: SampleRecord,
    more_classes: Iterable[str] = (),
) -> Evaluation:
    """Score the models on those of a file's labelled documents that stand for the others."""
    documents, notes = _representative(spelled_as(documents, _known_classes(models)))
    is_random = all(document.drawn == RANDOM for document in documents)
    true_classes = {label for document in documents for label in document.labels}
    true_classes.update(more_classes)
    classes = alphabetical([*_known_classes(models), *true_classes])
    texts = Archive([document.text for document in documents])
    sample = record if is_random else None
    notes += sample_notes(sample)
    for name, model in models.items():
        notes += _unknown_class_note(name, model, true_classes)
        notes += trained_on_note(name, model, texts, unseen=is_random)
    has_several = any(len(document.labels) != 1 for document in documents)
    how = "documents drawn at random from" if is_random else "labelled documents of"
    return Evaluation(
        source=f"{len(documents):,} {how} {source}.",
        scored_on=OF_RANDOM_SAMPLE if is_random else OF_TEST_PART,
        documents=documents,
        classes=classes,
        truth=label_matrix([document.labels for document in documents], classes),
        multilabel=has_several or any(model.multilabel for model in models.values()),
        models={
            name: replace(
                answers_of(model, texts, classes, is_random),
                unanswered_confidence=unanswered_confidence(model, sample),
            )
            for name, model in models.items()
        },
        sample=sample,
        notes=notes,
    )


def _of_stream(
    models: Models, stream: LabelledStream, source: str, record: SampleRecord
) -> Evaluation:
    sample, _ = _representative(stream.sample)
    outcomes, given, weights = stream.outcomes({document.drawn for document in sample})
    truth = [document.labels for document in spelled_as(outcomes, _known_classes(models))]
    evaluation = scored_documents(models, sample, source, record, more_classes=set().union(*truth))
    n_documents = weights.sum()
    if n_documents == len(sample):
        return evaluation
    if evaluation.sample:
        weights = weights * sampling_weights(outcomes)
        weights *= n_documents / weights.sum()
    classes = evaluation.classes
    pairs = zip(models.items(), given, strict=True)
    by_model = {name: among_classes(own, model, classes) for (name, model), own in pairs}
    details = f"All but the scores of the whole and of each class are of a random {len(sample):,}."
    return replace(
        evaluation,
        source=f"{n_documents:,} {evaluation.source.partition(' ')[2]}",
        totals=Totals(label_matrix(truth, classes), by_model, weights),
        notes=[details, *evaluation.notes],
    )


def _known_classes(models: Models) -> list[str]:
    return [str(label) for model in models.values() for label in model.classes]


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
