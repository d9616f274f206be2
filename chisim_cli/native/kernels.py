"""Calling the C functions by name, with keywords. Their own prototypes say what they take."""

import ctypes
import os
import re
import subprocess
import tempfile
import threading
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.errors import ChisimError
from chisim_cli.native import building

_PROTOTYPE = re.compile(r"^KERNEL (\w+)\((.*?)\)", re.MULTILINE | re.DOTALL)
_STRUCTURE = re.compile(r"^typedef struct \{(.*?)\} (\w+);", re.MULTILINE | re.DOTALL)
_DECLARATION = re.compile(r"(const )?(\w+) (\*?)(\w+)")
_COMMENT = re.compile(r"//.*")
_NUMBERS: dict[str, Any] = {
    "uint8_t": ctypes.c_uint8,
    "uint16_t": ctypes.c_uint16,
    "int32_t": ctypes.c_int32,
    "uint32_t": ctypes.c_uint32,
    "int64_t": ctypes.c_int64,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
}
_loading = threading.Lock()


class _Parameter(NamedTuple):
    is_input: str  # "const ", or empty for a number or an array that is written to
    kind: str
    is_pointer: str
    name: str


def call(function: str, **arguments: Any) -> int:
    """Inputs are converted to the declared types. A structure is any object with its fields."""
    with _loading:
        library, declared = _library()
    kept: list[Any] = []  # converted copies, which must outlive the call
    values = [_converted(x, arguments.pop(x.name), declared, kept) for x in declared[function]]
    if arguments:
        raise TypeError(f"{function} takes no {', '.join(arguments)}")
    kernel = library[function]
    kernel.restype = ctypes.c_int64
    result = kernel(*values)
    if result < 0:
        raise MemoryError
    return result


def _converted(
    parameter: _Parameter, value: Any, declared: dict[str, list[_Parameter]], kept: list[Any]
) -> Any:
    if not parameter.is_pointer:
        return _NUMBERS[parameter.kind](value)
    if value is None:
        return ctypes.c_void_p()
    if parameter.kind in declared:
        # All fields of our structures are pointers or int64_t, so they are eight bytes each.
        fields = [
            _converted(x, getattr(value, x.name), declared, kept) for x in declared[parameter.kind]
        ]
        array = np.array([field.value or 0 for field in fields], np.int64)
    else:
        array = np.ascontiguousarray(value, np.dtype(_NUMBERS[parameter.kind]))
        if not parameter.is_input and array is not value:
            raise TypeError(
                f"{parameter.name} is written to, so it must be contiguous {parameter.kind}"
            )
    kept.append(array)
    return ctypes.c_void_p(array.ctypes.data)


@cache
def _library() -> tuple[ctypes.CDLL, dict[str, list[_Parameter]]]:
    """The library, and each function's parameters and each structure's fields by its name."""
    code = _COMMENT.sub("", "\n".join(path.read_text("utf-8") for path in building.sources()))
    lists = dict(_PROTOTYPE.findall(code)) | {name: x for x, name in _STRUCTURE.findall(code)}
    declared = {
        name: [_Parameter(*found) for found in _DECLARATION.findall(text)]
        for name, text in lists.items()
    }
    return ctypes.CDLL(str(_library_path())), declared


def _library_path() -> Path:
    """Installing builds it. A checkout whose C files have changed since then builds it again."""
    installed = building.FOLDER / building.library_name()
    if installed.exists():
        return installed
    try:
        is_writable = os.access(building.FOLDER, os.W_OK)
        return building.build(building.FOLDER if is_writable else Path(tempfile.mkdtemp()))
    except subprocess.CalledProcessError as error:
        raise ChisimError(
            f"chisim's C code could not be built: install chisim again. {error.stderr[-500:]}"
        ) from error
