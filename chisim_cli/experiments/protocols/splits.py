"""Each run's sample and split. They depend on the seed and the run's number, and nothing else."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from sklearn.model_selection import GroupShuffleSplit

from chisim_cli.analysis.folds import (
    held_out_folds,
    rarest_labels,
    run_randomness,
)
from chisim_cli.analysis.sampling import (
    merged_classes,
    sample_classes,
    sample_rows,
)
from chisim_cli.base.arrays import Array, Labels, Rows, one_hot
from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.experiments.config import schema
from chisim_cli.experiments.config.schema import Config
from chisim_cli.experiments.protocols.datasets import Summary
from chisim_cli.files.documents.dataset import require_classes


@dataclass(frozen=True, kw_only=True)
class Split:
    """The documents of one run, as rows of the pool. A clustering has them all in `train`."""

    classes: list[str]
    train: Rows
    test: Rows
    spare: Rows  # the rows of the training part that `train_per_class` left out
    train_labels: Labels
    test_labels: Labels
    train_groups: Array | None
    random_state: int  # the seed that every method gets in this run
    budget: int | None = None  # how many of the training labels a method may ask for


# Divides a sample's rows into training and test rows. The last argument is the fold's number.
Divider = Callable[[Config, Summary, Rows, Generator, int], tuple[Rows, Rows]]


def draw_split(config: Config, pool: Summary, run: int, divide: Divider) -> Split:
    """Sample the pool, divide the sample, and thin out its training part."""
    dataset = config.dataset
    protocol = config.protocol
    repeat, fold = divmod(run, protocol.n_splits // protocol.runs)
    random_state, rng = run_randomness(protocol.seed, repeat)
    rows = sample_rows(dataset, pool.classes, pool.labels, rng)
    classes, labels = merged_classes(dataset, pool.classes, pool.labels)
    whole_train, test = divide(config, pool, rows, rng, fold)
    train = whole_train
    if protocol.train_per_class is not None and len(test):
        sizes = [protocol.train_per_class] * len(pool.classes)
        train = whole_train[sample_classes(pool.labels[whole_train], sizes, rng)]
    return Split(
        classes=classes,
        train=train,
        test=test,
        spare=np.setdiff1d(whole_train, train),
        train_labels=labels[train],
        test_labels=labels[test],
        train_groups=None if pool.groups is None else pool.groups[train],
        random_state=random_state,
        budget=protocol.labels,
    )


def keep_together(config: Config, pool: Summary, rows: Rows, *_: object) -> tuple[Rows, Rows]:
    """Put all the rows in the training part, since a clustering has no test part."""
    return rows, rows[:0]


def hold_out(
    config: Config, pool: Summary, rows: Rows, rng: Generator, fold: int
) -> tuple[Rows, Rows]:
    """Return the training and test rows: the dataset's own parts, a fold, or a random split."""
    dataset = config.dataset
    protocol = config.protocol
    require_classes(merged_classes(dataset, pool.classes, pool.labels)[0], dataset.source)
    labels = pool.labels[rows]
    groups = None if pool.groups is None else pool.groups[rows]
    if protocol.split == "standard":
        test = rows[pool.parts[rows] == "test"]
        rows = rows[pool.parts[rows] == "train"]
    else:
        _require_divisible(dataset.source, pool.classes, labels, groups, protocol)
        if protocol.split == "kfold":
            folds = held_out_folds(labels, groups, protocol.folds, seed=int(rng.integers(2**31)))
            test = rows[folds[fold]] if fold < len(folds) else rows[:0]
        else:
            test = rows[_random_test_part(labels, groups, protocol.test_fraction, rng)]
    train = np.setdiff1d(rows, test)
    if not len(train) or not len(test):
        raise ChisimError(f"{dataset.source}: the split leaves no training or no test documents")
    return train, test


def hold_out_once(config: Config, pool: Summary, rows: Rows, *_: object) -> tuple[Rows, Rows]:
    """Return the same split in every run, so that work on its unlabelled texts is done once."""
    return hold_out(config, pool, rows, np.random.default_rng(config.protocol.seed), fold=0)


def _random_test_part(labels: Labels, groups: Array | None, share: float, rng: Generator) -> Rows:
    """Draw the test rows: a share of the groups if there are any, or else of each class."""
    if groups is not None:
        splitter = GroupShuffleSplit(1, test_size=share, random_state=int(rng.integers(2**31)))
        [(_, test)] = splitter.split(groups, groups=groups)
        return test
    strata = one_hot(rarest_labels(labels), labels.shape[1])
    sizes = strata.sum(axis=0)
    wanted = np.floor(sizes * share + 1e-9)
    wanted = np.minimum(wanted.clip(1), sizes - 1).clip(0)  # a class keeps one on each side
    return sample_classes(strata, wanted.astype(int).tolist(), rng)


def _require_divisible(
    source: str, classes: list[str], labels: Labels, groups: Array | None, protocol: schema.Protocol
) -> None:
    """Raise ChisimError if there are too few groups, or a class cannot be on both sides."""
    if groups is not None:
        n_groups = len(np.unique(groups))
        tested = math.ceil(protocol.test_fraction * n_groups)
        if n_groups < (protocol.folds if protocol.split == "kfold" else tested + 1):
            raise ChisimError(f"{source}: {n_groups} group(s) are too few to split")
        return
    small = [
        f"'{name}'" for name, size in zip(classes, labels.sum(axis=0), strict=True) if size < 2
    ]
    if small and labels.sum() == len(labels):
        raise ChisimError(
            f"{source}: too small to split, with fewer than 2 distinct documents:"
            f" class {listed(small)}. Add documents, or choose others with dataset.classes."
        )
