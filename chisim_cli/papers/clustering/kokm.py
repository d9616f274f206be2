"""Kernel overlapping k-means with medoids, KOKMφ (Ben N'Cir et al., Algorithm 1)."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator
from sklearn.metrics.pairwise import euclidean_distances, polynomial_kernel, rbf_kernel
from sklearn.preprocessing import normalize
from sklearn.utils import Tags, check_random_state
from sklearn.utils.extmath import safe_sparse_dot
from sklearn.utils.validation import check_is_fitted, validate_data

from chisim_cli.base.arrays import Array, reciprocal
from chisim_cli.base.parameters import (
    Count,
    Natural,
    NonNegative,
    Number,
    Positive,
    PositiveShare,
    check_parameters,
    parameters,
)
from chisim_cli.papers.clustering.overlap import OverlappingClusterer, random_documents
from chisim_cli.papers.kernels.gram import Gram
from chisim_cli.papers.kernels.word_sequence_kernel import WordSequenceKernel, as_token_lists
from chisim_cli.papers.linalg import as_csr
from chisim_cli.topics.okm import ROUNDING, Products, assign, minimize


def _known_init(init: Any) -> Any:
    if isinstance(init, str) and init != "random":
        raise ValueError("should be 'random' or the row numbers of the first medoids")
    return init


@parameters
class KernelOverlappingKMeans(OverlappingClusterer):
    """Overlapping k-means under a kernel, with one document as the centre of each cluster.

    This is KOKMφ, Algorithm 1 of Ben N'Cir, Zenned and Essoussi (2013), whose equations are cited
    below. The document at the centre of a cluster is called its medoid.

    Parameters
    ----------
    n_clusters : the number of clusters.
    kernel : how two documents are compared. "linear" is x·y, "poly" is (x·y + coef0)^degree, and
        "rbf" is exp(−‖x−y‖² / 2σ²); these three read a documents × features matrix. "wsk" is the
        word sequence kernel, and reads lists of words. "precomputed" reads the kernel's values,
        documents × documents.
    degree, coef0 : the exponent and the constant of the "poly" kernel. The defaults are our choice.
    sigma : σ, the width of the "rbf" kernel.
    length, decay, normalize, sum_lengths : the settings of the "wsk" kernel, as in
        `WordSequenceKernel`.
    medoid_exponent : when a medoid is chosen (equation 8), a document that is in L clusters has the
        weight L to this power. The default, −2, is the weight that OKM gives it.
    init : "random", or the row numbers of the first medoids.
    n_init : the number of random starts. The one with the lowest objective is kept.
    max_iter : the most updates that are made from one start.
    tol : a start ends when the objective falls by no more than this share.
    random_state : the seed of the starts.
    subpolynomial : a power p between 0 and 1, for a kernel under which each document is similar
        only to itself (Schölkopf et al., 2002). Each value of the normalised kernel is raised to
        the power p, keeping its sign. The rows of the result, scaled to length 1, then stand for
        the documents. This forms a documents × documents matrix, and is not in the paper.

    Attributes
    ----------
    memberships_ : documents × clusters, True where the document is in the cluster. It is the best
        solution seen, which need not be the last.
    medoid_indices_ : the row number of each cluster's medoid.
    objective_ : the value of equation 7 for that solution.
    objective_history_ : its value at each step. The last step may be a rise.
    """

    n_clusters: Count = 8
    kernel: Literal["linear", "poly", "rbf", "wsk", "precomputed"] = "linear"
    degree: Count = 2
    coef0: NonNegative = 1.0
    sigma: Positive = 1.0
    length: Count = 2
    decay: PositiveShare = 0.9
    normalize: bool = True
    sum_lengths: bool = False
    medoid_exponent: Number = -2.0
    init: Annotated[Any, AfterValidator(_known_init)] = "random"
    n_init: Count = 1
    max_iter: Natural = 100
    tol: NonNegative = 1e-6
    random_state: Any = None
    subpolynomial: PositiveShare | None = None

    def fit(self, X: Any, y: None = None) -> Self:
        check_parameters(self)
        X = self._validated(X, reset=True)
        if self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise ValueError(f"a precomputed kernel must be square, not {X.shape}")
        gram = self._subpolynomial_gram(X) if self.subpolynomial else self._gram(X)
        self._require_documents(len(gram.diagonal))
        best = minimize(
            self._starts(len(gram.diagonal)),
            partial(_products, gram),
            partial(self._update, gram),
            max_iter=self.max_iter,
            tol=self.tol,
        )
        self.medoid_indices_ = best.prototypes
        self.memberships_ = best.memberships
        self.objective_ = best.objective
        self.objective_history_ = np.array(best.history)
        self.n_iter_ = len(best.history) - 1
        medoids = self.medoid_indices_
        if self.subpolynomial:
            self._documents = X
        self._medoids = [X[i] for i in medoids] if self.kernel == "wsk" else X[medoids]
        return self

    def predict(self, X: Any) -> Array:
        """Return the memberships of new documents, documents × clusters.

        With a precomputed kernel, X holds its values for new documents × training documents.
        """
        check_is_fitted(self)
        X = self._validated(X, reset=False)
        if self.subpolynomial:
            new = self._subpolynomial_rows(self._exact_kernel(X, self._documents))
            medoids = self._subpolynomial_rows(self._exact_kernel(self._medoids, self._documents))
            cross = new @ medoids.T
            between = medoids @ medoids.T
        else:
            cross = self._with_medoids(X)
            between = self._with_medoids(self._medoids)
        # K(x, x) is the same in every error that is compared, so it needn't be known.
        return assign(Products(np.zeros(len(cross)), cross, between))

    def _validated(self, X: Any, reset: bool) -> Any:
        if self.kernel == "wsk":
            return as_token_lists(X)
        formats = False if self.kernel == "precomputed" else "csr"
        return validate_data(self, X, accept_sparse=formats, dtype=np.float64, reset=reset)

    def _sequence_kernel(self) -> WordSequenceKernel:
        return WordSequenceKernel(self.length, self.decay, self.normalize, self.sum_lengths)

    def _gram(self, X: Any) -> Gram:
        if self.kernel == "wsk":
            return self._sequence_kernel().operator(X)
        if self.kernel == "linear":
            return Gram.of_rows(as_csr(X))
        if self.kernel != "precomputed":
            return Gram.of_matrix(self._kernel(X, X))
        return Gram.of_matrix(X)

    def _subpolynomial_gram(self, X: Any) -> Gram:
        matrix = self._exact_kernel(X, X)
        self._scale = reciprocal(np.sqrt(matrix.diagonal()))
        rows = self._subpolynomial_rows(matrix)
        return Gram(lambda weights: rows @ (rows.T @ weights), np.where(rows.any(axis=1), 1.0, 0.0))

    def _subpolynomial_rows(self, rows: Array) -> Array:
        """Raise kernel values against the training documents to the power p, and scale the rows.

        A row's own K(x, x) needn't be known: it cancels when the row is scaled.
        """
        powers = np.abs(rows) * self._scale
        powers **= self.subpolynomial
        return normalize(np.copysign(powers, rows, out=powers), copy=False)

    def _exact_kernel(self, X: Any, Y: Any) -> Array:
        """Return the kernel's true values, where `_kernel` would subtract 1 from those of "rbf"."""
        if self.kernel == "rbf":
            return rbf_kernel(X, Y, gamma=1 / (2 * self.sigma**2))
        return X if self.kernel == "precomputed" else self._kernel(X, Y)

    def _with_medoids(self, X: Any) -> Array:
        """Return the kernel's values for the documents of X × the medoids."""
        if self.kernel == "precomputed":
            return X[:, self.medoid_indices_]
        return self._kernel(X, self._medoids)

    def _kernel(self, X: Any, Y: Any) -> Array:
        if self.kernel == "wsk":
            return self._sequence_kernel()(X, Y)
        if self.kernel == "linear":
            return safe_sparse_dot(X, Y.T, dense_output=True)
        if self.kernel == "poly":
            return polynomial_kernel(X, Y, degree=self.degree, gamma=1, coef0=self.coef0)
        # K − 1 gives the same distances as K, and keeps its digits when σ is huge.
        exponent = euclidean_distances(X, Y, squared=True)
        exponent /= -2 * float(self.sigma) ** 2
        return np.expm1(exponent, out=exponent)

    def _starts(self, n_documents: int) -> Iterator[Array]:
        if isinstance(self.init, str):
            rng = check_random_state(self.random_state)
            for _ in range(self.n_init):
                yield random_documents(n_documents, self.n_clusters, rng)
            return
        given = np.asarray(self.init)
        if given.shape != (self.n_clusters,) or not np.isin(given, np.arange(n_documents)).all():
            raise ValueError(f"init must be {self.n_clusters} row numbers below {n_documents}")
        yield given.astype(int)

    def _update(self, gram: Gram, medoids: Array, memberships: Array) -> Array:
        """Return each cluster's new medoid by equation 8. An empty cluster keeps its medoid."""
        n_memberships = memberships.sum(axis=1, keepdims=True)
        weights = memberships * n_memberships ** float(self.medoid_exponent)
        own = gram.diagonal[:, None]
        totals = weights.sum(axis=0)
        spread = totals * own - 2 * gram.times(weights) + (weights * own).sum(axis=0)
        others = totals - weights
        mean_distance = np.divide(spread, others, out=np.zeros_like(spread), where=others > 0)
        # Members that tie but for rounding count as equal, and the first of them wins.
        largest = np.abs(mean_distance).max(axis=0, where=memberships, initial=0)
        margin = ROUNDING * (largest + own.max())
        mean_distance[~memberships] = np.inf
        first_best = (mean_distance <= mean_distance.min(axis=0) + margin).argmax(axis=0)
        return np.where(memberships.any(axis=0), first_best, medoids)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel not in ("precomputed", "wsk")
        return tags


def _products(gram: Gram, medoids: Array) -> Products:
    cross = gram.columns(medoids)
    return Products(gram.diagonal, cross, cross[medoids])
