"""How the journal knows a row of the input, which may be sorted, added to and corrected."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from chisim_cli.annotate.journal.events import AboutRows
from chisim_cli.files.documents.document import Document, text_key
from chisim_cli.files.documents.labels import label_form
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.storage import digest
from chisim_cli.strings import excerpt, squeeze

EXCERPT = 120  # characters


class Identities:
    """Rows are *copies* if their texts are equal and the input gives them the same labels."""

    def __init__(self, documents: list[Document], layout: Layout, has_names: bool) -> None:
        """`has_names` says whether the documents' names are their own, and not just numbers."""
        self._documents = documents
        self._layout = layout
        self.texts = [text_key(document).hex()[:32] for document in documents]
        self.spellings = [short_hash(squeeze(document.as_written)) for document in documents]
        self._rows_of_text = defaultdict(list)
        self._copies = defaultdict(list)
        for row, text in enumerate(self.texts):
            self._rows_of_text[text].append(row)
            self._copies[self._variant(row)].append(row)
        by_name = {document.name: row for row, document in enumerate(documents)}
        self.row_of_id = by_name if has_names and len(by_name) == len(documents) else {}
        # The first of each row's copies stands for them all.
        self.original = [self._copies[self._variant(row)][0] for row in range(len(documents))]
        self._keys: dict[int, str] = {}

    def _variant(self, row: int) -> tuple[str, ...]:
        return self.spellings[row], *sorted(map(label_form, self._documents[row].labels))

    def copies(self, row: int) -> list[int]:
        """The row itself is among them."""
        return self._copies[self._variant(row)]

    def key(self, row: int) -> str:
        """Different for each row: its id, or else a hash of its cells."""
        if self.row_of_id:
            return self._documents[row].name
        if row not in self._keys:
            uses: defaultdict[str, int] = defaultdict(int)
            for copy in self.copies(row):
                others = self._layout.without_labels(self._documents[copy].others)
                cells = digest(self._variant(copy), others)[:16]
                uses[cells] += 1
                self._keys[copy] = f"{cells}.{uses[cells]}"
        return self._keys[row]

    def describe(self, rows: Sequence[int]) -> dict[str, Any]:
        """The fields of `AboutRows` for some copies."""
        first = rows[0]
        spelling, *given = self._variant(first)
        are_all_copies = len(rows) == len(self.copies(first))
        return {
            "text": self.texts[first],
            "spelling": spelling,
            "given": given,
            "has_twins": len(rows) < len(self._rows_of_text[self.texts[first]]),
            "ids": [self._documents[row].name for row in rows] if self.row_of_id else [],
            "only": [] if are_all_copies else [self.key(row) for row in rows],
            "excerpt": excerpt(self._documents[first].as_written, EXCERPT),
        }

    def find(self, about: AboutRows, is_newer: Callable[[int], bool]) -> list[int]:
        """The rows that an event is about. `is_newer` says whether a row's text came after it."""
        rows = self._copies.get((about.spelling, *about.given), [])
        if about.only:
            wanted = set(about.only)
            rows = [row for row in rows if self.key(row) in wanted]
        if not rows and not about.has_twins:
            rows = self._rows_of_text.get(about.text, [])
        if len(rows) >= len(about.ids):
            return rows
        # Ids may be row numbers, which move. So an id counts only where its text was corrected.
        named = (self.row_of_id[id] for id in about.ids if id in self.row_of_id)
        corrected = (x for x in named if is_newer(x) or self.spellings[x] == about.spelling)
        return sorted({*rows, *corrected})


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
