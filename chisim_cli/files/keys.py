"""What the checks of config keys share, wherever the keys are given."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from chisim_cli.errors import nearest_name


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def one_of(*names: str) -> BeforeValidator:
    """One of the names, in any case and with or without its hyphens and underscores."""

    def plain(name: str) -> str:
        return name.lower().replace("-", "").replace("_", "")

    def validate(value: Any) -> str:
        if match := [name for name in names if plain(name) == plain(str(value))]:
            return match[0]
        raise ValueError(f"unknown value '{value}'; {nearest_name(str(value), names)}")

    return BeforeValidator(validate)


def explained(problem: Any, keys_at: Callable[[Any], Iterable[str]]) -> str:
    """One of pydantic's errors in a user's words. `keys_at` gives a section's keys by its path."""
    path = problem["loc"]
    kind = problem["type"]
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if kind == "extra_forbidden":
        message = f"unknown key; {nearest_name(str(path[-1]), keys_at(path[:-1]))}"
    elif kind == "literal_error":
        names = re.findall("'(.*?)'", problem["ctx"]["expected"])
        value = str(problem["input"])
        message = f"unknown value '{value}'; {nearest_name(value, names)}"
    elif kind == "missing":
        message = "is missing"
    elif kind == "model_type":
        message = f"expected keys ({', '.join(keys_at(path))}), not {problem['input']!r:.60}"
    elif kind != "value_error":
        message += f", not {problem['input']!r:.60}"
    return message
