"""Which of a source's documents a dataset has."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiments.config.schema import Dataset
from chisim_cli.experiments.corpora.archives import keep_headers
from chisim_cli.files.documents.document import Document, distinct, text_key
from chisim_cli.files.documents.document_file import DocumentFile, read_labelled
from chisim_cli.files.documents.labels import merge_spellings
from chisim_cli.files.documents.layout import Layout

CLASS_LIMIT = 10_000
_MANY_CLASSES = 100


class Found(NamedTuple):
    documents: list[Document]  # with or without labels
    notes: list[str]
    layout: Layout  # of the file at `path`


def read_files(dataset: Dataset, labels_optional: bool = False) -> Found:
    """The documents of a dataset's `path` and `test_path`."""
    columns = replace(dataset.columns(), labels_optional=labels_optional)
    file = DocumentFile(Path(dataset.source), columns)
    documents, notes = read_labelled(file)
    if dataset.test_path:
        test_path = Path(dataset.test_path)
        test, more = read_labelled(DocumentFile(test_path, dataset.columns()))
        documents, merges = merge_spellings(documents + [replace(d, part="test") for d in test])
        notes += [f"{test_path.name}: {note}" for note in more] + merges
    return Found(documents, notes, file.layout)


def of_part(documents: list[Document], dataset: Dataset) -> list[Document]:
    """Those of `dataset.part`, or all."""
    found = [document for document in documents if dataset.part in (None, document.part)]
    if not found:
        raise ChisimError(f"{dataset.source} has no {dataset.part} part")
    return found


def of_classes(documents: list[Document], dataset: Dataset) -> list[Document]:
    """The documents that have one of the dataset's classes, stripped of any other label."""
    known = sorted({label for document in documents for label in document.labels})
    wanted = frozenset(dataset.classes or known)
    if unknown := sorted(wanted.difference(known)):
        lines = [f"{dataset.source} has no class '{x}'; {nearest_name(x, known)}" for x in unknown]
        raise ChisimError("\n".join(lines))
    require_few_classes(len(wanted), documents, dataset.source)
    return [
        document
        if document.labels <= wanted
        else replace(document, labels=document.labels & wanted)
        for document in documents
        if document.fits_no_label or not wanted.isdisjoint(document.labels)
    ]


def require_few_classes(n_classes: int, documents: list[Document], source: str) -> None:
    """Nearly as many labels as documents usually means that an id column was taken for them."""
    n_labelled = sum(document.is_labelled for document in documents)
    if n_classes > min(max(_MANY_CLASSES, n_labelled / 2), CLASS_LIMIT):
        limit = f", over the limit of {CLASS_LIMIT:,}" if n_classes > CLASS_LIMIT else ""
        raise ChisimError(
            f"{source}: {n_classes:,} labels for {n_labelled:,} documents{limit}."
            " Is that the right label column?"
        )


def choose_documents(
    documents: list[Document], dataset: Dataset, single_label: bool
) -> tuple[list[Document], list[str]]:
    """The documents of the dataset's classes, and notes on what was merged or left out."""
    documents = of_classes(of_part(documents, dataset), dataset)
    wanted = {label for document in documents for label in document.labels}
    is_mail = (dataset.corpus or "").startswith("20ng")
    if is_mail and "all" not in map(str.lower, dataset.headers):
        documents = [replace(d, text=keep_headers(d.text, dataset.headers)) for d in documents]
    if dataset.keep_repeats:
        unique, notes = _with_repeats(documents)
    else:
        unique = distinct(documents)
        repeated = len(documents) - len(unique)
        notes = [f"merged {repeated:,} repeated text(s)"] if repeated else []
    kept = [d for d in unique if len(d.labels) == 1] if single_label else unique
    if single_label:
        notes += left_out_notes(unique)
    if lost := sorted(wanted.difference(label for d in kept for label in d.labels)):
        if dataset.classes or not kept:
            raise ChisimError(
                f"{dataset.source}: every document of '{lost[0]}' has several labels;"
                " to keep such documents, give --set task=multilabel"
            )
        notes.append(f"no document is left in {len(lost)} class(es), such as '{lost[0]}'")
    return kept, notes


def left_out_notes(documents: list[Document]) -> list[str]:
    """On those that have not just one label."""
    counts = {
        "with several labels": sum(len(document.labels) > 1 for document in documents),
        "to which no label applies": sum(not document.labels for document in documents),
    }
    return [
        f"left out {count:,} {which}, which `task: multilabel` would keep"
        for which, count in counts.items()
        if count
    ]


def _with_repeats(documents: list[Document]) -> tuple[list[Document], list[str]]:
    """A given split as it is, in a fixed order; and notes on what its two sides share."""
    keyed = [(text_key(document), document) for document in documents]
    keyed.sort(key=lambda pair: (pair[0], pair[1].part, sorted(pair[1].labels)))
    train = [(key, document.group) for key, document in keyed if document.part == "train"]
    test = [(key, document.group) for key, document in keyed if document.part == "test"]
    train_texts = {key for key, _ in train}
    train_groups = {group for _, group in train if group}
    shared = {
        "text": sum(key in train_texts for key, _ in test),
        "group": sum(group in train_groups for _, group in test),
    }
    notes = [
        f"{count:,} test document(s) share their {what} with the training part"
        for what, count in shared.items()
        if count
    ]
    return [document for _, document in keyed], notes
