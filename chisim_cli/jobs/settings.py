"""The checked settings from which one of the two text models is learned.

A flag sets its value directly. `--set` reaches the settings that have no flag, by the keys that a
config would give them.
"""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, fields
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.parameters import Natural, explained, parameter_types
from chisim_cli.base.terminal import note
from chisim_cli.features.languages import named_stop_words
from chisim_cli.files.class_files import classes_in
from chisim_cli.files.documents.dataset import READING_KEYS, FileDataset
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.storage import CONFIGS
from chisim_cli.files.yaml_source import (
    KeyPath,
    KeyTree,
    Origin,
    Override,
    is_within,
    parse_assignment,
)
from chisim_cli.jobs.reading import Reading

CLASSIFIER_ID = "chisim-text"
CLUSTERER_ID = "chisim-okm"

_SECTIONS = ("task", "dataset", "preprocessing", "protocol", "methods")
# The keys of a method that are for the runner.
_OF_EXPERIMENTS = {"algorithm", "guesses", "input", "labelling", "preprocessing", "tune"}
# The fields of `Learning` that go to the estimator.
_PARAMETER_FLAGS = ("encoder", "classes", "keep_boilerplate")
_NOT_FOR_FILES = {
    "corpus": "a dataset has either `corpus` or `path`, and the documents are named already",
    "path": "the documents are named already",
    "headers": "it is for the 20 Newsgroups corpus",
    "boilerplate": "it adds passages to the texts of an experiment",
    "keep_repeats": "a repeated text is learned from once",
}


@dataclass(frozen=True, kw_only=True)
class Learning:
    """The flags of every command that learns a model. None means that a flag was not given."""

    encoder: str | None = None
    classes: str | list[str] | dict[str, str] | None = None  # a classes file, or its content
    keep_boilerplate: bool = False
    seed: int | None = None
    assignments: tuple[str, ...] = ()  # of --set, each as KEY.PATH=YAML
    settings: dict[str, Any] = field(default_factory=dict)  # the same from Python, by KEY.PATH

    def overrides(self) -> list[Override]:
        """List the keys that `--set` changes."""
        overrides = [parse_assignment(assignment) for assignment in self.assignments]
        overrides += [Override(key, value, "settings") for key, value in self.settings.items()]
        refuse_contradictions(overrides)
        return overrides

    def files(self) -> list[Path]:
        """List the files that these flags may name, which no output must replace."""
        named = [self.classes, self.encoder, *self.settings.values()]
        for assignment in self.assignments:
            value = assignment.partition("=")[2]
            named += [value.strip(" \"'"), *re.findall(r"""[^\s{}\[\],:"']+""", value)]
        paths = [name for name in named if isinstance(name, str | Path)]
        return [
            Path(x) for x in paths if os.path.isfile(x) or (x == self.encoder and os.path.isdir(x))
        ]


@dataclass(frozen=True, kw_only=True)
class Settings:
    dataset: FileDataset  # how to read the documents, and which of them to learn from
    parameters: dict[str, Any]  # the estimator's
    seed: int
    task: str | None  # if it is None, the labels decide whether a document can have several

    @property
    def classes(self) -> dict[str, str]:
        """The description of each class that the user has named."""
        return self.parameters.get("classes") or {}

    @property
    def keep_boilerplate(self) -> bool:
        return bool(self.parameters.get("keep_boilerplate"))

    def with_defaults(self, **defaults: Any) -> dict[str, Any]:
        """Return the parameters, with these values for any that the user has not set."""
        return defaults | {name: x for name, x in self.parameters.items() if x is not None}


class _Model(NamedTuple):
    id: str
    estimator: type
    tasks: tuple[str, ...]
    refused_keys: dict[str, str]  # of the dataset, each with the reason


def classifier_settings(
    source: Source, reading: Reading, learning: Learning, group_column: str | None = None
) -> Settings:
    from chisim_cli.classifier.estimator import TextClassifier

    model = _Model(CLASSIFIER_ID, TextClassifier, ("classification", "multilabel"), _NOT_FOR_FILES)
    dataset = given_flags(reading) | _given(group_column=group_column)
    return _settings(model, source, learning, dataset, parameters={})


def clusterer_settings(
    source: Source,
    reading: Reading,
    learning: Learning,
    *,
    n_clusters: int | None,
    depth: int | None,
    stopwords: str | None,
) -> Settings:
    from chisim_cli.topics.estimator import TextClusterer

    choosing = FileDataset.model_fields.keys() - set(READING_KEYS)
    refused = dict.fromkeys(choosing, "`cluster` groups every row, and reads no labels")
    model = _Model(CLUSTERER_ID, TextClusterer, ("clustering",), refused | _NOT_FOR_FILES)
    words = named_stop_words(stopwords) if stopwords else None
    parameters = _given(n_clusters=n_clusters, depth=depth, stopwords=words)
    return _settings(model, source, learning, given_flags(reading), parameters)


def names_another_method(method: str | None, learning: Learning, own_id: str) -> bool:
    """Say whether a call asks for a method of the experiments, and not for the text model.

    It does so by `--method`, by setting that method's parameters, or by selecting or weighting
    words, as only those methods do.
    """
    keys = _key_tree(learning).values
    methods = _section(keys, "methods")
    if _OF_EXPERIMENTS & _own_parameters(methods, own_id).keys():
        return True
    if method:
        return not _is_id(method, own_id)
    if methods.keys() - {"*"}:
        return not any(_is_id(name, own_id) for name in methods)
    return bool({"select", "weighting"} & _section(keys, "preprocessing").keys())


def given_flags(flags: Reading | Learning, names: Collection[str] | None = None) -> dict[str, Any]:
    """Return the flags that were given, by name. `names` limits which are looked at."""
    all_names = (own.name for own in fields(flags))
    return _given(**{x: getattr(flags, x) for x in all_names if names is None or x in names})


def refuse_contradictions(overrides: Sequence[Override]) -> None:
    for earlier, later in combinations(overrides, 2):
        if _contradicts(later, earlier):
            first, second = (f"{x.flag} ({x.key}={x.value})" for x in (earlier, later))
            raise ChisimError(
                f"{first} and {second} set one key to different values: give only one of them"
            )


def _settings(
    model: _Model,
    source: Source,
    learning: Learning,
    dataset: dict[str, Any],
    parameters: dict[str, Any],
) -> Settings:
    """Add what `--set` says to the flags' values, and report all problems at once."""
    if names_another_method(None, learning, model.id):
        raise ChisimError(
            f"these settings are for another method, and only {model.id} can be used here."
            " `chisim run` and `chisim classify` take the others"
        )
    tree = _key_tree(learning)
    for section in tree.values.keys() - set(_SECTIONS):
        tree.complain((section,), f"unknown key; {nearest_name(section, _SECTIONS)}")
    task = str(tree.values["task"]).lower() if "task" in tree.values else None
    if task and task not in model.tasks:
        tree.complain(("task",), f"unknown value '{task}'; {nearest_name(task, model.tasks)}")
    seed = _seed(tree, learning.seed)
    parameters = parameters | given_flags(learning, _PARAMETER_FLAGS)
    parameters = {"random_state": seed} | _parameters(tree, model, parameters)
    checked_dataset = _dataset(tree, model, source, dataset)
    if tree.problems:
        raise ChisimError("\n".join(tree.problems))
    return Settings(dataset=checked_dataset, parameters=parameters, seed=seed, task=task)


def _dataset(tree: KeyTree, model: _Model, source: Source, flags: dict[str, Any]) -> FileDataset:
    keys = _section(tree.values, "dataset")
    for name in keys.keys() & model.refused_keys.keys():
        raise ChisimError(f"dataset.{name} cannot be used here: {model.refused_keys[name]}")
    values = {"path": str(source), **_with_flags(tree, ("dataset",), keys, flags)}
    if isinstance(values.get("test_path"), str | os.PathLike):
        values["test_path"] = os.path.expanduser(values["test_path"])
    return _checked(tree, ("dataset",), TypeAdapter(FileDataset), values)


def _seed(tree: KeyTree, flag: int | None) -> int:
    protocol = _with_flags(
        tree, ("protocol",), _section(tree.values, "protocol"), _given(seed=flag)
    )
    for name in protocol.keys() - {"seed"}:
        note(f"protocol.{name} is for `chisim run`, and has no effect here")
    return _checked(tree, ("protocol", "seed"), TypeAdapter(Natural), protocol.get("seed", 0))


def _parameters(tree: KeyTree, model: _Model, flags: dict[str, Any]) -> dict[str, Any]:
    types = parameter_types(model.estimator)
    methods = _section(tree.values, "methods")
    for name in methods.keys() - {"*"}:
        if not _is_id(name, model.id):
            note(f"methods.{name} has no effect on {model.id}")
    keys = _own_parameters(methods, model.id)
    for name, value in _section(tree.values, "preprocessing").items():
        if name == "stopwords" and name in types:
            keys[name] = named_stop_words(value)
        else:
            note(f"{model.id} reads the text as it is, so preprocessing.{name} has no effect")
    parameters: dict[str, Any] = {}
    for name, value in _with_flags(tree, ("methods", model.id), keys, flags).items():
        at = ("methods", model.id, name)
        if name not in types:
            tree.complain(at, f"unknown parameter; {nearest_name(name, types)}")
        elif name == "classes" and value is not None:
            parameters[name] = classes_in(_as_path(value), allows_one=model.id == CLUSTERER_ID)
        elif not (name == "random_state" and value is None):
            parameters[name] = _checked(tree, at, types[name], value)
    return parameters


def _with_flags(
    tree: KeyTree, section: KeyPath, keys: dict[str, Any], flags: dict[str, Any]
) -> dict[str, Any]:
    """Add the flags' values to a section's keys, so that a problem with one names its flag."""
    for name, value in flags.items():
        flag = f"--{name.replace('_', '-')}"
        key = ".".join(map(str, (*section, name)))
        if name in keys:
            refuse_contradictions([Override(key, keys[name], "--set"), Override(key, value, flag)])
        tree.origins[*section, name] = Origin(flag, Path())
    return keys | flags


def _given(**flags: Any) -> dict[str, Any]:
    return {name: x for name, x in flags.items() if x is not None and x is not False and x != ()}


def _key_tree(learning: Learning) -> KeyTree:
    tree = KeyTree({}, {(): Origin("--set", Path())})
    for key, value, flag in learning.overrides():
        tree.assign(key, deepcopy(value), Origin(flag, Path()))
    return tree


def _own_parameters(methods: dict[str, Any], own_id: str) -> dict[str, Any]:
    """Return the keys of `methods.*`, which stands for any method, and of the model's own id."""
    ids = ["*", *(name for name in methods if _is_id(name, own_id))]
    return {key: value for name in ids for key, value in _section(methods, name).items()}


def _is_id(name: str, own_id: str) -> bool:
    return name.replace("_", "-") == own_id


def _as_path(value: Any) -> Any:
    """Return the path that a string names, here or among the shipped files."""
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
    """Return the value as that type. If it is not of that type, add the problems to the tree."""
    try:
        return kind.validate_python(value)
    except ValidationError as error:
        for problem in error.errors():
            message = explained(problem, keys_at=lambda _: FileDataset.model_fields)
            tree.complain((*at, *problem["loc"]), message)
        return None


def _contradicts(later: Override, earlier: Override) -> bool:
    """Say whether the later one would replace a value of the earlier one with another.

    An exception after a rule replaces nothing: `methods.svm.C` may follow `methods.*.C`.
    """
    now = dict(_leaves(later.key, later.value))
    for key, value in _leaves(earlier.key, earlier.value):
        if is_within(key, later.key):
            inner = key.split(".")[len(later.key.split(".")) :]
            own_key = ".".join([later.key.strip(), *inner])
            if own_key not in now or now[own_key] != value:
                return True
    return False


def _leaves(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Yield each innermost dotted key with its value. A list of one is the same as its item."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(f"{key.strip()}.{name}", inner)
    elif isinstance(value, list | tuple):
        yield key.strip(), value[0] if len(value) == 1 else list(value)
    else:
        yield key.strip(), value
