"""Stratified samples. `labels` is documents × classes, bool; results are row numbers."""

import numpy as np

from chisim_cli.arrays import Labels, Rows
from chisim_cli.errors import ChisimError

_ATTEMPTS = 200


def sample_classes(labels: Labels, sizes: list[int], rng: np.random.Generator) -> Rows:
    """So many documents of each class. One with several labels may be drawn for any of them."""
    drawn = [
        rng.permutation(np.flatnonzero(members))[:size]
        for members, size in zip(labels.T, sizes, strict=True)
    ]
    return np.unique(np.concatenate(drawn))


def sample_overlapping(
    labels: Labels, per_class: int, n_documents: int, rng: np.random.Generator
) -> Rows:
    """Exactly `n_documents`, and exactly `per_class` in every class.

    Documents with several labels are drawn until they account for the difference, and
    documents with one label fill the rest.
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
