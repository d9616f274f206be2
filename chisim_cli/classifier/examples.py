"""The labelled texts to learn from, out of texts and labels in any form that users have."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from chisim_cli.analysis.folds import joint_groups
from chisim_cli.base.arrays import (
    Array,
    Csr,
    Labels,
    Rows,
    dense,
    label_matrix,
    offsets_of,
    with_values,
)
from chisim_cli.base.strings import as_texts
from chisim_cli.features.archive import Archive, DistinctTexts
from chisim_cli.features.class_names import Classes, class_text, described
from chisim_cli.files.documents.draws import CHOSEN, RANDOM, draw_of


class _NoLabel(list[Any]):
    """Empty, but not the same as []."""


NO_LABEL = _NoLabel()  # in place of a text's labels: none applies, where [] means not known


@dataclass(frozen=True, eq=False, kw_only=True)
class Examples:
    archive: DistinctTexts
    rows: Rows  # of the archive's labelled texts, sorted
    example_of: Rows  # each given document's position among those, or −1 without a label
    unlabelled_rows: Rows  # of the other texts given
    labels: Labels  # labelled texts × classes
    votes: Csr  # the same: how often each label was given
    drawn: Array  # of each labelled text: RANDOM if any copy was, or else CHOSEN, or else empty
    groups: Array | None  # equal for texts that must be on one side of a fold
    classes: list[Any]
    class_texts: list[str]  # each one's name and description, if the classes were named
    multilabel: bool  # whether a document may have several labels
    labels_as_matrix: bool  # whether they were given as documents × classes

    @property
    def may_be_empty(self) -> bool:
        """Whether no label applies to some of the texts."""
        return not self.labels.any(axis=1).all()

    @property
    def unlabelled_share(self) -> float:
        return len(self.unlabelled_rows) / (len(self.rows) + len(self.unlabelled_rows))


def read_examples(
    X: Any, y: Any, *, unlabelled: Any, groups: Any, drawn: Any, named: Classes | None
) -> Examples:
    """A repeated text counts once, with all its labels.

    Where a document has one label, a repeated text keeps only those that it was given at least
    half as often as its commonest. If that leaves several, the SVMs learn not to choose.
    """
    texts = X if isinstance(X, Archive) else as_texts(X)
    if y is None and named is None:
        raise ValueError("give labels as y, or name the classes with `classes`")
    given = GivenLabels.of([None] * len(texts) if y is None else y)
    if len(texts) != len(given.matrix):
        raise ValueError(f"there are {len(texts)} texts but {len(given.matrix)} labels")
    descriptions = {} if named is None else described(named)
    if descriptions:
        given = given.among(list(descriptions))
    if len(given.classes) < 2:
        raise ValueError(f"y has {len(given.classes)} class, and classifying needs two or more")
    archive = Archive.of(texts) if unlabelled is None else Archive.of(texts, unlabelled)
    if not archive.distinct.words.ids.size:
        raise ValueError("the texts have no words")

    documents = np.flatnonzero(given.is_labelled)
    rows, positions = np.unique(archive.rows[documents], return_inverse=True)
    voters, columns = given.matrix.nonzero()
    voters = positions[np.searchsorted(documents, voters)]
    shape = len(rows), len(given.classes)
    votes = Csr((np.ones(len(columns), np.int32), (voters, columns)), shape)
    example_of = np.full(len(texts), -1)
    example_of[documents] = positions
    return Examples(
        example_of=example_of,
        archive=archive.distinct,
        rows=rows,
        unlabelled_rows=np.setdiff1d(archive.rows, rows),
        labels=(votes if given.multilabel else _main_votes(votes)).astype(bool).toarray(),
        votes=votes,
        drawn=_draws_of_texts(drawn, example_of, len(rows)),
        groups=None if groups is None else _groups_of_texts(groups, documents, positions),
        classes=given.classes,
        class_texts=[class_text(x, descriptions[x]) for x in given.classes if x in descriptions],
        multilabel=given.multilabel,
        labels_as_matrix=given.as_matrix,
    )


def _main_votes(votes: Csr) -> Csr:
    """Those that are at least half of their text's most."""
    most = np.maximum.reduceat(votes.data, votes.indptr[:-1])
    return with_values(votes, 2 * votes.data >= np.repeat(most, np.diff(votes.indptr)))


def _draws_of_texts(drawn: Any, example_of: Rows, n_examples: int) -> Array:
    of_texts = np.full(n_examples, "", object)
    if drawn is None:
        return of_texts
    of_documents = np.array([draw_of(cell) for cell in drawn], object)
    if len(of_documents) != len(example_of):
        raise ValueError(f"there are {len(example_of)} texts but {len(of_documents)} of `drawn`")
    for draw in (CHOSEN, RANDOM):
        of_texts[example_of[(of_documents == draw) & (example_of >= 0)]] = draw
    return of_texts


def _groups_of_texts(groups: Any, documents: Rows, texts: Rows) -> Array:
    """A group for each distinct text, where `documents[i]` is a copy of text number `texts[i]`."""
    joint = joint_groups(np.asarray(groups)[documents], texts)
    return joint[np.unique(texts, return_index=True)[1]]


@dataclass(frozen=True, eq=False)
class GivenLabels:
    classes: list[Any]
    matrix: Labels
    is_labelled: Array
    multilabel: bool
    as_matrix: bool

    @classmethod
    def of(cls, y: Any) -> "GivenLabels":
        """From a label or a list of labels for each text, or from documents × classes."""
        if getattr(y, "ndim", 1) == 2:
            y = dense(y)
            if y.shape[1] > 1 and y.dtype.kind in "biuf":
                is_labelled = (y >= 0).any(axis=1)  # scikit-learn marks the others with −1
                columns = list(range(y.shape[1]))
                return cls(columns, y > 0, is_labelled, multilabel=True, as_matrix=True)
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
            is_labelled=(np.diff(ends) > 0) | np.array([x is NO_LABEL for x in cells], bool),
            multilabel=any(map(_is_list, cells)),
            as_matrix=False,
        )

    def among(self, names: list[Any]) -> "GivenLabels":
        """With these as the classes: in their order for a matrix's columns, and else sorted."""
        if self.as_matrix:
            if len(names) != len(self.classes):
                raise ValueError(f"y has {len(self.classes)} columns for {len(names)} classes")
            return replace(self, classes=names)
        for label in self.classes:
            if label not in names:
                raise ValueError(f"the label {label!r} is not one of `classes`")
        names = sorted(names)
        matrix = np.zeros((len(self.matrix), len(names)), bool)
        matrix[:, [names.index(label) for label in self.classes]] = self.matrix
        return replace(self, classes=names, matrix=matrix)


def _is_list(cell: Any) -> bool:
    return isinstance(cell, Collection) and not isinstance(cell, str | bytes)


def _labels_in(cell: Any) -> list[Any]:
    return [label for label in (cell if _is_list(cell) else [cell]) if _is_label(label)]


def _is_label(value: Any) -> bool:
    if isinstance(value, str):
        return value != ""
    return value is not None and str(value) not in ("nan", "<NA>", "NaT")
