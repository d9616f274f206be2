"""Labels as documents × classes."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from chisim_cli.arrays import Array, Labels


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


def leads(scores: Array) -> Array:
    """How far each row's best score is above its second."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return best - second
