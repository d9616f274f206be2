"""Files of every released format version, brought up to today's."""

from collections.abc import Callable
from typing import Any

FORMAT_VERSION = 2


def _from_1(content: dict[str, Any]) -> dict[str, Any]:
    """Its absolute paths are still valid. It has no predictions from which to test documents."""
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


_STEPS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {1: _from_1}


def migrated(content: dict[str, Any]) -> dict[str, Any]:
    for version in range(content["format_version"], FORMAT_VERSION):
        content = _STEPS[version](content) | {"format_version": version + 1}
    return content
