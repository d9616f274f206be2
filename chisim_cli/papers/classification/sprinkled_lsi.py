"""Sprinkled LSI and adaptive sprinkling (Chakraborti et al.), from published descriptions."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from chisim_cli.analysis.folds import stratified_folds
from chisim_cli.base.arrays import Array, Csr, reciprocal
from chisim_cli.base.parameters import Count, CountChoice, Folds, Natural, parameters
from chisim_cli.papers.classification.base import VotingClassifier, knn_votes
from chisim_cli.papers.classification.baselines import CosineKNN
from chisim_cli.papers.linalg import indicator, product, right_singular_vectors

# The χ-Sim paper gives no rank, so cross-validation chooses one from this series of doublings.
RANKS = (5, 10, 20, 40, 80, 160)


@parameters
class SprinkledLSI(VotingClassifier):
    """k-NN against training documents smoothed by latent semantic indexing (LSI).

    Before the smoothing, each training document gets artificial words that stand for its class,
    which is called sprinkling. The matrix is replaced by its low-rank approximation, and those
    words are dropped again. Neighbours vote with their cosines. The method is by Chakraborti et
    al., and is rebuilt from published descriptions.

    Parameters
    ----------
    sprinkle : the number of artificial words for each class. With 0, this is plain LSI. The χ-Sim
        paper gives no value, so the default is our choice.
    rank : the rank of the approximation: one value, or several for cross-validation to choose from.
    n_neighbors : the number of training documents that vote. The χ-Sim paper uses 3 for its k-NN.
    cv : the number of folds of the cross-validation.
    random_state : the seed of the folds.

    Attributes
    ----------
    rank_ : the chosen rank.
    """

    sprinkle: Natural = 8
    rank: CountChoice = RANKS
    n_neighbors: Count = 3
    cv: Folds = 3
    random_state: Any = 0
    _takes_negatives = True

    def fit(self, X: Any, y: Any) -> Self:
        X, self.codes_ = self._training_data(X, y)
        self.columns_per_class_ = self._columns_per_class(X)
        ranks = np.unique(self.rank)
        best = self._held_out_hits(X, ranks).argmax() if len(ranks) > 1 else 0
        self.rank_ = int(ranks[best])
        [(self._documents, self._words)] = self._approximations(X, self.codes_, [self.rank_])
        return self

    def _columns_per_class(self, X: Csr) -> Array:
        return np.full(len(self.classes_), self.sprinkle)

    def _similarities(self, X: Csr) -> Array:
        return product(normalize(X), self._words) @ self._documents.T

    def _held_out_hits(self, X: Csr, ranks: Array) -> Array:
        """Count, for each rank, the held-out documents that are classified correctly."""
        codes = self.codes_
        hits = np.zeros(len(ranks))
        for fitting, held_out in stratified_folds(codes, self.cv, self.random_state):
            approximations = self._approximations(X[fitting], codes[fitting], ranks)
            for i, (documents, words) in enumerate(approximations):
                similarities = product(X[held_out], words) @ documents.T
                votes = knn_votes(
                    similarities, codes[fitting], len(self.classes_), self.n_neighbors
                )
                hits[i] += (votes.argmax(axis=1) == codes[held_out]).sum()
        return hits

    def _approximations(self, X: Csr, codes: Array, ranks: Any) -> Iterator[tuple[Array, Array]]:
        """Yield D and W for each rank, where D Wᵀ is the approximation with rows of length 1."""
        # s equal columns act on the documents exactly as one column of √s does.
        classes = indicator(codes, len(self.classes_)).multiply(np.sqrt(self.columns_per_class_))
        padded = sparse.hstack([X, classes], format="csr")
        directions = right_singular_vectors(padded, max(ranks))
        for rank in ranks:
            documents = product(padded, directions[:, :rank])
            words = directions[: X.shape[1], :rank]
            squared_lengths = (documents @ (words.T @ words) * documents).sum(axis=1)
            # A row that the approximation wipes out stays 0, or rounding errors would get length 1.
            squared_lengths[squared_lengths < 1e-16 * squared_lengths.max()] = 0
            yield documents * reciprocal(np.sqrt(squared_lengths))[:, None], words


class AdaptiveSprinkledLSI(SprinkledLSI):
    """Sprinkled LSI that gives more artificial words to classes that are easily confused.

    The confusions are those of `CosineKNN` on held-out training documents.

    Parameters
    ----------
    sprinkle : the number of words that the most confused pair of classes adds to each of the two
        (the authors' maximum sprinkling length, MSL). Other pairs add in proportion to their
        confusion.
    rank, n_neighbors, cv, random_state : as in `SprinkledLSI`.

    Attributes
    ----------
    columns_per_class_ : the number of artificial words that each class got.
    """

    def _columns_per_class(self, X: Csr) -> Array:
        codes = self.codes_
        confusion = np.zeros((len(self.classes_),) * 2)
        for fitting, held_out in stratified_folds(codes, self.cv, self.random_state):
            model = CosineKNN(self.n_neighbors).fit(X[fitting], codes[fitting])
            np.add.at(confusion, (codes[held_out], model.predict(X[held_out])), 1)
        return adaptive_columns(confusion, self.sprinkle)


def adaptive_columns(confusion: Array, most: int) -> Array:
    """Return each class's number of artificial words, from counts of true × predicted classes."""
    rates = confusion * reciprocal(confusion.sum(axis=1, keepdims=True))
    mutual = (rates + rates.T) / 2
    np.fill_diagonal(mutual, 0)
    return np.round(most * mutual / (mutual.max() or 1)).sum(axis=1).astype(int)
