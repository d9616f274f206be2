"""What results depend on besides data and settings: code, libraries and hardware."""

import ast
import platform
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from importlib.util import find_spec
from inspect import isclass, isfunction, isroutine
from pathlib import Path
from typing import Any

from joblib import cpu_count

from chisim_cli.experiments.imported import nested_parameters
from chisim_cli.files.storage import digest, file_digest

_PACKAGE = Path(__file__).resolve().parents[2]
# No score depends on these folders, so an edit to them leaves the cached scores valid.
_WITHOUT_EFFECT = ("cli/", "api/", "jobs/", "pages/", "annotate/", "experiments/tables/")
# The libraries whose versions a record states.
_LIBRARIES = ("chisim", "numpy", "scipy", "scikit-learn", "nltk")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


@cache
def code_digest() -> str:
    """Return a digest of the source files and library versions that a score can depend on."""
    sources = _digests(
        file
        for pattern in ("*.py", "*.[ch]")
        for file in _PACKAGE.rglob(pattern)
        if not file.relative_to(_PACKAGE).as_posix().startswith(_WITHOUT_EFFECT)
    )
    return digest(sources, library_versions(), _dependency_versions())


def _dependency_versions() -> dict[str, str]:
    """Return the version of each installed library that chisim or an extra requires."""
    versions = {}
    for requirement in requires("chisim") or ():
        name = re.split(r"[^\w.-]", requirement, maxsplit=1)[0]
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def estimator_digest(source: Any) -> str:
    """Return a digest of the code of a user's estimator, so that an edit reruns it.

    It covers the packages that define the estimator and its parts, and whatever they import that is
    not an installed library.
    """
    parts = [source, *nested_parameters(source).values()] if not isclass(source) else [source]
    kinds = [x if isclass(x) or isroutine(x) else type(x) for x in parts]
    defining: list[Any] = [base for kind in kinds for base in getattr(kind, "__mro__", [kind])]
    packages = {str(x.__module__).partition(".")[0] for x in defining} & sys.modules.keys()
    own = packages - {"chisim_cli", "sklearn", "numpy", "scipy", *sys.stdlib_module_names}
    loaded: Any = tuple(x for x in defining if isclass(x) or isfunction(x))
    return _packages_digest(tuple(sorted(own)), loaded)


@cache
def _packages_digest(own: tuple[str, ...], loaded: tuple[Any, ...]) -> str:
    """Return a digest of the packages named in `own`, and of the local code that they import.

    `loaded` only serves `cache`. An edited module keeps its old digest until it is imported anew,
    because until then it is the old code that runs.
    """
    files = {file for name in own for file in _files_of(name)}
    unread = [file for file in files if not _is_installed(file)]
    while unread:
        for name in _imported_by(unread.pop()) - {"chisim_cli", *sys.stdlib_module_names}:
            new = set(_files_of(name, skip=_is_installed)) - files
            unread += new
            files |= new
    versions = [getattr(sys.modules[name], "__version__", None) for name in own]
    return digest(versions, _digests(files))


def _files_of(package: str, skip: Callable[[Path], bool] = lambda path: False) -> list[Path]:
    """Return the source files of a package or module, without importing it."""
    try:
        spec = find_spec(package)
    except ValueError:  # __main__
        return []
    places = [] if spec is None else spec.submodule_search_locations or [spec.origin or ""]
    paths = [path for path in map(Path, filter(None, places)) if not skip(path)]
    return [file for path in paths for file in ([path] if path.is_file() else path.rglob("*.py"))]


def _is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _imported_by(file: Path) -> set[str]:
    """Return the packages that a file imports.

    They are read from its source, since an import inside `fit` has not run yet.
    """
    names = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _digests(files: Iterable[Path]) -> list[str]:
    return [file_digest(file) for file in sorted(files)]


@cache
def hardware() -> str:
    """Describe this machine's processor, cores, system and Python in one line."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    processor = next(models, platform.processor() or platform.machine())
    return (
        f"{processor}, {cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"
    )
