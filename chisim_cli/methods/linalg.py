"""Linear algebra on sparse matrices. Products with dense results are compiled, for speed."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from scipy import sparse

from chisim_cli.arrays import Array, Csr
from chisim_cli.spectra import strongest_eigenpairs


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """By numba, on first use. The machine code is kept if there is a folder to keep it in."""
    try:
        return numba.njit(cache=True, nogil=True)(function)
    except RuntimeError:
        return numba.njit(nogil=True)(function)


def as_csr(matrix: Any) -> Csr:
    """A private float copy with sorted, distinct, non-zero entries."""
    result = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    result.sum_duplicates()
    result.eliminate_zeros()
    if max(result.nnz, *result.shape) < 2**31:  # liblinear takes no other index type
        result.indices, result.indptr = sparse.safely_cast_index_arrays(result, np.int32)
    return result


def indicator(codes: Array, n_classes: int) -> Csr:
    """Documents × classes, 1 where the document is in the class."""
    n = len(codes)
    return as_csr(sparse.csr_array((np.ones(n), codes, np.arange(n + 1)), shape=(n, n_classes)))


def product(
    matrix: Csr, other: Array, out: Array | None = None, rows: slice = slice(None)
) -> Array:
    """matrix @ other, or those rows of it, added to `out` if given."""
    if out is None:
        out = np.zeros((matrix.shape[0], other.shape[1]))
    first, last, _ = rows.indices(matrix.shape[0])
    indptr = matrix.indptr[first : last + 1]
    _add_product(indptr, matrix.indices, matrix.data, np.ascontiguousarray(other), out[rows])
    return out


def add_upper_gram(matrix: Csr, weights: Array, out: Array) -> None:
    """Add matrixᵀ diag(weights) matrix to the upper triangle of `out`. Indices must be sorted."""
    _add_upper_gram(matrix.indptr, matrix.indices, matrix.data, weights, out)


def gram(matrix: Csr, weights: Array) -> Array:
    """matrixᵀ diag(weights) matrix."""
    out = np.zeros((matrix.shape[1], matrix.shape[1]))
    add_upper_gram(matrix, weights, out)
    return mirror_upper(out, np.ones(len(out)))


def quadratic_forms(matrix: Csr, symmetric: Array) -> Array:
    """x S xᵀ for each row x."""
    return _quadratic_forms(matrix.indptr, matrix.indices, matrix.data, symmetric)


def right_singular_vectors(M: Csr, rank: int) -> Array:
    """Columns × at most `rank`, strongest first, from the Gram matrix of the shorter side."""
    by_documents = M.shape[0] < M.shape[1]
    tall = M.T.tocsr() if by_documents else M
    values, vectors = strongest_eigenpairs(gram(tall, np.ones(tall.shape[0])), rank)
    keep = np.flatnonzero(values > 1e-12 * values[-1])[::-1]
    if by_documents:
        return product(tall, vectors[:, keep] / np.sqrt(values[keep]))
    return vectors[:, keep]


@compiled
def mirror_upper(square: Array, scale: Array) -> Array:
    """Multiply each entry (i, j) above the diagonal by scale_i·scale_j and copy it below."""
    n = len(square)
    for start in range(0, n, 16):  # in strips, so that the writes below stay in the CPU cache
        for j in range(start, n):
            for i in range(start, min(start + 16, j + 1)):
                square[j, i] = square[i, j] = square[i, j] * (scale[i] * scale[j])
    return square


@compiled
def _add_product(indptr: Array, indices: Array, data: Array, other: Array, out: Array) -> None:
    for i in range(len(indptr) - 1):
        row = out[i]
        p = indptr[i]
        end = indptr[i + 1]
        while p + 4 <= end:  # four rows at a time: a quarter of the writes
            a = other[indices[p]]
            b = other[indices[p + 1]]
            c = other[indices[p + 2]]
            d = other[indices[p + 3]]
            u = data[p]
            v = data[p + 1]
            w = data[p + 2]
            x = data[p + 3]
            for j in range(len(row)):
                row[j] += u * a[j] + v * b[j] + w * c[j] + x * d[j]
            p += 4
        for q in range(p, end):
            a = other[indices[q]]
            u = data[q]
            for j in range(len(row)):
                row[j] += u * a[j]


@compiled
def _add_upper_gram(indptr: Array, indices: Array, data: Array, weights: Array, out: Array) -> None:
    for i in range(len(indptr) - 1):
        end = np.uint64(indptr[i + 1])  # unsigned indices skip the check for negative ones
        for p in range(np.uint64(indptr[i]), end):
            row = out[indices[p]]
            value = weights[i] * data[p]
            for q in range(p, end):
                row[np.uint32(indices[q])] += value * data[q]


@compiled
def _quadratic_forms(indptr: Array, indices: Array, data: Array, symmetric: Array) -> Array:
    out = np.zeros(len(indptr) - 1)
    for i in range(len(out)):
        end = np.uint64(indptr[i + 1])
        for p in range(np.uint64(indptr[i]), end):
            row = symmetric[indices[p]]
            total = 0.0
            for q in range(p, end):
                total += row[np.uint32(indices[q])] * data[q]
            out[i] += data[p] * (2 * total - row[indices[p]] * data[p])
    return out
