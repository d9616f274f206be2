"""A DataFrame or a list of texts: one more source of rows, beside files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chisim_cli.files.sheet import Sheet, plain_cell


@dataclass(frozen=True, eq=False)
class Frame:
    data: Any  # a DataFrame
    name = "documents"  # what notes call it

    def __str__(self) -> str:
        return self.name

    def sheet(self) -> Sheet:
        cells = self.data.astype(object).where(self.data.notna(), None)
        rows = (list(map(plain_cell, row)) for row in cells.itertuples(index=False, name=None))
        return Sheet(list(self.data.columns), rows)


Source = Path | Frame
