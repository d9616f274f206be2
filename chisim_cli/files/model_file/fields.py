"""The kinds of field, and the check that a model's fit together.

The C loops trust their arrays, so nothing may be built from fields that have not passed it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from chisim_cli.arrays import Array

Fields = dict[str, Any]  # a model as its file has it: a value for each name of its schema
Sizes = dict[str, int]  # of each named axis
Rules = Iterator[tuple[str, Any]]  # a field's name, and whether it is sound

NUMBER = int | float
_LARGEST = 1e15  # no model has such a number, and a product of two stays in single precision


@dataclass(frozen=True)
class ArrayOf:
    """An array of one of NumPy's kinds, such as "f" for floats, with these named axes."""

    kinds: str
    axes: tuple[str, ...]


@dataclass(frozen=True)
class ListOf:
    """A JSON list of items of these types, along one named axis."""

    items: Any
    axes: tuple[str]


def list_of(items: Any, axis: str) -> ListOf:
    return ListOf(items, (axis,))


def floats(*axes: str) -> ArrayOf:
    return ArrayOf("f", axes)


def integers(*axes: str) -> ArrayOf:
    return ArrayOf("iu", axes)


def check_fields(
    fields: Fields, schema: dict[str, Any], rules: Callable[[Fields, Sizes], Rules]
) -> None:
    """Raise a ValueError that names the first field that is wrong."""
    # One at a time, since a rule may rely on those before it.
    for name, is_sound in rules(fields, _checked_sizes(schema, fields)):
        if not is_sound:
            raise ValueError(f"{name} does not fit the other fields")


def _checked_sizes(schema: dict[str, Any], fields: Fields) -> Sizes:
    """There must be just the schema's fields, of its types, and their axes must agree."""
    if fields.keys() != schema.keys():
        raise ValueError(f"fields missing or unknown: {sorted(fields.keys() ^ schema.keys())}")
    sizes: Sizes = {}
    for name, expected in schema.items():
        value = fields[name]
        if not _has_type(value, expected):
            raise ValueError(f"{name} has the wrong type, or a number out of range")
        if isinstance(expected, ArrayOf | ListOf):
            shape = value.shape if isinstance(expected, ArrayOf) else (len(value),)
            for axis, size in zip(expected.axes, shape, strict=True):
                if sizes.setdefault(axis, size) != size:
                    raise ValueError(f"{name} has {size} {axis}, not {sizes[axis]}")
    return sizes


def _has_type(value: Any, expected: Any) -> bool:
    if isinstance(expected, ArrayOf):
        if not isinstance(value, np.ndarray) or value.dtype.kind not in expected.kinds:
            return False
        is_float = value.dtype.kind == "f"
        return value.dtype.isnative and (not is_float or _largest(value) < _LARGEST)
    if isinstance(expected, ListOf):
        if expected.items is str:  # there may be a million
            return isinstance(value, list) and set(map(type, value)) <= {str}
        return isinstance(value, list) and all(_has_type(x, expected.items) for x in value)
    is_measure = isinstance(value, int | float) and expected is not object
    return isinstance(value, expected) and (not is_measure or abs(value) < _LARGEST)


def _largest(values: Array) -> float:
    """NaN if any is."""
    if values.dtype == np.float16:  # whose comparisons are slow, and which cannot be too large
        return 0.0 if np.isfinite(values).all() else np.nan
    return float(np.abs(values).max(initial=0))


def is_within(values: Array, end: Any) -> bool:
    return bool(((values >= 0) & (values < end)).all())


def rises(values: Array) -> bool:
    return bool((values[1:] > values[:-1]).all())


def from_tree(fields: Fields, paths: dict[str, str]) -> Fields:
    """Version 1 had a tree of values, in which an array stood as its entry's name."""
    found = {}
    for name, path in paths.items():
        value = fields["model"]
        for key in path.split("."):
            value = value[key]
        found[name] = fields[value["array"]] if isinstance(value, dict) else value
    return found
