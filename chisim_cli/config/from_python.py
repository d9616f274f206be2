"""A config as a dict, which may hold estimators and DataFrames."""

import os
from pathlib import Path
from typing import Any

from chisim_cli.config.yaml_source import Origin, Source
from chisim_cli.imported import Given
from chisim_cli.storage import cache_folder, digest, write_atomically


def source_of(config: dict[str, Any]) -> Source:
    return Source(_plain(config, ()), {(): Origin("the config", Path())})


def frame_as_json(frame: Any) -> str:
    """A DataFrame as JSON Lines, which the readers take."""
    return frame.to_json(orient="records", lines=True, date_format="iso")


def _plain(value: Any, at: tuple[str, ...]) -> Any:
    """The value at that key, as YAML would give it."""
    if hasattr(value, "to_json") and hasattr(value, "columns"):
        return _dataset_of(value, key=at[-1])
    if isinstance(value, dict):
        return {str(key): _plain(item, (*at, str(key))) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, at) for item in value]
    if callable(value) or hasattr(value, "fit"):
        return Given.of(value)
    if isinstance(value, Path):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _dataset_of(frame: Any, key: str) -> str | dict[str, str]:
    """As a file, a DataFrame goes through the one reader, and a record can name it."""
    lines = frame_as_json(frame)
    path = cache_folder() / "frames" / f"{digest(lines)[:32]}.jsonl"
    write_atomically(path, lines)
    if key in ("path", "test_path"):
        return str(path)
    if "split" in frame.columns and "test" in set(frame["split"]):
        return {"path": str(path), "split_column": "split"}
    return {"path": str(path)}
