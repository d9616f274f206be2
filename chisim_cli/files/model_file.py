"""The container of a model file. Loading one runs no code from it.

It is NumPy's .npz. Its entry `header` is JSON in UTF-8, with these keys:

    format_version   a whole number
    kind             "classifier" or "clusterer"
    parameters       those of the estimator that made the model
    text_columns     the columns that it learned from, if they were named
    values           the model's fields that are not arrays

Each field that is an array is an entry of its own. classifier/model_file.py and
topics/model_file.py list the fields.

Each model declares its fields with `floats`, `integers` and `list_of`, and `check_fields` tests
them. The C loops trust their arrays, so no model may be built from fields that were not checked.
"""

import json
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from chisim_cli.base.arrays import Array
from chisim_cli.base.errors import ChisimError
from chisim_cli.files.storage import atomic_file
from chisim_cli.files.writers.outputs import MODEL, require_kind

FORMAT_VERSION = 4

Fields = dict[str, Any]  # a model as its file has it: a value for each name of its schema
Sizes = dict[str, int]  # of each named axis
Rules = Iterator[tuple[str, Any]]  # a field's name, and whether it is sound

NUMBER = int | float
_LARGEST = 1e15  # no model has such a number, and a product of two stays in single precision

_TYPE = "$type"


@dataclass(frozen=True, kw_only=True)
class ModelFormat:
    """How one kind of model becomes fields, and back."""

    kind: str
    fields_of: Callable[[Any], Fields]
    model_of: Callable[[Fields], Any]
    check: Callable[[Fields], None]
    migrations: Mapping[int, Callable[[Fields], Fields]]  # each from that version to the next


@dataclass(frozen=True, kw_only=True)
class Saved:
    """A model, with what its file says of how it was made."""

    kind: str
    model: Any
    parameters: dict[str, Any]
    text_columns: list[str]


def save_model(
    path: Path,
    form: ModelFormat,
    model: Any,
    parameters: dict[str, Any],
    text_columns: Sequence[str],
) -> None:
    """Check a model's fields and write them to a file, which is whole or absent."""
    fields = form.fields_of(model)
    form.check(fields)
    arrays: dict[str, Any] = {
        x: value for x, value in fields.items() if isinstance(value, np.ndarray)
    }
    header = {
        "format_version": FORMAT_VERSION,
        "kind": form.kind,
        "parameters": parameters,
        "text_columns": list(text_columns),
        "values": {name: value for name, value in fields.items() if name not in arrays},
    }
    content = json.dumps(header, default=encode_value).encode()
    require_kind(path, MODEL, "the model file")
    with atomic_file(path) as file:
        np.savez(file, header=np.frombuffer(content, np.uint8), **arrays)


def load_model(path: Path, *formats: ModelFormat) -> Saved:
    """Load a model of one of those formats, migrated to the current version and checked."""
    try:
        header, arrays = _read(path)
        form = next((form for form in formats if form.kind == header["kind"]), None)
        if form is None:
            raise ChisimError(f"{path} is not the model of a {formats[0].kind}")
        fields = header.get("values", header) | arrays
        for version in range(header["format_version"], FORMAT_VERSION):
            fields = form.migrations[version](fields)
        form.check(fields)
        return Saved(
            kind=form.kind,
            model=form.model_of(fields),
            parameters=dict(header["parameters"]),
            text_columns=[str(name) for name in header["text_columns"]],
        )
    except ChisimError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ChisimError(f"cannot read {path}: {error.strerror}") from error
    except Exception as error:  # any byte may be wrong, for the zip, NumPy or JSON reader
        raise ChisimError(f"{path} is damaged, or not a chisim model") from error


def stored_version(path: Path) -> int:
    """Return the format version with which a sound model file was written."""
    return _read(path)[0]["format_version"]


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
    """Raise a ValueError that names the first field that breaks the schema or a rule."""
    # One at a time, since a rule may rely on those before it.
    for name, is_sound in rules(fields, _checked_sizes(schema, fields)):
        if not is_sound:
            raise ValueError(f"{name} does not fit the other fields")


def is_within(values: Array, end: Any) -> bool:
    """Tell whether all values are at least 0 and below `end`."""
    return bool(((values >= 0) & (values < end)).all())


def rises(values: Array) -> bool:
    """Tell whether each value is greater than the one before it."""
    return bool((values[1:] > values[:-1]).all())


def from_tree(fields: Fields, paths: dict[str, str]) -> Fields:
    """Return the fields of a file of version 1, given each one's dotted path in its tree.

    That version had a tree of values, in which the name of an entry stood for an array.
    """
    found = {}
    for name, path in paths.items():
        value = fields["model"]
        for key in path.split("."):
            value = value[key]
        found[name] = fields[value["array"]] if isinstance(value, dict) else value
    return found


def encode_value(value: Any) -> Any:
    """Return a value in a form that JSON can hold. Refuse one that would not be read back equal."""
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
    """Undo `encode_value` for one JSON object."""
    if content.keys() != {_TYPE, "value"}:
        return content
    if content[_TYPE] == "random state":
        state = np.random.RandomState()
        state.set_state(tuple(content["value"]))
        return state
    return _CODECS[content[_TYPE]].read(content["value"])


def _read(path: Path) -> tuple[dict[str, Any], Fields]:
    """Return a model file's header and its arrays, unchecked."""
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.filelist):
            raise ValueError("it could unpack to any size")
        file.seek(0)
        with np.load(file, allow_pickle=False) as entries:
            header = json.loads(entries["header"].tobytes(), object_hook=decode_value)
            version = header["format_version"]
            if version > FORMAT_VERSION:
                raise ChisimError(f"{path} has format version {version}: it needs a newer chisim")
            return header, {name: entries[name] for name in entries if name != "header"}


def _checked_sizes(schema: dict[str, Any], fields: Fields) -> Sizes:
    """Return the size of each named axis. Refuse fields, types or sizes that break the schema."""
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
    """Return the largest magnitude, or NaN if any value is NaN."""
    if values.dtype == np.float16:  # whose comparisons are slow, and which cannot be too large
        return 0.0 if np.isfinite(values).all() else np.nan
    return float(np.abs(values).max(initial=0))


class _Codec(NamedTuple):
    """How values of a type that JSON lacks, such as a date as a label, are written and read."""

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
