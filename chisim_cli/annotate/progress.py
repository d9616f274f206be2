"""The classes and labels that a journal's events add up to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from chisim_cli.annotate.collection import Collection, LabelSet
from chisim_cli.annotate.journal import Answers, ClassEdit, Event, Mark, Note, Remark, Start, Undo
from chisim_cli.annotate.sample import Draw, SamplingFrame
from chisim_cli.files.documents.labels import label_form


class Stray(NamedTuple):
    """An answer whose text the input no longer has."""

    opening: str
    labels: frozenset[str]
    n_starts: int  # before it


class Step(NamedTuple):
    """Something that Undo can take back."""

    position: int  # in the journal
    event: Answers | ClassEdit
    rows: list[int]


class Progress:
    """The state after some events. It is built anew after each one, and is then only read."""

    def __init__(
        self, events: Sequence[Event], collection: Collection, frame: SamplingFrame
    ) -> None:
        self._collection = collection
        self.n_events = len(events)
        self.classes: dict[str, str] = {}  # each one's description
        self.unlisted: set[str] = set()  # classes that have left the classes file
        self.former_names: set[str] = set()  # of classes that were renamed, merged or deleted
        self.said: dict[int, LabelSet] = {}  # by the user, the latest last
        self.origins: dict[int, str] = {}  # the `Mark.origin` of each of those
        self.asked: dict[int, None] = {}  # the originals that were answered or skipped, likewise
        self.reopened: set[int] = set()  # rows whose label was removed
        self.remarks: dict[int, Remark] = {}
        self.conflicts: dict[int, frozenset[str]] = {}  # a file's labels that await a decision
        self.strays: dict[str, Stray] = {}  # by the hash of the text
        self.last_step: Step | None = None
        # What a file that comes in again must not bring back unasked.
        self.heard: dict[tuple[str, int], frozenset[str]] = {}  # by origin and row
        self.withdrawn: defaultdict[int, set[frozenset[str]]] = defaultdict(set)

        self._deleted: set[str] = set()
        self._renames: list[tuple[str, str]] = []  # the `label_form` of the old name, and the new
        self._file_classes: dict[str, str] = {}
        self._places: list[str] = []  # the classes of the classes file, by their present names
        self._draws: list[Draw] = []
        self._starts = [event for event in events if isinstance(event, Start)]
        self._n_starts = 0

        self._start(self._starts[0])  # a journal need not begin with one
        self.undone = {event.position for event in events if isinstance(event, Undo)}
        for position, event in enumerate(events):
            if position in self.undone:
                self._withdraw(event)
            else:
                self._apply(position, event)
        self._settle_classes()
        self.sample = frame.sample(self._draws)
        # The page's *checks* on its model are the originals of the rows that were drawn at random.
        self.checks = {collection.identities.original[row] for row in self.sample.rows}

    def labels_of(self, row: int) -> LabelSet:
        """Return the user's last word on the row, or else the input's."""
        if row in self.said:
            return self.said[row]
        given = self._collection.given.get(row)
        return given and frozenset(map(self.name_now, given))

    def remark_of(self, row: int) -> Remark:
        return self.remarks.get(row) or self._collection.remark_in_input(row)

    def all_labels(self) -> dict[int, frozenset[str]]:
        """Return the labels of each row that has any: the input's own first, the latest last."""
        rows = [row for row in self._collection.given if row not in self.said] + [*self.said]
        return {row: labels for row in rows if (labels := self.labels_of(row)) is not None}

    def labels_of_originals(self, are_checks: bool) -> dict[int, frozenset[str]]:
        """Return the labels of the texts that were drawn at random, or else of the others."""
        original = self._collection.identities.original
        labels = {original[row]: own for row, own in self.all_labels().items()}
        return {row: own for row, own in labels.items() if (row in self.checks) == are_checks}

    def is_open(self, row: int) -> bool:
        """Say whether the row has no label, and has not been skipped."""
        was_asked = self._collection.identities.original[row] in self.asked
        return self.labels_of(row) is None and (row in self.reopened or not was_asked)

    def is_skipped(self, row: int) -> bool:
        return self.labels_of(row) is None and not self.is_open(row)

    def class_named(self, name: str) -> str:
        """Return the class that has this name or, if none has, the one that had it."""
        spelled = self._spelled(name)
        return spelled if spelled in self.classes else self.name_now(name)

    def tickets_after(self, n_starts: int) -> set[str]:
        """Return the tickets that the input has gained after so many starts."""
        return set().union(*(start.added for start in self._starts[n_starts:]))

    def _apply(self, position: int, event: Event) -> None:
        if isinstance(event, Start) and event is not self._starts[0]:
            self._start(event)
        elif isinstance(event, ClassEdit):
            self._edit_class(event)
            self.last_step = Step(position, event, [])
        elif isinstance(event, Note):
            self._mark(Mark(action="remark", rows=event.rows, remark=event.remark))
        elif isinstance(event, Answers):
            rows = [row for mark in event.marks for row in self._mark(mark)]
            self._draws += [(position, ticket) for ticket in event.drawn]
            if rows:  # else nobody would see it taken back
                self.last_step = Step(position, event, rows)

    def _withdraw(self, event: Event) -> None:
        for mark in event.marks if isinstance(event, Answers) else ():
            for row in self._rows_of(mark) if mark.action == "label" else ():
                self.withdrawn[row].add(frozenset(mark.labels))

    def _mark(self, mark: Mark) -> list[int]:
        """Apply the mark, and return the rows that it is about."""
        rows = self._rows_of(mark)
        labels = frozenset(map(self._spelled, mark.labels))
        if mark.action == "label":
            self.classes |= dict.fromkeys(sorted(labels - self.classes.keys()), "")
        if not rows and mark.action in ("label", "unlabel"):
            self.strays.pop(mark.rows.text, None)
            if mark.action == "label":
                self.strays[mark.rows.text] = Stray(mark.rows.opening, labels, self._n_starts)
        for row in rows:
            if mark.origin and mark.action == "label":
                self.heard[mark.origin, row] = labels
            if mark.action == "remark":
                self.remarks[row] = mark.remark
            elif mark.action == "ask":
                self.conflicts[row] = labels
            elif mark.action == "decline":
                self.conflicts.pop(row, None)
            elif mark.action == "unlabel":
                self._unlabel(row)
            else:
                self._answer(row, labels if mark.action == "label" else None, mark.origin)
        return rows

    def _answer(self, row: int, labels: LabelSet, origin: str) -> None:
        """Record an answer, or a skip if `labels` is None."""
        original = self._collection.identities.original[row]
        self.asked.pop(original, None)
        self.asked[original] = None
        self.reopened.discard(row)
        if labels is not None:
            self.said.pop(row, None)
            self.said[row] = labels
            self.origins[row] = origin
            self.conflicts.pop(row, None)

    def _unlabel(self, row: int) -> None:
        if (labels := self.labels_of(row)) is not None:
            self.withdrawn[row].add(labels)
        self.said[row] = None
        self.origins.pop(row, None)
        self.reopened.add(row)

    def _rows_of(self, mark: Mark) -> list[int]:
        identities = self._collection.identities

        def is_newer(row: int) -> bool:
            return not any(identities.texts[row] in x.added for x in self._starts[: self._n_starts])

        return identities.find(mark.rows, is_newer)

    def _start(self, start: Start) -> None:
        """Follow what has changed in the classes file. A class is known there by its name alone."""
        self._n_starts += 1
        before = {label_form(name): text for name, text in self._file_classes.items()}
        listed = set(map(label_form, start.classes))
        for name in self._file_classes:
            if label_form(name) not in listed and name in self.classes:
                self.unlisted.add(name)
        places = []
        for name, description in start.classes.items():
            if name not in self._file_classes:
                self._rename(self._spelled(name), name)  # only its letter case can differ
                self.classes[name] = description
                self.unlisted.discard(name)
                self._deleted.discard(name)
            present = self.class_named(name)
            is_merged = present != name and present in start.classes
            is_described_anew = before.get(label_form(name)) != description
            if is_described_anew and present in self.classes and not is_merged:
                self.classes[present] = description
            if not is_merged:
                places.append(present)
        self._places = places
        self._file_classes = start.classes

    def _edit_class(self, edit: ClassEdit) -> None:
        if edit.how == "delete":
            self._delete(edit.name)
            return
        if edit.old_name:
            old_name = self.class_named(edit.old_name)
            self.unlisted.discard(old_name)
            self._rename(old_name, edit.name)
        self.classes[edit.name] = edit.description
        self._deleted.discard(edit.name)

    def _delete(self, name: str) -> None:
        """Delete a class. Documents that had no other label are open again."""
        for row, labels in self.all_labels().items():
            if labels == {name}:
                self._unlabel(row)
            elif name in labels:
                self.said[row] = labels - {name}
                self.origins.pop(row, None)
        self.classes.pop(name, None)
        self._deleted.add(name)
        self.former_names.add(name)

    def _rename(self, old: str, new: str) -> None:
        if old == new:
            return
        old_form = label_form(old)

        def new_name(name: str) -> str:
            return new if label_form(name) == old_form else name

        def renamed(labels: Iterable[str]) -> frozenset[str]:
            return frozenset(map(new_name, labels))

        self._renames.append((old_form, new))
        self.former_names.add(old)
        self.classes = {new_name(name): text for name, text in self.classes.items()}
        self._places = list(map(new_name, self._places))
        self.said = {row: labels and renamed(labels) for row, labels in self.said.items()}
        self.conflicts = {row: renamed(labels) for row, labels in self.conflicts.items()}
        self.heard = {key: renamed(labels) for key, labels in self.heard.items()}
        self.strays = {key: x._replace(labels=renamed(x.labels)) for key, x in self.strays.items()}
        for withdrawn in self.withdrawn.values():
            withdrawn |= set(map(renamed, withdrawn))

    def _settle_classes(self) -> None:
        """Keep every class that is in use, in a stable order, so that no keyboard key moves."""
        of_input = [self.name_now(name) for name in self._collection.input_classes]
        of_input = [name for name in of_input if name not in self._deleted]
        answers = [*filter(None, self.said.values()), *(x.labels for x in self.strays.values())]
        used = set(of_input).union(*answers) - (self._deleted - self.classes.keys())
        for name in self.unlisted - used:
            self.classes.pop(name, None)
        self.unlisted &= used
        order = [*(x for x in self._places if x in self.classes), *of_input, *self.classes]
        self.classes = {name: self.classes.get(name, "") for name in [*order, *sorted(used)]}

    def _spelled(self, name: str) -> str:
        """Spell the name as the class that it names, if it names one."""
        if name in self.classes:
            return name
        return next((x for x in self.classes if label_form(x) == label_form(name)), name)

    def name_now(self, name: str) -> str:
        """Follow a name that the input uses through all renamings, even if it is in use again."""
        for old_form, new in self._renames:
            name = new if label_form(name) == old_form else name
        return self._spelled(name)
