"""The array types, and the small operations on arrays that several folders need."""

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
    """Return a sparse or dense matrix as a NumPy array."""
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def reciprocal(values: Array) -> Array:
    """Return 1/x for each value, but 0 for 0, so that an empty row stays empty when scaled."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values != 0)


def with_values(matrix: Csr, values: Array) -> Csr:
    """Return a sparse matrix that has these values where `matrix` has its entries."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def scale_rows(matrix: Csr, factors: Array) -> Csr:
    """Return the matrix with row i multiplied by `factors[i]`."""
    return with_values(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def unit_rows(matrix: _Matrix) -> _Matrix:
    """Return the rows scaled to length 1.

    An empty row stays empty. So does a dense row that differs from zero only by rounding errors.
    """
    if isinstance(matrix, np.ndarray):
        lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None]
        return np.divide(matrix, lengths, out=np.zeros_like(matrix), where=lengths > 1e-6)
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return scale_rows(matrix, reciprocal(lengths).astype(matrix.dtype))


def rows_summing_to_one(matrix: _Matrix) -> _Matrix:
    """Return the matrix with each row divided by its sum. An empty row stays empty."""
    factors = reciprocal(matrix.sum(axis=1)).astype(matrix.dtype)
    if isinstance(matrix, np.ndarray):
        return matrix * factors[:, None]
    return scale_rows(matrix, factors)


def row_blocks(n_rows: int, width: int, entries: int = 2**20) -> Iterator[slice]:
    """Yield slices that divide `n_rows` rows into blocks, to bound the memory of a computation.

    If each row has `width` values, a block has about `entries` values, but at least 32 rows.
    """
    step = max(32, entries // max(width, 1))
    for start in range(0, n_rows, step):
        yield slice(start, min(start + step, n_rows))


def evenly_spaced(n: int, at_most: int) -> Rows:
    """Return the numbers below `n`, or if they are too many, every second, third and so on."""
    return np.arange(0, n, max(1, math.ceil(n / at_most)))


def offsets_of(lengths: Array) -> Array:
    """Return where each of some consecutive runs begins, and then where the last one ends."""
    return np.append(0, np.cumsum(lengths))


def offsets_after_dropping(offsets: Array, is_kept: Array) -> Array:
    """Return the offsets that the runs have once the items that are not kept are removed."""
    return offsets_of(is_kept)[offsets].astype(np.int32)


def random_state_of(seed: Any) -> Any:
    """Return a random generator for an estimator's `random_state`. None gives NumPy's global one.

    This is scikit-learn's `check_random_state`, without the time that its import takes.
    """
    if seed is None or seed is np.random:
        return np.random
    return seed if isinstance(seed, np.random.RandomState) else np.random.RandomState(seed)


# SciPy has the next two functions, but importing them takes as long as training a small model.
def softmax(logits: Array) -> Array:
    """Return the softmax of each row."""
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def sigmoid(logits: Array) -> Array:
    """Return the logistic function of each value. The clipping keeps `exp` from overflowing."""
    return 1 / (1 + np.exp(-logits.clip(-700, 700)))


def label_matrix(labels: Sequence[Collection[Any]], classes: Sequence[Any]) -> Labels:
    """Return documents × classes, from each document's labels. All must be among `classes`."""
    column = {name: position for position, name in enumerate(classes)}
    rows = np.repeat(np.arange(len(labels)), [len(own) for own in labels])
    columns = [column[label] for own in labels for label in own]
    matrix = np.zeros((len(labels), len(classes)), bool)
    matrix[rows, columns] = True
    return matrix


def one_hot(codes: Array, n_classes: int) -> Labels:
    """Return documents × classes, from the position of each document's class."""
    return codes[:, None] == np.arange(n_classes)


def best_first(scores: Array, count: int) -> Array:
    """Return the positions of each row's `count` highest scores, the highest first."""
    return np.argsort(-scores, axis=1, kind="stable")[:, :count].copy()


def alphabetical(classes: Iterable[str]) -> list[str]:
    """Return the distinct classes in the order that tables use. Letter case only breaks ties."""
    return sorted(set(classes), key=lambda name: (name.casefold(), name))


def leads(scores: Array) -> Array:
    """Return how far each row's highest score is above its second highest."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return best - second
