"""Reading a column of numbers as people write them, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Collection

from chisim_cli.base.errors import ChisimError

_UNITS = re.compile(" ?[$€£¥%] ?")  # these signs only name the unit
_SPACING = " '’"  # these group the digits wherever they stand


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    # Groups have three digits. In India all but the last have two.
    grouped = rf"[1-9]\d{{0,2}}(?:[{grouping}{_SPACING}]\d{{2,3}})*[{grouping}{_SPACING}]\d{{3}}"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+]?(?:{digits})(?:[eE][-+]?\d+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}  # by their decimal mark


def is_number(text: str) -> bool:
    return any(_read(text, decimal) is not None for decimal in _PATTERNS)


def numbers_of(texts: Collection[str]) -> dict[str, float]:
    """Return each text's value. All must have the same decimal mark, and leave no doubt of it."""
    for text in texts:
        if not is_number(text):
            raise ChisimError(
                f"most values are numbers, but {text[:40]!r} is not. Correct it or leave it empty"
            )
    readings = [{text: _read(text, decimal) for text in texts} for decimal in _PATTERNS]
    whole = [
        {text: value for text, value in reading.items() if value is not None}
        for reading in readings
        if None not in reading.values()
    ]
    if not whole:
        with_comma, with_point = (next(x for x in own if own[x] is None) for own in readings)
        raise ChisimError(f"{with_point!r} and {with_comma!r} have different decimal marks")
    first, last = whole[0], whole[-1]
    # If points stood for thousands, some value would be small enough to have none.
    if first != last and not all("." in text for text in texts):
        text = next(text for text in texts if first[text] != last[text])
        raise ChisimError(
            f"{text!r} could be {first[text]:g} or {last[text]:g}. If that mark parts the"
            " thousands, remove it. If it is the decimal mark, give the whole numbers one too, as"
            " in 2.0"
        )
    return first


def _read(text: str, decimal: str) -> float | None:
    bare = _UNITS.sub("", text.replace("−", "-"), count=1).removeprefix("'")
    if not _PATTERNS[decimal].fullmatch(bare):
        return None
    value = float(re.sub(rf"[^-+\deE{decimal}]", "", bare).replace(decimal, "."))
    return value if math.isfinite(value) else None
