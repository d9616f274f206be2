"""`check`: run experiments again, and compare their scores with the recorded ones."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiments.config.loading import holds_documents, load_experiment
from chisim_cli.experiments.config.schema import Experiment, Point
from chisim_cli.experiments.config.shipped import find_config
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.experiments.results import drift
from chisim_cli.experiments.results.schema import Record
from chisim_cli.experiments.results.store import find_record, recorded_folders
from chisim_cli.experiments.runner.collecting import Result
from chisim_cli.experiments.runner.planning import Resources, run_experiments
from chisim_cli.experiments.runner.recorded import experiment_of
from chisim_cli.files.storage import CONFIGS

_CONFIG_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Check:
    """What was found for one experiment."""

    name: str
    config: Path | None  # None if the record's own settings were run
    changed_keys: list[str]  # a line for each setting that differs from the record's
    drifted: list[str]  # a line for each recorded result that no longer holds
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
    experiments = [_part_to_run(subject, most_runs) for subject in subjects]
    fresh = run_experiments(experiments, resources, reuse_scores=False)
    return [
        Check(
            name=subject.record.name,
            config=subject.config,
            changed_keys=drift.changed_keys(subject.recorded, subject.current),
            drifted=[
                *drift.dropped_parts(subject.recorded, subject.current, most_runs),
                *drift.drifted_cells(subject.record, experiment, result.record),
            ],
            has_other_documents=drift.other_documents(subject.record, result.record),
            result=result,
        )
        for subject, experiment, result in zip(subjects, experiments, fresh, strict=True)
    ]


@dataclass(frozen=True)
class _Subject:
    """A record, with the experiment as it was recorded and as it now stands."""

    record: Record
    config: Path | None
    recorded: Experiment
    current: Experiment


def _subject(results: Path, name: str, methods: Sequence[str]) -> _Subject:
    record = find_record(results, name)
    recorded = experiment_of(record)
    config, current = _config_of(name, recorded)
    if methods:
        known = {id for point in recorded.points for id in point.config.methods}
        if known.isdisjoint(methods):
            hint = nearest_name(methods[0], known)
            raise ChisimError(f"the record of {record.name} has no {methods[0]}; {hint}")
        recorded = _with_methods(recorded, methods)
        current = _with_methods(current, methods)
    return _Subject(record, config, recorded, current)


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
    for old, new in drift.paired_points(subject.recorded, subject.current):
        config = _point_with_methods(new, old.config.methods).config
        runs = min(old.config.protocol.runs, config.protocol.runs)
        protocol = config.protocol.model_copy(update={"runs": min(runs, most_runs or runs)})
        if config.methods:
            points.append(Point(new.at, config.model_copy(update={"protocol": protocol})))
    return replace(subject.current, points=points)
