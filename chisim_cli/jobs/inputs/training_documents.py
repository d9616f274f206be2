"""Which of a file's documents a method learns from, as the `dataset` keys ask."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from chisim_cli.analysis.folds import run_randomness
from chisim_cli.arrays import Array
from chisim_cli.errors import listed
from chisim_cli.experiments.config.schema import Dataset
from chisim_cli.experiments.protocols.choosing import left_out_notes, of_classes, of_part
from chisim_cli.experiments.protocols.splits import merged_classes, sample_rows
from chisim_cli.files.documents.document import Document, text_key
from chisim_cli.files.documents.labels import has_several_labels
from chisim_cli.label_matrices import alphabetical, label_matrix
from chisim_cli.strings import excerpt

_MOST_NAMED = 10  # texts with different labels


def as_given(
    documents: list[Document], dataset: Dataset, multilabel: bool | None
) -> tuple[list[Document], bool, list[str]]:
    """The labelled documents with their repeats, whether they have several labels, and notes.

    If `multilabel` is None, the documents decide it.
    """
    documents = of_classes(of_part(documents, dataset), dataset)
    notes = []
    if multilabel is None:
        multilabel = has_several_labels(documents)
        if multilabel:
            may_be_empty = any(document.fits_no_label for document in documents)
            how_many = "several labels or none" if may_be_empty else "several labels"
            notes.append(f"some documents have {how_many}, so new ones may too")
    if multilabel:
        return documents, True, notes
    kept = [document for document in documents if len(document.labels) == 1]
    return kept, False, left_out_notes(documents)


def sampled_and_merged(documents: list[Document], dataset: Dataset, seed: int) -> list[Document]:
    """The sample that an experiment's first run draws, with its classes merged."""
    if not (dataset.per_class or dataset.fraction or dataset.merge):
        return documents
    order = np.argsort([text_key(document) for document in documents], kind="stable")  # a pool's
    classes = alphabetical(label for document in documents for label in document.labels)
    labels = label_matrix([document.labels for document in documents], classes)
    _, rng = run_randomness(seed, repeat=0)
    rows = np.sort(order[sample_rows(dataset, classes, labels[order], rng)])
    classes, labels = merged_classes(dataset, classes, labels)
    return [
        replace(documents[row], labels=frozenset(classes[i] for i in np.flatnonzero(labels[row])))
        for row in rows
    ]


def conflict_notes(documents: list[Document], text_numbers: Array) -> list[str]:
    """A line for each text that has different labels. Equal texts have equal `text_numbers`."""
    copies = defaultdict(list)
    for number, document in zip(text_numbers.tolist(), documents, strict=True):
        copies[number].append(document)
    disputed = [same for same in copies.values() if len({copy.labels for copy in same}) > 1]
    disputed.sort(key=len, reverse=True)
    notes = [f"equal texts with different labels: {_describe(x)}" for x in disputed[:_MOST_NAMED]]
    if len(disputed) > _MOST_NAMED:
        notes.append(f"{len(disputed) - _MOST_NAMED:,} more texts have different labels")
    return notes


def _describe(copies: list[Document]) -> str:
    """Such as: 3, 7 (sport), 12 (politics): 'The minister opened the match'."""
    names_by_label = defaultdict(list)
    for document in copies:
        names_by_label[";".join(sorted(document.labels))].append(document.name)
    sides = [f"{listed(names, 3)} ({label})" for label, names in names_by_label.items()]
    return f"{', '.join(sides)}: {excerpt(copies[0].text, 50)!r}"
