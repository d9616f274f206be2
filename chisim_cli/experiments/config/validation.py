"""Checking a config, and filling in its defaults.

Problems are not raised here. They are added to the source's `problems`, each with its place in the
file, so that the user sees all of them at once.
"""

import inspect
import os
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.parameters import explained, parameter_types
from chisim_cli.experiments import imported
from chisim_cli.experiments.config import schema
from chisim_cli.experiments.config.schema import DESCRIPTION_KEYS, Config, Tasks
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.experiments.registry import (
    GUESS_USES,
    METHODS,
    RUN_PARAMETERS,
    RUNNER_KEYS,
    STRATEGIES,
    Method,
    MethodSpec,
    algorithm_of_class,
    method_id,
    method_of,
)
from chisim_cli.features.languages import LANGUAGES
from chisim_cli.files.class_files import classes_in
from chisim_cli.files.storage import CONFIGS
from chisim_cli.files.yaml_source import KeyPath, KeyTree

# Values of `stopwords` that never mean a file, even if there is a file of that name.
_NAMED_LISTS = ("english", "none", "no", "off")
# The valid keys of each section, from which the nearest is suggested for a misspelt one.
_KEYS: dict[KeyPath, list[str]] = {
    (): [*Config.model_fields, *DESCRIPTION_KEYS, "extends", "grid", "metric", "published"],
    ("dataset",): list(schema.Dataset.model_fields),
    ("preprocessing",): list(schema.Preprocessing.model_fields),
    ("preprocessing", "select"): list(schema.Select.model_fields),
    ("protocol",): list(schema.Protocol.model_fields),
}


def validate(source: KeyTree, keep: Sequence[str], tasks: Tasks) -> Config | None:
    """Return the complete config, or None if it has problems.

    If `keep` holds any ids, only those methods are kept.
    """
    known = len(source.problems)
    _resolve_path(source, ("dataset", "path"))
    _resolve_path(source, ("dataset", "test_path"))
    _resolve_path(source, ("preprocessing", "stopwords"), _NAMED_LISTS)
    values = {key: value for key, value in source.values.items() if value is not None}
    name = values["task"] = str(values.get("task", next(iter(tasks)))).lower()
    task = tasks.get(name)
    if task is None:
        source.complain(("task",), f"unknown value '{name}'; {nearest_name(name, tasks)}")
    elif isinstance(values.setdefault("preprocessing", {}), dict):
        values["preprocessing"] = task.preprocessing | values["preprocessing"]
    if isinstance(values.get("methods"), dict):
        values["methods"] = _resolve_methods(source, keep, task.family if task else None)
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        _add_problems(source, (), error)
        return None
    if task:
        config = _with_split(source, config, task.splits)
    if config.protocol.train_per_class == 0:
        config = _without_labels(source, config)
    return config if len(source.problems) == known else None


def preprocessing_from_flags(**flags: str | None) -> schema.Preprocessing:
    """Return the default preprocessing, changed by those flags that were given."""
    try:
        return schema.Preprocessing.model_validate({k: v for k, v in flags.items() if v})
    except ValidationError as error:
        raise ChisimError(error.errors()[0]["msg"].removeprefix("Value error, ")) from error


def with_defaults(spec: MethodSpec) -> MethodSpec:
    """Return the spec in JSON's types, with a registered method's defaults filled in."""
    name = spec["algorithm"]
    defaults = METHODS[name].defaults() if name in METHODS else {}
    own = {key: value for key, value in defaults.items() if key not in RUN_PARAMETERS}
    return _as_json({"algorithm": name} | own | spec)


def migrated_algorithm(name: str) -> str:
    """Return the registered name of a class in `chisim_cli.methods`, or any other name as it is.

    Early releases had that package, and their configs and records may name a class in it.
    """
    if name.startswith("chisim_cli.methods."):
        _, _, class_name = name.rpartition(".")
        return algorithm_of_class(class_name) or name
    return name


def _resolve_methods(
    source: KeyTree, keep: Sequence[str], task: str | None
) -> dict[str, MethodSpec]:
    """Return the checked specs by id, only those in `keep` if it holds any.

    The task's trivial method is added if one of them needs it as a baseline.
    """
    given = {id: spec for id, spec in source.values["methods"].items() if spec is not None}
    methods = {id: _resolve_method(source, id, x, task, list(given)) for id, x in given.items()}
    trivial = _trivial_methods(methods, task)
    for id in keep:
        if id not in methods | trivial:
            source.problems.append(f"--method {id}: no such method; {nearest_name(id, methods)}")
    chosen = {id: spec for id, spec in methods.items() if id in keep} or methods
    is_needed = any(spec and method_of(spec).needs_trivial for spec in chosen.values())
    if is_needed or trivial.keys() & keep:
        return chosen | {id: spec for id, spec in trivial.items() if id not in chosen}
    return chosen


def _resolve_path(source: KeyTree, at: KeyPath, keywords: Sequence[str] = ()) -> None:
    """Make the path at that key absolute, relative to the file that gave it.

    `keywords` are values that are left alone. They are given for `stopwords`, so with them a
    language's name is left alone too, unless a file has that name.
    """
    *above, key = at
    section = source.values
    for name in above:
        section = section.get(name) if isinstance(section, dict) else None
    value = section.get(key) if isinstance(section, dict) else None
    if not isinstance(value, str) or value.lower() in (*keywords, "-"):
        return
    path = source.origin(at).folder / os.path.expanduser(value)
    is_language = bool(keywords) and value.lower() in LANGUAGES and not path.is_file()
    if not is_language:
        section[key] = str(path.resolve())


def _add_problems(source: KeyTree, at: KeyPath, error: ValidationError) -> None:
    for problem in error.errors():
        path = (*at, *problem["loc"])
        source.complain(path, explained(problem, lambda parent: _keys_at((*at, *parent))))


def _without_labels(source: KeyTree, config: Config) -> Config:
    """Keep only the methods that can learn from class names. Tables leave the others blank."""
    methods = {id: spec for id, spec in config.methods.items() if spec.get("classes")}
    if not methods:
        message = "0 leaves no labels, and no method has `classes` to learn from instead"
        source.complain(("protocol", "train_per_class"), message)
    return config.model_copy(update={"methods": methods})


def _with_split(source: KeyTree, config: Config, splits: Sequence[str]) -> Config:
    """Return the config with its split, its number of runs and `keep_repeats` settled.

    By default, a user's dataset that comes with a test part is run once on that split, repeats
    included.
    """
    dataset = config.dataset
    protocol = config.protocol
    # A corpus is split at random unless the config asks for it with its repeats, as published.
    prefers_own = dataset.keep_repeats or not dataset.corpus
    is_own = dataset.has_split and "standard" in splits and prefers_own
    split = "standard" if is_own and "split" not in protocol.model_fields_set else protocol.split
    if split not in splits:
        source.complain(("protocol", "split"), f"{config.task} has no test part to split off")
    elif split == "standard" and not dataset.has_split:
        divided = ", ".join(name for name, corpus in CORPORA.items() if corpus.has_test_part)
        message = "a standard split needs `test_path`, `split_column`, train/ and test/ folders"
        source.complain(("protocol", "split"), f"{message}, or one of {divided}")
    as_it_stands = is_own and split == "standard"
    once = split == "kfold" or (as_it_stands and protocol.train_per_class is None)
    runs = 1 if once and "runs" not in protocol.model_fields_set else protocol.runs
    # Under any other split, a repeated text could fall on both sides.
    merges_on_request = "keep_repeats" in dataset.model_fields_set and not dataset.keep_repeats
    repeats = as_it_stands and not merges_on_request
    return config.model_copy(
        update={
            "dataset": dataset.model_copy(update={"keep_repeats": repeats}),
            "protocol": protocol.model_copy(update={"split": split, "runs": runs}),
        }
    )


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return value if isinstance(value, str | float | int | None) else str(value)


def _trivial_methods(methods: dict[str, MethodSpec], task: str | None) -> dict[str, MethodSpec]:
    """Return the task's trivial methods, as the config has them or else with their defaults.

    Scores over pairs of documents can be high without any skill, so tables show this baseline.
    """
    names = [name for name, method in METHODS.items() if method.is_trivial and method.task == task]
    given = {id: spec for id, spec in methods.items() if spec.get("algorithm") in names}
    return given or {method_id(name): {"algorithm": name} for name in names}


def _resolve_method(
    source: KeyTree, id: str, spec: Any, task: str | None, ids: list[str]
) -> MethodSpec:
    """Check a spec, and return it with every default filled in. Return {} if it is unusable."""
    at = ("methods", id)
    if not isinstance(spec, dict) or not isinstance(spec.get("algorithm"), str):
        others = [other for other in ids if other != id]
        from_flag = source.origin(at).place.startswith("--")
        hint = f"; {nearest_name(id, others)}" if from_flag else ": `chisim methods` lists them"
        source.complain(at, f"needs an `algorithm`{hint}")
        return {}
    name = migrated_algorithm(spec["algorithm"])
    parameters = {k: v for k, v in spec.items() if k not in RUNNER_KEYS}
    runner: MethodSpec = {"algorithm": name} | _own_preprocessing(source, at, spec)
    runner |= _tuning(source, at, spec)
    runner |= _labelling(source, at, spec)
    folder = source.origin((*at, "algorithm")).folder.resolve()
    if "." in name and not name.startswith("chisim_cli.") and imported.is_beside(name, folder):
        runner["module_folder"] = str(folder)
    try:
        method = method_of(runner | parameters)
    except ChisimError as error:
        source.complain((*at, "algorithm"), str(error))
        return {}
    if task and method.task != task:
        source.complain((*at, "algorithm"), f"'{name}' is for {method.task}, not {task}")
    runner |= _guesses(source, at, spec, method)
    if "tune" in runner and method.task != "classification":
        source.complain((*at, "tune"), "tuning needs labels to train on; use a `grid`")
    if parameters.get("classes") is not None:
        parameters["classes"] = _named_classes(
            source, (*at, "classes"), parameters["classes"], allows_one=method.task == "clustering"
        )
    check = _check_by_types if name in METHODS else _check_by_building
    parameters = check(source, at, method, parameters)
    for key, values in runner.get("tune", {}).items():
        known = {} if name in METHODS else parameters
        values[:] = [
            check(source, (*at, "tune"), method, known | {key: x}).get(key) for x in values
        ]
    complete = with_defaults(runner | parameters)
    if reads := spec.get("input"):
        valid = [method.reads(complete)] if name in METHODS else ["text", "tokens", "matrix"]
        reads = str(reads).lower()
        if reads not in valid:
            source.complain(
                (*at, "input"), f"'{name}' cannot read '{reads}'; {nearest_name(reads, valid)}"
            )
        complete["input"] = reads
    return complete


def _named_classes(
    source: KeyTree, at: KeyPath, given: Any, allows_one: bool
) -> dict[str, str] | None:
    """Return the classes' descriptions by name, read from a file, a list or a mapping.

    The spec holds them in place of the file's name, so that records and cache keys do too.
    """
    if isinstance(given, str):
        places = [source.origin(at).folder / os.path.expanduser(given), CONFIGS / given]
        given = next((path for path in places if path.is_file()), places[0])
    try:
        return classes_in(given, allows_one)
    except ChisimError as error:
        source.complain(at, str(error))
        return None


def _labelling(source: KeyTree, at: KeyPath, spec: MethodSpec) -> dict[str, str]:
    """Check a spec's `labelling`. Return it under its key, or {} if there is none."""
    if spec.get("labelling") is None:
        return {}
    strategy = str(spec["labelling"]).lower()
    if strategy not in STRATEGIES:
        hint = nearest_name(strategy, STRATEGIES)
        source.complain((*at, "labelling"), f"no strategy '{strategy}'; {hint}")
    return {"labelling": strategy}


def _guesses(source: KeyTree, at: KeyPath, spec: MethodSpec, method: Method) -> dict[str, str]:
    """Check a spec's `guesses`. Return it under its key, or {} if it asks for none."""
    if spec.get("guesses") in (None, False):
        return {}
    use = "given" if spec["guesses"] is True else str(spec["guesses"]).lower()
    if use not in GUESS_USES:
        source.complain((*at, "guesses"), f"unknown value '{use}'; {nearest_name(use, GUESS_USES)}")
    fit = getattr(method.estimator, "fit", None)  # a user's function has none until it is called
    if fit and "guesses" not in inspect.signature(fit).parameters:
        source.complain((*at, "guesses"), f"'{spec['algorithm']}' learns nothing from guesses")
    return {"guesses": use}


def _tuning(source: KeyTree, at: KeyPath, spec: MethodSpec) -> MethodSpec:
    """Check the form of a spec's `tune`. Return it under its key, or {} if there is none."""
    tune = spec.get("tune")
    if not tune:
        return {}
    if not isinstance(tune, dict) or not all(isinstance(x, list) and x for x in tune.values()):
        source.complain((*at, "tune"), "expected lists of values, such as {C: [0.1, 1, 10]}")
        return {}
    return {"tune": {key: list(values) for key, values in tune.items()}}


def _own_preprocessing(source: KeyTree, at: KeyPath, spec: MethodSpec) -> MethodSpec:
    """Check a spec's `preprocessing`. Return the keys that it sets, or {} if it has none."""
    if spec.get("preprocessing") is None:
        return {}
    at = (*at, "preprocessing")
    given = spec["preprocessing"]
    _resolve_path(source, (*at, "stopwords"), _NAMED_LISTS)
    try:
        checked = schema.Preprocessing.model_validate(given)
    except ValidationError as error:
        _add_problems(source, at, error)
        return {}
    return {"preprocessing": checked.model_dump(include=set(given))}


def _check_by_types(source: KeyTree, at: KeyPath, method: Method, values: MethodSpec) -> MethodSpec:
    """Check a registered method's parameters against their types, and return them converted."""
    types = parameter_types(method.estimator)
    checked = {}
    for key, value in values.items():
        try:
            checked[key] = types[key].validate_python(value)
        except KeyError:
            optional = [x for x in RUNNER_KEYS if x not in ("algorithm", "module_folder")]
            hint = nearest_name(key, [*types, *optional])
            source.complain((*at, key), f"unknown parameter; {hint}")
        except ValidationError as error:
            _add_problems(source, (*at, key), error)
    if checked.get("kernel") == "precomputed":
        source.complain((*at, "kernel"), "'precomputed' is for Python callers")
    return checked


def _check_by_building(
    source: KeyTree, at: KeyPath, method: Method, values: MethodSpec
) -> MethodSpec:
    """Check the parameters of a user's own method by building it, and return them unchanged."""
    try:
        estimator = imported.build(
            method.estimator, method.parameters(values, n_clusters=2, seed=0)
        )
        if type(estimator).__module__.startswith("sklearn."):
            estimator._validate_params()
    except Exception as error:  # the user's code can raise anything
        source.complain(at, str(error))
    return values


def _keys_at(path: KeyPath) -> list[str]:
    return _KEYS[path[2:] if path[:1] == ("methods",) else path]
