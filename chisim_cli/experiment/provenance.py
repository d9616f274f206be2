"""What results depend on besides data and settings: code, libraries and hardware."""

import platform
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from joblib import cpu_count

from chisim_cli.storage import digest, file_digest

_PACKAGE = Path(__file__).resolve().parents[1]
_LIBRARIES = ("chisim", "numpy", "scipy", "scikit-learn", "nltk", "numba")
_READING_LIBRARIES = ("regex", "beautifulsoup4", "openpyxl")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


@cache
def code_digest() -> str:
    """Of everything that a score can depend on: not the reports or the command line."""
    sources = _digests(
        file
        for file in _PACKAGE.rglob("*.py")
        if file.relative_to(_PACKAGE).parts[0] not in ("cli", "report", "apply")
    )
    return digest(sources, library_versions(), [version(name) for name in _READING_LIBRARIES])


@cache
def estimator_digest(estimator: type) -> str:
    """Of the other packages that define an estimator and its base classes."""
    packages = {base.__module__.partition(".")[0] for base in estimator.__mro__}
    parts = []
    for name in sorted(packages - {"chisim_cli", "sklearn", *sys.stdlib_module_names}):
        module = sys.modules[name]
        files = [file for at in getattr(module, "__path__", []) for file in Path(at).rglob("*.py")]
        files = files or [Path(str(module.__file__))]
        parts.append([getattr(module, "__version__", None), _digests(files)])
    return digest(parts)


def _digests(files: Iterable[Path]) -> list[str]:
    return [file_digest(file) for file in sorted(files)]


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    processor = next(models, platform.processor() or platform.machine())
    return (
        f"{processor}, {cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"
    )
