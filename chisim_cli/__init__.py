"""χ-Sim and overlapping kernel k-means. The public names are listed in `__init__.pyi`.

Each name is imported when it is first used, so that the command starts at once.
"""


def __getattr__(name: str) -> object:
    from importlib import import_module

    modules = _modules_by_name()
    if name == "__all__":
        return sorted(modules)
    if name not in modules:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{modules[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_modules_by_name())


def _modules_by_name() -> dict[str, str | None]:
    """Return the module that each public name comes from, as `__init__.pyi` states it."""
    import ast
    from pathlib import Path

    stub = ast.parse(Path(__file__).with_suffix(".pyi").read_bytes())
    imports = [line for line in stub.body if isinstance(line, ast.ImportFrom)]
    return {alias.name: line.module for line in imports for alias in line.names}
