"""Checking a config: every problem at once, each with its place and the nearest valid name."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from chisim_cli.config import schema
from chisim_cli.config.schema import Config, Tasks
from chisim_cli.config.yaml_source import KeyPath, Source
from chisim_cli.corpora.registry import CORPORA
from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.parameters import parameter_types
from chisim_cli.registry import (
    METHODS,
    RUN_PARAMETERS,
    RUNNER_KEYS,
    Method,
    MethodSpec,
    method_id,
    method_of,
)

_NAMED_LISTS = ("english", "none", "no", "off")
_KEYS: dict[KeyPath, list[str]] = {
    (): [*Config.model_fields, "extends", "grid", "title", "metric"],
    ("dataset",): list(schema.Dataset.model_fields),
    ("preprocessing",): list(schema.Preprocessing.model_fields),
    ("preprocessing", "select"): list(schema.Select.model_fields),
    ("protocol",): list(schema.Protocol.model_fields),
}


def validate(source: Source, keep: Sequence[str], tasks: Tasks) -> Config | None:
    """The resolved config, with only the methods in `keep` if any. Problems go to the source."""
    known = len(source.problems)
    _resolve_path(source, ("dataset", "path"))
    _resolve_path(source, ("preprocessing", "stopwords"), _NAMED_LISTS)
    values = {key: value for key, value in source.values.items() if value is not None}
    name = values["task"] = str(values.get("task", next(iter(tasks)))).lower()
    if (task := tasks.get(name)) is None:
        source.complain(("task",), f"unknown value '{name}'; {nearest_name(name, tasks)}")
    elif isinstance(given := values.get("preprocessing", {}), dict):
        values["preprocessing"] = task.preprocessing | given
    if isinstance(values.get("methods"), dict):
        values["methods"] = _resolve_methods(source, keep, name if task else None)
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        _complain(source, (), error)
        return None
    divided = [name for name, corpus in CORPORA.items() if corpus.has_test_part]
    if (
        task
        and config.protocol.split == "standard"
        and (config.dataset.corpus not in divided or "standard" not in task.splits)
    ):
        message = f"a standard split is for classifying {', '.join(divided)}"
        source.complain(("protocol", "split"), message)
    return config if len(source.problems) == known else None


def preprocessing_from_flags(**flags: str | None) -> schema.Preprocessing:
    try:
        return schema.Preprocessing.model_validate({k: v for k, v in flags.items() if v})
    except ValidationError as error:
        raise ChisimError(error.errors()[0]["msg"].removeprefix("Value error, ")) from error


def with_defaults(spec: MethodSpec) -> MethodSpec:
    """With every parameter of a registered method, as JSON has them."""
    defaults = METHODS[name].defaults() if (name := spec["algorithm"]) in METHODS else {}
    own = {key: value for key, value in defaults.items() if key not in RUN_PARAMETERS}
    return json.loads(json.dumps({"algorithm": name} | own | spec, default=str))


def _resolve_path(source: Source, at: KeyPath, keywords: Sequence[str] = ()) -> None:
    section = value = source.values
    for key in at:
        section, value = value, value.get(key) if isinstance(value, dict) else None
    if isinstance(value, str) and value.lower() not in keywords:
        section[key] = str((source.origin(at).folder / os.path.expanduser(value)).resolve())


def _resolve_methods(
    source: Source, keep: Sequence[str], task: str | None
) -> dict[str, MethodSpec]:
    given = {id: spec for id, spec in source.values["methods"].items() if spec is not None}
    methods = {id: _resolve_method(source, id, x, task, list(given)) for id, x in given.items()}
    # Pair scores mean nothing without their floor.
    names = [name for name, method in METHODS.items() if method.is_floor and method.task == task]
    floors = {id: spec for id, spec in methods.items() if spec.get("algorithm") in names}
    floors = floors or {method_id(name): {"algorithm": name} for name in names}
    for id in keep:
        if id not in methods | floors:
            source.problems.append(f"--method {id}: no such method; {nearest_name(id, methods)}")
    chosen = {id: spec for id, spec in methods.items() if id in keep} or methods
    if floors.keys() & keep or any(
        spec and method_of(spec).needs_floor for spec in chosen.values()
    ):
        return chosen | {id: spec for id, spec in floors.items() if id not in chosen}
    return chosen


def _resolve_method(
    source: Source, id: str, spec: Any, task: str | None, ids: list[str]
) -> MethodSpec:
    at = ("methods", id)
    if not isinstance(spec, dict) or not isinstance(spec.get("algorithm"), str):
        others = [other for other in ids if other != id]
        from_flag = source.origin(at).place.startswith("--")
        hint = f"; {nearest_name(id, others)}" if from_flag else ": `chisim methods` lists them"
        source.complain(at, f"needs an `algorithm`{hint}")
        return {}
    name, parameters = spec["algorithm"], {k: v for k, v in spec.items() if k not in RUNNER_KEYS}
    try:
        method = method_of(spec)
    except ChisimError as error:
        source.complain((*at, "algorithm"), str(error))
        return {}
    if task and method.task != task:
        source.complain((*at, "algorithm"), f"'{name}' is for {method.task}, not {task}")
    defaults = method.defaults()
    for key in sorted(parameters.keys() - defaults.keys()):
        source.complain((*at, key), f"unknown parameter; {nearest_name(key, defaults)}")
    parameters = {key: value for key, value in parameters.items() if key in defaults}
    if name in METHODS:
        parameters = _checked(source, at, method, parameters)
    else:
        _check_imported(source, at, method, parameters)
    return with_defaults({"algorithm": name, **parameters, **_own_preprocessing(source, at, spec)})


def _own_preprocessing(source: Source, at: KeyPath, spec: MethodSpec) -> MethodSpec:
    """The keys in which a method's preprocessing differs from the config's."""
    if spec.get("preprocessing") is None:
        return {}
    at, given = (*at, "preprocessing"), spec["preprocessing"]
    _resolve_path(source, (*at, "stopwords"), _NAMED_LISTS)
    try:
        checked = schema.Preprocessing.model_validate(given)
    except ValidationError as error:
        _complain(source, at, error)
        return {}
    return {"preprocessing": checked.model_dump(include=set(given))}


def _checked(source: Source, at: KeyPath, method: Method, values: MethodSpec) -> MethodSpec:
    types, checked = parameter_types(method.estimator), {}
    for key, value in values.items():
        try:
            checked[key] = types[key].validate_python(value)
        except ValidationError as error:
            _complain(source, (*at, key), error)
    if checked.get("kernel") == "precomputed":
        source.complain((*at, "kernel"), "'precomputed' is for Python callers")
    return checked


def _check_imported(source: Source, at: KeyPath, method: Method, values: MethodSpec) -> None:
    try:
        estimator = method.estimator(**values)
        if type(estimator).__module__.startswith("sklearn."):
            estimator._validate_params()
    except (TypeError, ValueError) as error:
        source.complain(at, str(error))


def _keys_at(path: KeyPath) -> list[str]:
    return _KEYS[path[2:] if path[:1] == ("methods",) else path]


def _complain(source: Source, at: KeyPath, error: ValidationError) -> None:
    for problem in error.errors():
        path, kind = (*at, *problem["loc"]), problem["type"]
        message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if kind == "extra_forbidden":
            message = f"unknown key; {nearest_name(str(path[-1]), _keys_at(path[:-1]))}"
        elif kind == "literal_error":
            names = re.findall("'(.*?)'", problem["ctx"]["expected"])
            value = str(problem["input"])
            message = f"unknown value '{value}'; {nearest_name(value, names)}"
        elif kind == "missing":
            message = "is missing"
        elif kind == "model_type":
            message = f"expected keys ({', '.join(_keys_at(path))}), not {problem['input']!r:.60}"
        elif kind != "value_error":
            message += f", not {problem['input']!r:.60}"
        source.complain(path, message)
