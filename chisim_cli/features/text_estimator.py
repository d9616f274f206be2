"""The base class of `TextClassifier` and `TextClusterer`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from chisim_cli.base.parameters import parameter_types
from chisim_cli.files.model_file import ModelFormat, load_model, save_model

if TYPE_CHECKING:
    from sklearn.utils import Tags


class TextEstimator:
    """An estimator that follows scikit-learn's conventions, and can be saved to a model file.

    It does not inherit from `BaseEstimator`, because importing scikit-learn takes longer than a
    small job does.
    """

    model_: Any
    _format: ModelFormat

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's parameters by name. `deep` has no effect."""
        own_class: type = type(self)
        return {name: getattr(self, name) for name in parameter_types(own_class)}

    def set_params(self, **parameters: Any) -> Self:
        """Change some of the constructor's parameters, and return the estimator."""
        if unknown := parameters.keys() - self.get_params().keys():
            raise ValueError(f"Invalid parameter {min(unknown)!r} for {type(self).__name__}")
        vars(self).update(parameters)
        return self

    def save(self, path: str | os.PathLike[str], text_columns: Sequence[str] = ()) -> None:
        """Write the fitted model to one file, which `load` and `chisim predict` can read.

        `text_columns` names the columns in which the commands look first for a new file's texts.
        """
        self._require_fitted()
        save_model(Path(path), self._format, self.model_, self.get_params(), text_columns)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Return the estimator in a file that `save` or a command wrote. No code in it is run."""
        saved = load_model(Path(path), cls._format)
        known = cls().get_params()
        estimator = cls(**{key: x for key, x in saved.parameters.items() if key in known})
        estimator.model_ = saved.model
        return estimator

    def _require_fitted(self) -> None:
        if not hasattr(self, "model_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} instance is not fitted yet.")

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import InputTags, Tags, TargetTags

        inputs = InputTags(string=True, two_d_array=False)
        return Tags(estimator_type=None, target_tags=TargetTags(required=False), input_tags=inputs)

    def __repr__(self) -> str:
        defaults = type(self)().get_params()
        shown = {x: repr(value) for x, value in self.get_params().items()}
        changed = (f"{x}={value}" for x, value in shown.items() if value != repr(defaults[x]))
        return f"{type(self).__name__}({', '.join(changed)})"
