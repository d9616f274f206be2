"""From a caller's options to the typed settings of one of the two text models."""

import os
import re
from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.parameters import Natural, explained, parameter_types
from chisim_cli.base.terminal import note
from chisim_cli.features.stop_words import named_stop_words
from chisim_cli.files.class_files import classes_in
from chisim_cli.files.documents.columns import Columns, quote_of, separator_of
from chisim_cli.files.documents.dataset import FileDataset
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

_SECTIONS = ("task", "dataset", "preprocessing", "protocol", "methods")
_OF_EXPERIMENTS = {"algorithm", "input", "labelling", "preprocessing", "tune"}  # a method's keys
_NOT_FOR_FILES = {
    "corpus": "a dataset has either `corpus` or `path`, and the documents are named already",
    "path": "the documents are named already",
    "headers": "it is for the 20 Newsgroups corpus",
    "keep_repeats": "a repeated text is learned from once",
}

# The options that stand for a config key.
_KEYS = {
    "runs": "protocol.runs",
    "seed": "protocol.seed",
    "text_column": "dataset.text_column",
    "label_column": "dataset.label_column",
    "label_separator": "dataset.label_separator",
    "no_header": "dataset.no_header",
    "separator": "dataset.separator",
    "quote": "dataset.quote",
    "encoding": "dataset.encoding",
    "sheet": "dataset.sheet",
    "encoder": "methods.*.encoder",
    "classes": "methods.*.classes",
    "stemming": "preprocessing.stemming",
    "stopwords": "preprocessing.stopwords",
}


class Model(NamedTuple):
    """One of the two, as options speak of it."""

    id: str
    tasks: tuple[str, ...]


CLASSIFIER = Model("chisim-text", ("classification", "multilabel"))
CLUSTERER = Model("chisim-okm", ("clustering",))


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


@dataclass(frozen=True, kw_only=True)
class Options:
    """Most fields are the option of the same name."""

    text_column: tuple[str, ...] = ()
    label_column: tuple[str, ...] = ()
    label_separator: str | None = None
    no_header: bool = False
    separator: str | None = None
    quote: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    stemming: str | None = None
    stopwords: str | None = None
    encoder: str | None = None
    classes: str | list[str] | dict[str, str] | None = None  # a classes file, or its content
    runs: int | None = None
    seed: int | None = None
    memory_limit: float = 2.0  # GiB
    method: str | None = None  # the one to apply to a user's documents
    methods: tuple[str, ...] = ()  # those to keep of an experiment's
    assignments: tuple[str, ...] = ()  # --set, each as KEY.PATH=YAML
    settings: dict[str, Any] = field(default_factory=dict)  # the same from Python, by KEY.PATH

    def files(self) -> list[Path]:
        """Those that the options may name, which no output is to replace."""
        named = [self.stopwords, self.classes, self.encoder, *self.settings.values()]
        for assignment in self.assignments:
            value = assignment.partition("=")[2]
            named += [value.strip(" \"'"), *re.findall(r"""[^\s{}\[\],:"']+""", value)]
        paths = [name for name in named if isinstance(name, str | Path)]
        return [
            Path(x) for x in paths if os.path.isfile(x) or (x == self.encoder and os.path.isdir(x))
        ]

    def columns(self) -> Columns:
        """How to read a file for a job that learns nothing. Labels are not asked for."""
        try:
            separator = separator_of(self.separator) if self.separator else None
            quote = quote_of(self.quote) if self.quote else None
        except ValueError as error:
            raise ChisimError(f"--separator or --quote: {error}") from error
        return Columns(
            text_column=self.text_column,
            label_column=self.label_column,
            label_separator=self.label_separator,
            no_header=self.no_header,
            separator=separator,
            quote=quote,
            encoding=self.encoding,
            sheet=None if self.sheet is None else str(self.sheet),
            labelled=False,
        )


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


def overrides_of(options: Options) -> list[Override]:
    """List the keys that the options set, and refuse two values for one key."""
    overrides = [parse_assignment(assignment) for assignment in options.assignments]
    overrides += [Override(key, value, "settings") for key, value in options.settings.items()]
    for name, key in _KEYS.items():
        value = getattr(options, name)
        if value is None or value is False or value == ():
            continue
        flag = f"--{name.replace('_', '-')}"
        overrides.append(Override(key, list(value) if isinstance(value, tuple) else value, flag))
    for earlier, later in combinations(overrides, 2):
        if _contradicts(later, earlier):
            raise ChisimError(
                f"{_as_given(earlier)} and {_as_given(later)} set one key to different values:"
                " give only one of them"
            )
    return overrides


def keys_of(options: Options) -> KeyTree:
    """The same as a tree, which knows the option that gave each value."""
    tree = KeyTree({}, {(): Origin("--set", Path())})
    for key, value, flag in overrides_of(options):
        tree.assign(key, deepcopy(value), Origin(flag, Path()))
    return tree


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


def _contradicts(later: Override, earlier: Override) -> bool:
    """Tell whether the later one would replace a value of the earlier one with another.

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
    else:
        yield key.strip(), value[0] if isinstance(value, list) and len(value) == 1 else value


def _as_given(override: Override) -> str:
    return f"{override.flag} ({override.key}={override.value})"
