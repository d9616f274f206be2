"""The χ-Sim paper's baseline: weighted k-NN under the cosine (equation 2.7)."""

from typing import Any, Self

from sklearn.preprocessing import normalize

from chisim_cli.methods.classifier import VotingClassifier
from chisim_cli.methods.linalg import Array, Csr, product
from chisim_cli.methods.parameters import Count


class CosineKNN(VotingClassifier):
    """The `n_neighbors` nearest training documents vote, each with its cosine."""

    def __init__(self, n_neighbors: Count = 3) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: Any, y: Any) -> Self:
        X, self.codes_ = self._training_data(X, y)
        self._documents = normalize(X)
        return self

    def _similarities(self, X: Csr) -> Array:
        return product(self._documents, normalize(X).T.toarray()).T
