"""Checking a config: every problem at once, each with its place and the nearest valid name."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiment import config as schema
from chisim_cli.experiment.algorithms import ALGORITHMS, RUN_PARAMETERS, Algorithm, find_algorithm
from chisim_cli.experiment.config import Config, MethodSpec
from chisim_cli.experiment.yaml_source import KeyPath, Source
from chisim_cli.methods.parameters import parameter_types

_KEYS: dict[KeyPath, list[str]] = {
    (): [*Config.model_fields, "extends", "grid", "title", "metric"],
    ("dataset",): list(schema.Dataset.model_fields),
    ("preprocessing",): list(schema.Preprocessing.model_fields),
    ("preprocessing", "select"): list(schema.Select.model_fields),
    ("protocol",): list(schema.Protocol.model_fields),
}


def validate(source: Source, keep: Sequence[str]) -> Config | None:
    """The resolved config, with only the methods in `keep` if any. Problems go to the source."""
    values, known = source.values, len(source.problems)
    _resolve_path(source, "dataset", "path")
    _resolve_path(source, "preprocessing", "stopwords", keywords=("english", "none", "no", "off"))
    if isinstance(values.get("methods"), dict):
        values["methods"] = _resolve_methods(source, keep)
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        _complain(source, (), error)
        return None
    if config.protocol.split == "standard" and (
        config.dataset.corpus in (None, "lingspam", "20ng-19997") or config.task == "clustering"
    ):
        message = "a standard split is for classifying 20ng-bydate, reuters21578 or ohsumed"
        source.complain(("protocol", "split"), message)
    return config if len(source.problems) == known else None


def _resolve_path(source: Source, section: str, key: str, keywords: Sequence[str] = ()) -> None:
    values = source.values.get(section)
    value = values.get(key) if isinstance(values, dict) else None
    if isinstance(value, str) and value.lower() not in keywords:
        folder = source.origin((section, key)).folder
        values[key] = str((folder / os.path.expanduser(value)).resolve())


def _resolve_methods(source: Source, keep: Sequence[str]) -> dict[str, MethodSpec]:
    given = {id: spec for id, spec in source.values["methods"].items() if spec is not None}
    task = str(source.values.get("task") or "classification").lower()
    methods = {
        id: _resolve_method(source, id, spec, task, list(given)) for id, spec in given.items()
    }
    # Pair scores mean nothing without their floor.
    floors = {id: spec for id, spec in methods.items() if spec.get("algorithm") == "one_cluster"}
    floors = floors or {"one-cluster": {"algorithm": "one_cluster"}}
    for id in keep:
        if id not in methods | floors:
            source.problems.append(f"--method {id}: no such method; {nearest_name(id, methods)}")
    chosen = {id: spec for id, spec in methods.items() if id in keep} or methods
    if task == "clustering" and (
        floors.keys() & keep or any(spec.get("algorithm") != "ward" for spec in chosen.values())
    ):
        return chosen | {id: spec for id, spec in floors.items() if id not in chosen}
    return chosen


def _resolve_method(source: Source, id: str, spec: Any, task: str, ids: list[str]) -> MethodSpec:
    at = ("methods", id)
    if not isinstance(spec, dict) or not isinstance(spec.get("algorithm"), str):
        others = [other for other in ids if other != id]
        from_flag = source.origin(at).place.startswith("--")
        hint = f"; {nearest_name(id, others)}" if from_flag else ", such as {algorithm: chisim}"
        source.complain(at, f"needs an `algorithm`{hint}")
        return {}
    parameters = dict(spec)
    name = parameters.pop("algorithm")
    try:
        algorithm = find_algorithm(name)
    except ChisimError as error:
        source.complain((*at, "algorithm"), str(error))
        return {}
    if task in ("classification", "clustering") and algorithm.task != task:
        source.complain((*at, "algorithm"), f"'{name}' is for {algorithm.task}, not {task}")
    defaults = algorithm.defaults()
    for key in sorted(parameters.keys() - defaults.keys()):
        source.complain((*at, key), f"unknown parameter; {nearest_name(key, defaults)}")
    parameters = {key: value for key, value in parameters.items() if key in defaults}
    if name in ALGORITHMS:
        own = {key: value for key, value in defaults.items() if key not in RUN_PARAMETERS}
        parameters = _checked(source, at, algorithm, own | parameters)
    else:
        _check_imported(source, at, algorithm, parameters)
    return {"algorithm": name, **json.loads(json.dumps(parameters, default=str))}


def _checked(source: Source, at: KeyPath, algorithm: Algorithm, values: MethodSpec) -> MethodSpec:
    types, checked = parameter_types(algorithm.estimator), {}
    for key, value in values.items():
        try:
            checked[key] = types[key].validate_python(value)
        except ValidationError as error:
            _complain(source, (*at, key), error)
    if checked.get("kernel") == "precomputed":
        source.complain((*at, "kernel"), "'precomputed' is for Python callers")
    return checked


def _check_imported(source: Source, at: KeyPath, algorithm: Algorithm, values: MethodSpec) -> None:
    try:
        estimator = algorithm.estimator(**values)
        if type(estimator).__module__.startswith("sklearn."):
            estimator._validate_params()
    except (TypeError, ValueError) as error:
        source.complain(at, str(error))


def _complain(source: Source, at: KeyPath, error: ValidationError) -> None:
    for problem in error.errors():
        path, kind = (*at, *problem["loc"]), problem["type"]
        message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if kind == "extra_forbidden":
            message = f"unknown key; {nearest_name(str(path[-1]), _KEYS[path[:-1]])}"
        elif kind == "literal_error":
            names = re.findall("'(.*?)'", problem["ctx"]["expected"])
            value = str(problem["input"])
            message = f"unknown value '{value}'; {nearest_name(value, names)}"
        elif kind == "missing":
            message = "is missing"
        elif kind == "model_type":
            message = f"expected keys ({', '.join(_KEYS[path])}), not {problem['input']!r:.60}"
        elif kind != "value_error":
            message += f", not {problem['input']!r:.60}"
        source.complain(path, message)
