"""The array types, and the few operations on them that every layer needs."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[Any]
Csr: TypeAlias = sparse.csr_array
Rows: TypeAlias = NDArray[np.intp]  # row numbers
Labels: TypeAlias = NDArray[np.bool_]  # documents × classes

_Matrix = TypeVar("_Matrix", Array, Csr)


def dense(matrix: Any) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def reciprocal(values: Array) -> Array:
    """1/x, and 0 for 0: an empty row or column is similar to nothing."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values != 0)


def with_values(matrix: Csr, values: Array) -> Csr:
    """A matrix with these values in the places where `matrix` has entries."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def scale_rows(matrix: Csr, factors: Array) -> Csr:
    return with_values(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def unit_rows(matrix: _Matrix) -> _Matrix:
    """The rows scaled to length 1. A dense row that is zero but for rounding becomes zero."""
    if isinstance(matrix, np.ndarray):
        lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None]
        return np.divide(matrix, lengths, out=np.zeros_like(matrix), where=lengths > 1e-6)
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return scale_rows(matrix, reciprocal(lengths).astype(matrix.dtype))


def rows_summing_to_one(matrix: _Matrix) -> _Matrix:
    """An empty row stays empty."""
    factors = reciprocal(matrix.sum(axis=1)).astype(matrix.dtype)
    return (
        matrix * factors[:, None] if isinstance(matrix, np.ndarray) else scale_rows(matrix, factors)
    )


def row_blocks(n_rows: int, width: int, entries: int = 2**20) -> Iterator[slice]:
    """Slices of rows that each make a dense block of the given width and about so many entries."""
    step = max(32, entries // max(width, 1))
    for start in range(0, n_rows, step):
        yield slice(start, min(start + step, n_rows))


def evenly_spaced(n: int, at_most: int) -> Rows:
    """The numbers below `n`: all of them, or every second, third and so on if they are too many."""
    return np.arange(0, n, max(1, math.ceil(n / at_most)))


def offsets_of(lengths: Array) -> Array:
    """Where each of some consecutive runs begins, and where the last one ends."""
    return np.append(0, np.cumsum(lengths))


def offsets_after_dropping(offsets: Array, is_kept: Array) -> Array:
    """The runs' offsets once only some of their items are kept."""
    return offsets_of(is_kept)[offsets].astype(np.int32)


def mixed(keys: Array) -> Array:
    """A hash of each 64-bit key, by the last steps of SplitMix64."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def random_state_of(seed: Any) -> Any:
    """scikit-learn's `check_random_state`, without its import. None is NumPy's global state."""
    if seed is None or seed is np.random:
        return np.random
    return seed if isinstance(seed, np.random.RandomState) else np.random.RandomState(seed)


# SciPy has these two, but they take as long to import as a small model to train.
def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(-logits.clip(-700, 700)))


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
