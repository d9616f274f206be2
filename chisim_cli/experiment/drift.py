"""Does today's code still give the recorded scores?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from chisim_cli.experiment.config import Experiment
from chisim_cli.experiment.records import Record


def tolerance(metric: str) -> float:
    """For a cell's absolute differences, summed over its runs.

    It is what one document changes in the smallest shipped test half (Ling-Spam's 287, 46 of
    them spam), as when another BLAS breaks a tie the other way.
    """
    return 0.025 if ":" in metric else 0.008 if metric == "macro_f1" else 0.004


def first_runs(experiment: Experiment, runs: int | None) -> Experiment:
    if runs is None:
        return experiment
    points = []
    for point in experiment.points:
        protocol = point.config.protocol
        protocol = protocol.model_copy(update={"runs": min(runs, protocol.runs)})
        points.append(replace(point, config=point.config.model_copy(update={"protocol": protocol})))
    return replace(experiment, points=points)


def drifted_cells(recorded: Record, fresh: Record) -> Iterator[str]:
    for old, new in zip(recorded.points, fresh.points, strict=True):
        place = " ".join([recorded.name, *(f"{key}={label}" for key, label in old.at.items())])
        for id, metrics in old.scores.items():
            for metric, values in metrics.items():
                today = new.scores.get(id, {}).get(metric)
                if today is None:
                    yield f"{place} / {id} / {metric}: could not be recomputed"
                    continue
                differences = np.abs(np.subtract(today, values[: len(today)]))
                if not differences.sum() <= tolerance(metric):
                    run = int(differences.argmax())
                    yield (
                        f"{place} / {id} / {metric}: run {run + 1} was recorded as"
                        f" {values[run]:.4f} and is now {today[run]:.4f}"
                    )


def other_documents(recorded: Record, fresh: Record) -> bool:
    pairs = zip(recorded.points, fresh.points, strict=True)
    return any(old.data.fingerprint != new.data.fingerprint for old, new in pairs)
