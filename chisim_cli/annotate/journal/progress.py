"""The classes and labels that a journal's events add up to."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from chisim_cli.annotate.collection import Collection, LabelSet
from chisim_cli.annotate.journal.events import (
    Answer,
    ClassEdit,
    Correction,
    Event,
    Remark,
    Start,
    Undo,
)
from chisim_cli.files.documents.labels import label_form


class Change(NamedTuple):
    """What an answer on the page did."""

    position: int  # in the journal
    rows: list[int]
    before: LabelSet


class Stray(NamedTuple):
    """An answer whose text the input no longer has."""

    excerpt: str
    labels: frozenset[str]
    newer_than: int  # the number of starts before it


class Step(NamedTuple):
    """The labeller's last answer or change to the classes."""

    event: Answer | ClassEdit
    rows: list[int]
    undo: Undo  # which takes it back


class Progress:
    """Documents are known by their rows. It is built anew after each event, and then only read."""

    def __init__(self, events: Sequence[Event], collection: Collection) -> None:
        self._collection = collection
        self.classes: dict[str, str] = {}  # each one's description
        self.said: dict[int, LabelSet] = {}  # by the user, the latest last
        self.asked: dict[int, None] = {}  # originals answered or skipped on the page, likewise
        self.checks: set[int] = set()  # those of them that were drawn at random
        self.corrected: set[int] = set()  # last changed in the labelled file, or by a deletion
        self.listed: dict[tuple[str, int], list[str]] = {}  # what each list last said of a row
        self.changes: list[Change] = []
        self.strays: dict[tuple[str, str], Stray] = {}
        self.remarks: dict[int, Remark] = {}
        self.last_step: Step | None = None
        self._deleted: set[str] = set()
        self._renames: list[dict[str, str]] = []  # new names by the `label_form` of the old
        self._file_classes: dict[str, str] = {}
        self._present_names: dict[str, str] = {}  # of those

        self._starts = [event for event in events if isinstance(event, Start)]
        self._n_starts = 1
        self._start(self._starts[0])  # a journal need not begin with one
        for position, event in _standing(events):
            self._apply(position, event)
        self._settle_classes()

    def _settle_classes(self) -> None:
        """All that are in use. A class keeps its place, and so its key, as others are added."""
        of_input = [self.present_name(name) for name in self._collection.input_classes]
        used = set().union(*filter(None, self.said.values()))
        for name in (*(x for x in of_input if x not in self._deleted), *sorted(used)):
            self.classes.setdefault(name, "")
        order = [*self._present_names.values(), *of_input, *self.classes]
        self.classes = {name: self.classes[name] for name in order if name in self.classes}

    def _apply(self, position: int, event: Event) -> None:
        if isinstance(event, Start) and event is not self._starts[0]:
            self._n_starts += 1
            self._start(event)
        elif isinstance(event, ClassEdit):
            self._edit_class(event)
            self.last_step = Step(event, [], Undo())
        elif isinstance(event, Answer | Correction):
            self._label(position, event)

    def _edit_class(self, edit: ClassEdit) -> None:
        if edit.how == "delete":
            self._delete(edit.name)
        else:
            self._rename({edit.old_name: edit.name} if edit.old_name else {})
            self.classes[edit.name] = edit.description

    def _delete(self, name: str) -> None:
        """Documents that had no other label are open again."""
        self.classes.pop(name, None)
        self._deleted.add(name)
        for row, labels in self.all_labels().items():
            if name in labels:
                self.said[row] = labels - {name} or None
            if labels == {name}:
                self.corrected.add(row)
                self.checks.discard(row)

    def _start(self, start: Start) -> None:
        """What has changed in the classes file holds, and so does what the page changed besides."""
        self._rename({self._present_names[old]: new for old, new in start.renamed.items()})
        before = {start.renamed.get(name, name): x for name, x in self._file_classes.items()}
        present = {start.renamed.get(name, name): x for name, x in self._present_names.items()}
        for name in before.keys() - start.classes.keys():
            if present[name] not in map(present.get, start.classes):  # by a merge
                self.classes.pop(present[name], None)
        for name, description in start.classes.items():
            if name not in before:
                self._rename({self._spelled(name): name})
            if before.get(name) != description:
                self.classes[present.get(name, name)] = description
        self._file_classes = start.classes
        self._present_names = {name: present.get(name, name) for name in start.classes}

    def _rename(self, new_names: dict[str, str]) -> None:
        by_form = {label_form(old): new for old, new in new_names.items() if old != new}
        if not by_form:
            return

        def new_name(name: str) -> str:
            return by_form.get(label_form(name), name)

        def renamed(labels: Iterable[str]) -> frozenset[str]:
            return frozenset(map(new_name, labels))

        self._renames.append(by_form)
        self.classes = {new_name(name): text for name, text in self.classes.items()}
        self._present_names = {name: new_name(x) for name, x in self._present_names.items()}
        self.said = {row: labels and renamed(labels) for row, labels in self.said.items()}
        self.changes = [x._replace(before=x.before and renamed(x.before)) for x in self.changes]
        self.strays = {key: x._replace(labels=renamed(x.labels)) for key, x in self.strays.items()}

    def _label(self, position: int, event: Answer | Correction) -> None:
        rows = self._collection.identities.find(event, self._is_newer)
        labels = None if event.labels is None else frozenset(map(self._spelled, event.labels))
        if isinstance(event, Answer) and not (labels or event.fits_none):
            labels = None  # skipped
        for name in labels or ():
            self.classes.setdefault(name, "")
        if not rows:
            self._keep_stray(event, labels)
        elif isinstance(event, Correction):
            self.corrected.update(rows)
            self._say(rows, labels)
        else:
            self._answer(position, event, rows, labels)

    def _answer(self, position: int, answer: Answer, rows: list[int], labels: LabelSet) -> None:
        original = self._collection.identities.original[rows[0]]
        self.asked.pop(original, None)
        self.asked[original] = None
        if answer.is_check:
            self.checks.add(original)
        if answer.list_key:
            self.listed[answer.list_key, original] = answer.labels
        if answer.remark:
            self.remarks |= dict.fromkeys(rows, answer.remark)
        self.last_step = Step(answer, rows, Undo())
        if labels is not None:
            self.changes.append(Change(position, rows, self.labels_of(rows[0])))
            self.corrected.difference_update(rows)
            self._say(rows, labels)
        elif self.labels_of(rows[0]) is None:
            self.corrected.difference_update(rows)
        else:
            for row in rows:
                self.said.pop(row, None)

    def _say(self, rows: list[int], labels: LabelSet) -> None:
        for row in rows:
            self.said.pop(row, None)
            self.said[row] = labels

    def _keep_stray(self, event: Answer | Correction, labels: LabelSet) -> None:
        self.strays.pop((event.text, event.spelling), None)
        if labels is not None:
            self.strays[event.text, event.spelling] = Stray(event.excerpt, labels, self._n_starts)
        if isinstance(event, Answer) and self.last_step:  # nobody would see it taken back
            undo = Undo(passed_over=self.last_step.undo.passed_over + 1)
            self.last_step = self.last_step._replace(undo=undo)

    def _is_newer(self, row: int) -> bool:
        """Whether the row's text first came after the event that is being applied."""
        spelling = self._collection.identities.spellings[row]
        return not any(spelling in start.added for start in self._starts[: self._n_starts])

    def texts_after(self, n_starts: int) -> set[str]:
        """The spellings that the input has gained since."""
        return set().union(*(start.added for start in self._starts[n_starts:]))

    def _spelled(self, name: str) -> str:
        """As the class that it names, if it names one."""
        if name in self.classes:
            return name
        return next((x for x in self.classes if label_form(x) == label_form(name)), name)

    def present_name(self, name: str) -> str:
        """Of a class as the input calls it."""
        for by_form in self._renames:
            name = by_form.get(label_form(name), name)
        return self._spelled(name)

    def labels_of(self, row: int) -> LabelSet:
        """The user's last word, or else the input's."""
        if row in self.said:
            return self.said[row]
        document = self._collection.documents[row]
        return frozenset(map(self.present_name, document.labels)) if document.is_labelled else None

    def all_labels(self) -> dict[int, frozenset[str]]:
        """Of each row that has any: the input's own first, and the latest answer last."""
        rows = [row for row in self._collection.given if row not in self.said] + [*self.said]
        return {row: labels for row in rows if (labels := self.labels_of(row)) is not None}

    def training_labels(self) -> dict[int, frozenset[str]]:
        """Of the originals that are no checks."""
        original = self._collection.identities.original
        labels = {original[row]: own for row, own in self.all_labels().items()}
        return {row: own for row, own in labels.items() if row not in self.checks}

    def check_labels(self) -> dict[int, frozenset[str]]:
        labels = {row: self.labels_of(row) for row in sorted(self.checks)}
        return {row: own for row, own in labels.items() if own is not None}

    def is_skipped(self, row: int) -> bool:
        return self.labels_of(row) is None and not self.is_open(row)

    def is_open(self, row: int) -> bool:
        """Whether it has no label, and has not been skipped."""
        was_asked = self._collection.identities.original[row] in self.asked
        return self.labels_of(row) is None and (row in self.corrected or not was_asked)


def _standing(events: Sequence[Event]) -> list[tuple[int, Event]]:
    """Those that were not taken back, each with its position."""
    steps: list[int] = []
    undone = set()
    for position, event in enumerate(events):
        if isinstance(event, Answer | ClassEdit):
            steps.append(position)
        elif isinstance(event, Undo) and event.passed_over < len(steps):
            undone.add(steps.pop(-1 - event.passed_over))
    return [(position, event) for position, event in enumerate(events) if position not in undone]
