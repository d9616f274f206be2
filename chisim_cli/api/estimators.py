"""The text estimators as Python users get them: with the model file of the commands."""

import os
from pathlib import Path
from typing import Any, Self

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from chisim_cli.classifier import estimator as classifier
from chisim_cli.classifier.model import TextModel
from chisim_cli.errors import ChisimError
from chisim_cli.files.model_file.store import Saved, load_model, save_model
from chisim_cli.topics import estimator as topics
from chisim_cli.topics.model import TopicModel


class _WithModelFile:
    model_: Any
    get_params: Any
    _model_class: type

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, which `load` and `chisim predict` read."""
        check_is_fitted(self)
        save_model(Path(path), Saved(self.model_, self.get_params()))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """A file that `save` or a command wrote. It runs no code."""
        saved = load_model(Path(path))
        if not isinstance(saved.model, cls._model_class):
            raise ChisimError(f"{path} is not the model of a {cls.__name__}")
        known = cls().get_params()
        estimator = cls(**{key: x for key, x in saved.parameters.items() if key in known})
        estimator.model_ = saved.model
        return estimator


class TextClassifier(_WithModelFile, ClassifierMixin, BaseEstimator, classifier.TextClassifier):
    __doc__ = classifier.TextClassifier.__doc__
    _model_class = TextModel

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = True
        return tags


class TextClusterer(_WithModelFile, topics.TextClusterer):
    __doc__ = topics.TextClusterer.__doc__
    _model_class = TopicModel
