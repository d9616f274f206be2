"""`check`: run experiments again, and compare their scores with the recorded ones."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.experiments.config.loading import load_experiment
from chisim_cli.experiments.config.reading import holds_documents
from chisim_cli.experiments.config.schema import Experiment, Point
from chisim_cli.experiments.config.shipped import find_config
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.results.record import Record, find_folder, read_record, recorded_folders
from chisim_cli.experiments.runner.collecting import Result
from chisim_cli.experiments.runner.planning import Resources, run_experiments
from chisim_cli.experiments.runner.recorded import experiment_of
from chisim_cli.experiments.runner.spread import Spread
from chisim_cli.files.storage import CONFIGS

_CONFIG_SUFFIXES = (".yaml", ".yml")
# A run may differ by this many times its measured spread. The spread comes from a few machines, and
# the next one can fall outside them.
_SPREADS_ALLOWED = 2


def changed_keys(recorded: Experiment, current: Experiment) -> list[str]:
    """Describe each setting that has changed, once for all the points where it has."""
    lines = list(_differences("metric", recorded.metric, current.metric))
    lines += _differences("grid", _grid_of(recorded), _grid_of(current))
    for old, new in paired_points(recorded, current):
        lines += _differences("", old.config.model_dump(), new.config.model_dump())
    return list(dict.fromkeys(lines))


@dataclass(frozen=True)
class Check:
    """What was found for one experiment."""

    name: str
    config: Path | None  # None if the record's own settings were run
    changed_keys: list[str]  # a line for each setting that differs from the record's
    drifted: list[str]  # a line for each recorded result that no longer holds
    allowances: list[str]  # a line for each cell that was allowed its measured spread
    has_other_documents: bool
    result: Result


def check_experiments(
    results: Path,
    names: Sequence[str],
    resources: Resources,
    *,
    most_runs: int | None = None,
    methods: Sequence[str] = (),
) -> list[Check]:
    """Run each config as it now stands. A record that has no config runs its own settings.

    Without `names`, every record that lies directly in `results` is checked.
    """
    names = names or [folder.name for folder in recorded_folders(results)]
    if not names:
        raise ChisimError(f"{results} has no recorded results: run `chisim tables` first")
    subjects = [_subject(results, name, methods) for name in names]
    _require_recorded(methods, [subject.record for subject in subjects])
    experiments = [_part_to_run(subject, most_runs) for subject in subjects]
    fresh = run_experiments(experiments, resources, reuse_scores=False)
    return [
        Check(
            name=subject.record.name,
            config=subject.config,
            changed_keys=changed_keys(subject.recorded, subject.current),
            drifted=[
                *dropped_parts(subject.recorded, subject.current, most_runs),
                *drifted_cells(subject.record, experiment, result.record, subject.spread),
            ],
            allowances=list(allowances(experiment, subject.spread)),
            has_other_documents=other_documents(subject.record, result.record),
            result=result,
        )
        for subject, experiment, result in zip(subjects, experiments, fresh, strict=True)
    ]


def tolerance(metric: str) -> float:
    """Return how far a score may move, as its absolute differences summed over the runs.

    It is what one document changes in the smallest shipped test half (Ling-Spam's 287, 46 of
    them spam), as when another BLAS breaks a tie the other way.
    """
    if ":" in metric:  # of one class
        return 0.025
    return 0.008 if metric == "macro_f1" else 0.004


def paired_points(recorded: Experiment, current: Experiment) -> list[tuple[Point, Point]]:
    """Pair the points that have the same place in both grids, the recorded one first."""
    return [(old, new) for old in recorded.points for new in current.points if old.at == new.at]


def dropped_parts(
    recorded: Experiment, current: Experiment, most_runs: int | None
) -> Iterator[str]:
    """Describe the recorded points, methods and runs that the config no longer has.

    What the config has gained is no drift: a new release may add methods to one that it extends.
    """
    for point in recorded.points:
        kept = next((x.config.methods for x in current.points if x.at == point.at), {})
        for id in point.config.methods:
            if id not in kept:
                place = _place(recorded.name, point.at)
                yield f"{place} / {id}: is in the record, but not in the config"
    for old, new in paired_points(recorded, current):
        before = _n_splits(old, most_runs)
        now = _n_splits(new, most_runs)
        if now < before:
            place = _place(recorded.name, old.at)
            yield f"{place}: the record has {before:,} runs, and the config has only {now:,}"


def drifted_cells(
    recorded: Record, rerun: Experiment, fresh: Record, spread: Spread
) -> Iterator[str]:
    """Describe each recorded score that has moved. `fresh` is what running `rerun` gave."""
    for point in rerun.points:
        old = next(x.scores for x in recorded.points if x.at == point.at)
        new = next((x.scores for x in fresh.points if x.at == point.at), {})
        for id in point.config.methods:
            for metric, values in old[id].items():
                cell = f"{_place(recorded.name, point.at)} / {id} / {metric}"
                today = new.get(id, {}).get(metric)
                if today is None:
                    yield f"{cell}: could not be recomputed"
                    continue
                differences = np.abs(np.subtract(today[: len(values)], values[: len(today)]))
                allowed = _SPREADS_ALLOWED * spread.of(point.at, id).get(metric, 0)
                if not (differences.sum() <= tolerance(metric) or differences.max() <= allowed):
                    run = int(differences.argmax())
                    yield (
                        f"{cell}: run {run + 1} was recorded as"
                        f" {values[run]:.4f} and is now {today[run]:.4f}"
                    )


def allowances(rerun: Experiment, spread: Spread) -> Iterator[str]:
    """Describe each checked cell that has a measured spread, by its main score if that has one."""
    for point in rerun.points:
        for id in point.config.methods:
            if spreads := spread.of(point.at, id):
                metric = rerun.metric if rerun.metric in spreads else next(iter(spreads))
                yield (
                    f"{_place(rerun.name, point.at)} / {id} depends on the processor's rounding, so"
                    f" each of its scores is allowed {_SPREADS_ALLOWED} times its measured spread."
                    f" The spread of {metric} is {spreads[metric]:.4f}."
                )


def other_documents(recorded: Record, fresh: Record) -> bool:
    """Return whether any point was run on documents that the record was not made with."""
    known = {point.data.fingerprint for point in recorded.points}
    return any(point.data.fingerprint not in known for point in fresh.points)


@dataclass(frozen=True)
class _Subject:
    """A record, with the experiment as it was recorded and as it now stands."""

    record: Record
    spread: Spread
    config: Path | None
    recorded: Experiment
    current: Experiment


def _subject(results: Path, name: str, methods: Sequence[str]) -> _Subject:
    folder = find_folder(results, name)
    record = read_record(folder)
    recorded = experiment_of(record)
    config, current = _config_of(name, recorded)
    if methods:
        known = {id for point in recorded.points for id in point.config.methods}
        if known.isdisjoint(methods):
            hint = nearest_name(methods[0], known)
            raise ChisimError(f"the record of {record.name} has no {methods[0]}; {hint}")
        recorded = _with_methods(recorded, methods)
        current = _with_methods(current, methods)
    return _Subject(record, Spread.read(folder), config, recorded, current)


def _require_recorded(methods: Sequence[str], records: list[Record]) -> None:
    """Refuse a method that none of the records has, which would otherwise pass unchecked."""
    known = {id for record in records for point in record.points for id in point.scores}
    for id in methods:
        if id not in known:
            names = " or ".join(record.name for record in records)
            raise ChisimError(f"the record of {names} has no {id}; {nearest_name(id, known)}")


def _config_of(name: str, recorded: Experiment) -> tuple[Path | None, Experiment]:
    """Load the config of that name from the current folder, from configs/, or the shipped one.

    If there is none, return None and the recorded experiment.
    """
    for folder, suffix in product(("", "configs"), ("", *_CONFIG_SUFFIXES)):
        path = Path(folder, name + suffix)
        if path.is_file() and not holds_documents(path, path):
            return path, load_experiment(str(path), TASKS)
    found = find_config(name, CONFIGS)
    if found and not holds_documents(found, found):
        shipped = load_experiment(str(found), TASKS)
        # The record of a user's hardware.csv shares only its name with the shipped `hardware`.
        if _dataset_paths(shipped) == _dataset_paths(recorded):
            return found, shipped
    if name.endswith(_CONFIG_SUFFIXES):
        raise ChisimError(f"{name}: no such file. To check the record alone, name its folder.")
    return None, recorded


def _dataset_paths(experiment: Experiment) -> set[str | None]:
    return {point.config.dataset.path for point in experiment.points}


def _with_methods(experiment: Experiment, ids: Collection[str]) -> Experiment:
    points = [_point_with_methods(point, ids) for point in experiment.points]
    return replace(experiment, points=[point for point in points if point.config.methods])


def _point_with_methods(point: Point, ids: Collection[str]) -> Point:
    methods = {id: spec for id, spec in point.config.methods.items() if id in ids}
    return Point(point.at, point.config.model_copy(update={"methods": methods}))


def _part_to_run(subject: _Subject, most_runs: int | None) -> Experiment:
    """Keep the points, methods and runs that have recorded scores to be compared with."""
    points = []
    for old, new in paired_points(subject.recorded, subject.current):
        config = _point_with_methods(new, old.config.methods).config
        runs = min(old.config.protocol.runs, config.protocol.runs)
        protocol = config.protocol.model_copy(update={"runs": min(runs, most_runs or runs)})
        if config.methods:
            points.append(Point(new.at, config.model_copy(update={"protocol": protocol})))
    return replace(subject.current, points=points)


def _place(name: str, at: dict[str, str]) -> str:
    return " ".join([name, *(f"{key}={label}" for key, label in at.items())])


def _n_splits(point: Point, most_runs: int | None) -> int:
    """Count the splits of the runs that are checked. With folds, a run has several."""
    protocol = point.config.protocol
    splits_per_run = protocol.n_splits // protocol.runs
    return splits_per_run * min(protocol.runs, most_runs or protocol.runs)


def _grid_of(experiment: Experiment) -> dict[str, list[str]]:
    """Return the labels of each grid key's values."""
    keys = dict.fromkeys(key for point in experiment.points for key in point.at)
    return {key: sorted({point.at[key] for point in experiment.points}) for key in keys}


def _differences(key: str, old: Any, new: Any) -> Iterator[str]:
    """Compare two values of a dotted key, and describe the innermost keys that differ."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        if old != new:
            yield f"{key} was {_shown(old)} and is now {_shown(new)}"
        return
    for name in old | new:
        inner = f"{key}.{name}" if key else name
        if name not in old:
            yield f"{inner} was added"
        elif name not in new:
            yield f"{inner} was removed"
        else:
            yield from _differences(inner, old[name], new[name])


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
