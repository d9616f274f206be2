"""Files of every released format version, brought up to today's."""

from collections.abc import Callable
from typing import Any

FORMAT_VERSION = 2

# By the version that each starts from. Version 1's absolute paths are valid in version 2.
_STEPS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {1: dict}


def migrated(content: dict[str, Any]) -> dict[str, Any]:
    for version in range(content["format_version"], FORMAT_VERSION):
        content = _STEPS[version](content) | {"format_version": version + 1}
    return content
