"""Read a user's documents, and prepare them for the classifier to learn from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from chisim_cli.analysis.sampling import sampled_and_merged
from chisim_cli.base.arrays import Array, Labels, label_matrix
from chisim_cli.base.errors import listed
from chisim_cli.base.strings import excerpt
from chisim_cli.classifier.examples import NO_LABEL
from chisim_cli.features.archive import Archive
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.files.documents.dataset import (
    FileDataset,
    group_numbers,
    left_out_notes,
    of_classes,
    of_part,
    read_files,
    require_classes,
)
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.draws import SampleRecord
from chisim_cli.files.documents.labels import has_several_labels, spelled_as
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.reading import print_notes, read_texts
from chisim_cli.jobs.settings import Settings

_MOST_NAMED = 10  # texts with conflicting labels that get a note of their own


@dataclass(frozen=True, kw_only=True)
class TrainingSet:
    documents: list[Document]  # the labelled ones
    test_documents: list[Document]  # of a split that was named; nothing is learned from them
    texts: Archive  # of `documents`, and then the unlabelled ones
    classes: list[str]
    labels: Labels
    multilabel: bool
    groups: Array | None  # by `dataset.group_column`
    layout: Layout  # of the file
    sample: SampleRecord  # how the file's random sample was drawn

    @property
    def labelled_texts(self) -> Archive:
        return self.texts[: len(self.documents)]

    @property
    def drawn(self) -> Array:
        return np.array([document.drawn for document in self.documents], object)

    def fit_arguments(self) -> dict[str, Any]:
        """Return the keyword arguments for `TextClassifier.fit`."""
        lists = [sorted(document.labels) or NO_LABEL for document in self.documents]
        return {
            "X": self.labelled_texts,
            "y": lists if self.multilabel else [label for [label] in lists],
            "unlabelled": self.texts[len(self.documents) :],
            "groups": self.groups,
            "drawn": self.drawn,
        }


def read_training_set(
    source: Source, settings: Settings, unlabelled: Sequence[Source], random_sample: bool = False
) -> TrainingSet:
    """Read the labelled `source` and the `unlabelled` files, and print notes on them."""
    dataset = settings.dataset
    found, notes, layout, sample = read_files(
        source, dataset, labels_optional=bool(settings.classes), random_sample=random_sample
    )
    if settings.classes:
        found = spelled_as(found, settings.classes)
    labelled, multilabel, more_notes = labelled_documents(found, dataset, settings.task)
    labelled = sampled_and_merged(labelled, dataset, settings.seed)
    print_notes(source, notes + more_notes)

    classes = sorted({label for document in labelled for label in document.labels})
    if settings.classes:
        descriptions_of(classes, settings.classes)
        classes = sorted(settings.classes)
    require_classes(classes, dataset.source)

    documents = [document for document in labelled if not dataset.holds_out(document)]
    strings = [document.text for document in documents]
    strings += [x.text for x in found if not x.is_labelled and not dataset.holds_out(x)]
    for other in unlabelled:
        strings += read_texts(other, dataset.columns(labelled=False))
    labels = label_matrix([document.labels for document in documents], classes)
    texts = Archive(strings).for_learning(settings.keep_boilerplate, labels)
    print_notes(source, texts.distinct.passages.notes())
    if not multilabel:
        print_notes(source, conflict_notes(documents, texts.whole.rows[: len(documents)]))
    return TrainingSet(
        documents=documents,
        test_documents=[document for document in labelled if dataset.holds_out(document)],
        texts=texts,
        classes=classes,
        labels=labels,
        multilabel=multilabel,
        groups=group_numbers(documents) if dataset.group_column else None,
        layout=layout,
        sample=sample,
    )


def labelled_documents(
    documents: list[Document], dataset: FileDataset, task: str | None
) -> tuple[list[Document], bool, list[str]]:
    """Return the documents to learn from, whether the task is multilabel, and notes.

    Repeated texts are kept. The notes say what was left out.
    """
    if dataset.split_column:
        documents = [document for document in documents if document.part != "unused"]
    documents = of_classes(of_part(documents, dataset), dataset)
    notes = []
    multilabel = task == "multilabel" and not dataset.single_label
    if task is None and not dataset.single_label:
        multilabel = has_several_labels(documents)
        if multilabel:
            may_be_empty = any(document.fits_no_label for document in documents)
            how_many = "several labels or none" if may_be_empty else "several labels"
            notes.append(f"some documents have {how_many}, so new ones may too")
    if multilabel:
        return documents, True, notes
    kept = [document for document in documents if len(document.labels) == 1]
    return kept, False, left_out_notes(documents)


def conflict_notes(documents: list[Document], text_numbers: Array) -> list[str]:
    """Return a note for each text whose copies have different labels.

    Copies are the documents with equal `text_numbers`.
    """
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
    """Describe a conflict, as in: 3, 7 (sport), 12 (politics): 'The minister opened the match'."""
    names_by_label = defaultdict(list)
    for document in copies:
        names_by_label[";".join(sorted(document.labels))].append(document.name)
    sides = [f"{listed(names, 3)} ({label})" for label, names in names_by_label.items()]
    return f"{', '.join(sides)}: {excerpt(copies[0].text, 50)!r}"
