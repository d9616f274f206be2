"""What the classifiers share: the checks of their input, and the weighted k-NN vote."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from chisim_cli.base.arrays import Array, Csr, row_blocks
from chisim_cli.base.parameters import check_parameters
from chisim_cli.papers.linalg import as_csr


class DocumentClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that reads a documents × words matrix, sparse or dense."""

    _takes_negatives = False  # True for a classifier that can also read embeddings

    def _training_data(self, X: Any, y: Any) -> tuple[Csr, Array]:
        """Check the input and set `classes_`. Return X, and each document's class code."""
        check_parameters(self)
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        if not self._takes_negatives:
            check_non_negative(X, type(self).__name__)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return as_csr(X), codes

    def _new_data(self, X: Any) -> Csr:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        if not self._takes_negatives:
            check_non_negative(X, type(self).__name__)
        return as_csr(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = not self._takes_negatives
        tags.classifier_tags.poor_score = True  # scikit-learn's 2-D blobs are nothing like text
        return tags


class VotingClassifier(DocumentClassifier):
    """A classifier that lets the most similar training documents vote.

    A subclass sets `codes_` in `fit`, and defines `_similarities`. New documents are compared in
    blocks, which bounds the memory.
    """

    n_neighbors: int
    codes_: Array

    def _similarities(self, X: Csr) -> Array:
        """Return the similarities, new documents × training documents."""
        raise NotImplementedError

    def _votes(self, X: Csr) -> Array:
        blocks = row_blocks(X.shape[0], max(len(self.codes_), X.shape[1]))
        similarities = (self._similarities(X[rows]) for rows in blocks)
        n_classes = len(self.classes_)
        k = self.n_neighbors
        return np.vstack([knn_votes(block, self.codes_, n_classes, k) for block in similarities])

    def predict_proba(self, X: Any) -> Array:
        """Return each class's share of the vote, documents × classes. It is not calibrated.

        A document that is similar to nothing gets the classes' shares of the training set.
        """
        votes = self._votes(self._new_data(X))
        votes[~votes.any(axis=1)] = np.bincount(self.codes_)
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Array:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


def knn_votes(similarities: Array, codes: Array, n_classes: int, n_neighbors: int) -> Array:
    """Sum the k largest similarities of each row by class. Overwrites `similarities`.

    Of equally near documents the earlier one counts. Negative similarities cast no vote.
    """
    similarities = np.ascontiguousarray(similarities)
    rows = np.arange(len(similarities))
    votes = np.zeros((len(rows), n_classes))
    for _ in range(min(n_neighbors, len(codes))):
        nearest = similarities.argmax(axis=1)
        votes[rows, codes[nearest]] += np.maximum(similarities[rows, nearest], 0)
        similarities[rows, nearest] = -np.inf
    return votes
