"""Which of a file's documents a method learns from, as the `dataset` keys ask."""

from collections import defaultdict

from chisim_cli.arrays import Array
from chisim_cli.errors import listed
from chisim_cli.files.documents.dataset import FileDataset
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.labels import has_several_labels
from chisim_cli.files.documents.selection import left_out_notes, of_classes, of_part
from chisim_cli.strings import excerpt

_MOST_NAMED = 10  # texts with different labels


def labelled_documents(
    documents: list[Document], dataset: FileDataset, task: str | None
) -> tuple[list[Document], bool, list[str]]:
    """With their repeats; whether they have several labels; and notes on what was left out."""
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
