"""χ-Sim and overlapping kernel k-means. The public names are those of `__init__.pyi`."""


def __getattr__(name: str) -> object:
    """Each name is imported on first use, so the command starts, and can be stopped, at once."""
    import lazy_loader

    find, _, names = lazy_loader.attach_stub(__name__, __file__)
    return names if name == "__all__" else find(name)


def __dir__() -> object:
    return __getattr__("__all__")
