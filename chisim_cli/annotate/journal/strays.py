"""Answers whose texts the input no longer has, each with the text that may have taken its place."""

from difflib import get_close_matches
from typing import NamedTuple

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.journal.identities import EXCERPT
from chisim_cli.annotate.journal.progress import Progress
from chisim_cli.strings import excerpt

_MOST_SHOWN = 30
_MOST_COMPARED = 1000  # new texts


class ShownStray(NamedTuple):
    excerpt: str
    labels: list[str]
    row: int | None  # of a new text that is nearly the same


class Strays:
    def __init__(self, collection: Collection, progress: Progress) -> None:
        self._successors = {}
        for key, stray in list(progress.strays.items())[-_MOST_SHOWN:]:
            new = progress.texts_after(stray.newer_than)
            spellings = collection.identities.spellings
            rows = [row for row in collection.rows.tolist() if spellings[row] in new]
            texts = {
                excerpt(collection.documents[x].as_written, EXCERPT): x
                for x in rows[:_MOST_COMPARED]
            }
            nearest = get_close_matches(stray.excerpt, texts, n=1, cutoff=0.8)
            self._successors[key] = texts[nearest[0]] if nearest else None

    def unsettled(self, progress: Progress) -> list[ShownStray]:
        """All but those whose successor has got a label."""
        return [
            ShownStray(progress.strays[key].excerpt, sorted(progress.strays[key].labels), row)
            for key, row in self._successors.items()
            if row is None or progress.labels_of(row) is None
        ]
