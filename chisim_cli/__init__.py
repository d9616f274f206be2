"""χ-Sim and overlapping kernel k-means. The public names are those of `__init__.pyi`."""

import lazy_loader

# Imported on first use, so that `chisim --help` loads no numerical library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
