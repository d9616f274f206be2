"""The journal and the labelled file, kept in step: nothing that the user said in either is lost."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.entries import Entry, read_labelled_file
from chisim_cli.annotate.filled_in import Intake
from chisim_cli.annotate.grouping import UNGROUPED, flags_of_grouping, grouping_in_flags
from chisim_cli.annotate.journal import (
    Answers,
    ClassEdit,
    Event,
    Export,
    Journal,
    Line,
    Start,
    Undo,
    read_lines,
)
from chisim_cli.annotate.labelled_file import LabelledFile, require_safe_output
from chisim_cli.annotate.migrations import read_events
from chisim_cli.annotate.progress import Progress
from chisim_cli.annotate.sample import SamplingFrame, prelabelled_tickets
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.files.storage import relative_path
from chisim_cli.files.writers.outputs import journal_of
from chisim_cli.jobs.reading import Reading
from chisim_cli.jobs.settings import Learning, given_flags
from chisim_cli.jobs.subsets import By

# The flags that `label --next` takes over from the journal of a labelled file.
OF_THE_MODEL = (
    "label_separator",
    "guess_column",
    "guess_confidence",
    "classes",
    "encoder",
    "keep_boilerplate",
    "seed",
    "assignments",
)


class Ledger:
    """It records events, and keeps `progress` and the labelled file up to date with them.

    Whoever records an event must hold `lock` from the moment of reading `progress`.

    `coming_list` has the arguments of a `take_list` that is to follow. If that list is wrong, it is
    refused here, before anything is written.
    """

    def __init__(
        self,
        collection: Collection,
        labelled: Path,
        coming_list: tuple[Path, list[Entry]] | None = None,
    ) -> None:
        self.lock = threading.RLock()
        self._notices: list[tuple[int | None, str]] = []  # each with the position of its step
        self.collection = collection
        self.labelled = labelled
        self._journal = Journal(journal_of(labelled))
        try:
            self.events = read_events(self._journal.path, collection)
            # It goes up with each step on the page, and shows a tab that it is behind.
            self.revision = sum(isinstance(x, Answers | ClassEdit | Undo) for x in self.events)
            start = self._begin()
            self._file = LabelledFile(labelled, collection, self.frame)
            if coming_list:
                self._try_list(*coming_list)
            if start:
                self._journal.append(start)
            self.write()
        except BaseException:
            self._journal.close()
            raise

    @property
    def notices(self) -> list[str]:
        """What was taken in from the labelled file during this sitting, and not undone.

        The first line of each sums it up.
        """
        return [text for position, text in self._notices if position not in self.progress.undone]

    @property
    def exported(self) -> set[str]:
        return {event.sha256 for event in self.events if isinstance(event, Export)}

    def record(self, event: Event) -> None:
        with self.lock:
            self._journal.append(event)
            self.events.append(event)
            self.progress = Progress(self.events, self.collection, self.frame)

    def write(self) -> None:
        """Bring the labelled file up to date."""
        while True:
            with self.lock:
                self.take_edits()
                progress = self.progress
            content = self._file.content(progress)  # this is slow, so answers go on meanwhile
            with self.lock:
                if self._file.write_unless_edited(content):
                    return

    def take_list(self, path: Path, entries: list[Entry]) -> Iterable[str]:
        """Record the answers in a filled-in list, and return a report."""
        intake = Intake(path, self.collection, self.progress)
        intake.add_list(entries, self.frame)
        if step := intake.step():
            self.record(step)
        return intake.report()

    def take_edits(self) -> bool:
        """Record what was changed in the labelled file, if it was, and keep a copy of that file."""
        with self.lock:
            if not self._file.has_new_edits():
                return False
            self._file.wait_until_saved()
            if self.labelled.read_bytes() != self._file.content(self.progress):
                self._take_copy(self._file.keep_copy())
        return True

    def close(self) -> None:
        try:
            self.write()
        except ChisimError as error:
            raise ChisimError(
                f"{error}. Your answers are safe in {self._journal.path}. If another program has"
                " the file open, close it there, and run the same command again"
            ) from error
        finally:
            self._journal.close()

    def _try_list(self, path: Path, entries: list[Entry]) -> None:
        """Take a list in without recording it. It may use a class that an edit is about to add."""
        progress = self.progress
        with suppress(ChisimError):  # a labelled file that cannot be read adds nothing
            if self._file.has_new_edits() and (step := self._edits_in(self.labelled).step()):
                progress = Progress([*self.events, step], self.collection, self.frame)
        Intake(path, self.collection, progress).add_list(entries, self.frame)

    def _edits_in(self, copy: Path) -> Intake:
        intake = Intake(self.labelled, self.collection, self.progress)
        intake.add_copy_of_labelled_file(read_labelled_file(copy, self.collection, self.progress))
        return intake

    def _take_copy(self, copy: Path) -> None:
        position = None
        try:
            intake = self._edits_in(copy)
        except ChisimError as error:
            report = ["nothing was taken in", f"It cannot be read: {error}"]
        else:
            report = list(intake.report())
            if step := intake.step():
                position = len(self.events)
                self.record(step)
                report.append("On the page, Undo takes this back, after any later answers.")
        report.append(f"That version is kept as {copy}.")
        notice = f"{self.labelled.name} was edited: " + "\n  ".join(report)
        self._notices.append((position, notice))
        note(notice)

    def _begin(self) -> Start | None:
        """Return a start for the journal if anything has changed. Refuse one that loses labels."""
        collection, journal = self.collection, self._journal.path
        earlier = [event for event in self.events if isinstance(event, Start)]
        known: frozenset[str] = frozenset()
        for start in earlier:
            known = known - start.removed | start.added
        present = frozenset(collection.identities.tickets)
        # A row stays drawable when the input gives it a label later, or it would count twice.
        drawable = known - earlier[-1].prelabelled if earlier else frozenset()
        groupings = [start.groups for start in earlier if start.groups is not None]
        is_regrouped = collection.groups != (groupings[-1] if groupings else [])
        drawn = {x for event in self.events if isinstance(event, Answers) for x in event.drawn}
        start = Start(
            options=_stored_flags(collection, earlier, journal.parent),
            text_columns=collection.layout.names(collection.layout.texts),
            classes=collection.named,
            added=present - known,
            removed=known - present,
            prelabelled=prelabelled_tickets(collection) - drawable - drawn,
            groups=collection.groups if is_regrouped else None,
        )
        unchanged = {"added": frozenset[str](), "removed": frozenset[str](), "groups": None}
        is_news = not earlier or start != earlier[-1].model_copy(update=unchanged)
        events = [*self.events, start] if is_news else self.events
        self.frame = SamplingFrame(collection, events)
        self.progress = Progress(events, collection, self.frame)
        _require_same_input(collection, self.progress, [*earlier, start], len(known), journal)
        _require_writable_labels(collection, self.progress, [*earlier, start], journal)
        self.events = events
        return start if is_news else None


def resumed(
    docs: Path, labelled: Path, reading: Reading, learning: Learning, by: By | None = None
) -> Collection:
    """Read the documents as they were read when they were last labelled into that output."""
    require_safe_output(labelled, docs, *learning.files())
    journal = journal_of(labelled)
    reading, learning = with_remembered(reading, learning, journal)
    collection = Collection(docs, reading, learning, by or UNGROUPED)
    if by is None:
        try:
            collection.group(remembered_grouping(journal))
        except ChisimError as error:
            advice = "That flag is remembered from before, and --by none drops it"
            raise ChisimError(f"{error}\n{advice}") from error
    return collection


def drawn_rows(labelled: Path, collection: Collection) -> set[int]:
    """Return the rows that the journal of that labelled file has drawn so far."""
    events = read_events(journal_of(labelled), collection)
    if not any(isinstance(event, Start) for event in events):
        return set()
    return set(Progress(events, collection, SamplingFrame(collection, events)).sample.rows)


def remembered_grouping(journal: Path) -> By:
    return grouping_in_flags(_last_start(journal).get("options", {}))


def with_remembered(
    reading: Reading, learning: Learning, journal: Path, names: Sequence[str] | None = None
) -> tuple[Reading, Learning]:
    """Add the flags of the last start that are not given now. `names` limits which."""
    start = _last_start(journal)
    earlier: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in start.get("options", {}).items()
        if (names is None or name in names) and name not in flags_of(reading, learning)
    }
    if "classes" in earlier:
        file = journal.parent / earlier["classes"]
        is_there = file.is_file()
        earlier["classes"] = relative_path(file, Path()) if is_there else start["classes"]
    return (
        replace(reading, **{name: x for name, x in earlier.items() if hasattr(reading, name)}),
        replace(learning, **{name: x for name, x in earlier.items() if hasattr(learning, name)}),
    )


def flags_of(reading: Reading, learning: Learning) -> dict[str, Any]:
    """Return the flags that were given and that a journal remembers, by name."""
    return given_flags(reading) | given_flags(learning, OF_THE_MODEL)


def _last_start(journal: Path) -> Line:
    starts = [line for line in read_lines(journal) if line.get("event") == "start"]
    return starts[-1] if starts else {}


def _stored_flags(collection: Collection, starts: list[Start], folder: Path) -> dict[str, Any]:
    flags = flags_of(collection.reading, collection.learning) | flags_of_grouping(collection.by)
    stored = {name: list(x) if isinstance(x, tuple) else x for name, x in flags.items()}
    classes = collection.learning.classes
    if isinstance(classes, str):
        stored["classes"] = relative_path(classes, folder)
    elif classes:  # the file is gone, and may come back
        stored["classes"] = starts[-1].options["classes"]
    return stored


def _require_same_input(
    collection: Collection, progress: Progress, starts: list[Start], n_known: int, journal: Path
) -> None:
    """Refuse an input that lacks most of the answered texts, as it is probably another file.

    `starts` ends with this start, and `n_known` is the number of rows at the one before.
    """
    *earlier, start = starts
    n_lost = len(progress.strays)
    n_answers = n_lost + len({collection.identities.original[row] for row in progress.said})
    advice = "Give the input and columns as before, or name another file for --out"
    if earlier and earlier[-1].text_columns != start.text_columns and start.removed and n_answers:
        raise ChisimError(
            f"{journal} has answers about the column {' and '.join(earlier[-1].text_columns)},"
            f" not {' and '.join(start.text_columns)}. {advice}"
        )
    if 2 * n_lost <= n_answers:
        return
    is_mostly_gone = 2 * len(start.removed) > n_known
    # Corrected texts are replaced by others. Without an earlier start, nothing shows that.
    has_shrunk = len(start.added) < len(start.removed) and n_lost > 1
    if is_mostly_gone or has_shrunk or not earlier:
        raise ChisimError(
            f"{journal} is about other documents: {collection.path} lacks the texts of"
            f" {n_lost:,} of its {n_answers:,} answer(s). {advice}"
        )


def _require_writable_labels(
    collection: Collection, progress: Progress, starts: list[Start], journal: Path
) -> None:
    if not collection.multilabel and any(len(x or ()) > 1 for x in progress.said.values()):
        raise ChisimError(f"{journal} has answers with several labels: give --label-separator")
    if collection.named and not collection.has_flag_columns:
        # A label of the input that no classes file has ever named is probably a slip.
        ever_named = [*progress.former_names, *(x for start in starts for x in start.classes)]
        descriptions_of(collection.input_classes, dict.fromkeys(ever_named, ""))
