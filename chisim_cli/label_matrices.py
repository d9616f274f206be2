"""Labels as documents × classes, and folds that keep the classes' shares."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from chisim_cli.arrays import Array, Labels, Rows, random_state_of


def label_matrix(labels: Sequence[Collection[Any]], classes: Sequence[Any]) -> Labels:
    """From each document's labels, all of which are among `classes`."""
    column = {name: position for position, name in enumerate(classes)}
    rows = np.repeat(np.arange(len(labels)), [len(own) for own in labels])
    columns = [column[label] for own in labels for label in own]
    matrix = np.zeros((len(labels), len(classes)), bool)
    matrix[rows, columns] = True
    return matrix


def one_hot(codes: Array, n_classes: int) -> Labels:
    """From each document's position among the classes."""
    return codes[:, None] == np.arange(n_classes)


def best_first(scores: Array, count: int) -> Array:
    """Documents × `count`: the positions of the classes with the highest scores."""
    return np.argsort(-scores, axis=1, kind="stable")[:, :count].copy()


def alphabetical(classes: Iterable[str]) -> list[str]:
    """The order of classes in tables: letter case only breaks ties."""
    return sorted(set(classes), key=lambda name: (name.casefold(), name))


def rarest_labels(labels: Labels) -> Array:
    """The position of each document's rarest label, by which splits are stratified."""
    rarest_first = np.argsort(labels.sum(axis=0), kind="stable")
    ranks = np.argsort(rarest_first).astype(np.int32)
    rows, columns = labels.nonzero()
    lowest_rank = np.full(len(labels), len(ranks))
    np.minimum.at(lowest_rank, rows, ranks[columns])
    return np.append(rarest_first, 0)[lowest_rank]


def stratified_folds(codes: Array, n_folds: int, random_state: Any) -> Iterator[tuple[Rows, Rows]]:
    """Each fold's fitting and held-out rows, for classes of any size.

    A class's only document is never held out, so every fit sees every class.
    """
    shuffled = random_state_of(random_state).permutation(len(codes))
    by_class = shuffled[np.argsort(codes[shuffled], kind="stable")]
    fold = np.empty(len(codes), dtype=int)
    fold[by_class] = np.arange(len(codes)) % n_folds
    is_alone = np.bincount(codes)[codes] == 1
    fold[is_alone] = -1
    for held_out in np.unique(fold[~is_alone]):
        yield np.flatnonzero(fold != held_out), np.flatnonzero(fold == held_out)


def folds_keeping_together(
    labels: Labels, groups: Array, n_folds: int, random_state: Any
) -> Iterator[tuple[Rows, Rows]]:
    """Stratified folds in which documents with the same number in `groups` are on one side."""
    _, firsts, group_of = np.unique(groups, return_index=True, return_inverse=True)
    for _, held_out in stratified_folds(rarest_labels(labels)[firsts], n_folds, random_state):
        is_held_out = np.isin(group_of, held_out)
        yield np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
