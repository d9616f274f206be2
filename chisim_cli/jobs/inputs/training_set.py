"""A user's documents, ready for the classifier to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from chisim_cli.analysis.sampling import sampled_and_merged
from chisim_cli.arrays import Array, Labels
from chisim_cli.classifier.estimator import TextClassifier
from chisim_cli.classifier.examples import NO_LABEL
from chisim_cli.features.archive import Archive
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.draws import SampleRecord
from chisim_cli.files.documents.labels import spelled_as
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.documents.selection import group_numbers, read_files, require_classes
from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.answers.rows import read_texts, tell
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.settings import CLASSIFIER, Settings, require_own_method, settings_of
from chisim_cli.jobs.inputs.training_documents import conflict_notes, labelled_documents
from chisim_cli.label_matrices import label_matrix


def classifier_settings(source: Source, options: Options) -> Settings:
    require_own_method(options, CLASSIFIER, "has no calibrated model that can be saved")
    return settings_of(source, options, CLASSIFIER, TextClassifier)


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
    sample: SampleRecord  # likewise

    @property
    def labelled_texts(self) -> Archive:
        return self.texts[: len(self.documents)]

    @property
    def drawn(self) -> Array:
        return np.array([document.drawn for document in self.documents], object)

    def fit_arguments(self) -> dict[str, Any]:
        """As `TextClassifier.fit` takes them."""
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
    dataset = settings.dataset
    found, notes, layout, sample = read_files(
        source, dataset, labels_optional=bool(settings.classes), random_sample=random_sample
    )
    if settings.classes:
        found = spelled_as(found, settings.classes)
    labelled, multilabel, more_notes = labelled_documents(found, dataset, settings.task)
    labelled = sampled_and_merged(labelled, dataset, settings.seed)
    tell(source, notes + more_notes)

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
    texts = Archive(strings)
    if not multilabel:
        tell(source, conflict_notes(documents, texts.rows[: len(documents)]))
    return TrainingSet(
        documents=documents,
        test_documents=[document for document in labelled if dataset.holds_out(document)],
        texts=texts,
        classes=classes,
        labels=label_matrix([document.labels for document in documents], classes),
        multilabel=multilabel,
        groups=group_numbers(documents) if dataset.group_column else None,
        layout=layout,
        sample=sample,
    )
