"""Which of a source's documents an experiment has."""

from dataclasses import replace

from chisim_cli.errors import ChisimError
from chisim_cli.experiments.config.schema import Dataset
from chisim_cli.experiments.corpora.archives import keep_headers
from chisim_cli.files.documents.document import Document, distinct, text_key
from chisim_cli.files.documents.selection import left_out_notes, of_classes, of_part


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
