"""How an experiment's settings and scores now differ from the recorded ones."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from chisim_cli.experiments.config.schema import Experiment, Point
from chisim_cli.experiments.results.schema import Record


def tolerance(metric: str) -> float:
    """For a cell's absolute differences, summed over its runs.

    It is what one document changes in the smallest shipped test half (Ling-Spam's 287, 46 of
    them spam), as when another BLAS breaks a tie the other way.
    """
    if ":" in metric:  # of one class
        return 0.025
    return 0.008 if metric == "macro_f1" else 0.004


def paired_points(recorded: Experiment, current: Experiment) -> list[tuple[Point, Point]]:
    """Pair the points that have the same place in both grids, the recorded one first."""
    return [(old, new) for old in recorded.points for new in current.points if old.at == new.at]


def changed_keys(recorded: Experiment, current: Experiment) -> list[str]:
    """Describe each setting that has changed, once for all the points where it has."""
    lines = list(_differences("metric", recorded.metric, current.metric))
    lines += _differences("grid", _grid_of(recorded), _grid_of(current))
    for old, new in paired_points(recorded, current):
        lines += _differences("", old.config.model_dump(), new.config.model_dump())
    return list(dict.fromkeys(lines))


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


def drifted_cells(recorded: Record, rerun: Experiment, fresh: Record) -> Iterator[str]:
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
                if not differences.sum() <= tolerance(metric):
                    run = int(differences.argmax())
                    yield (
                        f"{cell}: run {run + 1} was recorded as"
                        f" {values[run]:.4f} and is now {today[run]:.4f}"
                    )


def other_documents(recorded: Record, fresh: Record) -> bool:
    known = {point.data.fingerprint for point in recorded.points}
    return any(point.data.fingerprint not in known for point in fresh.points)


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
