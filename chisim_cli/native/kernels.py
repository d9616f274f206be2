"""Calling a C function with NumPy's arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chisim_cli.base.arrays import Array
from chisim_cli.native._kernels import ffi, lib


def call(name: str, *inputs: Any, out: Sequence[Array]) -> int:
    """Inputs are converted to the types in kernels.h. A structure is any object with its fields.

    The arrays in `out` are written to, so they must have those types already.
    """
    function = getattr(lib, name)
    kinds = ffi.typeof(function).args
    for array, kind in zip(out, kinds[len(inputs) :], strict=True):
        if array.dtype != _dtype(kind) or not array.flags.c_contiguous:
            raise TypeError(f"{name} writes to a contiguous array of {kind.item.cname}")
    kept: list[Any] = []  # what the structures point to, which must outlive the call
    arguments = zip([*inputs, *out], kinds, strict=True)
    result = function(*(_converted(value, kind, kept) for value, kind in arguments))
    if result < 0:
        raise MemoryError
    return result


def _converted(value: Any, kind: Any, kept: list[Any]) -> Any:
    if kind.kind != "pointer":
        return value
    if value is None:
        return ffi.NULL
    if kind.item.kind == "struct":
        fields = [_converted(getattr(value, x), field.type, kept) for x, field in kind.item.fields]
        kept.append(ffi.new(kind, fields))
    else:
        kept.append(ffi.from_buffer(kind, np.ascontiguousarray(value, _dtype(kind))))
    return kept[-1]


def _dtype(pointer: Any) -> np.dtype[Any]:
    name = pointer.item.cname
    return np.dtype("float32" if name == "float" else name.removesuffix("_t"))
