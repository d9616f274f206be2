"""Folds that keep the classes' shares, and keep related documents together."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from chisim_cli.base.arrays import Array, Labels, Rows, random_state_of
from chisim_cli.features.near_copies import linked_groups


def stratified_folds(codes: Array, n_folds: int, random_state: Any) -> Iterator[tuple[Rows, Rows]]:
    """Yield each fold's fitting rows and held-out rows. `codes` numbers each document's class.

    Unlike scikit-learn's splitter, this accepts classes of any size. A class's only document is
    never held out, so every fit sees every class.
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
    """Yield stratified folds that never separate documents with the same number in `groups`."""
    _, firsts, group_of = np.unique(groups, return_index=True, return_inverse=True)
    for _, held_out in stratified_folds(rarest_labels(labels)[firsts], n_folds, random_state):
        is_held_out = np.isin(group_of, held_out)
        yield np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)


def held_out_folds(
    labels: Labels, groups: Array | None, n_folds: int, seed: int, copies: Array | None = None
) -> list[Rows]:
    """Return each fold's test rows: whole groups if there are any, and else a part of each class.

    Rows with the same number in `copies` also stay in one fold. If that leaves fewer than two
    groups, there are no folds.
    """
    if copies is None:
        copies = np.arange(len(labels))
    if groups is None:
        return [test for _, test in folds_keeping_together(labels, copies, n_folds, seed)]
    groups = joint_groups(groups, copies)
    n_folds = min(n_folds, len(np.unique(groups)))
    if n_folds < 2:
        return []
    from sklearn.model_selection import GroupKFold

    splitter = GroupKFold(n_folds, shuffle=True, random_state=seed)
    return [test for _, test in splitter.split(groups, groups=groups)]


def rarest_labels(labels: Labels) -> Array:
    """Return the column of each document's rarest label, or 0 if it has none.

    Splits are stratified by this one class, even where a document has several.
    """
    rarest_first = np.argsort(labels.sum(axis=0), kind="stable")
    ranks = np.argsort(rarest_first).astype(np.int32)
    rows, columns = labels.nonzero()
    lowest_rank = np.full(len(labels), len(ranks))
    np.minimum.at(lowest_rank, rows, ranks[columns])
    return np.append(rarest_first, 0)[lowest_rank]


def joint_groups(groups: Array, others: Array) -> Array:
    """Join two groupings of the same items, and return each item's number in the joined one.

    Items that share a group in either grouping get the same number, and so do chains of them.
    """
    _, groups = np.unique(groups, return_inverse=True)
    _, others = np.unique(others, return_inverse=True)
    n = len(groups)
    return linked_groups(groups, n + others, 2 * n)[groups]


def run_randomness(seed: int, repeat: int) -> tuple[int, Generator]:
    """Return the methods' `random_state` for one run, and the run's random generator.

    The generator draws the run's sample first, and then its split.
    """
    rng = np.random.default_rng([seed, repeat])
    return int(rng.integers(2**31)), rng
