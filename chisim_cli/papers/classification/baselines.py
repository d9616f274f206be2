"""Three standard baselines: k-NN with the cosine, naive Bayes, and TF-IDF with an SVM."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils import Tags

from chisim_cli.base.arrays import Array, Csr
from chisim_cli.base.parameters import ClassWeight, Count, Positive, parameters
from chisim_cli.papers.classification.base import VotingClassifier
from chisim_cli.papers.linalg import product


@parameters
class CosineKNN(VotingClassifier):
    """The nearest training documents vote, each weighted by its cosine with the new document.

    This is the baseline of the χ-Sim paper (equation 2.7).

    Parameters
    ----------
    n_neighbors : the number of training documents that vote. The paper uses 3.
    """

    n_neighbors: Count = 3
    _takes_negatives = True

    def fit(self, X: Any, y: Any) -> Self:
        X, self.codes_ = self._training_data(X, y)
        self._documents = normalize(X)
        return self

    def _similarities(self, X: Csr) -> Array:
        return product(self._documents, normalize(X).T.toarray()).T


class NaiveBayes(MultinomialNB):
    """scikit-learn's multinomial naive Bayes.

    Parameters
    ----------
    alpha : the number added to every word's count in every class, so that none is 0. The default is
        scikit-learn's.
    """

    def __init__(self, alpha: Positive = 1.0) -> None:
        super().__init__(alpha=alpha)


@parameters
class TfidfSVM(ClassifierMixin, BaseEstimator):
    """The usual scikit-learn recipe for raw text: TF-IDF weights and a linear SVM.

    It is TfidfVectorizer(sublinear_tf=True) followed by LinearSVC(), with their other defaults. If
    documents have several labels, each class gets its own SVM against the rest.

    Parameters
    ----------
    C : the cost of training errors. A smaller value regularises more.
    class_weight : a factor on C for each class, or "balanced", as in LinearSVC.
    random_state : the seed of LinearSVC's solver.
    """

    C: Positive = 1.0
    class_weight: ClassWeight = None
    random_state: Any = 0

    def fit(self, X: Iterable[str], y: Any) -> Self:
        svm = LinearSVC(C=self.C, class_weight=self.class_weight, random_state=self.random_state)
        model = OneVsRestClassifier(svm) if getattr(y, "ndim", 1) == 2 else svm
        self.pipeline_ = make_pipeline(TfidfVectorizer(sublinear_tf=True), model).fit(X, y)
        self.classes_ = self.pipeline_.classes_
        return self

    def decision_function(self, X: Iterable[str]) -> Array:
        return self.pipeline_.decision_function(X)

    def predict(self, X: Iterable[str]) -> Array:
        return self.pipeline_.predict(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.classifier_tags.multi_label = True
        tags.input_tags.two_d_array = False
        return tags
