"""Call the C functions of kernels.h with NumPy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chisim_cli.base.arrays import Array
from chisim_cli.native._kernels import ffi, lib


def call(name: str, *inputs: Any, out: Sequence[Array]) -> int:
    """Call the C function `name`, and return the count that it returns.

    The inputs are converted to the types that kernels.h declares. For a struct, pass any object
    that has attributes with the names of its fields. The function writes to the arrays in `out`, so
    those must already be contiguous and of the right type.
    """
    function = getattr(lib, name)
    kinds = ffi.typeof(function).args
    for array, kind in zip(out, kinds[len(inputs) :], strict=True):
        if array.dtype != _dtype(kind) or not array.flags.c_contiguous:
            raise TypeError(f"{name} writes to a contiguous array of {kind.item.cname}")
    kept: list[Any] = []  # keeps the converted arrays alive until the call has returned
    arguments = zip([*inputs, *out], kinds, strict=True)
    result = function(*(_converted(value, kind, kept) for value, kind in arguments))
    if result < 0:
        raise MemoryError
    return result


def _converted(value: Any, kind: Any, kept: list[Any]) -> Any:
    """Return the value as the C type `kind`. Whatever it points to is added to `kept`."""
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
    """Return the NumPy type of the items that a C pointer type points to."""
    name = pointer.item.cname
    return np.dtype("float32" if name == "float" else name.removesuffix("_t"))
