"""Does today's code still give the recorded scores?"""

from collections.abc import Iterator, Sequence

import numpy as np

from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiments.results.schema import Record


def tolerance(metric: str) -> float:
    """For a cell's absolute differences, summed over its runs.

    It is what one document changes in the smallest shipped test half (Ling-Spam's 287, 46 of
    them spam), as when another BLAS breaks a tie the other way.
    """
    if ":" in metric:  # of one class
        return 0.025
    return 0.008 if metric == "macro_f1" else 0.004


def only(record: Record, ids: Sequence[str]) -> Record:
    """With those methods alone, if any are named."""
    record = record.model_copy(deep=True)
    if not ids:
        return record
    for point in record.points:
        if point.scores.keys().isdisjoint(ids):
            raise ChisimError(
                f"{record.name} has no {ids[0]}; {nearest_name(ids[0], point.scores)}"
            )
        for id in point.scores.keys() - ids:
            del point.scores[id], point.config.methods[id]
    return record


def drifted_cells(recorded: Record, fresh: Record) -> Iterator[str]:
    for old in recorded.points:
        scores = next((new.scores for new in fresh.points if new.at == old.at), {})
        place = " ".join([recorded.name, *(f"{key}={label}" for key, label in old.at.items())])
        for id, metrics in old.scores.items():
            for metric, values in metrics.items():
                today = scores.get(id, {}).get(metric)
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
    known = {point.data.fingerprint for point in recorded.points}
    return any(point.data.fingerprint not in known for point in fresh.points)
