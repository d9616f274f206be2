"""The higher-order case retrieval network (Chakraborti et al.), from published descriptions."""

from typing import Any, Self

import numpy as np
from scipy.optimize import differential_evolution
from sklearn.preprocessing import normalize

from chisim_cli.analysis.folds import stratified_folds
from chisim_cli.base.arrays import Array, Csr
from chisim_cli.base.parameters import Count, Folds, Natural, parameters
from chisim_cli.papers.classification.base import VotingClassifier, knn_votes
from chisim_cli.papers.kernels.word_similarity import pad_with_classes
from chisim_cli.papers.linalg import gram, product

# The bounds of the search, our choice. It runs over the base-10 logarithms of the three weights,
# since useful values span orders of magnitude.
_EXPONENTS = [(-4.0, 0.0)] * 3
# These bound the time of the search: the training and the held-out documents used in each fold.
_SEARCH_DOCUMENTS = 2000
_SEARCH_QUERIES = 300


@parameters
class HOCRN(VotingClassifier):
    """k-NN in which two words also match if a chain of co-occurrences links them.

    This is the higher-order case retrieval network of Chakraborti et al., rebuilt from published
    descriptions. Two words are linked if they share a training document. C_n counts the paths of n
    links between two words, and C = I + Σ weights_[n] · C_n / max C_n for n = 1, 2, 3. The
    similarity of documents q and d, scaled to length 1, is q C dᵀ. An evolutionary search with 15
    candidates chooses the weights by cross-validation.

    Parameters
    ----------
    sprinkle : the number of artificial words, standing for its class, that each training document
        gets. The χ-Sim paper gives no value, so the default is our choice.
    generations : the most rounds that the search may take. It bounds the running time.
    n_neighbors : the number of training documents that vote. The χ-Sim paper uses 3 for its k-NN.
    cv : the number of folds of the cross-validation.
    random_state : the seed of the folds and of the search.

    Attributes
    ----------
    weights_ : the weights of the paths of length 1, 2 and 3.
    word_similarity_ : C, words × words.
    """

    sprinkle: Natural = 8
    n_neighbors: Count = 3
    generations: Count = 10
    cv: Folds = 3
    random_state: Any = 0

    def fit(self, X: Any, y: Any) -> Self:
        X, self.codes_ = self._training_data(X, y)
        self.weights_ = self._search(X)
        paths = self._scaled_paths(X, self.codes_)
        self.word_similarity_ = np.eye(X.shape[1]) + np.tensordot(self.weights_, paths, 1)
        self._documents = normalize(X)
        return self

    def _similarities(self, X: Csr) -> Array:
        return _scores(normalize(X), self.word_similarity_, self._documents)

    def _scaled_paths(self, X: Csr, codes: Array) -> Array:
        """Return C_n / max C_n for n = 1, 2, 3, as an array of 3 × words × words."""
        n_words = X.shape[1]
        n_classes = len(self.classes_)
        sprinkled = np.repeat(n_words + np.arange(n_classes), self.sprinkle)
        columns = np.append(np.arange(n_words), sprinkled)
        padded = pad_with_classes(X, codes, n_classes, 1.0)
        linked = gram(padded, np.ones(len(codes)))[np.ix_(columns, columns)] > 0
        paths = path_counts(linked)[:, :n_words, :n_words]
        return paths / np.maximum(paths.max(axis=(1, 2), keepdims=True), 1)

    def _search(self, X: Csr) -> Array:
        """Return the three weights that make the fewest errors on held-out documents."""
        folds = [
            self._fold(X, *rows)
            for rows in stratified_folds(self.codes_, self.cv, self.random_state)
        ]

        def misses(exponents: Array) -> int:
            total = 0
            for scores, known, truth in folds:
                combined = np.tensordot(np.r_[1, 10**exponents], scores, 1)
                votes = knn_votes(combined, known, len(self.classes_), self.n_neighbors)
                total += (votes.argmax(axis=1) != truth).sum()
            return total

        result = differential_evolution(
            misses,
            _EXPONENTS,
            popsize=5,
            maxiter=self.generations,
            polish=False,
            seed=self.random_state,
        )
        return 10**result.x

    def _fold(self, X: Csr, fitting: Array, held_out: Array) -> tuple[Array, Array, Array]:
        """Return q C dᵀ for each of C's four terms, then the fitted and the held-out classes."""
        terms = [np.eye(X.shape[1]), *self._scaled_paths(X[fitting], self.codes_[fitting])]
        # Every candidate is scored on all pairs, so large folds are thinned out evenly.
        fitting = fitting[:: 1 + len(fitting) // _SEARCH_DOCUMENTS]
        held_out = held_out[:: 1 + len(held_out) // _SEARCH_QUERIES]
        known = normalize(X[fitting])
        new = normalize(X[held_out])
        scores = np.array([_scores(new, term, known) for term in terms])
        return scores, self.codes_[fitting], self.codes_[held_out]


def _scores(new: Csr, word_similarity: Array, known: Csr) -> Array:
    return product(known, product(new, word_similarity).T).T


def path_counts(linked: Array) -> Array:
    """Count the simple paths of length 1, 2 and 3 between words, as 3 × words × words."""
    first = linked.astype(float)
    np.fill_diagonal(first, 0)
    second = first @ first.T
    degree = first.sum(axis=1)
    third = second @ first - (degree[:, None] + degree - 1) * first
    np.fill_diagonal(second, 0)
    np.fill_diagonal(third, 0)
    return np.array([first, second, third])
