"""The result store: a folder per experiment, with `scores.json` and `timings.json`."""

import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiments.results.migrations import FORMAT_VERSION, migrated
from chisim_cli.experiments.results.schema import Record, Settings, Timings
from chisim_cli.features.stop_words import LANGUAGES
from chisim_cli.files.storage import relative_path, write_atomically

SCORES_FILE = "scores.json"
TIMINGS_FILE = "timings.json"

_NAMED = ("none", *LANGUAGES)
_NUMBER_LIST = re.compile(r"\[\n[-+\d\s.,e]+\]")


def recorded_folders(results: Path) -> list[Path]:
    """Not those of runs with changed options."""
    return sorted(f.parent for f in results.glob(f"*/{SCORES_FILE}") if "@" not in f.parent.name)


def find_record(results: Path, name: str) -> Record:
    """Read the record that is named by its folder, or by its config."""
    stem = Path(name).stem
    for folder in (results / name, results / stem, results / "studies" / stem, Path(name)):
        if (folder / SCORES_FILE).is_file():
            return read_record(folder)
    stored = sorted(file.parent.name for file in results.glob(f"*/{SCORES_FILE}"))
    raise ChisimError(f"{results} has no result '{name}'; {nearest_name(name, stored)}")


def write_record(folder: Path, record: Record, timings: Timings) -> None:
    """A repeat that finds the same leaves the files alone, with the times that they have."""
    if _is_recorded(folder, record):
        return
    write_atomically(folder / TIMINGS_FILE, to_json(timings.model_dump()))
    here = folder.resolve()
    movable = _with_paths(record, lambda path: relative_path(path, here))
    write_atomically(folder / SCORES_FILE, to_json(movable.model_dump()))


def _is_recorded(folder: Path, record: Record) -> bool:
    try:
        recorded = read_record(folder)
        read_timings(folder)
    except ChisimError:
        return False
    return to_json(recorded.model_dump(exclude={"libraries"})) == to_json(
        record.model_dump(exclude={"libraries"})
    )


def _with_paths(record: Record, change: Callable[[str], str]) -> Record:
    """A copy with each path changed. They are absolute in memory, and relative on disk."""
    record = record.model_copy(deep=True)
    for point in record.points:
        for section, key in _places_of_paths(point.config):
            if section.get(key):
                section[key] = change(section[key])
    return record


def _places_of_paths(config: Settings) -> Iterator[tuple[dict[str, Any], str]]:
    yield config.dataset, "path"
    yield config.dataset, "test_path"
    preprocessings = [config.preprocessing]
    for spec in config.methods.values():
        yield spec, "module_folder"
        preprocessings.append(spec.get("preprocessing", {}))
    for preprocessing in preprocessings:
        if preprocessing.get("stopwords", "none").lower() not in _NAMED:
            yield preprocessing, "stopwords"


def to_json(value: Any) -> str:
    """Indented, but each list of numbers on one line."""
    text = json.dumps(value, indent=1, ensure_ascii=False)
    return _NUMBER_LIST.sub(lambda match: json.dumps(json.loads(match[0])), text) + "\n"


def read_record(folder: Path) -> Record:
    record = _read(folder / SCORES_FILE, Record)
    return _with_paths(record, lambda path: os.path.normpath(folder.resolve() / path))


def read_timings(folder: Path) -> Timings:
    return _read(folder / TIMINGS_FILE, Timings)


_Model = TypeVar("_Model", bound=BaseModel)


def _read(path: Path, model: type[_Model]) -> _Model:
    try:
        content = json.loads(path.read_bytes())
        version = content["format_version"]
        if version > FORMAT_VERSION:
            raise ChisimError(f"{path} has format version {version}: it needs a newer chisim")
        return model.model_validate(migrated(content))
    except OSError as error:
        raise ChisimError(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise ChisimError(f"{path} is damaged: {where}: {problem['msg']}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ChisimError(f"{path} is damaged, or not a chisim result") from error
