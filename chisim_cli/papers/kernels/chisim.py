"""Unsupervised χ-Sim (Hussain and Bisson, section 2; Hussain, Bisson and Grimal, 2010)."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_non_negative, validate_data

from chisim_cli.base.arrays import Array, Csr, reciprocal
from chisim_cli.base.parameters import Natural, Positive, Share, check_parameters, parameters
from chisim_cli.papers.linalg import as_csr, gram, mirror_upper, product


@parameters
class ChiSim(BaseEstimator):
    """Unsupervised χ-Sim: learns the similarities of documents and of words together.

    Documents are similar if their words are, and words are similar if their documents are.

    Parameters
    ----------
    n_iter : t, the number of times that equations 2.10 and 2.11 of Hussain and Bisson (2010) are
        applied. Their experiments use 3.
    power : k in the later variant χ-Sim(k, p) of Hussain, Bisson and Grimal. The data is raised to
        the power k, and each similarity becomes (s_ij / √(s_ii s_jj))^(1/k). With None,
        similarities are divided by the row and column sums, as in the first paper.
    prune : p in that variant. After each iteration, this share of the smallest similarities in each
        matrix becomes 0.

    Attributes
    ----------
    document_similarity_ : documents × documents, the papers' matrix SR.
    word_similarity_ : words × words, the papers' matrix SC.
    """

    n_iter: Natural = 3
    power: Positive | None = None
    prune: Share = 0.0

    def fit(self, X: Any, y: None = None) -> Self:
        """Learn both matrices from X, documents × words."""
        check_parameters(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        check_non_negative(X, type(self).__name__)
        self.document_similarity_ = row_similarity(X, self.n_iter, self.power, self.prune)
        self.word_similarity_ = row_similarity(X.T, self.n_iter, self.power, self.prune)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def row_similarity(X: Any, n_iter: int, power: float | None, prune: float) -> Array:
    """Return SR(t), the similarities of X's rows after t = `n_iter` iterations.

    SR(t) depends only on SC(t−1), which depends only on SR(t−2), and so on. So each step computes
    one of the two matrices, and not both.
    """
    rows = as_csr(X).power(power or 1)
    sides: tuple[Csr, Csr] = rows, as_csr(rows.T)
    similarity = None
    for steps_left in reversed(range(n_iter)):
        M = sides[steps_left % 2]
        if similarity is None:
            similarity = gram(sides[1 - steps_left % 2], np.ones(M.shape[1]))
        else:
            similarity = product(M, product(M, similarity).T)
        lengths = M.sum(axis=1) if power is None else np.sqrt(similarity.diagonal())
        mirror_upper(similarity, reciprocal(lengths))
        if power is not None:
            similarity **= 1 / power
        np.fill_diagonal(similarity, 1.0)
        if prune:
            # Entries that equal the threshold but for rounding stay or go together.
            threshold = np.quantile(similarity, prune, method="lower") * (1 - 1e-12)
            similarity[similarity < threshold] = 0
            np.fill_diagonal(similarity, 1.0)
    return np.eye(rows.shape[0]) if similarity is None else similarity
