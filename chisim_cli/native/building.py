"""Compiling the C files into one shared library. It needs only the standard library."""

import hashlib
import os
import platform
import shlex
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

FOLDER = Path(__file__).parent
# Without fused multiply-adds, every processor gives the same sums.
_FLAGS = ["-O3", "-ffp-contract=off", "-fPIC", "-shared"]


def sources() -> list[Path]:
    return sorted(FOLDER.glob("*.[ch]"))


def library_name() -> str:
    """It changes with the sources, so a library of older ones is never loaded."""
    content = b"".join(path.read_bytes() for path in sources())
    suffix = "dll" if os.name == "nt" else "so"
    return f"kernels-{hashlib.sha256(content).hexdigest()[:12]}-{platform.machine()}.{suffix}"


def system_compiler() -> list[str] | None:
    """The command in CC, or a usual one. macOS has a `cc` that only offers to install one."""
    for command in filter(None, [os.environ.get("CC"), "cc", "gcc", "clang"]):
        words = shlex.split(command)
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([*words, "--version"], capture_output=True, check=True)
            return words
    return None


def build(folder: Path) -> Path:
    """Write the library into the folder. Without a compiler on the system, Zig's is used."""
    compiler = system_compiler() or [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline"]
    files = [str(path) for path in sources() if path.suffix == ".c"]
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        built = Path(scratch, library_name())
        command = [*compiler, *_FLAGS, *files, "-o", str(built), "-lm"]
        subprocess.run(command, capture_output=True, check=True, text=True)
        return built.replace(folder / built.name)
