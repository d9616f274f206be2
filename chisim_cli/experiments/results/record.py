"""The record of an experiment: `scores.json` and `timings.json`.

To change their layout, raise FORMAT_VERSION and add a step to `_MIGRATIONS`, at the end of this
file. Older files are migrated as they are read.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ValidationError, model_validator

from chisim_cli.analysis.significance import DocumentTests
from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.features.languages import LANGUAGES
from chisim_cli.files.storage import relative_path, write_atomically

PerRun = dict[str, dict[str, list[float]]]  # method id, then metric, then one value per run

FORMAT_VERSION = 3
SCORES_FILE = "scores.json"
TIMINGS_FILE = "timings.json"

_STOP_LIST_NAMES = ("none", *LANGUAGES)
_NUMBER_LIST = re.compile(r"\[\n[-+\d\s.,e]+\]")
_Model = TypeVar("_Model", bound=BaseModel)


class Settings(BaseModel):
    """A config as plain values, so that no change to the config's classes can break a record."""

    task: str
    dataset: dict[str, Any]
    preprocessing: dict[str, Any]
    protocol: dict[str, Any]
    methods: dict[str, dict[str, Any]]


class DataFacts(BaseModel):
    """The documents that one point of an experiment was run on."""

    fingerprint: str
    classes: list[str]
    train: int  # documents in the first run; all of them, in a clustering
    test: int
    spare: int | None  # training documents that `train_per_class` left out; None if unknown
    notes: list[str]


class PointResult(BaseModel):
    """The settings and scores of one point of an experiment."""

    at: dict[str, str]
    config: Settings
    data: DataFacts
    scores: PerRun
    confusion: dict[str, list[list[int]]]  # true × predicted, summed over the runs
    document_tests: DocumentTests | None  # None unless all runs share their test documents
    chosen: dict[str, list[dict[str, Any]]]  # what `tune` chose, for each method and run

    @property
    def n_splits(self) -> int:
        protocol = self.config.protocol
        return protocol["runs"] * (protocol["folds"] if protocol["split"] == "kfold" else 1)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        lengths = {len(runs) for metrics in self.scores.values() for runs in metrics.values()}
        if self.scores.keys() != self.config.methods.keys() or lengths != {self.n_splits}:
            raise ValueError("the scores don't cover the config's methods and runs")
        return self


class Record(BaseModel):
    """The content of `scores.json`: everything that stays the same when a run is repeated."""

    format_version: int = FORMAT_VERSION
    name: str
    title: str
    changes: list[str]  # what options changed in the config, each as KEY=VALUE
    metric: str
    libraries: dict[str, str]
    published: dict[str, dict[str, str]]  # copied from the config, only to be shown in tables
    points: list[PointResult]


class Timings(BaseModel):
    """The content of `timings.json`. Times differ between repeats, so they are kept apart."""

    format_version: int = FORMAT_VERSION
    hardware: str
    points: list[PerRun]


def recorded_folders(results: Path) -> list[Path]:
    """Return the folders that hold a record, except the NAME@HASH ones of changed settings."""
    return sorted(f.parent for f in results.glob(f"*/{SCORES_FILE}") if "@" not in f.parent.name)


def find_record(results: Path, name: str) -> Record:
    """Read the record that is named by its folder, or by its config."""
    return read_record(find_folder(results, name))


def find_folder(results: Path, name: str) -> Path:
    """Return the folder of the record that is named by that folder, or by its config."""
    stem = Path(name).stem
    for folder in (results / name, results / stem, results / "studies" / stem, Path(name)):
        if (folder / SCORES_FILE).is_file():
            return folder
    stored = sorted(file.parent.name for file in results.glob(f"*/{SCORES_FILE}"))
    raise ChisimError(f"{results} has no result '{name}'; {nearest_name(name, stored)}")


def write_record(folder: Path, record: Record, timings: Timings) -> None:
    """Write both files, unless the folder has the same record already.

    A repeat that finds the same scores therefore keeps the recorded times.
    """
    if _is_recorded(folder, record):
        return
    write_atomically(folder / TIMINGS_FILE, to_json(timings.model_dump()))
    here = folder.resolve()
    movable = _with_paths(record, lambda path: relative_path(path, here))
    write_atomically(folder / SCORES_FILE, to_json(movable.model_dump()))


def to_json(value: Any) -> str:
    """Return indented JSON, with each list of numbers on one line."""
    text = json.dumps(value, indent=1, ensure_ascii=False)
    return _NUMBER_LIST.sub(lambda match: json.dumps(json.loads(match[0])), text) + "\n"


def read_record(folder: Path) -> Record:
    record = _read(folder / SCORES_FILE, Record)
    return _with_paths(record, lambda path: os.path.normpath(folder.resolve() / path))


def read_timings(folder: Path) -> Timings:
    return _read(folder / TIMINGS_FILE, Timings)


def _migrated(content: dict[str, Any]) -> dict[str, Any]:
    for version in range(content["format_version"], FORMAT_VERSION):
        content = _MIGRATIONS[version](content) | {"format_version": version + 1}
    return content


def _is_recorded(folder: Path, record: Record) -> bool:
    """Return whether the folder has this record, whichever versions of libraries made it."""
    try:
        recorded = read_record(folder)
        read_timings(folder)
    except ChisimError:
        return False
    return to_json(recorded.model_dump(exclude={"libraries"})) == to_json(
        record.model_dump(exclude={"libraries"})
    )


def _with_paths(record: Record, change: Callable[[str], str]) -> Record:
    """Return a copy with each path changed. Paths are absolute in memory, and relative on disk."""
    record = record.model_copy(deep=True)
    for point in record.points:
        for section, key in _places_of_paths(point.config):
            if section.get(key):
                section[key] = change(section[key])
    return record


def _places_of_paths(config: Settings) -> Iterator[tuple[dict[str, Any], str]]:
    """Yield each section and key of a config that may hold a path."""
    yield config.dataset, "path"
    yield config.dataset, "test_path"
    preprocessings = [config.preprocessing]
    for spec in config.methods.values():
        yield spec, "module_folder"
        preprocessings.append(spec.get("preprocessing", {}))
    for preprocessing in preprocessings:
        if preprocessing.get("stopwords", "none").lower() not in _STOP_LIST_NAMES:
            yield preprocessing, "stopwords"


def _read(path: Path, model: type[_Model]) -> _Model:
    try:
        content = json.loads(path.read_bytes())
        version = content["format_version"]
        if version > FORMAT_VERSION:
            raise ChisimError(f"{path} has format version {version}: it needs a newer chisim")
        return model.model_validate(_migrated(content))
    except OSError as error:
        raise ChisimError(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise ChisimError(f"{path} is damaged: {where}: {problem['msg']}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ChisimError(f"{path} is damaged, or not a chisim result") from error


def _from_1(content: dict[str, Any]) -> dict[str, Any]:
    """Migrate from format 1, which had no tuning, published scores or tests over documents.

    Those tests need the predictions, which are gone, so they stay empty. The format's absolute
    paths are still valid.
    """
    if "name" not in content:  # timings are unchanged
        return content
    for point in content["points"]:
        point["chosen"] = {}
        data = point["data"]
        protocol = point["config"]["protocol"]
        is_standard = protocol["split"] == "standard"
        point["document_tests"] = {"name": "", "p_values": {}} if is_standard else None
        data["spare"] = None if protocol["train_per_class"] else 0
        if data["spare"] is None and not is_standard:
            data["spare"] = max(
                round(data["test"] / protocol["test_fraction"]) - data["test"] - data["train"], 0
            )
    return content | {"published": {}}


def _from_2(content: dict[str, Any]) -> dict[str, Any]:
    """Migrate from format 2, which had no `changes`, and no intervals in `document_tests`."""
    if "name" not in content:
        return content
    for point in content["points"]:
        if point["document_tests"]:
            point["document_tests"]["intervals"] = {}
    return content | {"changes": []}


_MIGRATIONS = {1: _from_1, 2: _from_2}
