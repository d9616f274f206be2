"""Files of every released format version, brought up to today's."""

from typing import Any

FORMAT_VERSION = 3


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


def _from_2(content: dict[str, Any]) -> dict[str, Any]:
    """It has no intervals for its tests over documents, and doesn't say what options changed."""
    if "name" not in content:
        return content
    for point in content["points"]:
        if point["document_tests"]:
            point["document_tests"]["intervals"] = {}
    return content | {"changes": []}


_STEPS = {1: _from_1, 2: _from_2}


def migrated(content: dict[str, Any]) -> dict[str, Any]:
    for version in range(content["format_version"], FORMAT_VERSION):
        content = _STEPS[version](content) | {"format_version": version + 1}
    return content
