"""The result store: a folder per experiment, with `scores.json` and `timings.json`."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ValidationError, model_validator

from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiment.config import Config, Experiment, Point
from chisim_cli.storage import digest, write_atomically

FORMAT_VERSION = 1
SCORES_FILE, TIMINGS_FILE = "scores.json", "timings.json"

PerRun = dict[str, dict[str, list[float]]]  # method id, then metric, then one value per run

_NUMBER_LIST = re.compile(r"\[\n[-+\d\s.,e]+\]")


class DataFacts(BaseModel):
    fingerprint: str
    classes: list[str]
    train: int  # documents in the first run; all of them, in a clustering
    test: int
    notes: list[str]


class PointResult(BaseModel):
    at: dict[str, str]
    config: Config
    data: DataFacts
    scores: PerRun
    confusion: dict[str, list[list[int]]]  # true × predicted, summed over the runs

    @model_validator(mode="after")
    def _complete(self) -> Self:
        lengths = {len(runs) for metrics in self.scores.values() for runs in metrics.values()}
        if self.scores.keys() != self.config.methods.keys() or lengths - {
            self.config.protocol.runs
        }:
            raise ValueError("the scores don't cover the config's methods and runs")
        return self


class Record(BaseModel):
    """All that is the same whenever an experiment is repeated."""

    format_version: int = FORMAT_VERSION
    name: str
    title: str
    metric: str
    libraries: dict[str, str]
    points: list[PointResult]

    def experiment(self) -> Experiment:
        points = [Point(point.at, point.config) for point in self.points]
        return Experiment(self.name, self.title, self.metric, points)


class Timings(BaseModel):
    format_version: int = FORMAT_VERSION
    hardware: str
    points: list[PerRun]


def folder_for(experiment: Experiment, record: Record, out: Path) -> Path:
    """`out/NAME`, or `out/NAME@HASH` where that would overwrite results of other settings.

    Only a shipped config, run whole and as it stands, replaces a record of other settings.
    """
    plain, points = out / experiment.name, record.experiment().points
    as_it_stands = not experiment.changed and points == experiment.points
    is_free = not (plain / SCORES_FILE).exists() or _points_in(plain) == points
    if as_it_stands and (is_free or experiment.shipped):
        return plain
    settings = digest([point.config.model_dump() for point in points])
    return out / f"{experiment.name}@{settings[:8]}"


def _points_in(folder: Path) -> list[Point] | None:
    try:
        return read_record(folder).experiment().points
    except ChisimError:
        return None


def recorded_folders(results: Path) -> list[Path]:
    """Not those of runs with changed options."""
    return sorted(f.parent for f in results.glob(f"*/{SCORES_FILE}") if "@" not in f.parent.name)


def find_records(results: Path, names: Sequence[str]) -> list[Record]:
    """Those named, by their folder or their config, or else all that are recorded."""
    recorded = {folder.name: folder for folder in recorded_folders(results)}
    if not names and not recorded:
        raise ChisimError(f"{results} has no recorded results: run `chisim tables` first")
    records = []
    for name in names or recorded:
        candidates = [
            results / name,
            results / Path(name).stem,
            results / "studies" / Path(name).stem,
        ]
        found = [folder for folder in (*candidates, Path(name)) if (folder / SCORES_FILE).is_file()]
        if not found:
            raise ChisimError(f"{results} has no result '{name}'; {nearest_name(name, recorded)}")
        records.append(read_record(found[0]))
    return records


def write_record(folder: Path, record: Record, timings: Timings) -> None:
    write_atomically(folder / TIMINGS_FILE, to_json(timings.model_dump()))
    write_atomically(folder / SCORES_FILE, to_json(record.model_dump()))


def to_json(value: Any) -> str:
    """Indented, but each list of numbers on one line."""
    text = json.dumps(value, indent=1, ensure_ascii=False)
    return _NUMBER_LIST.sub(lambda match: json.dumps(json.loads(match[0])), text) + "\n"


def read_record(folder: Path) -> Record:
    return _read(folder / SCORES_FILE, Record)


def read_timings(folder: Path) -> Timings:
    return _read(folder / TIMINGS_FILE, Timings)


_Model = TypeVar("_Model", bound=BaseModel)


def _read(path: Path, model: type[_Model]) -> _Model:
    try:
        content = json.loads(path.read_bytes())
        if (version := content["format_version"]) != FORMAT_VERSION:
            raise ChisimError(f"{path} has format version {version}: it needs a newer chisim")
        return model.model_validate(content)
    except OSError as error:
        raise ChisimError(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise ChisimError(f"{path} is damaged: {where}: {problem['msg']}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ChisimError(f"{path} is damaged, or not a chisim result") from error
