"""Supervised χ-Sim (Hussain and Bisson, section 4)."""

from typing import Any, Literal, Self

import numpy as np

from chisim_cli.base.arrays import Array, Csr, rows_summing_to_one
from chisim_cli.base.parameters import Count, Natural, NonNegative, Share, parameters
from chisim_cli.papers.classification.base import VotingClassifier
from chisim_cli.papers.kernels.word_similarity import pad_with_classes, word_similarity
from chisim_cli.papers.linalg import indicator, product


@parameters
class ChiSimClassifier(VotingClassifier):
    """Supervised χ-Sim: learns which words are similar, and classifies documents by that.

    Two words are similar if they occur in similar documents, and two documents if they have similar
    words. Each training document also gets a dummy word that stands for its class. The defaults of
    w, t and k are those of the experiments in Hussain and Bisson (2010), whose sections and
    equations are cited below.

    Parameters
    ----------
    label_weight : w, the weight of the dummy word (section 4.1).
    cross_class : λ, the factor on the similarity of two documents of different classes (section
        4.2). The paper found 0 best.
    n_iter : t, the number of iterations. With 0, no word is similar to another.
    decision : "knn" lets the most similar training documents vote (equation 4.1). "nearest_class"
        picks the class whose summed documents are most similar (equation 4.2).
    n_neighbors : k, the number of documents that vote. This and `decision` can be changed after
        fitting.
    label_share : if given, each document's dummy word weighs this share of the sum of its other
        words, and `label_weight` is ignored. This is not in the paper.

    Attributes
    ----------
    word_similarity_ : words × words. It is the paper's matrix SC without the dummy words.
    """

    label_weight: NonNegative = 2.0
    cross_class: Share = 0.0
    n_iter: Natural = 3
    decision: Literal["knn", "nearest_class"] = "knn"
    n_neighbors: Count = 3
    label_share: NonNegative | None = None

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the word similarities from X, documents × words, and the labels y."""
        X, self.codes_ = self._training_data(X, y)
        n_words = X.shape[1]
        n_classes = len(self.classes_)
        weight = self.label_weight if self.label_share is None else self.label_share * X.sum(axis=1)
        padded = pad_with_classes(X, self.codes_, n_classes, weight)
        similarity = word_similarity(padded, self.n_iter, self.codes_, self.cross_class)
        # Training documents and class vectors keep their class column; new documents have none.
        self._word_rows = similarity[:n_words]
        self._documents = rows_summing_to_one(padded)
        class_vectors = rows_summing_to_one(indicator(self.codes_, n_classes).T.tocsr() @ padded)
        self._class_columns = np.ascontiguousarray(product(class_vectors, similarity).T[:n_words])
        return self

    @property
    def word_similarity_(self) -> Array:
        return self._word_rows[:, : len(self._word_rows)]

    def _similarities(self, X: Csr) -> Array:
        return product(self._documents, product(rows_summing_to_one(X), self._word_rows).T).T

    def _votes(self, X: Csr) -> Array:
        if self.decision == "nearest_class":
            return product(rows_summing_to_one(X), self._class_columns)
        return super()._votes(X)
