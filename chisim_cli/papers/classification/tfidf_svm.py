"""The baseline that most people would write."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import Tags

from chisim_cli.arrays import Array
from chisim_cli.parameters import ClassWeight, Positive, parameters


@parameters
class TfidfSVM(ClassifierMixin, BaseEstimator):
    """scikit-learn's TfidfVectorizer(sublinear_tf=True) and LinearSVC(), as they come.

    With several labels, one against the rest.

    Parameters
    ----------
    C, class_weight, random_state : LinearSVC's.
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
