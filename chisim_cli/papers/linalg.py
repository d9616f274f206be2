"""Linear algebra on sparse matrices. Products with dense results are compiled, for speed."""

from typing import Any

import numpy as np
from scipy import sparse

from chisim_cli.analysis.spectra import strongest_eigenpairs
from chisim_cli.base.arrays import Array, Csr
from chisim_cli.native.kernels import call


def as_csr(matrix: Any) -> Csr:
    """Return a sparse float copy whose entries are sorted, distinct and not zero."""
    result = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    result.sum_duplicates()
    result.eliminate_zeros()
    # liblinear and our own loops take no other index type.
    result.indices, result.indptr = sparse.safely_cast_index_arrays(result, np.int32)
    return result


def indicator(codes: Array, n_classes: int) -> Csr:
    """Return a sparse documents × classes matrix, with 1 where the document is in the class."""
    n = len(codes)
    return as_csr(sparse.csr_array((np.ones(n), codes, np.arange(n + 1)), shape=(n, n_classes)))


def product(matrix: Csr, other: Array, out: Array | None = None) -> Array:
    """Return matrix @ other. If `out` is given, add the product to it and return that."""
    if out is None:
        out = np.zeros((matrix.shape[0], other.shape[1]))
    call("add_double_product", matrix, 0, matrix.shape[0], other, other.shape[1], out=[out])
    return out


def add_upper_gram(matrix: Csr, weights: Array, out: Array) -> None:
    """Add matrixᵀ diag(weights) matrix to the upper triangle of `out`. Indices must be sorted."""
    call("add_upper_gram", matrix, matrix.shape[0], weights, len(out), out=[out])


def gram(matrix: Csr, weights: Array) -> Array:
    """Return matrixᵀ diag(weights) matrix, as a dense array."""
    out = np.zeros((matrix.shape[1], matrix.shape[1]))
    add_upper_gram(matrix, weights, out)
    return mirror_upper(out, np.ones(len(out)))


def quadratic_forms(matrix: Csr, symmetric: Array) -> Array:
    """Return x S xᵀ for each row x of the matrix, where S is `symmetric`."""
    forms = np.zeros(matrix.shape[0])
    call("add_quadratic_forms", matrix, len(forms), symmetric, len(symmetric), out=[forms])
    return forms


def right_singular_vectors(M: Csr, rank: int) -> Array:
    """Return up to `rank` right singular vectors of M as columns, the strongest first.

    They come from M Mᵀ or from Mᵀ M, whichever is smaller.
    """
    by_documents = M.shape[0] < M.shape[1]
    tall = M.T.tocsr() if by_documents else M
    values, vectors = strongest_eigenpairs(gram(tall, np.ones(tall.shape[0])), rank)
    keep = np.flatnonzero(values > 1e-12 * values[-1])[::-1]
    if by_documents:
        return product(tall, vectors[:, keep] / np.sqrt(values[keep]))
    return vectors[:, keep]


def mirror_upper(square: Array, scale: Array) -> Array:
    """In place, multiply entry (i, j) above the diagonal by scale_i·scale_j and copy it below."""
    call("mirror_upper", scale, len(square), out=[square])
    return square
