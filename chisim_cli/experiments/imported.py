"""Importing and building a user's own method.

Its *source* is a class, a function that returns a scikit-learn estimator, or such an estimator.
"""

import hashlib
import inspect
import sys
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

import cloudpickle
from sklearn.base import clone, is_classifier

from chisim_cli.base.errors import ChisimError, nearest_name


class GivenObject(str):
    """The name of a Python object in a config, which also carries the object as `source`.

    Records and cache keys see only the name. It holds a digest of the object, so it changes
    whenever the object does.
    """

    source: Any

    @classmethod
    def of(cls, source: Any) -> "GivenObject":
        try:
            content = hashlib.sha256(cloudpickle.dumps(source)).hexdigest()
        except Exception as error:  # an object's own __reduce__ can raise anything
            raise ChisimError(f"{source!r:.60} cannot be sent to a worker: {error}") from error
        given = cls(f"<{getattr(source, '__name__', type(source).__name__)} {content[:16]}>")
        given.source = source
        return given


def is_beside(name: str, folder: Path) -> bool:
    """Return whether an import path begins with a module or package that is in the folder."""
    top = name.partition(".")[0]
    if not top.isidentifier():
        return False
    return (folder / f"{top}.py").is_file() or any((folder / top).glob("*.py"))


def find_source(name: str, folder: str | None) -> Any:
    """Import and return what a dotted path names, looking in `folder` first.

    Importing runs the module's code.
    """
    if isinstance(name, GivenObject):
        return name.source
    module, _, attribute = name.rpartition(".")
    if folder:
        _prefer_folder(module.partition(".")[0], folder)
    try:
        imported = import_module(module)
    except Exception as error:  # a module can raise anything while it loads
        raise ChisimError(f"cannot import {module}: {error}") from error
    found = getattr(imported, attribute, None)
    if found is None:
        raise ChisimError(
            f"{module} has no '{attribute}'; {nearest_name(attribute, dir(imported))}"
        )
    return found


def _prefer_folder(package: str, folder: str) -> None:
    """Make the package load from `folder`, even if another config loaded one of the same name."""
    if sys.path[:1] != [folder]:
        sys.path[:] = [folder, *(path for path in sys.path if path != folder)]
        invalidate_caches()
    loaded_from = getattr(sys.modules.get(package), "__file__", None)
    if loaded_from and not Path(loaded_from).is_relative_to(folder):
        for loaded in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[loaded]


def own_parameters(source: Any) -> dict[str, Any]:
    """Return the parameters of a class or function, with their defaults. An object has none."""
    if not callable(source) or _is_object(source):
        return {}
    try:
        parameters = inspect.signature(source).parameters.values()
    except ValueError:
        return {}
    return {p.name: p.default for p in parameters if p.kind is not p.VAR_KEYWORD}


def build(source: Any, parameters: dict[str, Any]) -> Any:
    """Return an unfitted estimator, made from a class, a function or another estimator.

    A parameter that the class or function doesn't take, such as `svm__C`, is set on its result.
    """
    if _is_object(source):
        arguments = {}
        model = clone(source, safe=False)
    else:
        arguments = {key: value for key, value in parameters.items() if _takes(source, key)}
        model = source(**arguments)
    rest = {key: value for key, value in parameters.items() if key not in arguments}
    known = nested_parameters(model)
    for key in rest:
        if key not in known:
            hint = nearest_name(key, own_parameters(source) | known)
            raise ValueError(f"unknown parameter '{key}'; {hint}")
    return model.set_params(**rest) if rest else model


def _takes(source: Any, key: str) -> bool:
    takes_any = inspect.getfullargspec(source).varkw is not None
    return key in own_parameters(source) or (takes_any and "__" not in key)


def nested_parameters(model: Any) -> dict[str, Any]:
    """Return the parameters of an estimator and of its parts, such as `svm__C`."""
    return model.get_params(deep=True) if hasattr(model, "get_params") else {}


def _is_object(source: Any) -> bool:
    return hasattr(source, "fit") and not inspect.isclass(source)


def task_of(model: Any) -> str | None:
    """Return "classification", "clustering" or None, by the model's tags or else its methods."""
    is_tagged = hasattr(model, "__sklearn_tags__") and model.__sklearn_tags__().estimator_type
    if is_tagged and is_classifier(model):
        return "classification"
    if hasattr(model, "fit_predict"):
        return "clustering"
    if not is_tagged and hasattr(model, "fit") and hasattr(model, "predict"):
        return "classification"
    return None


def reads_text(model: Any) -> bool:
    """Return whether the model's first step takes strings, as TfidfVectorizer does."""
    if steps := getattr(model, "steps", None):
        _, first_step = steps[0]
        return reads_text(first_step)
    inner = getattr(model, "estimator", None)
    if inner is not None:
        return reads_text(inner)
    tags = model.__sklearn_tags__().input_tags if hasattr(model, "__sklearn_tags__") else None
    return bool(tags and tags.string and not tags.two_d_array)
