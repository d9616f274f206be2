"""How the journal knows a row of the input, which may be sorted, added to and corrected.

A row is known by what the user wrote, and never by our cleaning of it, which may change.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from chisim_cli.annotate.journal import RowSigns
from chisim_cli.base.strings import excerpt, squeeze
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.labels import label_form
from chisim_cli.files.documents.layout import Layout
from chisim_cli.files.storage import digest

_EXCERPT = 120  # characters at each end of a text
# difflib's ratio is over 0.9 for a few typos, and about 0.7 for two short texts of one pattern.
_ALIKE = 0.8


class Identities:
    """Rows are *copies* if their texts are equal and the input gives them the same labels."""

    def __init__(self, documents: list[Document], layout: Layout, has_names: bool) -> None:
        """`has_names` says whether the documents' names are their own, and not just numbers."""
        self.documents = documents
        self._layout = layout
        self.texts = [short_hash(squeeze(document.as_written)) for document in documents]
        # A ticket is a row's lot in the random draw. Each copy of a text has one of its own, so a
        # text that is often repeated is as often drawn.
        self.tickets: list[str] = []
        self.rows_of_text: dict[str, list[int]] = {}
        self._copies = defaultdict(list)
        for row, text in enumerate(self.texts):
            earlier = self.rows_of_text.setdefault(text, [])
            self.tickets.append(short_hash(f"{text} {len(earlier)}") if earlier else text)
            earlier.append(row)
            self._copies[self._variant(row)].append(row)
        by_name = {document.name: row for row, document in enumerate(documents)}
        self.row_of_id = by_name if has_names and len(by_name) == len(documents) else {}
        # The first of each row's copies stands for them all.
        self.original = [self.copies(row)[0] for row in range(len(documents))]
        self._keys: dict[int, str] = {}

    def copies(self, row: int) -> list[int]:
        """Return the row's copies, with the row itself."""
        return self._copies[self._variant(row)]

    def signs_of(self, rows: Sequence[int]) -> RowSigns:
        """Describe some copies, so that `find` finds them in a later version of the input."""
        first = rows[0]
        text, *given = self._variant(first)
        are_all_copies = len(rows) == len(self.copies(first))
        opening, ending = ends_of(self.documents[first])
        return RowSigns(
            text=text,
            given=given,
            has_twins=len(rows) < len(self.rows_of_text[text]),
            ids=[self.documents[row].name for row in rows] if self.row_of_id else [],
            only=[] if are_all_copies else [self._key(row) for row in rows],
            opening=opening,
            ending=ending,
        )

    def find(self, signs: RowSigns, is_newer: Callable[[int], bool]) -> list[int]:
        """Return the rows that were described. `is_newer` says whether a row came after that."""
        rows = self._copies.get((signs.text, *signs.given), [])
        if signs.only:
            wanted = set(signs.only)
            rows = [row for row in rows if self._key(row) in wanted]
        if not rows and not signs.has_twins:
            rows = self.rows_of_text.get(signs.text, [])
        if len(rows) >= len(signs.ids):
            return rows

        # Ids may be row numbers, or be used again. So one counts only if its text was corrected.
        def is_corrected(row: int) -> bool:
            ends = signs.opening, signs.ending
            return is_newer(row) and are_alike(ends, ends_of(self.documents[row]))

        named = (self.row_of_id[id] for id in signs.ids if id in self.row_of_id)
        return sorted(
            {*rows, *(x for x in named if self.texts[x] == signs.text or is_corrected(x))}
        )

    def _variant(self, row: int) -> tuple[str, ...]:
        return self.texts[row], *sorted(map(label_form, self.documents[row].labels))

    def _key(self, row: int) -> str:
        """Return what tells a row from its copies: its id, or else a hash of its cells."""
        if self.row_of_id:
            return self.documents[row].name
        if row not in self._keys:
            uses: defaultdict[str, int] = defaultdict(int)
            for copy in self.copies(row):
                others = self._layout.without_labels(self.documents[copy].others)
                cells = digest(self._variant(copy), others)[:16]
                uses[cells] += 1
                self._keys[copy] = f"{cells}.{uses[cells]}"
        return self._keys[row]


def ends_of(document: Document) -> tuple[str, str]:
    """Return the opening and the ending of a text."""
    text = document.as_written
    return excerpt(text, _EXCERPT), squeeze(text[-5 * _EXCERPT :])[-_EXCERPT:]


@lru_cache(maxsize=2**16)
def are_alike(ends: tuple[str, str], others: tuple[str, str]) -> bool:
    """Say whether one text may be a correction of another.

    Both ends must agree, since unrelated texts often share a greeting or a signature.
    """
    pairs = [(end, other) for end, other in zip(ends, others, strict=True) if end]
    return bool(pairs) and all(SequenceMatcher(None, *pair).ratio() >= _ALIKE for pair in pairs)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
