"""Loading an Experiment: a config, with the options' changes applied and its grid expanded."""

import copy
import itertools
import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.terminal import note
from chisim_cli.experiments.config.from_python import source_of
from chisim_cli.experiments.config.reading import (
    holds_documents,
    read_config,
    set_key,
    takes_parameter,
    with_base_config,
)
from chisim_cli.experiments.config.schema import Config, Dataset, Experiment, Point, Tasks
from chisim_cli.experiments.config.shipped import find_config, shipped_configs
from chisim_cli.experiments.config.validation import validate
from chisim_cli.experiments.registry import MethodSpec, default_id
from chisim_cli.files.documents.document_file import DocumentFile, read_labelled
from chisim_cli.files.documents.labels import has_several_labels
from chisim_cli.files.readers.content import inner_name
from chisim_cli.files.storage import CONFIGS, STANDARD_INPUT
from chisim_cli.files.yaml_source import (
    KeyTree,
    Origin,
    Override,
    is_within,
)

# The metrics of the documents that a method asked about, and not of its answers.
_OF_LABELLING = ("rare_found", "wrong_guesses_found", "label_worth")
_GRID_LIMIT = 1000  # the most points that a grid may have
_MULTILABEL = "multilabel"
# The flags whose changes are named in a table's caption.
_IN_CAPTION = ("--set", "--seed", "--stemming", "--stopwords")
# A published score, such as "97.8" or "97.8% ± 0.2".
_PUBLISHED_SCORE = re.compile(r"(\d*\.?\d+)\s*%?\s*(?:(?:±|\+-|\+/-)\s*(\d*\.?\d+)\s*%?)?")


@dataclass(frozen=True)
class Overrides:
    """The command line's changes to a config."""

    values: Sequence[Override] = ()
    methods: Sequence[str] = ()  # the ids to keep; none means all

    @property
    def changed_keys(self) -> list[str]:
        return [key.strip() for key, _, _ in self.values]


NO_OVERRIDES = Overrides()


def load_experiments(
    targets: Sequence[str], tasks: Tasks, overrides: Overrides = NO_OVERRIDES
) -> list[Experiment]:
    """Load an experiment for each target. If any fail, raise one error with all their problems."""
    experiments = []
    problems = []
    for target in dict.fromkeys(targets):
        try:
            experiments.append(load_experiment(target, tasks, overrides))
        except ChisimError as error:
            problems.append(str(error))
    if problems:
        raise ChisimError("\n".join(dict.fromkeys(problems)))
    return experiments


def load_experiment(
    target: str | dict[str, Any], tasks: Tasks, overrides: Overrides = NO_OVERRIDES
) -> Experiment:
    """Load a config, given as a file, a shipped name or a dict.

    If `target` names documents instead, the experiment compares the standard methods on them. If no
    task is stated and documents have several labels, the task is multilabel.
    """
    experiment = _load(target, tasks, overrides)
    if experiment.states_task or not _any_with_several_labels(experiment.points):
        return experiment
    several = replace(
        overrides, values=[Override("task", _MULTILABEL, "the data"), *overrides.values]
    )
    try:
        chosen = _load(target, tasks, several)
    except ChisimError:  # a method or metric that needs one label; a note says what is left out
        return experiment
    note(f"{experiment.name}: documents have several labels or none, so the task is {_MULTILABEL}")
    return replace(chosen, changed=experiment.changed)


def load_method(documents: Path, tasks: Tasks, id: str | None, overrides: Overrides) -> Config:
    """Return a config with the one method that is to be applied to the user's documents.

    `id` is a method's id in the standard comparison, or an algorithm. If it is None, the method is
    the one whose parameters the overrides set, or else the default.
    """
    source = _standard_comparison(documents, tasks, overrides)
    known = source.values["methods"]
    id = id or _implied_method(
        list(known), overrides.changed_keys, next(iter(tasks.values())).family
    )
    if id not in known:
        known[id] = {"algorithm": id}
        source.origins["methods", id] = Origin("--method", Path())
    # Checking a method imports it, so the others are dropped unless an option may be for them.
    of_methods = [key for key in overrides.changed_keys if key.startswith("methods")]
    if all(_sets_parameter_of(key, id, known[id]) for key in of_methods):
        source.values["methods"] = {id: known[id]}
    config = _with_overrides(source, id, replace(overrides, methods=[id]), tasks).points[0].config
    return config.model_copy(update={"methods": {id: config.methods[id]}})


def _read_published(source: KeyTree, given: Any, points: list[Point]) -> dict[str, dict[str, str]]:
    """Check a config's `published` section. Return its scores, such as "97.8 ± 0.2".

    They are keyed by the method's name, and then by the point's labels, which are "" without a
    grid.
    """
    if not isinstance(given, dict):
        source.complain(("published",), "expected names with values, such as `BERT: 97.8`")
        return {}
    places = [", ".join(point.at.values()) for point in points]
    found: dict[str, dict[str, str]] = {}
    for name, values in given.items():
        at = ("published", name)
        by_place = values if isinstance(values, dict) else {"": values}
        for place, value in by_place.items():
            match = _PUBLISHED_SCORE.fullmatch(str(value).strip())
            if not match:
                source.complain(at, f"expected a value such as 97.8 ± 0.2, not {value!r}")
            elif places and place not in places:
                hint = nearest_name(place, filter(None, places))
                source.complain(at, f"the grid has no row '{place}'; {hint}")
            else:
                found.setdefault(name, {})[place] = " ± ".join(filter(None, match.groups()))
    return found


def _any_with_several_labels(points: list[Point]) -> bool:
    datasets = {point.config.dataset.model_dump_json(): point.config.dataset for point in points}
    return any(map(_has_several_labels, datasets.values()))


def _load(target: str | dict[str, Any], tasks: Tasks, overrides: Overrides) -> Experiment:
    if isinstance(target, dict):
        return _with_overrides(
            with_base_config(source_of(target), Path()), "experiment", overrides, tasks
        )
    path = find_config(target, Path())
    if holds_documents(Path(target), path):
        source = _standard_comparison(Path(target), tasks, overrides)
        file_name = inner_name(Path(target).resolve())
        return _with_overrides(source, Path(file_name).stem, overrides, tasks)
    if path is None:
        hint = nearest_name(Path(target).stem, shipped_configs())
        raise ChisimError(f"{target}: no such file, and no shipped config of that name; {hint}")
    shipped = {file: name for name, file in shipped_configs().items()}.get(path.resolve())
    experiment = _with_overrides(read_config(path), shipped or path.stem, overrides, tasks)
    return replace(experiment, shipped=shipped is not None)


def _sets_parameter_of(key: str, id: str, spec: MethodSpec) -> bool:
    if key.startswith("methods.*."):
        return takes_parameter(spec, key.removeprefix("methods.*."))
    return key.startswith(f"methods.{id}.")


def _implied_method(ids: list[str], keys: list[str], task: str) -> str:
    """Return the id of the method whose parameters the keys set, or else of a default.

    Keys that select or weight words imply the default among the methods that read a matrix.
    """
    mentioned = [id for id in ids if any(f"{key}.".startswith(f"methods.{id}.") for key in keys)]
    of_matrix = ("preprocessing.select", "preprocessing.weighting")
    default = default_id(task, for_matrix=any(key.startswith(of_matrix) for key in keys))
    return mentioned[0] if mentioned and default not in mentioned else default


def _standard_comparison(documents: Path, tasks: Tasks, overrides: Overrides) -> KeyTree:
    """Return the config that compares the task's standard methods on those documents."""
    asked = {key: str(value).lower() for key, value, _ in overrides.values}.get("task", "")
    task = tasks.get(asked, next(iter(tasks.values())))
    source = read_config(CONFIGS / "common" / f"{task.comparison}.yaml")
    source.assign("dataset.path", str(documents), Origin(str(documents), Path()))
    # Some methods have their own preprocessing and tuning. Where the user sets the same key, the
    # method's value is removed, so that the user's applies.
    parts = [key.split(".") for key in overrides.changed_keys]
    keys = {own[1] for own in parts if own[0] == "preprocessing" and len(own) > 1}
    for spec in source.values["methods"].values():
        own = {} if ["preprocessing"] in parts else spec.get("preprocessing", {})
        spec["preprocessing"] = {key: x for key, x in own.items() if key not in keys} or None
        if any(own[0] == "methods" and own[-1] in spec.get("tune", ()) for own in parts):
            del spec["tune"]
    return source


def _with_overrides(source: KeyTree, name: str, overrides: Overrides, tasks: Tasks) -> Experiment:
    """Apply the overrides and build the experiment, noting whether they changed anything."""
    before = copy.deepcopy(source)
    for key, value, flag in overrides.values:
        set_key(source, key, value, Origin(flag, Path()))
    _refuse_keys_of_grid(source, overrides)
    experiment = _build(source, name, overrides.methods, tasks)
    if not overrides.values and not overrides.methods:
        return experiment
    try:
        changed = experiment != _build(before, name, (), tasks)
    except ChisimError:  # the config is valid only with the overrides
        changed = True
    if not changed:
        return experiment
    changes = [
        f"{x.key}={_on_one_line(x.value)}" for x in overrides.values if x.flag in _IN_CAPTION
    ]
    return replace(experiment, changed=True, changes=tuple(changes))


def _refuse_keys_of_grid(source: KeyTree, overrides: Overrides) -> None:
    """Refuse an option for a key that the grid sets, since the grid's values would replace it."""
    grid = source.values.get("grid")
    if not isinstance(grid, dict):
        return
    for override, key in itertools.product(overrides.values, grid):
        if is_within(override.key, key):
            source.problems.append(
                f"{override.flag}: {override.key} has no effect, because the grid sets {key}."
                " Change the grid instead."
            )


def _on_one_line(value: Any) -> str:
    """Return a value as one would type it after `--set KEY=`."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _build(source: KeyTree, name: str, keep: Sequence[str], tasks: Tasks) -> Experiment:
    """Validate each point of the grid. Return the experiment, or raise all its problems at once."""
    title = source.values.pop("title", None)
    # An answer is written after the run, so these stay out of the record. The report reads them.
    source.values.pop("question", None)
    source.values.pop("answer", None)
    metric = source.values.pop("metric", None)
    published = source.values.pop("published", None)
    states_task = "task" in source.values
    points = []
    for at, variant in _expand_grid(source):
        if config := validate(variant, keep, tasks):
            points.append(Point(at, config))
    valid = tasks[points[0].config.task].metrics if points else [metric]
    if metric in _OF_LABELLING:
        _check_metric_of_labelling(source, metric, points)
    elif metric is not None and metric not in valid:
        source.complain(("metric",), f"unknown value; {nearest_name(str(metric), valid)}")
    if len({point.config.task for point in points}) > 1:
        source.complain(("grid", "task"), "a grid cannot mix tasks")
    values = _read_published(source, published or {}, points)
    if problems := list(dict.fromkeys(source.problems)):
        count = f"{len(problems)} problems in the config:\n" if len(problems) > 1 else ""
        raise ChisimError(count + "\n".join(problems))
    return Experiment(
        name,
        str(title or name),
        metric or valid[0],
        points,
        published=values,
        states_task=states_task,
    )


def _check_metric_of_labelling(source: KeyTree, metric: str, points: list[Point]) -> None:
    """Refuse such a metric where it is not recorded, or would have to score test documents."""
    for config in (point.config for point in points):
        specs = config.methods.values()
        if not config.protocol.labels or config.task in ("counting", "inference"):
            source.complain(("metric",), f"{metric} needs a classification with protocol.labels")
        elif config.protocol.split == "standard" or any("tune" in spec for spec in specs):
            source.complain(("metric",), f"{metric} suits neither a standard split nor `tune`")
        elif metric == "wrong_guesses_found" and not all("guesses" in spec for spec in specs):
            source.complain(("metric",), f"{metric} needs `guesses` for every method")


def _expand_grid(source: KeyTree) -> Iterator[tuple[dict[str, str], KeyTree]]:
    """Yield the labels and the config of each point of the grid, the last key varying fastest."""
    grid = source.values.pop("grid", None) or {}
    if not isinstance(grid, dict):
        source.complain(
            ("grid",), "expected keys such as `preprocessing.weighting: [binary, count]`"
        )
        grid = {}
    axes = {}
    for key, values in grid.items():
        if isinstance(values, dict | list) and values:
            named = values if isinstance(values, dict) else {_label(v): v for v in values}
            if len(named) < len(set(map(repr, values))):
                source.complain(
                    ("grid", key), "two values would have one label: write `name: value`"
                )
            axes[key] = list(named.items())
        else:
            source.complain(("grid", key), "expected a list of values, or names with values")
    if math.prod(map(len, axes.values())) > _GRID_LIMIT:
        source.complain(("grid",), f"more than {_GRID_LIMIT:,} combinations")
        return
    for choices in itertools.product(*axes.values()):
        variant = KeyTree(copy.deepcopy(source.values), dict(source.origins), source.problems)
        for key, (_, value) in zip(axes, choices, strict=True):
            set_key(variant, key, value, source.origin(("grid", key)))
        yield {key: label for key, (label, _) in zip(axes, choices, strict=True)}, variant


def _label(value: Any) -> str:
    """Return what a table calls one of a grid's values."""
    if isinstance(value, list):
        return ", ".join(map(_label, value)) or "none"
    if isinstance(value, dict) and (name := value.get("path") or value.get("corpus")):
        return Path(str(name)).stem
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.10g}"
    return "none" if value is None else str(value)


def _has_several_labels(dataset: Dataset) -> bool:
    """Return whether a user's dataset is multilabel, counting only its chosen classes."""
    if dataset.corpus or dataset.single_label or Path(dataset.source) == STANDARD_INPUT:
        return False
    documents = []
    for path in filter(None, (dataset.path, dataset.test_path)):
        try:
            documents += read_labelled(DocumentFile(Path(path), dataset.columns()))[0]
        except ChisimError:  # the run will say what is wrong
            return False
    if dataset.classes:
        documents = [replace(d, labels=d.labels.intersection(dataset.classes)) for d in documents]
    return has_several_labels(documents)
