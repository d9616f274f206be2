"""The χ-Sim paper's baseline: weighted k-NN under the cosine (equation 2.7)."""

from typing import Any, Self

from sklearn.preprocessing import normalize

from chisim_cli.arrays import Array, Csr
from chisim_cli.papers.classification.base import VotingClassifier
from chisim_cli.papers.linalg import product
from chisim_cli.parameters import Count, parameters


@parameters
class CosineKNN(VotingClassifier):
    """The nearest training documents vote, each with its cosine.

    Parameters
    ----------
    n_neighbors : how many.
    """

    n_neighbors: Count = 3
    _takes_negatives = True

    def fit(self, X: Any, y: Any) -> Self:
        X, self.codes_ = self._training_data(X, y)
        self._documents = normalize(X)
        return self

    def _similarities(self, X: Csr) -> Array:
        return product(self._documents, normalize(X).T.toarray()).T
