"""Answers whose texts the input no longer has, each with the text that may have taken its place."""

from difflib import get_close_matches
from typing import NamedTuple

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.identities import ends_of
from chisim_cli.annotate.progress import Progress

_MOST_SHOWN = 30
_MOST_COMPARED = 1000  # new texts
_UNRECORDED = "(The journal does not record this text.)"


class ShownStray(NamedTuple):
    excerpt: str
    labels: list[str]
    row: int | None  # of a new text that is nearly the same


class Strays:
    def __init__(self, collection: Collection, progress: Progress) -> None:
        self._successors = {}
        for key, stray in list(progress.strays.items())[-_MOST_SHOWN:]:
            new = progress.tickets_after(stray.n_starts)
            rows = [x for x in collection.rows.tolist() if collection.identities.texts[x] in new]
            openings = {ends_of(collection.documents[x])[0]: x for x in rows[:_MOST_COMPARED]}
            nearest = get_close_matches(stray.opening, openings, n=1, cutoff=0.8)
            self._successors[key] = openings[nearest[0]] if nearest else None

    def unsettled(self, progress: Progress) -> list[ShownStray]:
        """Return all but those whose successor has got a label."""
        found = []
        for key, row in self._successors.items():
            stray = progress.strays.get(key)
            if stray and (row is None or progress.labels_of(row) is None):
                found.append(ShownStray(stray.opening or _UNRECORDED, sorted(stray.labels), row))
        return found
