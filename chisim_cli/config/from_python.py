"""A config as a dict, which may hold estimators and DataFrames."""

import os
from pathlib import Path
from typing import Any

from chisim_cli.config.yaml_source import Origin, Source
from chisim_cli.imported import Given
from chisim_cli.storage import cache_folder, digest, write_atomically


def source_of(config: dict[str, Any]) -> Source:
    return Source(_plain(config, ()), {(): Origin("the config", Path())})


def _plain(value: Any, at: tuple[str, ...]) -> Any:
    if hasattr(value, "to_json") and hasattr(value, "columns"):
        # As a file, a DataFrame goes through the one reader, and a record can name it.
        lines = value.to_json(orient="records", lines=True, date_format="iso")
        write_atomically(path := cache_folder() / "frames" / f"{digest(lines)[:32]}.jsonl", lines)
        if at[-1] in ("path", "test_path"):
            return str(path)
        is_split = "split" in value.columns and "test" in set(value["split"])
        return {"path": str(path)} | ({"split_column": "split"} if is_split else {})
    if isinstance(value, dict):
        return {str(key): _plain(item, (*at, str(key))) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, at) for item in value]
    if callable(value) or hasattr(value, "fit"):
        return Given.of(value)
    return (
        os.fspath(value)
        if isinstance(value, Path)
        else value.tolist()
        if hasattr(value, "tolist")
        else value
    )
