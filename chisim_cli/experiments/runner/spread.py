"""How far a record's scores were measured to move with the processor's rounding.

Most methods give the same scores on every machine. A clustering into many groups does not, since
one document that falls the other way leads the search elsewhere. A record says so in a file
`spread.json` beside its scores, which `check` reads.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, NonNegativeFloat

from chisim_cli.base.errors import ChisimError
from chisim_cli.experiments.results.record import PointResult, Record, to_json
from chisim_cli.files.storage import write_atomically

SPREAD_FILE = "spread.json"
_UNCHANGED = 1e-9  # records are rounded to ten digits


class CellSpread(BaseModel):
    """The spread of one method's scores at one point of an experiment."""

    at: dict[str, str] = {}
    method: str
    machines: list[str] = []  # what it was measured on, beside the machine of the record
    scores: dict[str, NonNegativeFloat]  # by metric


class Spread(BaseModel):
    """The content of `spread.json`. It lists only the cells that have moved."""

    format_version: int = 1
    cells: list[CellSpread] = []

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / SPREAD_FILE
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except (OSError, ValueError) as error:
            raise ChisimError(f"{path} is damaged: correct it, or remove it") from error

    def write(self, folder: Path) -> None:
        if self.cells:
            write_atomically(folder / SPREAD_FILE, to_json(self.model_dump()))
        else:
            (folder / SPREAD_FILE).unlink(missing_ok=True)

    def of(self, at: dict[str, str], method: str) -> dict[str, float]:
        """Return the cell's spread by metric, which is empty if the cell has not moved."""
        return next((x.scores for x in self.cells if (x.at, x.method) == (at, method)), {})


def measured_spread(record: Record, reruns: dict[str, Record]) -> list[CellSpread]:
    """Return the spread of each cell that has moved. `reruns` has a record from each machine."""
    cells = []
    for point in record.points:
        others = [x for rerun in reruns.values() for x in rerun.points if x.at == point.at]
        for id, metrics in point.scores.items():
            found = [other.scores[id] for other in others if id in other.scores]
            repeats = {metric: [scores[metric] for scores in found] for metric in metrics}
            if found and any(_move(metrics[x], repeats[x]) > _UNCHANGED for x in metrics):
                scores = {x: _spread(point, metrics[x], repeats[x]) for x in metrics}
                cells.append(CellSpread(at=point.at, method=id, machines=[*reruns], scores=scores))
    return cells


def _spread(point: PointResult, recorded: list[float], repeats: list[list[float]]) -> float:
    """Return the largest move of a run, or for a clustering the range of all runs on all machines.

    Other rounding can move a clustering as far as another seed does, and may do so in a run that
    has kept its score so far.
    """
    is_clustering = not point.data.test
    if is_clustering:
        return round(float(np.ptp(np.concatenate([recorded, *repeats]))), 6)
    return round(_move(recorded, repeats), 6)


def _move(recorded: Sequence[float], repeats: list[list[float]]) -> float:
    """Return how far any run is from its recorded score. A repeat may have only the first runs."""
    return max(abs(new - old) for runs in repeats for old, new in zip(recorded, runs, strict=False))
