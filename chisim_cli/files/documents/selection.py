"""Which of a source's documents a dataset has."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chisim_cli.arrays import Array
from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.files.documents.dataset import FileDataset
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile, read_labelled
from chisim_cli.files.documents.draws import SampleRecord
from chisim_cli.files.documents.labels import merge_spellings
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.readers.frames import Source

CLASS_LIMIT = 10_000
_MANY_CLASSES = 100


class Found(NamedTuple):
    documents: list[Document]  # with or without labels
    notes: list[str]
    layout: Layout  # of the file at `path`
    sample: SampleRecord  # likewise


def read_files(
    source: Source, dataset: FileDataset, labels_optional: bool = False, random_sample: bool = False
) -> Found:
    """The documents of the source, and of the dataset's `test_path`."""
    columns = replace(
        dataset.columns(), labels_optional=labels_optional, random_sample=random_sample
    )
    file = DocumentFile(source, columns)
    documents, notes = read_labelled(file)
    if dataset.test_path:
        test_path = Path(dataset.test_path)
        test, more = read_labelled(DocumentFile(test_path, dataset.columns()))
        documents, merges = merge_spellings(documents + [replace(d, part="test") for d in test])
        notes += [f"{test_path.name}: {note}" for note in more] + merges
    return Found(documents, notes, file.layout, file.sample)


def of_part(documents: list[Document], dataset: FileDataset) -> list[Document]:
    """Those of `dataset.part`, or all."""
    found = [document for document in documents if dataset.part in (None, document.part)]
    if not found:
        raise ChisimError(f"{dataset.source} has no {dataset.part} part")
    return found


def of_classes(documents: list[Document], dataset: FileDataset) -> list[Document]:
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


def require_classes(classes: list[str], source: str) -> None:
    if len(classes) < 2:
        raise ChisimError(
            f"{source}: only one class, '{''.join(classes)}'; classifying needs two or more"
        )


def group_numbers(documents: list[Document]) -> Array:
    """Equal for documents of one group. A document without a group is one of its own."""
    names = [document.group or f"\0{row}" for row, document in enumerate(documents)]
    _, numbers = np.unique(names, return_inverse=True)
    return numbers
