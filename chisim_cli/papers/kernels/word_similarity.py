"""The word similarities SC of χ-Sim, without the document similarities SR.

Substituting equation 2.10 into 2.11 gives SC(t) from S = SC(t−2). With M the data, R its
rows scaled to sum 1, A = MᵀR, and A_k the same over the documents of class k:

    SC(t) = [λ·A S A + (1−λ)·Σ_k A_k S A_k + Mᵀ diag(d) M] / (μ μᵀ),    d_i = 1 − r_i S r_iᵀ

μ holds the column sums, and d stands for resetting the diagonal of SR to 1. The result is
exact, and its cost is linear in the number of documents.
"""

import numpy as np
from scipy import sparse

from chisim_cli.base.arrays import Array, Csr, reciprocal, scale_rows
from chisim_cli.papers.linalg import (
    add_upper_gram,
    gram,
    indicator,
    mirror_upper,
    product,
    quadratic_forms,
)

# A multiply-add costs about this many times more in a sparse product than in BLAS. This only
# chooses between two ways to compute the same matrix.
_SPARSE_COST = 5


def pad_with_classes(X: Csr, codes: Array, n_classes: int, weight: float | Array) -> Csr:
    """Append one dummy word per class (section 4.1). The weight may be one for each document."""
    columns = scale_rows(indicator(codes, n_classes), np.full(len(codes), weight, float))
    return sparse.hstack([X, columns], format="csr")


def word_similarity(
    M: Csr, n_iter: int, codes: Array | None = None, cross_class: float = 1.0
) -> Array:
    """Return SC after `n_iter` iterations, as columns × columns of M.

    `cross_class` is λ (section 4.2). A value below 1 needs `codes`, the documents' classes.
    """
    row_scale = reciprocal(M.sum(axis=1))
    column_scale = reciprocal(M.sum(axis=0))
    # The terms of the formula above: all documents with the weight λ, and each class with 1 − λ.
    groups: list[tuple[Array | slice, float]] = []
    if cross_class > 0:
        groups.append((slice(None), cross_class))
    if codes is not None and cross_class < 1:
        groups += [(np.flatnonzero(codes == code), 1 - cross_class) for code in np.unique(codes)]

    def finish(total: Array, diagonal: Array) -> Array:
        add_upper_gram(M, diagonal, total)
        np.fill_diagonal(mirror_upper(total, column_scale), 1.0)
        return total

    shape = (M.shape[1], M.shape[1])
    # Each pass of the loop is two iterations, so an odd number starts from SC(1).
    similarity = finish(np.zeros(shape), np.ones(M.shape[0])) if n_iter % 2 else np.eye(shape[0])
    for _ in range(n_iter // 2):
        total = np.zeros(shape)
        for rows, weight in groups:
            _add_paths(M[rows], row_scale[rows] * np.sqrt(weight), similarity, total)
        similarity = finish(total, 1 - quadratic_forms(M, similarity) * row_scale**2)
    return similarity


def _add_paths(M: Csr, row_scale: Array, similarity: Array, total: Array) -> None:
    """Add A S A for one group of documents to `total`, multiplying in the cheaper order."""
    n_documents, n_words = M.shape
    if n_documents <= 2 * n_words and _SPARSE_COST * M.nnz * (n_documents + n_words) < n_words**3:
        R = scale_rows(M, row_scale)
        Mt = M.T.tocsr()
        within_group = product(R, product(R, similarity).T)
        product(Mt, product(Mt, within_group).T, out=total)
    else:
        A = gram(M, row_scale)
        total += A @ similarity @ A
