"""The random sample of an archive, from which its accuracy and its shares are estimated."""

from typing import TYPE_CHECKING

from chisim_cli.annotate.journal.identities import Identities, short_hash
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.draws import CHOSEN, RANDOM, RANDOM_EVERY

if TYPE_CHECKING:
    from chisim_cli.annotate.journal.progress import Progress

_MOST_SET_ASIDE = 1000


class RandomDraws:
    """Rows are drawn in the order of their hashes, which no sorting of the input changes.

    Each copy of a text has a hash of its own, so a text that is often repeated is as often drawn.
    Rows that came with a label and no word of its drawing are no part of this.
    """

    def __init__(self, documents: list[Document], identities: Identities) -> None:
        self._documents = documents
        self._original = identities.original
        hashes = {}
        for original in set(identities.original):
            spelling = identities.spellings[original]
            for number, row in enumerate(identities.copies(original)):
                document = documents[row]
                if document.text.strip() and (document.drawn or not document.is_labelled):
                    hashes[row] = short_hash(f"{spelling} {number}") if number else spelling
        self._rows = sorted(hashes, key=lambda row: (hashes[row], row))
        self.in_order = list(dict.fromkeys(self._original[row] for row in self._rows))  # originals

    @property
    def set_aside(self) -> list[int]:
        """These are never chosen, or the sample would be of the texts that choosing passed over."""
        return self.in_order[: min(len(self.in_order) // RANDOM_EVERY, _MOST_SET_ASIDE)]

    def of_labelled(self, progress: "Progress") -> dict[int, str]:
        """How each labelled row was drawn."""
        documents = {row: self._documents[row] for row in progress.all_labels()}
        drawn = {row: x.drawn if x.is_labelled else CHOSEN for row, x in documents.items()}
        return drawn | {row: RANDOM for row in self._sample(progress) if row in drawn}

    def _sample(self, progress: "Progress") -> set[int]:
        """The rows that were asked about at random, and any that the draws passed as answered."""
        waiting = set(progress.checks)
        passed: list[int] = []
        n_drawn = 0
        for row in self._rows:
            if not waiting or progress.is_open(row):
                break
            passed.append(row)
            if row in waiting:
                waiting.remove(row)
                n_drawn = len(passed)
        return progress.checks.union(passed[:n_drawn])
