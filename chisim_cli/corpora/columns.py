"""Which columns of a user's table hold the text and the labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chisim_cli.corpora.documents import squeeze
from chisim_cli.errors import ChisimError, listed

# In tiers: a name of the first wins over those of the second.
_OBVIOUS = {
    "text": [{"text"}, {"texts", "document", "body", "content", "message", "abstract", "review"}],
    "label": [{"label"}, {"labels", "class", "category", "categories", "topic", "topics", "tags"}],
    "id": [{"id"}],
}


@dataclass(frozen=True)
class Columns:
    """What the user said of a table. Without `labelled`, only the text is looked for."""

    text_column: str | None = None
    label_column: str | None = None
    label_separator: str | None = None
    labelled: bool = True

    def matches(self, role: str, header: Sequence[Any]) -> list[int]:
        """The positions in `header` that could be the text, label or id column."""
        given = getattr(self, f"{role}_column", None)
        names = [_key(cell) for cell in header]
        for tier in [{_key(given)}] if given else _OBVIOUS[role]:
            if found := [i for i, name in enumerate(names) if name in tier]:
                return found
        return []

    def recognised(self, header: Sequence[Any]) -> int:
        return sum(bool(self.matches(role, header)) for role in ("text", "label"))

    def position(self, role: str, header: Sequence[Any], path: Path) -> int:
        found = self.matches(role, header)
        if len(found) == 1:
            return found[0]
        given = getattr(self, f"{role}_column")
        if found:
            problem = f"several columns could be the {role}"
        else:
            problem = f"no column named '{given}'" if given else f"no {role} column"
        names = [name for cell in header if (name := cell_text(cell))]
        raise ChisimError(
            f"{path}: {problem}. Columns found: {listed(names) or 'none'}."
            f" Name one with --{role}-column, or dataset.{role}_column in a config."
        )


def cell_text(cell: Any) -> str:
    return "" if cell is None else squeeze(str(cell))


def _key(cell: Any) -> str:
    return cell_text(cell).casefold()
