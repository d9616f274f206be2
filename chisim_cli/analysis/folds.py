"""Folds that keep the classes' shares, and keep related documents together."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from chisim_cli.base.arrays import Array, Labels, Rows, random_state_of
from chisim_cli.features.near_copies import linked_groups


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


def held_out_folds(
    labels: Labels, groups: Array | None, n_folds: int, seed: int, copies: Array | None = None
) -> list[Rows]:
    """Each fold's test rows: whole groups if there are groups, and else a share of each class.

    Rows with the same number in `copies` share a fold too.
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


def run_randomness(seed: int, repeat: int) -> tuple[int, Generator]:
    """The methods' `random_state`, and the generator of the sample and then of the split."""
    rng = np.random.default_rng([seed, repeat])
    return int(rng.integers(2**31)), rng


def joint_groups(groups: Array, others: Array) -> Array:
    """A number for each item, equal for those that a chain of either kind of group links."""
    _, groups = np.unique(groups, return_inverse=True)
    _, others = np.unique(others, return_inverse=True)
    n = len(groups)
    return linked_groups(groups, n + others, 2 * n)[groups]
