"""Read the texts and labels that `fit` is given, in any of their forms, into `Examples`."""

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
from chisim_cli.classifier.given_guesses import GivenGuesses, standardised_ranks
from chisim_cli.features.archive import Archive, DistinctTexts
from chisim_cli.features.class_names import Classes, described, texts_of_classes
from chisim_cli.files.documents.draws import CHOSEN, RANDOM, draw_of


class _NoLabel(list[Any]):
    """An empty list that `is` can tell apart from any other."""


# Give this as a text's labels to say that no label applies. A plain [] means that it is unlabelled.
NO_LABEL = _NoLabel()


@dataclass(frozen=True, eq=False, kw_only=True)
class Examples:
    """The training data. An *example* is a distinct text that has been labelled."""

    archive: DistinctTexts
    rows: Rows  # each example's row in the archive, sorted
    example_of: Rows  # for each given document, the number of its example, or −1 if unlabelled
    unlabelled_rows: Rows  # the archive's rows of the other texts that were given
    labels: Labels  # examples × classes
    votes: Csr  # examples × classes: how many copies of the text were given that label
    drawn: Array  # for each example: RANDOM if any copy was, or else CHOSEN if any was, or else ""
    guesses: GivenGuesses | None  # for each row of the archive, if the texts came with any
    groups: Array | None  # examples with equal values must be held out together
    classes: list[Any]
    class_texts: list[str]  # for each class, from `texts_of_classes`; empty if none was named
    multilabel: bool  # whether a document may have several labels
    labels_as_matrix: bool  # whether the labels were given as documents × classes

    @property
    def may_be_empty(self) -> bool:
        """Say whether there is an example to which no label applies."""
        return not self.labels.any(axis=1).all()

    @property
    def unlabelled_share(self) -> float:
        return len(self.unlabelled_rows) / (len(self.rows) + len(self.unlabelled_rows))


def read_examples(
    X: Any,
    y: Any,
    *,
    unlabelled: Any,
    groups: Any,
    drawn: Any,
    guesses: Any,
    guess_confidence: Any,
    named: Classes | None,
    keep_boilerplate: bool,
) -> Examples:
    """Check the arguments of `TextClassifier.fit`, and return them as examples.

    A repeated text becomes one example, with the labels of all its copies. If each document has one
    label, it keeps only those that it was given at least half as often as its commonest. If that
    leaves several, it is an example of each of those classes.
    """
    texts = X if isinstance(X, Archive) else as_texts(X)
    if y is None and named is None and guesses is None:
        raise ValueError("give labels as y, or name the classes with `classes`")
    given = _GivenLabels.of([None] * len(texts) if y is None else y)
    if len(texts) != len(given.matrix):
        raise ValueError(f"there are {len(texts)} texts but {len(given.matrix)} labels")
    descriptions = {} if named is None else described(named)
    guessed = None if guesses is None else _GivenLabels.of(guesses)
    if descriptions:
        given = given.among(list(descriptions))
    elif guessed and not given.is_labelled.any():
        given = replace(given.among(guessed.classes), multilabel=guessed.multilabel)
    if len(given.classes) < 2:
        raise ValueError(f"y has {len(given.classes)} class, and classifying needs two or more")
    archive = Archive.of(texts) if unlabelled is None else Archive.of(texts, unlabelled)
    guessed_classes = _guessed_classes(guessed, given.classes, len(archive))
    archive = archive.for_learning(keep_boilerplate, _best_known(given, guessed_classes))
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
    class_texts = texts_of_classes(descriptions)
    return Examples(
        example_of=example_of,
        archive=archive.distinct,
        rows=rows,
        unlabelled_rows=np.setdiff1d(archive.rows, rows),
        labels=(votes if given.multilabel else _main_votes(votes)).astype(bool).toarray(),
        votes=votes,
        drawn=_draws_of_texts(drawn, example_of, len(rows)),
        guesses=_guesses_of_texts(guessed_classes, guess_confidence, archive),
        groups=None if groups is None else _groups_of_texts(groups, documents, positions),
        classes=given.classes,
        class_texts=[class_texts[name] for name in given.classes if name in class_texts],
        multilabel=given.multilabel,
        labels_as_matrix=given.as_matrix,
    )


def _main_votes(votes: Csr) -> Csr:
    """Keep the labels that have at least half as many votes as the commonest of their text."""
    most = np.maximum.reduceat(votes.data, votes.indptr[:-1])
    return with_values(votes, 2 * votes.data >= np.repeat(most, np.diff(votes.indptr)))


def _draws_of_texts(drawn: Any, example_of: Rows, n_examples: int) -> Array:
    """Return how each example was drawn, given how each document was."""
    of_texts = np.full(n_examples, "", object)
    if drawn is None:
        return of_texts
    of_documents = np.array([draw_of(cell) for cell in drawn], object)
    if len(of_documents) != len(example_of):
        raise ValueError(f"there are {len(example_of)} texts but {len(of_documents)} of `drawn`")
    for draw in (CHOSEN, RANDOM):  # the later one wins where copies differ
        of_texts[example_of[(of_documents == draw) & (example_of >= 0)]] = draw
    return of_texts


def _guessed_classes(
    guessed: "_GivenLabels | None", classes: list[Any], n_documents: int
) -> Labels | None:
    """Return the guesses as documents × classes. One that is not a class is left out."""
    if guessed is None:
        return None
    if len(guessed.matrix) != n_documents:
        raise ValueError(
            f"there are {n_documents} texts in all, but {len(guessed.matrix)} of `guesses`"
        )
    names = classes if guessed.as_matrix else guessed.classes
    matrix = np.zeros((n_documents, len(classes)), bool)
    for name, column in zip(names, guessed.matrix.T, strict=True):
        if name in classes:
            matrix[:, classes.index(name)] = column
    return matrix


def _best_known(given: "_GivenLabels", guessed: Labels | None) -> Labels:
    """Return each document's labels, or else its guess. Having no label counts as a class."""
    known = given.matrix
    if guessed is not None:
        known = guessed.copy()
        known[np.flatnonzero(given.is_labelled)] = given.matrix[given.is_labelled]
    has_none = np.flatnonzero(given.is_labelled & ~given.matrix.any(axis=1))
    if not len(has_none):
        return known
    return np.column_stack([known, np.isin(np.arange(len(known)), has_none)])


def _guesses_of_texts(
    of_documents: Labels | None, confidence: Any, archive: Archive
) -> GivenGuesses | None:
    """Return each distinct text's guess, or None if no guess is one of the classes.

    Where the copies of a text have different guesses, it has none.
    """
    if of_documents is None:
        return None
    values = np.full(len(archive), np.nan) if confidence is None else np.array(confidence, float)
    if len(values) != len(archive):
        raise ValueError(
            f"there are {len(archive)} texts in all, but {len(values)} of `guess_confidence`"
        )
    documents = np.flatnonzero(of_documents.any(axis=1))
    rows = archive.rows[documents]
    of_texts = np.zeros((len(archive.distinct), of_documents.shape[1]), bool)
    of_texts[rows] = of_documents[documents]
    of_texts[rows[(of_texts[rows] != of_documents[documents]).any(axis=1)]] = False
    highest = np.full(len(of_texts), np.nan)
    np.fmax.at(highest, rows, values[documents])
    return GivenGuesses(of_texts, standardised_ranks(highest)) if of_texts.any() else None


def _groups_of_texts(groups: Any, documents: Rows, texts: Rows) -> Array:
    """Return each example's group. Groups that share a text are joined into one.

    Document number `documents[i]` is a copy of example number `texts[i]`.
    """
    joint = joint_groups(np.asarray(groups)[documents], texts)
    return joint[np.unique(texts, return_index=True)[1]]


@dataclass(frozen=True, eq=False)
class _GivenLabels:
    """The argument `y` of `fit`, brought into one form."""

    classes: list[Any]
    matrix: Labels  # documents × classes
    is_labelled: Array  # true also for a document to which no label applies
    multilabel: bool
    as_matrix: bool

    @classmethod
    def of(cls, y: Any) -> "_GivenLabels":
        """Read a label or a list of labels for each text, or a matrix of documents × classes."""
        if getattr(y, "ndim", 1) == 2:
            y = dense(y)
            if y.shape[1] > 1 and y.dtype.kind in "biuf":
                is_labelled = (y >= 0).any(axis=1)  # as in scikit-learn, −1 is unlabelled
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

    def among(self, names: list[Any]) -> "_GivenLabels":
        """Return the same labels with `names` as the classes.

        The names of a matrix's columns keep their order. Otherwise the classes are sorted.
        """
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
    """Say whether the value is a label, and not one of the ways to write a missing value."""
    if isinstance(value, str):
        return value != ""
    return value is not None and str(value) not in ("nan", "<NA>", "NaT")
