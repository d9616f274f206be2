"""Labels and parameters as JSON. What JSON lacks is written as {"$type": …, "value": …}."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from chisim_cli.errors import ChisimError

_TYPE = "$type"


class _Codec(NamedTuple):
    kind: type
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


_CODECS = {
    "datetime": _Codec(datetime, datetime.isoformat, datetime.fromisoformat),  # before its base
    "date": _Codec(date, date.isoformat, date.fromisoformat),
    "time": _Codec(time, time.isoformat, time.fromisoformat),
    "datetime64": _Codec(np.datetime64, str, np.datetime64),
    "timedelta": _Codec(timedelta, timedelta.total_seconds, lambda x: timedelta(seconds=x)),
    "decimal": _Codec(Decimal, str, Decimal),
    "fraction": _Codec(Fraction, str, Fraction),
    "uuid": _Codec(UUID, str, UUID),
    "bytes": _Codec(bytes, bytes.hex, bytes.fromhex),
}


def encode_value(value: Any) -> Any:
    """For `json.dumps(default=…)`. A value that would not come back equal is an error."""
    for name, codec in _CODECS.items():
        if isinstance(value, codec.kind):
            written = codec.write(value)
            if codec.read(written) == value:
                return {_TYPE: name, "value": written}
    if isinstance(value, np.random.RandomState):
        return {_TYPE: "random state", "value": value.get_state(legacy=True)}
    if isinstance(value, np.number | np.bool_ | np.ndarray) and value.dtype.kind in "biufUO":
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value)
    raise ChisimError(
        f"a model file cannot hold {value!r:.60}, a {type(value).__name__}:"
        " use text, numbers or dates"
    )


def decode_value(content: dict[str, Any]) -> Any:
    """For `json.loads(object_hook=…)`."""
    if content.keys() != {_TYPE, "value"}:
        return content
    if content[_TYPE] == "random state":
        state = np.random.RandomState()
        state.set_state(tuple(content["value"]))
        return state
    return _CODECS[content[_TYPE]].read(content["value"])
