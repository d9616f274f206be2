"""Each run's sample and split. They depend on the seed and the run's number, and nothing else."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from sklearn.model_selection import GroupKFold, GroupShuffleSplit

from chisim_cli.arrays import Array, Labels, Rows
from chisim_cli.config.schema import Config, Dataset
from chisim_cli.corpora.sampling import sample_classes, sample_overlapping
from chisim_cli.errors import ChisimError, listed, nearest_name
from chisim_cli.experiment.datasets import Summary
from chisim_cli.label_matrices import alphabetical, one_hot, rarest_labels, stratified_folds


@dataclass(frozen=True, kw_only=True)
class Split:
    """Rows of the pool, and their labels. A clustering has all its documents in `train`."""

    classes: list[str]
    train: Rows
    test: Rows
    spare: Rows  # of the training part, but left out by `train_per_class`
    train_labels: Labels
    test_labels: Labels
    train_groups: Array | None
    random_state: int  # for the methods, all of which get the same


# From a sample to its training and test rows. The last argument is the fold's number.
Divider = Callable[[Config, Summary, Rows, Generator, int], tuple[Rows, Rows]]


def draw_split(config: Config, pool: Summary, run: int, divide: Divider) -> Split:
    """Sample the pool, divide the sample, and thin out its training part."""
    dataset = config.dataset
    protocol = config.protocol
    repeat, fold = divmod(run, protocol.n_splits // protocol.runs)
    rng = np.random.default_rng([protocol.seed, repeat])
    random_state = int(rng.integers(2**31))
    sample_rng = rng if dataset.seed is None else np.random.default_rng(dataset.seed)
    rows = _sample(dataset, pool, sample_rng)
    classes, labels = merged_classes(dataset, pool)
    whole_train, test = divide(config, pool, rows, rng, fold)
    train = whole_train
    if protocol.train_per_class and len(test):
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
    )


def keep_together(config: Config, pool: Summary, rows: Rows, *_: object) -> tuple[Rows, Rows]:
    """A clustering's divider: it has no test part."""
    return rows, rows[:0]


def hold_out(
    config: Config, pool: Summary, rows: Rows, rng: Generator, fold: int
) -> tuple[Rows, Rows]:
    """A classification's divider: by the dataset's own parts, by groups, or by class."""
    dataset = config.dataset
    protocol = config.protocol
    require_classes(merged_classes(dataset, pool)[0], dataset.source)
    if protocol.split == "standard":
        rows, test = (rows[pool.parts[rows] == part] for part in ("train", "test"))
    elif pool.groups is not None:
        test = rows[_of_whole_groups(config, pool.groups[rows], rng, fold)]
    else:
        test = rows[_stratified(config, pool, pool.labels[rows], rng, fold)]
    train = np.setdiff1d(rows, test)
    if not len(train) or not len(test):
        raise ChisimError(f"{dataset.source}: the split leaves a side empty")
    return train, test


def _stratified(config: Config, pool: Summary, labels: Labels, rng: Generator, fold: int) -> Rows:
    protocol = config.protocol
    codes = rarest_labels(labels)
    sizes = np.bincount(codes, minlength=labels.shape[1])
    small = [f"'{name}'" for name, size in zip(pool.classes, sizes, strict=True) if size < 2]
    if small and labels.sum() == len(labels):
        raise ChisimError(
            f"{config.dataset.source}: too small to split, with fewer than 2 distinct documents:"
            f" class {listed(small)}. Add documents, or choose others with dataset.classes."
        )
    if protocol.split == "kfold":
        folds = list(stratified_folds(codes, protocol.folds, int(rng.integers(2**31))))
        return folds[fold][1] if fold < len(folds) else codes[:0]
    wanted = np.floor(sizes * protocol.test_fraction + 1e-9)
    wanted = np.minimum(wanted.clip(1), sizes - 1).clip(0)  # a class keeps one on each side
    return sample_classes(one_hot(codes, len(sizes)), wanted.astype(int).tolist(), rng)


def _of_whole_groups(config: Config, groups: Rows, rng: Generator, fold: int) -> Rows:
    protocol = config.protocol
    seed = int(rng.integers(2**31))
    splitter = GroupShuffleSplit(1, test_size=protocol.test_fraction, random_state=seed)
    if protocol.split == "kfold":
        splitter = GroupKFold(protocol.folds, shuffle=True, random_state=seed)
    try:
        return list(splitter.split(groups, groups=groups))[fold][1]
    except ValueError as error:
        raise ChisimError(
            f"{config.dataset.source}: {len(set(groups))} group(s) are too few to split"
        ) from error


def require_classes(classes: list[str], source: str) -> None:
    if len(classes) < 2:
        raise ChisimError(
            f"{source}: only one class, '{''.join(classes)}'; classifying needs two or more"
        )


def _sample(dataset: Dataset, pool: Summary, rng: Generator) -> Rows:
    available = pool.labels.sum(axis=0)
    if dataset.fraction:
        sizes = np.round(available * dataset.fraction).clip(1).astype(int).tolist()
        return sample_classes(pool.labels, sizes, rng)
    if not dataset.per_class:
        return np.arange(len(pool.labels))
    if available.min() < dataset.per_class:
        raise ChisimError(
            f"dataset.per_class is {dataset.per_class}, but the class"
            f" '{pool.classes[available.argmin()]}' has {available.min()} distinct documents"
        )
    if dataset.documents:
        return sample_overlapping(pool.labels, dataset.per_class, dataset.documents, rng)
    return sample_classes(pool.labels, [dataset.per_class] * len(available), rng)


def merged_classes(dataset: Dataset, pool: Summary) -> tuple[list[str], Labels]:
    """The classes and labels after `dataset.merge`. It follows sampling, which it never changes."""
    target = {name: name for name in pool.classes}
    for merged, members in dataset.merge.items():
        for name in members:
            if name not in target:
                raise ChisimError(f"dataset.merge: no class '{name}'; {nearest_name(name, target)}")
            target[name] = merged
    classes = alphabetical(target.values())
    targets = np.array(list(target.values()))
    return classes, np.column_stack([pool.labels[:, targets == c].any(axis=1) for c in classes])
