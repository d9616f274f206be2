"""The text estimators as Python users get them: with the model file of the commands."""

import os
from pathlib import Path
from typing import Any, Self

from sklearn.utils.validation import check_is_fitted

from chisim_cli.apply.model_file.store import Saved, load_model, save_model
from chisim_cli.errors import ChisimError
from chisim_cli.methods.classification import text_classifier
from chisim_cli.methods.classification.text_model import TextModel
from chisim_cli.methods.clustering import text_clusterer
from chisim_cli.methods.clustering.topic_model import TopicModel


class _Kept:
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
        saved, estimator = load_model(Path(path)), cls()
        if not isinstance(saved.model, cls._model_class):
            raise ChisimError(f"{path} is not the model of a {cls.__name__}")
        known = estimator.get_params()
        vars(estimator).update(
            {k: v for k, v in saved.parameters.items() if k in known}, model_=saved.model
        )
        return estimator


class TextClassifier(_Kept, text_classifier.TextClassifier):
    __doc__ = text_classifier.TextClassifier.__doc__
    _model_class = TextModel


class TextClusterer(_Kept, text_clusterer.TextClusterer):
    __doc__ = text_clusterer.TextClusterer.__doc__
    _model_class = TopicModel
