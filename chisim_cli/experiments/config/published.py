"""The published values that a config may carry, for comparison."""

import re
from typing import Any

from chisim_cli.errors import nearest_name
from chisim_cli.experiments.config.schema import Point
from chisim_cli.files.yaml_source import KeyTree

_VALUE = re.compile(r"(\d*\.?\d+)\s*%?\s*(?:(?:±|\+-|\+/-)\s*(\d*\.?\d+)\s*%?)?")


def read_published(source: KeyTree, given: Any, points: list[Point]) -> dict[str, dict[str, str]]:
    """By method or name, then by the point's labels ("" without a grid): "97.8 ± 0.2", say."""
    if not isinstance(given, dict):
        source.complain(("published",), "expected names with values, such as `BERT: 97.8`")
        return {}
    places = [", ".join(point.at.values()) for point in points]
    found: dict[str, dict[str, str]] = {}
    for name, values in given.items():
        at = ("published", name)
        by_place = values if isinstance(values, dict) else {"": values}
        for place, value in by_place.items():
            match = _VALUE.fullmatch(str(value).strip())
            if not match:
                source.complain(at, f"expected a value such as 97.8 ± 0.2, not {value!r}")
            elif places and place not in places:
                hint = nearest_name(place, filter(None, places))
                source.complain(at, f"the grid has no row '{place}'; {hint}")
            else:
                found.setdefault(name, {})[place] = " ± ".join(filter(None, match.groups()))
    return found
