"""A config's `dataset` section for users' files: how to read them, and which documents to take."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from chisim_cli.base.arrays import Array
from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.parameters import Count, Natural, PositiveShare, Section, one_of
from chisim_cli.files.documents.columns import Columns, quote_of, separator_of
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile, read_labelled
from chisim_cli.files.documents.draws import SampleRecord
from chisim_cli.files.documents.labels import merge_spellings
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.documents.several_files import counted_once
from chisim_cli.files.readers.frames import Files, Source
from chisim_cli.files.readers.joined import FILE_COLUMN

# The keys of a dataset that say how to read its files, not which documents to take.
READING_KEYS = (
    "text_column",
    "label_column",
    "label_separator",
    "no_header",
    "separator",
    "quote",
    "encoding",
    "sheet",
)

CLASS_LIMIT = 10_000
_MANY_CLASSES = 100  # up to here, the classes may be as many as the documents


def _names(value: Any) -> Any:
    """Return one column as a string, and several as a list. A number becomes a string too."""
    given = value if isinstance(value, list | tuple) else [value]
    names = [str(name) for name in given if name is not None]
    return names if len(names) > 1 else next(iter(names), None)


_Names = Annotated[str | list[str] | None, BeforeValidator(_names)]

# A key that is left out of a result's record unless it is set, so that older records stay equal.
_LaterName = Annotated[str | None, BeforeValidator(_names), Field(exclude_if=lambda x: x is None)]


class FileDataset(Section):
    """The keys of the section. Those in READING_KEYS are also options of the commands."""

    path: str | None = None
    classes: Annotated[list[str], Field(min_length=1)] | None = None
    merge: dict[str, list[str]] = Field(default_factory=dict)
    per_class: Count | None = None
    fraction: PositiveShare | None = None
    documents: Count | None = None
    seed: Natural | None = None
    single_label: bool = False
    text_column: _Names = None
    label_column: _Names = None
    label_separator: Annotated[str, Field(min_length=1)] | None = None
    no_header: bool = False
    separator: Annotated[str, AfterValidator(separator_of)] | None = None
    quote: Annotated[str, AfterValidator(quote_of)] | None = None
    encoding: str | None = None
    sheet: _LaterName = None
    guess_column: _LaterName = None
    guess_confidence: _LaterName = None
    test_path: str | None = None
    split_column: str | None = None
    group_column: str | None = None
    part: Annotated[str, one_of("train", "test")] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.per_class and self.fraction:
            raise ValueError("give `per_class` or `fraction`, not both")
        if self.documents and not self.per_class:
            raise ValueError("`documents` needs `per_class`")
        if self.test_path and self.split_column:
            raise ValueError("give `test_path` or `split_column`, not both")
        if self.guess_confidence and not self.guess_column:
            raise ValueError("--guess-confidence is that of the guesses: give --guess-column too")
        return self

    @property
    def source(self) -> str:
        return str(self.path)

    def holds_out(self, document: Document) -> bool:
        """Tell whether a document is kept out of training, to be tested on.

        That takes `test_path` or `split_column`. Without them, a job learns from both of the
        folders train/ and test/.
        """
        is_named = bool(self.test_path or self.split_column) and self.part is None
        return is_named and document.part == "test"

    def columns(self, labelled: bool = True) -> Columns:
        """Return the options for reading its files or, if not `labelled`, new texts like them."""
        return Columns(
            text_column=_as_tuple(self.text_column),
            label_column=_as_tuple(self.label_column),
            split_column=_as_tuple(self.split_column) if labelled else (),
            group_column=_as_tuple(self.group_column) if labelled else (),
            guess_column=_as_tuple(self.guess_column),
            guess_confidence=_as_tuple(self.guess_confidence),
            guesses_optional=not labelled,
            label_separator=self.label_separator,
            no_header=self.no_header,
            separator=self.separator,
            quote=self.quote,
            encoding=self.encoding,
            sheet=self.sheet,
            labelled=labelled,
        )


class Found(NamedTuple):
    """What `read_files` has read."""

    documents: list[Document]  # with or without labels
    notes: list[str]
    layout: Layout  # of the file at `path`
    sample: SampleRecord  # of the file at `path`


def read_files(
    source: Source,
    dataset: FileDataset,
    labels_optional: bool = False,
    random_sample: bool = False,
    guesses_optional: bool = False,
) -> Found:
    """Read the documents of the source, and those of the dataset's `test_path`."""
    columns = replace(
        dataset.columns(),
        labels_optional=labels_optional,
        random_sample=random_sample,
        guesses_optional=guesses_optional,
    )
    if isinstance(source, Files):
        file = DocumentFile(replace(source, marks_rows=True), columns)
        documents, notes, sample = _read_several(file)
    else:
        file = DocumentFile(source, columns)
        documents, notes = read_labelled(file)
        sample = file.sample
    if dataset.test_path:
        test_path = Path(dataset.test_path)
        test_columns = replace(dataset.columns(), guesses_optional=True)
        test, more = read_labelled(DocumentFile(test_path, test_columns))
        documents, merges = merge_spellings(documents + [replace(d, part="test") for d in test])
        notes += [f"{test_path.name}: {note}" for note in more] + merges
    return Found(documents, notes, file.layout, sample)


def _read_several(file: DocumentFile) -> tuple[list[Document], list[str], SampleRecord]:
    """Return the documents of joined files, the notes, and the record of their joint sample."""
    documents, notes = read_labelled(file)
    at = file.other_columns.index(FILE_COLUMN)
    by_file = [list(own) for _, own in groupby(documents, key=lambda x: x.others[at])]
    documents, more_notes = counted_once(by_file)
    sample = SampleRecord()
    for document in documents:
        sample.add(document)
    return documents, notes + more_notes, sample


def of_part(documents: list[Document], dataset: FileDataset) -> list[Document]:
    """Return the documents of `dataset.part`, or all if it names none."""
    found = [document for document in documents if dataset.part in (None, document.part)]
    if not found:
        raise ChisimError(f"{dataset.source} has no {dataset.part} part")
    return found


def of_classes(documents: list[Document], dataset: FileDataset) -> list[Document]:
    """Return the documents that have one of the dataset's classes, without any other label."""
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
    """Refuse nearly as many labels as documents, which usually means that they are ids."""
    n_labelled = sum(document.is_labelled for document in documents)
    if n_classes > min(max(_MANY_CLASSES, n_labelled / 2), CLASS_LIMIT):
        limit = f", over the limit of {CLASS_LIMIT:,}" if n_classes > CLASS_LIMIT else ""
        raise ChisimError(
            f"{source}: {n_classes:,} labels for {n_labelled:,} documents{limit}."
            " Is that the right label column?"
        )


def left_out_notes(documents: list[Document]) -> list[str]:
    """Return notes that count the documents with several labels or none, which are left out."""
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
    """Refuse fewer than two classes."""
    if len(classes) < 2:
        raise ChisimError(
            f"{source}: only one class, '{''.join(classes)}'; classifying needs two or more"
        )


def group_numbers(documents: list[Document]) -> Array:
    """Return the number of each document's group. One without a group gets a number of its own."""
    names = [document.group or f"\0{row}" for row, document in enumerate(documents)]
    _, numbers = np.unique(names, return_inverse=True)
    return numbers


def _as_tuple(names: str | list[str] | None) -> tuple[str, ...]:
    if isinstance(names, list):
        return tuple(names)
    return (names,) if names else ()
