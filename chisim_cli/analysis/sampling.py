"""Drawing a dataset's sample of each class, and merging its classes afterwards.

Throughout, `labels` is a boolean array of documents × classes.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from chisim_cli.analysis.folds import run_randomness
from chisim_cli.base.arrays import Labels, Rows, alphabetical, label_matrix
from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.files.documents.dataset import FileDataset
from chisim_cli.files.documents.document import Document, text_key

_ATTEMPTS = 200  # how many draws `sample_overlapping` tries before it gives up


def sampled_and_merged(
    documents: list[Document], dataset: FileDataset, seed: int
) -> list[Document]:
    """Return the sample that an experiment's first run would draw, with its classes merged."""
    if not (dataset.per_class or dataset.fraction or dataset.merge):
        return documents
    # An experiment sorts its documents in this way before it draws, so the same rows come out.
    order = np.argsort([text_key(document) for document in documents], kind="stable")
    classes = alphabetical(label for document in documents for label in document.labels)
    labels = label_matrix([document.labels for document in documents], classes)
    _, rng = run_randomness(seed, repeat=0)
    rows = np.sort(order[sample_rows(dataset, classes, labels[order], rng)])
    classes, labels = merged_classes(dataset, classes, labels)
    return [
        replace(documents[row], labels=frozenset(classes[i] for i in np.flatnonzero(labels[row])))
        for row in rows
    ]


def sample_rows(dataset: FileDataset, classes: list[str], labels: Labels, rng: Generator) -> Rows:
    """Draw the rows that the dataset's keys `per_class`, `fraction` and `documents` ask for.

    If the dataset has a seed of its own, `rng` is not used, and every run gets the same sample.
    """
    if dataset.seed is not None:
        rng = np.random.default_rng(dataset.seed)
    available = labels.sum(axis=0)
    if dataset.fraction:
        sizes = np.round(available * dataset.fraction).clip(1).astype(int).tolist()
        return sample_classes(labels, sizes, rng)
    if not dataset.per_class:
        return np.arange(len(labels))
    if available.min() < dataset.per_class:
        raise ChisimError(
            f"dataset.per_class is {dataset.per_class}, but the class"
            f" '{classes[available.argmin()]}' has {available.min()} distinct documents"
        )
    if dataset.documents:
        return sample_overlapping(labels, dataset.per_class, dataset.documents, rng)
    return sample_classes(labels, [dataset.per_class] * len(available), rng)


def sample_classes(labels: Labels, sizes: list[int], rng: Generator) -> Rows:
    """Draw `sizes[i]` documents of class i, and return their rows.

    A document with several labels may be drawn for any of them, and is returned once.
    """
    drawn = [
        rng.permutation(np.flatnonzero(members))[:size]
        for members, size in zip(labels.T, sizes, strict=True)
    ]
    return np.unique(np.concatenate(drawn))


def sample_overlapping(labels: Labels, per_class: int, n_documents: int, rng: Generator) -> Rows:
    """Return the rows of exactly `n_documents`, of which exactly `per_class` are in every class.

    Such a sample has more labels than documents. Documents with several labels are drawn until
    they account for that surplus, and documents with one label fill the room that is left.
    """
    n_labels = labels.sum(axis=1)
    single = labels & (n_labels == 1)[:, None]
    for _ in range(_ATTEMPTS):
        room = np.full(labels.shape[1], per_class)
        surplus = room.sum() - n_documents
        chosen = []
        for row in rng.permutation(np.flatnonzero(n_labels > 1)):
            if n_labels[row] - 1 <= surplus and room[labels[row]].all():
                chosen.append(row)
                room -= labels[row]
                surplus -= n_labels[row] - 1
        if surplus == 0 and (room <= single.sum(axis=0)).all():
            return np.union1d(np.array(chosen, np.intp), sample_classes(single, list(room), rng))
    raise ChisimError(
        f"found no sample of {n_documents} documents with exactly {per_class} in each class: "
        "change dataset.documents or dataset.per_class"
    )


def merged_classes(
    dataset: FileDataset, classes: list[str], labels: Labels
) -> tuple[list[str], Labels]:
    """Return the classes and labels after joining the classes that `dataset.merge` lists.

    Samples are drawn by the original classes, so merging never changes which documents are drawn.
    """
    # `*` stands for all the classes that are not listed.
    of_unlisted = [merged for merged, members in dataset.merge.items() if "*" in members]
    target = {name: of_unlisted[0] if of_unlisted else name for name in classes}
    for merged, members in dataset.merge.items():
        for name in (name for name in members if name != "*"):
            if name not in target:
                raise ChisimError(f"dataset.merge: no class '{name}'; {nearest_name(name, target)}")
            target[name] = merged
    remaining = alphabetical(target.values())
    targets = np.array(list(target.values()))
    return remaining, np.column_stack([labels[:, targets == x].any(axis=1) for x in remaining])
