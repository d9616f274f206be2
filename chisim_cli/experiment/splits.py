"""Each run's sample and split. They depend on the seed and the run's number, and nothing else."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from chisim_cli.config.schema import Config, Dataset
from chisim_cli.corpora.sampling import Labels, Rows, sample_classes, sample_overlapping
from chisim_cli.errors import ChisimError, listed, nearest_name
from chisim_cli.experiment.datasets import Summary


@dataclass(frozen=True)
class Split:
    """Rows of the pool, and their labels. A clustering has all its documents in `train`."""

    classes: list[str]
    train: Rows
    test: Rows
    spare: Rows  # of the training part, but left out by `train_per_class`
    train_labels: Labels
    test_labels: Labels
    random_state: int  # for the methods, all of which get the same


Divider = Callable[[Config, Summary, Rows, np.random.Generator], tuple[Rows, Rows]]


def draw_split(config: Config, pool: Summary, run: int, divide: Divider) -> Split:
    dataset, protocol = config.dataset, config.protocol
    rng = np.random.default_rng([protocol.seed, run])
    random_state = int(rng.integers(2**31))
    rows = _sample(
        dataset, pool, rng if dataset.seed is None else np.random.default_rng(dataset.seed)
    )
    classes, labels = _merged(dataset, pool)
    train, test = divide(config, pool, rows, rng)
    spare = train[:0]
    if (limit := protocol.train_per_class) and len(test):
        kept = train[sample_classes(pool.labels[train], [limit] * len(pool.classes), rng)]
        train, spare = kept, np.setdiff1d(train, kept)
    return Split(classes, train, test, spare, labels[train], labels[test], random_state)


def keep_together(config: Config, pool: Summary, rows: Rows, rng: Any) -> tuple[Rows, Rows]:
    return rows, rows[:0]


def hold_out(config: Config, pool: Summary, rows: Rows, rng: Any) -> tuple[Rows, Rows]:
    dataset, protocol, sizes = config.dataset, config.protocol, pool.labels[rows].sum(axis=0)
    require_classes(_merged(dataset, pool)[0], dataset.source)
    if small := [f"'{name}'" for name, size in zip(pool.classes, sizes, strict=True) if size < 2]:
        raise ChisimError(
            f"{dataset.source}: too small to split, with fewer than 2 distinct documents:"
            f" class {listed(small)}. Add documents, or choose others with dataset.classes."
        )
    if protocol.split == "standard":
        rows, test = (rows[pool.parts[rows] == part] for part in ("train", "test"))
    else:
        test_sizes = np.clip(np.floor(sizes * protocol.test_fraction + 1e-9), 1, sizes - 1)
        test = rows[sample_classes(pool.labels[rows], test_sizes.astype(int).tolist(), rng)]
    return np.setdiff1d(rows, test), test


def require_classes(classes: list[str], source: str) -> None:
    if len(classes) < 2:
        raise ChisimError(
            f"{source}: only one class, '{classes[0]}'; classifying needs two or more"
        )


def _sample(dataset: Dataset, pool: Summary, rng: np.random.Generator) -> Rows:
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


def _merged(dataset: Dataset, pool: Summary) -> tuple[list[str], Labels]:
    """Classes are merged after sampling, so a merged dataset has the same documents."""
    target = {name: name for name in pool.classes}
    for merged, members in dataset.merge.items():
        for name in members:
            if name not in target:
                raise ChisimError(f"dataset.merge: no class '{name}'; {nearest_name(name, target)}")
            target[name] = merged
    classes = sorted(set(target.values()), key=lambda name: (name.casefold(), name))
    targets = np.array(list(target.values()))
    return classes, np.column_stack([pool.labels[:, targets == c].any(axis=1) for c in classes])
