"""The labelled texts to learn from, out of texts and labels in any form that users have."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from chisim_cli.arrays import Labels, Rows, dense, offsets_of
from chisim_cli.label_matrices import label_matrix, one_hot
from chisim_cli.models.reading.archive import Archive
from chisim_cli.models.reading.distinct_texts import DistinctTexts
from chisim_cli.text.words import as_texts


@dataclass(frozen=True, eq=False, kw_only=True)
class Examples:
    archive: DistinctTexts
    rows: Rows  # of the archive's labelled texts, sorted
    labels: Labels  # those texts × classes
    classes: list[Any]
    multilabel: bool  # whether a document may have several labels
    labels_as_matrix: bool  # whether they were given as documents × classes
    unlabelled_share: float  # of the texts given

    @property
    def texts(self) -> list[str]:
        return [self.archive.texts[row] for row in self.rows]


def read_examples(X: Any, y: Any, unlabelled: Any) -> Examples:
    """A repeated text counts once, with its commonest label or, if multilabel, all its labels."""
    given = GivenLabels.of(y)
    texts = X if isinstance(X, Archive) else as_texts(X)
    if len(texts) != len(given.matrix):
        raise ValueError(f"there are {len(texts)} texts but {len(given.matrix)} labels")
    if len(given.classes) < 2:
        raise ValueError(f"y has {len(given.classes)} class, and classifying needs two or more")
    archive = Archive.of(texts) if unlabelled is None else Archive.of(texts, unlabelled)
    if not archive.distinct.words.ids.size:
        raise ValueError("the texts have no words")

    documents, columns = given.matrix.nonzero()
    rows, positions = np.unique(archive.rows[documents], return_inverse=True)
    votes = np.zeros((len(rows), len(given.classes)), np.int32)
    np.add.at(votes, (positions, columns), 1)
    return Examples(
        archive=archive.distinct,
        rows=rows,
        labels=votes > 0 if given.multilabel else one_hot(votes.argmax(axis=1), votes.shape[1]),
        classes=given.classes,
        multilabel=given.multilabel,
        labels_as_matrix=given.as_matrix,
        unlabelled_share=1 - len(rows) / len(np.unique(archive.rows)),
    )


@dataclass(frozen=True, eq=False)
class GivenLabels:
    classes: list[Any]
    matrix: Labels
    multilabel: bool
    as_matrix: bool

    @classmethod
    def of(cls, y: Any) -> "GivenLabels":
        """From a label or a list of labels for each text, or from documents × classes."""
        if getattr(y, "ndim", 1) == 2:
            y = dense(y)
            if y.shape[1] > 1 and y.dtype.kind in "biuf":
                return cls(list(range(y.shape[1])), y > 0, multilabel=True, as_matrix=True)
            if y.shape[1] == 1:
                y = y[:, 0]
        cells = list(y)
        lists = [_labels_in(cell) for cell in cells]
        found, codes = np.unique([label for own in lists for label in own], return_inverse=True)
        # NumPy has given all labels one type, so they are known by their positions from here on.
        ends = offsets_of(np.array([len(own) for own in lists], int)).tolist()
        positions = [codes[start:end] for start, end in pairwise(ends)]
        is_dated = found.dtype.kind in "mM"  # `tolist` would turn these into numbers
        return cls(
            list(found) if is_dated else found.tolist(),
            label_matrix(positions, range(len(found))),
            multilabel=any(map(_is_list, cells)),
            as_matrix=False,
        )


def _is_list(cell: Any) -> bool:
    return isinstance(cell, Collection) and not isinstance(cell, str | bytes)


def _labels_in(cell: Any) -> list[Any]:
    return [label for label in (cell if _is_list(cell) else [cell]) if _is_label(label)]


def _is_label(value: Any) -> bool:
    if isinstance(value, str):
        return value != ""
    return value is not None and str(value) not in ("nan", "<NA>", "NaT")
