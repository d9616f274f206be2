"""Where documents come from: a path, several files, or a DataFrame that Python passes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.sheet import Sheet, plain_cell


@dataclass(frozen=True, eq=False)
class Frame:
    """A DataFrame in the place of a file."""

    data: Any  # a DataFrame
    name = "documents"  # what notes call it

    def __str__(self) -> str:
        return self.name

    def sheet(self) -> Sheet:
        cells = self.data.astype(object).where(self.data.notna(), None)
        rows = (list(map(plain_cell, row)) for row in cells.itertuples(index=False, name=None))
        return Sheet(list(self.data.columns), rows)


@dataclass(frozen=True)
class Files:
    """Several files that are read as one table."""

    paths: tuple[Path, ...]
    marks_rows: bool = False  # whether a last column says which file each row is from

    @property
    def name(self) -> str:
        return f"{self.paths[0].name} and {len(self.paths) - 1:,} more"

    def __str__(self) -> str:
        return self.name


Source = Path | Files | Frame


def source_of_files(paths: Sequence[Path]) -> Source:
    for path, count in Counter(path.resolve() for path in paths).items():
        if count > 1:
            raise ChisimError(f"{path} is named twice, so its documents would count twice")
    return paths[0] if len(paths) == 1 else Files(tuple(paths))
