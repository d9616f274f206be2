"""The journal and the labelled file, kept in step: nothing that the user said in either is lost."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.filled_in import Entry, Intake, read_labelled_file
from chisim_cli.annotate.journal import (
    Answers,
    ClassEdit,
    Event,
    Export,
    Journal,
    Start,
    Undo,
    read_lines,
)
from chisim_cli.annotate.labelled_file import LabelledFile, require_safe_output
from chisim_cli.annotate.migrations import read_events
from chisim_cli.annotate.progress import Progress
from chisim_cli.annotate.sample import Frame
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.files.class_files import descriptions_of
from chisim_cli.files.storage import relative_path
from chisim_cli.files.writers.outputs import journal_of
from chisim_cli.jobs.settings import Options

OF_THE_MODEL = ("label_separator", "encoder", "method", "seed", "assignments")
_OF_THE_FILE = (
    "text_column",
    "label_column",
    "no_header",
    "separator",
    "quote",
    "encoding",
    "sheet",
)
_REMEMBERED = (*_OF_THE_FILE, "classes", *OF_THE_MODEL)


class Ledger:
    """Whoever records an event holds `lock` from the moment of reading `progress`."""

    def __init__(self, collection: Collection, labelled: Path) -> None:
        self.lock = threading.RLock()
        self.notices: list[str] = []  # of what was taken in from the labelled file
        self.collection = collection
        self.labelled = labelled
        self._journal = Journal(journal_of(labelled))
        try:
            self._events = read_events(self._journal.path, collection.identities)
            # It goes up with each step on the page, and shows a tab that it is behind.
            self.revision = sum(isinstance(x, Answers | ClassEdit | Undo) for x in self._events)
            self._begin()
            self._file = LabelledFile(labelled, collection, self.frame)
            self.write()
        except BaseException:
            self._journal.close()
            raise

    @property
    def exported(self) -> set[str]:
        return {event.sha256 for event in self._events if isinstance(event, Export)}

    def record(self, event: Event) -> None:
        with self.lock:
            self._journal.append(event)
            self._events.append(event)
            self.progress = Progress(self._events, self.collection, self.frame)

    def write(self) -> None:
        """Bring the labelled file up to date."""
        while True:
            with self.lock:
                self.take_edits()
                progress = self.progress
            content = self._file.content(progress)  # this is slow, so answers go on meanwhile
            with self.lock:
                if not self._file.has_new_edits():
                    self._file.write(content)
                    return

    def take_list(self, path: Path, entries: list[Entry]) -> Iterable[str]:
        """Record the answers in a filled-in list, and return a report."""
        intake = Intake(path, self.collection, self.progress)
        intake.add_list(entries, self.frame)
        if intake.step:
            self.record(intake.step)
        return intake.report()

    def take_edits(self) -> bool:
        """Record what was changed in the labelled file, if it was, and keep a copy of that file."""
        with self.lock:
            status = self._file.status()
            is_edited = self._file.has_new_edits()
            if is_edited and self.labelled.read_bytes() != self._file.content(self.progress):
                copy = self._file.keep_copy()
                summary, *lines = self._take_copy(copy)
                notice = (
                    f"{self.labelled} was edited, and that version is kept as {copy}: {summary}"
                )
                self.notices.append("\n  ".join([notice, *lines]))
                note(self.notices[-1])
            self._file.mark_seen(status)
        return is_edited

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

    def _take_copy(self, copy: Path) -> list[str]:
        try:
            entries = read_labelled_file(copy, self.collection, self.progress)
        except ChisimError as error:
            return [f"nothing was taken in, as it cannot be read ({error})"]
        intake = Intake(self.labelled, self.collection, self.progress)
        intake.add_copy_of_labelled_file(entries)
        if not intake.step:
            return list(intake.report())
        self.record(intake.step)
        return [*intake.report(), "Undo on the page takes all of this back."]

    def _begin(self) -> None:
        """Record this start if anything has changed. Refuse one that would lose labels."""
        collection, journal = self.collection, self._journal.path
        earlier = [event for event in self._events if isinstance(event, Start)]
        known: frozenset[str] = frozenset()
        for start in earlier:
            known = known - start.removed | start.added
        present = frozenset(collection.identities.tickets)
        start = Start(
            options=_as_stored(collection.options, earlier, journal.parent),
            text_columns=collection.layout.names(collection.layout.texts),
            classes=collection.named,
            added=present - known,
            removed=known - present,
        )
        unchanged = {"added": frozenset[str](), "removed": frozenset[str]()}
        is_news = not earlier or start != earlier[-1].model_copy(update=unchanged)
        events = [*self._events, start] if is_news else self._events
        self.frame = Frame(collection, events)
        self.progress = Progress(events, collection, self.frame)
        _require_same_input(collection, self.progress, [*earlier, start], len(known), journal)
        _require_writable_labels(collection, self.progress, [*earlier, start], journal)
        if is_news:
            self._journal.append(start)
            self._events = events


def resumed(docs: Path, labelled: Path, given: Options) -> Collection:
    """Read the documents as they were read when they were last labelled into that output."""
    require_safe_output(labelled, docs, *given.files())
    return Collection(docs, with_remembered(given, journal_of(labelled)))


def with_remembered(options: Options, journal: Path, names: Sequence[str] = _REMEMBERED) -> Options:
    """Add those options of the last start that are not given now, and are among `names`."""
    starts = [line for line in read_lines(journal) if line.get("event") == "start"]
    if not starts:
        return options
    stored = [
        (name, value) for name, value in starts[-1].get("options", {}).items() if name in names
    ]
    earlier: dict[str, Any] = {x: tuple(y) if isinstance(y, list) else y for x, y in stored}
    if "classes" in earlier:
        file = journal.parent / earlier["classes"]
        earlier["classes"] = (
            relative_path(file, Path()) if file.is_file() else starts[-1]["classes"]
        )
    return replace(options, **earlier | given_options(options))


def given_options(options: Options) -> dict[str, Any]:
    values = {name: getattr(options, name) for name in _REMEMBERED}
    return {name: x for name, x in values.items() if x is not None and x is not False and x != ()}


def _as_stored(options: Options, starts: list[Start], folder: Path) -> dict[str, Any]:
    stored = {x: list(y) if isinstance(y, tuple) else y for x, y in given_options(options).items()}
    if isinstance(options.classes, str):
        stored["classes"] = relative_path(options.classes, folder)
    elif options.classes:  # the file is gone, and may come back
        stored["classes"] = starts[-1].options["classes"]
    return stored


def _require_same_input(
    collection: Collection, progress: Progress, starts: list[Start], n_known: int, journal: Path
) -> None:
    """`starts` ends with this one, and `n_known` is the number of rows at the one before."""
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
