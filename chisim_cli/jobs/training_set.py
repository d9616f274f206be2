"""Read a user's documents, and prepare them for the classifier to learn from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from chisim_cli.analysis.sampling import sampled_and_merged
from chisim_cli.base.arrays import Array, Labels, label_matrix
from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.strings import excerpt
from chisim_cli.classifier.examples import NO_LABEL
from chisim_cli.features.archive import Archive
from chisim_cli.features.class_names import THE_REST, texts_of_classes
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.files.documents.dataset import (
    CLASS_LIMIT,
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
from chisim_cli.files.documents.guesses import (
    classes_of_guesses,
    confidences_of,
    has_several_guesses,
    with_matched_guesses,
)
from chisim_cli.files.documents.labels import has_several_labels, spelled_as
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.reading import print_notes, read_documents
from chisim_cli.jobs.settings import Settings

_MOST_NAMED = 10  # texts with conflicting labels that get a note of their own


@dataclass(frozen=True, kw_only=True)
class TrainingSet:
    documents: list[Document]  # the labelled ones
    test_documents: list[Document]  # of a split that was named; nothing is learned from them
    unlabelled: list[Document]
    texts: Archive  # of `documents`, and then of `unlabelled`
    classes: list[str]
    labels: Labels
    multilabel: bool
    groups: Array | None  # by `dataset.group_column`
    layout: Layout  # of the file
    sample: SampleRecord  # how the file's random sample was drawn
    guess_column: str | None  # its name, if the documents came with guesses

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
            **(self.guesses(self.documents + self.unlabelled) if self.guess_column else {}),
        }

    def guesses(self, documents: list[Document]) -> dict[str, Any]:
        """Return the keyword arguments that give `fit` the guesses of those documents."""
        lists = [sorted(document.guess) for document in documents]
        return {
            "guesses": lists if self.multilabel else [next(iter(own), None) for own in lists],
            "guess_confidence": confidences_of(documents),
        }


def read_training_set(
    source: Source, settings: Settings, unlabelled: Sequence[Source], random_sample: bool = False
) -> TrainingSet:
    """Read the labelled `source` and the `unlabelled` files, and print notes on them."""
    dataset = settings.dataset
    found, notes, layout, sample = read_files(
        source,
        dataset,
        labels_optional=bool(settings.classes or dataset.guess_column),
        random_sample=random_sample,
        guesses_optional=bool(unlabelled),
    )
    if settings.classes:
        found = spelled_as(found, settings.classes)
    labelled, multilabel, more_notes = labelled_documents(found, dataset, settings.task)
    labelled = sampled_and_merged(labelled, dataset, settings.seed)
    print_notes(source, notes + more_notes)

    others = [x for x in found if not x.is_labelled and not dataset.holds_out(x)]
    for other in unlabelled:
        others += read_documents(other, dataset.columns(labelled=False))

    classes = sorted({label for document in labelled for label in document.labels})
    if settings.classes:
        descriptions_of(classes, settings.classes)
        print_notes(source, rest_notes(settings.classes, labelled=classes))
        classes = sorted(settings.classes)
    if dataset.guess_column:
        if not labelled and settings.task is None:
            multilabel = has_several_guesses(others, dataset.label_separator)
        classes = classes or _guessed_classes(source, others, dataset)
        labelled, others = _with_guesses(source, labelled, others, classes, multilabel, dataset)
    require_classes(classes, dataset.source)

    documents = [document for document in labelled if not dataset.holds_out(document)]
    strings = [document.text for document in documents + others]
    labels = label_matrix([document.labels for document in documents], classes)
    texts = Archive(strings).for_learning(settings.keep_boilerplate, labels)
    print_notes(source, texts.distinct.passages.notes())
    if not multilabel:
        print_notes(source, conflict_notes(documents, texts.whole.rows[: len(documents)]))
    return TrainingSet(
        documents=documents,
        test_documents=[document for document in labelled if dataset.holds_out(document)],
        unlabelled=others,
        texts=texts,
        classes=classes,
        labels=labels,
        multilabel=multilabel,
        groups=group_numbers(documents) if dataset.group_column else None,
        layout=layout,
        sample=sample,
        guess_column=dataset.guess_column if layout.guess is None else layout.header[layout.guess],
    )


def rest_notes(descriptions: dict[str, str], labelled: list[str]) -> list[str]:
    """Say which classes take the rest. Refuse two that no label could tell apart."""
    rest = [name for name, text in texts_of_classes(descriptions).items() if text == THE_REST]
    without_labels = [name for name in rest if name not in labelled]
    if len(without_labels) > 1:
        raise ChisimError(
            f"the classes {listed(map(repr, without_labels))} each take what fits no other class,"
            " and have no labels, so nothing tells them apart. Keep one of them, label some of"
            " their documents, or name them after their subjects"
        )
    return [f"the class '{name}' takes the rest: what fits no other class" for name in rest]


def _guessed_classes(source: Source, documents: list[Document], dataset: FileDataset) -> list[str]:
    """Return the classes that the guesses make, where nothing else names any."""
    classes = classes_of_guesses(documents, dataset.label_separator)
    if not 2 <= len(classes) <= CLASS_LIMIT:
        raise ChisimError(
            f"{source}: no document has a label, and the guesses in {dataset.guess_column} make"
            f" {len(classes):,} class(es). Is that the right column? If so, give --classes FILE"
        )
    names = listed(map(repr, classes), 10)
    print_notes(source, [f"the guesses make the classes {names}. --classes FILE names others"])
    return classes


def _with_guesses(
    source: Source,
    labelled: list[Document],
    unlabelled: list[Document],
    classes: list[str],
    multilabel: bool,
    dataset: FileDataset,
) -> tuple[list[Document], list[Document]]:
    """Return both lists with their guesses matched to the classes.

    A labelled document without a guess takes that of an unlabelled copy.
    """
    documents = labelled + unlabelled
    if not any(document.guess for document in documents):
        raise ChisimError(f"{source}: no file has any guess in a column {dataset.guess_column}")
    if len(classes) < 2:
        raise ChisimError(
            f"{source}: the labels have only the class '{classes[0]}', and a guess makes no new"
            " one. Label documents of the others too, or name them with --classes FILE"
        )
    matched, notes = with_matched_guesses(
        documents, classes, multilabel=multilabel, separator=dataset.label_separator, source=source
    )
    if dataset.guess_confidence and np.isnan(confidences_of(matched)).all():
        notes.append(f"Warning: the column {dataset.guess_confidence} holds no confidence")
    print_notes(source, notes)
    labelled, unlabelled = matched[: len(labelled)], matched[len(labelled) :]
    of_text = {document.text: document.guess for document in unlabelled if document.guess}
    labelled = [replace(x, guess=x.guess or of_text.get(x.text, x.guess)) for x in labelled]
    return labelled, unlabelled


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
