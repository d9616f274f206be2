"""From a caller's options to the typed settings of one of the two text models."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.features.stop_words import named_stop_words
from chisim_cli.files.class_files import classes_in
from chisim_cli.files.documents.dataset import FileDataset
from chisim_cli.files.keys import explained
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.storage import CONFIGS
from chisim_cli.files.yaml_source import KeyPath, KeyTree
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.overrides import keys_of
from chisim_cli.parameters import Natural, parameter_types
from chisim_cli.terminal import note


class Model(NamedTuple):
    """One of the two, as options speak of it."""

    id: str
    tasks: tuple[str, ...]


CLASSIFIER = Model("chisim-text", ("classification", "multilabel"))
CLUSTERER = Model("chisim-okm", ("clustering",))

_SECTIONS = ("task", "dataset", "preprocessing", "protocol", "methods")
_OF_EXPERIMENTS = {"algorithm", "input", "labelling", "preprocessing", "tune"}  # a method's keys
_NOT_FOR_FILES = {
    "corpus": "a dataset has either `corpus` or `path`, and the documents are named already",
    "path": "the documents are named already",
    "headers": "it is for the 20 Newsgroups corpus",
    "keep_repeats": "a repeated text is learned from once",
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    dataset: FileDataset
    parameters: dict[str, Any]  # the estimator's; `classes` has descriptions by name
    seed: int
    task: str | None  # if None, the labels decide it

    def with_defaults(self, **defaults: Any) -> dict[str, Any]:
        """The parameters, and these where the user has set no others."""
        return defaults | {name: x for name, x in self.parameters.items() if x is not None}

    @property
    def classes(self) -> dict[str, str]:
        return self.parameters.get("classes") or {}


def names_another_method(options: Options, model: Model) -> bool:
    """By `--method`, by setting its parameters, or by choosing words as only others do."""
    keys = keys_of(options).values
    methods = _section(keys, "methods")
    own = _own_parameters(methods, model)
    if _OF_EXPERIMENTS & own.keys():
        return True
    if options.method:
        return not _is_id_of(options.method, model)
    if methods.keys() - {"*"}:
        return not any(_is_id_of(id, model) for id in methods)
    return bool({"select", "weighting"} & _section(keys, "preprocessing").keys())


def require_own_method(options: Options, model: Model, otherwise: str) -> None:
    """`otherwise` says what another method cannot do."""
    if names_another_method(options, model):
        other = options.method or "the method that these settings ask for"
        raise ChisimError(f"{other} {otherwise}: use {model.id}, the default")


def refuse_dataset_keys(options: Options, refused: Collection[str], reason: str) -> None:
    """A key that a job would ignore is an error."""
    for name in _section(keys_of(options).values, "dataset"):
        if name in refused:
            raise ChisimError(f"dataset.{name} cannot be used here: {reason}")


def settings_of(source: Source, options: Options, model: Model, estimator: type) -> Settings:
    """Every problem is told at once."""
    for name, reason in _NOT_FOR_FILES.items():
        refuse_dataset_keys(options, [name], reason)
    tree = keys_of(options)
    for section in tree.values.keys() - set(_SECTIONS):
        tree.complain((section,), f"unknown key; {nearest_name(section, _SECTIONS)}")
    task = str(tree.values["task"]).lower() if "task" in tree.values else None
    if task and task not in model.tasks:
        tree.complain(("task",), f"unknown value '{task}'; {nearest_name(task, model.tasks)}")
    given = {"path": str(source), **_section(tree.values, "dataset")}
    if isinstance(given.get("test_path"), str | os.PathLike):
        given["test_path"] = os.path.expanduser(given["test_path"])
    dataset = _checked(tree, ("dataset",), TypeAdapter(FileDataset), given)
    seed = _seed(tree)
    parameters = {"random_state": seed} | _parameters(tree, model, estimator)
    if tree.problems:
        raise ChisimError("\n".join(tree.problems))
    return Settings(dataset=dataset, parameters=parameters, seed=seed, task=task)


def _seed(tree: KeyTree) -> int:
    protocol = _section(tree.values, "protocol")
    for name in protocol.keys() - {"seed"}:
        note(f"protocol.{name} is for `chisim run`, and has no effect here")
    return _checked(tree, ("protocol", "seed"), TypeAdapter(Natural), protocol.get("seed", 0))


def _parameters(tree: KeyTree, model: Model, estimator: type) -> dict[str, Any]:
    types = parameter_types(estimator)
    methods = _section(tree.values, "methods")
    for id in methods.keys() - {"*"}:
        if not _is_id_of(id, model):
            note(f"methods.{id} has no effect on {model.id}")
    parameters: dict[str, Any] = {}
    for name, value in _section(tree.values, "preprocessing").items():
        if name == "stopwords" and name in types:
            parameters[name] = named_stop_words(value)
        else:
            note(f"{model.id} reads the text as it is, so preprocessing.{name} has no effect")
    for name, value in _own_parameters(methods, model).items():
        at = ("methods", model.id if name in _section(methods, model.id) else "*", name)
        if name not in types:
            tree.complain(at, f"unknown parameter; {nearest_name(name, types)}")
        elif name == "classes" and value is not None:
            parameters[name] = classes_in(_file_or(value), allows_one=model is CLUSTERER)
        elif not (name == "random_state" and value is None):
            parameters[name] = _checked(tree, at, types[name], value)
    return parameters


def _own_parameters(methods: dict[str, Any], model: Model) -> dict[str, Any]:
    """`methods.*` stands for any method."""
    ids = [id for id in methods if _is_id_of(id, model)]
    return {key: value for id in ("*", *ids) for key, value in _section(methods, id).items()}


def _is_id_of(name: str, model: Model) -> bool:
    return name.replace("_", "-") == model.id


def _file_or(value: Any) -> Any:
    """The path that a string names, here or among the shipped files."""
    if not isinstance(value, str | os.PathLike):
        return value
    path = Path(value).expanduser()
    return CONFIGS / path if not path.is_file() and (CONFIGS / path).is_file() else path


def _section(keys: dict[str, Any], name: str) -> dict[str, Any]:
    section = keys.get(name) or {}
    if not isinstance(section, dict):
        raise ChisimError(f"{name}: expected keys, not {section!r:.60}")
    return section


def _checked(tree: KeyTree, at: KeyPath, kind: TypeAdapter[Any], value: Any) -> Any:
    """The value as that type. If it is none, the tree gets the problems."""
    try:
        return kind.validate_python(value)
    except ValidationError as error:
        for problem in error.errors():
            message = explained(problem, keys_at=lambda _: FileDataset.model_fields)
            tree.complain((*at, *problem["loc"]), message)
        return None
