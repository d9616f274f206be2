"""What the checks of a config share: its paths, and pydantic's errors in a user's words."""

import os
import re
from collections.abc import Sequence

from pydantic import ValidationError

from chisim_cli.errors import nearest_name
from chisim_cli.experiments.config import schema
from chisim_cli.experiments.config.schema import Config
from chisim_cli.features.stop_words import LANGUAGES
from chisim_cli.files.yaml_source import KeyPath, Source

NAMED_LISTS = ("english", "none", "no", "off")  # whatever files there are
_KEYS: dict[KeyPath, list[str]] = {
    (): [*Config.model_fields, "extends", "grid", "title", "metric", "published"],
    ("dataset",): list(schema.Dataset.model_fields),
    ("preprocessing",): list(schema.Preprocessing.model_fields),
    ("preprocessing", "select"): list(schema.Select.model_fields),
    ("protocol",): list(schema.Protocol.model_fields),
}


def resolve_path(source: Source, at: KeyPath, keywords: Sequence[str] = ()) -> None:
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


def complain(source: Source, at: KeyPath, error: ValidationError) -> None:
    for problem in error.errors():
        path = (*at, *problem["loc"])
        kind = problem["type"]
        message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if kind == "extra_forbidden":
            message = f"unknown key; {nearest_name(str(path[-1]), _keys_at(path[:-1]))}"
        elif kind == "literal_error":
            names = re.findall("'(.*?)'", problem["ctx"]["expected"])
            value = str(problem["input"])
            message = f"unknown value '{value}'; {nearest_name(value, names)}"
        elif kind == "missing":
            message = "is missing"
        elif kind == "model_type":
            message = f"expected keys ({', '.join(_keys_at(path))}), not {problem['input']!r:.60}"
        elif kind != "value_error":
            message += f", not {problem['input']!r:.60}"
        source.complain(path, message)
