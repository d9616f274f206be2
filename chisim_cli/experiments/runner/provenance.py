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
_WITHOUT_EFFECT = ("cli/", "api/", "jobs/", "pages/", "annotate/", "experiments/tables/")
_LIBRARIES = ("chisim", "numpy", "scipy", "scikit-learn", "nltk")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


@cache
def code_digest() -> str:
    """Of everything that a score can depend on: not the tables, or the jobs on users' documents."""
    sources = _digests(
        file
        for pattern in ("*.py", "*.[ch]")
        for file in _PACKAGE.rglob(pattern)
        if not file.relative_to(_PACKAGE).as_posix().startswith(_WITHOUT_EFFECT)
    )
    return digest(sources, library_versions(), _dependency_versions())


def _dependency_versions() -> dict[str, str]:
    """Of each library that chisim or one of its extras requires, if it is installed."""
    versions = {}
    for requirement in requires("chisim") or ():
        name = re.split(r"[^\w.-]", requirement, maxsplit=1)[0]
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def estimator_digest(source: Any) -> str:
    """Of the packages that define an estimator, and of all uninstalled code that they import."""
    parts = [source, *nested_parameters(source).values()] if not isclass(source) else [source]
    kinds = [x if isclass(x) or isroutine(x) else type(x) for x in parts]
    defining: list[Any] = [base for kind in kinds for base in getattr(kind, "__mro__", [kind])]
    packages = {str(x.__module__).partition(".")[0] for x in defining} & sys.modules.keys()
    own = packages - {"chisim_cli", "sklearn", "numpy", "scipy", *sys.stdlib_module_names}
    loaded: Any = tuple(x for x in defining if isclass(x) or isfunction(x))
    return _packages_digest(tuple(sorted(own)), loaded)


@cache
def _packages_digest(own: tuple[str, ...], loaded: tuple[Any, ...]) -> str:
    """`loaded` keys the memo: an edited module keeps its digest until it is imported anew."""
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
    """Read from the source, since an import inside `fit` has not run yet."""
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
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    processor = next(models, platform.processor() or platform.machine())
    return (
        f"{processor}, {cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"
    )
