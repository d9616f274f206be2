"""The journal and the labelled file, kept in step: nothing that the user said in either is lost."""

import threading
from collections import defaultdict
from typing import Any

from chisim_cli.annotate.collection import Collection, LabelSet
from chisim_cli.annotate.journal.edits import EditReader
from chisim_cli.annotate.journal.events import Answer, ClassEdit, Correction, Event, Export, Undo
from chisim_cli.annotate.journal.file import Journal
from chisim_cli.annotate.journal.labelled_file import LabelledFile
from chisim_cli.annotate.journal.progress import Progress
from chisim_cli.annotate.journal.resuming import starting_events
from chisim_cli.annotate.outputs import Outputs
from chisim_cli.errors import ChisimError
from chisim_cli.terminal import note


class Ledger:
    """Whoever records an event holds `lock` from the moment of reading `progress`."""

    def __init__(self, collection: Collection, outputs: Outputs) -> None:
        self.lock = threading.RLock()
        self.notices: list[str] = []  # of what it did unasked
        self.collection = collection
        self.outputs = outputs
        self._file = LabelledFile(outputs.labelled, collection)
        self._journal = Journal(outputs.journal)
        try:
            starts = starting_events(collection, self._journal.events, outputs.journal)
            self.record(*starts)
            for old, new in starts[0].renamed.items() if starts else ():
                self._tell(f"The class '{old}' is now '{new}', as in the classes file.")
            self.take_edits(was_running=False)
            self.write()
        except BaseException:
            self._journal.close()
            raise

    @property
    def revision(self) -> int:
        """How many changes were made on the page."""
        return sum(isinstance(x, Answer | ClassEdit | Undo) for x in self._journal.events)

    @property
    def exported(self) -> set[str]:
        return {event.sha256 for event in self._journal.events if isinstance(event, Export)}

    def record(self, *events: Event) -> None:
        with self.lock:
            if events:
                self._journal.append(*events)
            self.progress = Progress(self._journal.events, self.collection)

    def about_copies(self, row: int) -> dict[str, Any]:
        """The fields of an answer about the row, and about its copies that have the same labels."""
        identities = self.collection.identities
        present = self.progress.labels_of(row)
        rows = [copy for copy in identities.copies(row) if self.progress.labels_of(copy) == present]
        return identities.describe(rows)

    def write(self) -> None:
        """Bring the labelled file up to date."""
        while True:
            with self.lock:
                self.take_edits()
                progress, n_events = self.progress, len(self._journal.events)
            version = self._file.version(progress, n_events)  # slow, so answers go on meanwhile
            with self.lock:
                if not self._file.has_new_edits():
                    self._file.write(version)
                    return

    def take_edits(self, was_running: bool = True) -> None:
        """Record the labels that were changed in the labelled file, and keep a copy of it."""
        with self.lock:
            if self._file.has_new_edits() and not self._is_up_to_date():
                copy = self._file.keep_copy()
                what = self._record_edits(was_running)
                self._tell(f"{self._file.path} was edited: {what}. That version is kept as {copy}.")
            self._file.mark_seen()

    def _is_up_to_date(self) -> bool:
        return self._file.path.read_bytes() == self._file.version(self.progress, 0).content

    def _record_edits(self, was_running: bool) -> str:
        """Returns what it did, in words."""
        try:
            edits = EditReader(self._file, self.collection, self.progress).edits(was_running)
        except ChisimError as error:
            return f"its labels could not be read ({error})"
        identities = self.collection.identities
        alike: defaultdict[tuple[int, LabelSet], list[int]] = defaultdict(list)
        for row, labels in edits.labels.items():
            alike[identities.original[row], labels].append(row)
        self.record(
            *(
                Correction(**identities.describe(rows), labels=None if x is None else sorted(x))
                for (_, x), rows in alike.items()
            )
        )
        counts = {
            "label(s) taken in": len(edits.labels),
            "answer(s) kept that are newer than it": edits.n_kept,
            "labelled row(s) not found in the input": edits.n_unplaced,
        }
        return ", ".join(f"{n:,} {what}" for what, n in counts.items() if n) or "no label changed"

    def _tell(self, message: str) -> None:
        self.notices.append(message)
        note(message)

    def close(self) -> None:
        try:
            self.write()
        except ChisimError as error:
            raise ChisimError(
                f"{error}. Your answers are safe in {self.outputs.journal}. If another program has"
                " the file open, close it there, and run the same command again"
            ) from error
        finally:
            self._journal.close()
