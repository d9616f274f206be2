"""What the checks of a config share: its paths, and where each problem lies."""

import os
from collections.abc import Sequence

from pydantic import ValidationError

from chisim_cli.experiments.config import schema
from chisim_cli.experiments.config.schema import Config
from chisim_cli.features.stop_words import LANGUAGES
from chisim_cli.files.keys import explained
from chisim_cli.files.yaml_source import KeyPath, KeyTree

NAMED_LISTS = ("english", "none", "no", "off")  # whatever files there are
_KEYS: dict[KeyPath, list[str]] = {
    (): [*Config.model_fields, "extends", "grid", "title", "metric", "published"],
    ("dataset",): list(schema.Dataset.model_fields),
    ("preprocessing",): list(schema.Preprocessing.model_fields),
    ("preprocessing", "select"): list(schema.Select.model_fields),
    ("protocol",): list(schema.Protocol.model_fields),
}


def resolve_path(source: KeyTree, at: KeyPath, keywords: Sequence[str] = ()) -> None:
    """Make the path at that key absolute, starting from the file that gave it.

    `keywords` are values that are no paths. Where there are any, a language's name is none either,
    unless a file has it.
    """
    *above, key = at
    section = source.values
    for name in above:
        section = section.get(name) if isinstance(section, dict) else None
    value = section.get(key) if isinstance(section, dict) else None
    if not isinstance(value, str) or value.lower() in (*keywords, "-"):
        return
    path = source.origin(at).folder / os.path.expanduser(value)
    is_language = bool(keywords) and value.lower() in LANGUAGES and not path.is_file()
    if not is_language:
        section[key] = str(path.resolve())


def _keys_at(path: KeyPath) -> list[str]:
    return _KEYS[path[2:] if path[:1] == ("methods",) else path]


def complain(source: KeyTree, at: KeyPath, error: ValidationError) -> None:
    for problem in error.errors():
        path = (*at, *problem["loc"])
        source.complain(path, explained(problem, lambda parent: _keys_at((*at, *parent))))
