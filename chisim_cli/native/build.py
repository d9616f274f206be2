"""Tell cffi how to compile the C files into the module `_kernels`. Only setup.py uses this."""

import os
from pathlib import Path

from cffi import FFI

_FOLDER = Path("chisim_cli/native")
# Without fused multiply-adds, every processor gives the same sums.
_FLAGS = ["/O2", "/std:c11"] if os.name == "nt" else ["-O3", "-ffp-contract=off"]

builder = FFI()
builder.cdef((_FOLDER / "kernels.h").read_text("utf-8"))
builder.set_source(
    "chisim_cli.native._kernels",
    '#include <stdint.h>\n#include "kernels.h"',
    sources=sorted(path.as_posix() for path in _FOLDER.glob("*.c")),
    depends=sorted(path.as_posix() for path in _FOLDER.glob("*.h")),
    include_dirs=[_FOLDER.as_posix()],
    extra_compile_args=_FLAGS,
)
