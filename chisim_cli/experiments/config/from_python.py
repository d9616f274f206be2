"""A config as a dict, which may hold estimators and DataFrames."""

import os
from pathlib import Path
from typing import Any

from chisim_cli.experiments.imported import Given
from chisim_cli.files.storage import digest, write_atomically
from chisim_cli.files.yaml_source import KeyTree, Origin


def source_of(config: dict[str, Any]) -> KeyTree:
    return KeyTree(_plain(config), {(): Origin("the config", Path())})


def with_frames_as_files(value: Any, folder: Path, key: str = "") -> Any:
    """A config whose DataFrames are files in that folder, which go through the one reader."""
    if hasattr(value, "to_json") and hasattr(value, "columns"):
        return _dataset_of(value, folder, key)
    if isinstance(value, dict):
        return {name: with_frames_as_files(x, folder, str(name)) for name, x in value.items()}
    if isinstance(value, list | tuple):
        return [with_frames_as_files(item, folder, key) for item in value]
    return value


def frame_as_json(frame: Any) -> str:
    """A DataFrame as JSON Lines, which the readers take."""
    return frame.to_json(orient="records", lines=True, date_format="iso")


def _plain(value: Any) -> Any:
    """As YAML would give it."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if callable(value) or hasattr(value, "fit"):
        return Given.of(value)
    if isinstance(value, Path):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _dataset_of(frame: Any, folder: Path, key: str) -> str | dict[str, str]:
    lines = frame_as_json(frame)
    path = folder.absolute() / f"{digest(lines)[:32]}.jsonl"
    write_atomically(path, lines)
    if key.removeprefix("dataset.") in ("path", "test_path"):
        return str(path)
    if "split" in frame.columns and "test" in set(frame["split"]):
        return {"path": str(path), "split_column": "split"}
    return {"path": str(path)}
