"""Configs that Python gives as a dict, which may hold estimators and DataFrames."""

import os
from pathlib import Path
from typing import Any

from chisim_cli.experiments.imported import GivenObject
from chisim_cli.files.storage import digest, write_atomically
from chisim_cli.files.yaml_source import KeyTree, Origin


def source_of(config: dict[str, Any]) -> KeyTree:
    """Return a dict's keys in the form that reading a YAML file gives."""
    return KeyTree(_plain(config), {(): Origin("the config", Path())})


def with_frames_as_files(value: Any, folder: Path, key: str = "") -> Any:
    """Write each DataFrame in a config to a file in `folder`. Return the config with their paths.

    They are then read like any other file of documents. `key` is the key that `value` is under.
    """
    if hasattr(value, "to_json") and hasattr(value, "columns"):
        return _dataset_of(value, folder, key)
    if isinstance(value, dict):
        return {name: with_frames_as_files(x, folder, str(name)) for name, x in value.items()}
    if isinstance(value, list | tuple):
        return [with_frames_as_files(item, folder, key) for item in value]
    return value


def _plain(value: Any) -> Any:
    """Convert a value to the types that YAML has. An estimator or function becomes its name."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if callable(value) or hasattr(value, "fit"):
        return GivenObject.of(value)
    if isinstance(value, Path):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _dataset_of(frame: Any, folder: Path, key: str) -> str | dict[str, str]:
    """Write the DataFrame to a file. Return its path, or a whole dataset, as the key requires."""
    lines = frame.to_json(orient="records", lines=True, date_format="iso")
    path = folder.absolute() / f"{digest(lines)[:32]}.jsonl"
    write_atomically(path, lines)
    if key.removeprefix("dataset.") in ("path", "test_path"):
        return str(path)
    if "split" in frame.columns and "test" in set(frame["split"]):
        return {"path": str(path), "split_column": "split"}
    return {"path": str(path)}
