"""Score saved models on a file of labelled documents, in bounded memory.

Of a large file, every document counts towards the scores, but only a random sample is kept for the
details, such as the confusions.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress

import numpy as np

from chisim_cli.base.arrays import Array, Labels, alphabetical, label_matrix
from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.classifier.memory import OF_RANDOM_SAMPLE, OF_TEST_PART
from chisim_cli.classifier.model import TextModel
from chisim_cli.features.archive import Archive, TextBatch
from chisim_cli.features.passages import NO_PASSAGES
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile, read_labelled, with_merged_labels
from chisim_cli.files.documents.draws import (
    RANDOM,
    SampleRecord,
    is_representative,
    sampling_weights,
)
from chisim_cli.files.documents.guesses import with_matched_guesses
from chisim_cli.files.documents.labels import spelled_as
from chisim_cli.jobs.answers import streamed
from chisim_cli.jobs.evaluation import (
    Evaluation,
    Totals,
    among_classes,
    answers_of,
    answers_of_guesses,
    sample_notes,
    trained_on_note,
    unanswered_confidence,
)
from chisim_cli.jobs.reading import print_notes

Models = dict[str, TextModel]  # by name

MOST_KEPT = 50_000  # documents held in memory; of a larger file, a sample of this size is kept

# How a document was drawn and with what chance, its labels, and each model's as packed bits.
_Outcome = tuple[str, float, frozenset[str], tuple[bytes, ...]]


def score_file(
    models: Models, file: DocumentFile, batches: Iterator[list[Document]], keeps_all: bool
) -> Evaluation:
    """Score the models on `batches`, the rest of the file. `keeps_all` lifts the memory bound."""
    first: list[Document] = []
    for batch in batches:
        first += batch
        if len(first) > MOST_KEPT and not keeps_all:
            stream = _LabelledStream(list(models.values()), chain(_emptied(first), batches))
            print_notes(file.path, file.notes())
            return _of_stream(models, stream, file.path.name, file.sample)
    documents, notes = with_merged_labels(first, file)
    print_notes(file.path, notes)
    labelled = [document for document in documents if document.is_labelled]
    return scored_documents(models, labelled, file.path.name, file.sample)


def score_with_guesses(models: Models, file: DocumentFile) -> Evaluation:
    """Score the models, of which there may be none, and the file's guesses as one more."""
    assert file.layout.guess is not None
    documents, notes = read_labelled(file)
    print_notes(file.path, notes)
    labelled = [document for document in documents if document.is_labelled]
    if not labelled:
        raise ChisimError(
            f"{file.path}: the guesses are scored against people's labels, and no document has one."
            " `chisim label` draws some to label"
        )
    labelled = spelled_as(labelled, _known_classes(models))
    true_classes = {label for document in labelled for label in document.labels}
    evaluation = scored_documents(models, labelled, file.path.name, file.sample, true_classes)
    matched, notes = with_matched_guesses(
        evaluation.documents,
        evaluation.classes,
        multilabel=evaluation.multilabel,
        separator=file.columns.label_separator,
        source=f"{file.path}, in its labelled rows",
    )
    print_notes(file.path, [f"of the scored rows, {note}" for note in notes])
    column = file.layout.header[file.layout.guess]
    answers, notes = answers_of_guesses(column, matched, evaluation.classes)
    return replace(evaluation, models=evaluation.models | answers, notes=evaluation.notes + notes)


def scored_documents(
    models: Models,
    documents: list[Document],
    source: str,
    record: SampleRecord,
    more_classes: Iterable[str] = (),
) -> Evaluation:
    """Score the models on those labelled documents that are representative of their file."""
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
        passages=next((model.passages for model in models.values()), NO_PASSAGES),
        sample=sample,
        notes=notes,
    )


class _LabelledStream:
    """One pass over labelled documents, which counts each outcome and keeps a random sample."""

    def __init__(self, models: Sequence[TextModel], batches: Iterable[list[Document]]) -> None:
        self._models = models
        self._outcomes = Counter[_Outcome]()
        self._samples: defaultdict[str, _Sample] = defaultdict(_Sample)  # by how they were drawn
        labelled = ([x for x in batch if x.text and x.is_labelled] for batch in batches)
        for documents, answers in streamed(partial(_answers, models), labelled):
            self._add(documents, answers)

    def _add(self, documents: list[Document], answers: list[tuple[Array, Array]]) -> None:
        is_random = np.array([[document.drawn == RANDOM] for document in documents])
        given = (map(bytes, np.where(is_random, unseen, usual)) for usual, unseen in answers)
        for document, own in zip(documents, zip(*given, strict=True), strict=True):
            self._outcomes[document.drawn, document.chance, document.labels, own] += 1
        for drawn in {document.drawn for document in documents}:
            self._samples[drawn].add([x for x in documents if x.drawn == drawn])

    @property
    def sample(self) -> list[Document]:
        return list(chain.from_iterable(x.documents for _, x in sorted(self._samples.items())))

    def outcomes(self, draws: set[str]) -> tuple[list[Document], list[Labels], Array]:
        """Return a stand-in document for each outcome, each model's labels, and the counts.

        Only documents whose `drawn` is among `draws` are included.
        """
        kept = [outcome for outcome in self._outcomes if outcome[0] in draws]
        given = []
        for number, model in enumerate(self._models):
            packed = np.array([list(own[number]) for *_, own in kept], np.uint8)
            given.append(np.unpackbits(packed, axis=1, count=len(model.classes)) > 0)
        documents = [Document("", labels, chance=chance) for _, chance, labels, _ in kept]
        return documents, given, np.array([self._outcomes[x] for x in kept])


def _emptied(documents: list[Document], size: int = 5000) -> Iterator[list[Document]]:
    """Yield the documents in batches, and remove each batch from the list to free its memory."""
    while documents:
        yield documents[:size]
        del documents[:size]


def _of_stream(
    models: Models, stream: _LabelledStream, source: str, record: SampleRecord
) -> Evaluation:
    """Evaluate the stream's sample, and attach the totals of the whole file."""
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
    details = (
        "The overall and per-class scores cover all documents. The other figures come from a"
        f" random {len(sample):,}."
    )
    return replace(
        evaluation,
        source=f"{n_documents:,} {evaluation.source.partition(' ')[2]}",
        totals=Totals(label_matrix(truth, classes), by_model, weights),
        notes=[details, *evaluation.notes],
    )


def _known_classes(models: Models) -> list[str]:
    return [str(label) for model in models.values() for label in model.classes]


def _representative(documents: list[Document]) -> tuple[list[Document], list[str]]:
    """Return the documents that are representative, or all if none is, with notes on that."""
    kept = list(compress(documents, is_representative([document.drawn for document in documents])))
    if not kept:
        return documents, ["All were chosen for being hard, so other documents will score higher."]
    n_others = len(documents) - len(kept)
    return kept, [f"The other {n_others:,} labels were not drawn at random."] if n_others else []


def _unknown_class_note(name: str, model: TextModel, true_classes: set[str]) -> list[str]:
    unknown = sorted(true_classes.difference(map(str, model.classes)))
    if not unknown:
        return []
    return [f"{name} has no class {listed(map(repr, unknown), 5)}: such documents count as wrong."]


def _answers(models: Sequence[TextModel], texts: list[str]) -> list[tuple[Array, Array]]:
    """Return two sets of labels for each model, as packed bits.

    The first are its usual ones. The second are as if it had not learned from the texts.
    """
    batch = TextBatch.of(texts)
    answers = []
    for model in models:
        scored = model.score(batch)
        unseen = model.calibration.predicted(model.unseen_margins(scored))
        answers.append((np.packbits(model.decide(scored).predicted, 1), np.packbits(unseen, 1)))
    return answers


class _Sample:
    """A uniform random sample of a stream: the documents with the lowest random keys, in order."""

    def __init__(self) -> None:
        self.documents: list[Document] = []
        self._keys = np.zeros(0)
        self._rng = np.random.default_rng(0)

    def add(self, documents: list[Document]) -> None:
        self.documents += documents
        self._keys = np.append(self._keys, self._rng.random(len(documents)))
        if len(self._keys) > MOST_KEPT:
            is_kept = self._keys < np.partition(self._keys, MOST_KEPT)[MOST_KEPT]
            self.documents = list(compress(self.documents, is_kept))
            self._keys = self._keys[is_kept]
