"""Taking in a file that was filled in by hand: a list, or the labelled file itself.

Either becomes one step of the journal, with a report. A blank never removes anything, and a cell
counts only where it differs from what that copy of the file was written with.

They differ in one thing. A list comes in because the user asks for it, so what is new in it wins.
The labelled file comes in whenever it is saved, so where it disagrees with a later answer, both are
kept until the user decides.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from chisim_cli.annotate.collection import Collection, LabelSet
from chisim_cli.annotate.entries import Entry
from chisim_cli.annotate.grouping import DRAWN_BY
from chisim_cli.annotate.journal import Answers, Mark, Remark
from chisim_cli.annotate.labelled_file import label_stamp, remark_stamp
from chisim_cli.annotate.progress import Progress
from chisim_cli.annotate.sample import SamplingFrame
from chisim_cli.base.errors import ChisimError, listed, nearest_name
from chisim_cli.base.strings import excerpt
from chisim_cli.files.documents.columns import cell_text
from chisim_cli.files.documents.document import surviving
from chisim_cli.files.documents.draws import DRAWN, RANDOM
from chisim_cli.files.documents.labels import NONE_APPLIES, as_classes, label_form
from chisim_cli.files.storage import digest

SEED = "seed"  # the column of a list that was drawn with another seed than 0
_MOST_LISTED = 50  # lines of a report


class _Said(NamedTuple):
    """The fields of a `Mark`, but for its rows."""

    action: Literal["label", "ask", "remark"]
    labels: frozenset[str] = frozenset()
    remark: Remark = Remark()
    origin: str = ""


class Intake:
    """What a file adds to the journal, as one step that can be undone, and a report on it."""

    def __init__(self, path: Path, collection: Collection, progress: Progress) -> None:
        self._path = path
        self._collection = collection
        self._progress = progress
        self._classes = dict(progress.classes)
        # Copies of a text of which the same is said share a mark, or thousands would be slow.
        self._rows_by_mark: defaultdict[tuple[int, _Said], list[int]] = defaultdict(list)
        self._drawn: list[str] = []
        self._counts: defaultdict[str, int] = defaultdict(int, {"answer(s) taken in": 0})
        self._lines: list[str] = []

    def step(self) -> Answers | None:
        """Return the event to record, unless the file brings nothing new."""
        identities = self._collection.identities
        marks = [
            Mark(
                action=said.action,
                rows=identities.signs_of(rows),
                labels=sorted(said.labels),
                remark=said.remark,
                origin=said.origin,
            )
            for (_, said), rows in self._rows_by_mark.items()
        ]
        if not (marks or self._drawn):
            return None
        return Answers(marks=marks, drawn=self._drawn, file=self._path.name)

    def report(self) -> Iterator[str]:
        summary = ", ".join(f"{count:,} {what}" for what, count in self._counts.items())
        # The page shows only the first line, and a new class may be a slip of the finger.
        if new_classes := sorted(self._classes.keys() - self._progress.classes.keys()):
            summary += f"; new classes: {listed(map(repr, new_classes))}"
        yield summary
        yield from self._lines[:_MOST_LISTED]
        if len(self._lines) > _MOST_LISTED:
            yield f"and {len(self._lines) - _MOST_LISTED:,} more"

    def add_copy_of_labelled_file(self, entries: list[Entry]) -> None:
        """Take in the changed cells. One that cannot be taken is reported, and stops no other."""
        if n_new := sum(entry.row is None and bool(entry.document.text) for entry in entries):
            self._lines.append(
                f"{n_new:,} row(s) are not in {self._collection.path}, and so are left out."
                " Add them there, and give the kept version to --answers to take their labels in"
            )
        for entry in entries:
            if entry.row is None:
                continue
            try:
                self._add_edited_label(entry, entry.row)
            except ChisimError as error:
                self._say(entry, f"not taken in. {error}")
            self._add_remark(entry, [entry.row])

    def add_list(self, entries: list[Entry], frame: SamplingFrame) -> None:
        """Take all of the list or, if one of its cells is wrong, nothing."""
        collection = self._collection
        found = [(entry, entry.row) for entry in entries if entry.row is not None]
        if lost := [x.name for x in entries if x.row is None and x.document.is_labelled]:
            self._lines.append(
                f"Warning: not in the input, so left out: document {listed(lost, 10)}"
            )
        if DRAWN not in entries[0].cells:
            self._lines.append(
                f"It has no column `{DRAWN}`, so none of it counts as drawn at random"
            )
        # A list is known by its documents, so it stays the same list while it is filled in.
        origin = digest(sorted({collection.identities.texts[row] for _, row in found}))[:16]
        firsts: dict[int, tuple[Entry, frozenset[str]]] = {}  # of each set of copies
        for entry, row in found:
            rows = copies_alike(row, collection, self._progress)
            self._add_remark(entry, rows)
            if not entry.document.is_labelled:
                self._count("without a label")
                continue
            if self._was_written_with(entry, row, self._split(entry)):
                continue  # it is a copy of the labelled file, and nobody has changed this cell
            labels = self._listed_labels(entry)
            first, earlier = firsts.setdefault(collection.identities.original[row], (entry, labels))
            if earlier != labels:
                raise ChisimError(
                    f"{self._path}: documents {first.name} and {entry.name} have the same text,"
                    " but different labels: keep one of them"
                )
            if first is entry:
                self._add_listed_label(entry, rows, labels, origin)
        self._add_draws(found, frame)

    def _add_edited_label(self, entry: Entry, row: int) -> None:
        progress = self._progress
        present = progress.labels_of(row)
        if not entry.document.is_labelled:
            if present is not None and self._was_written_with(entry, row, present):
                self._count("emptied cell(s) left as they were, since a blank removes no label")
            return
        # Copies of the file in which this row was written alike are taken for one copy.
        origin = f"written as {entry.stamp and entry.stamp.labels}"
        is_untouched = self._was_written_with(entry, row, self._split(entry))
        if is_untouched and progress.origins.get(row) != origin:
            return
        labels = self._classes_of(self._split(entry))
        if labels == present:
            return
        # A cell that was changed and then changed back looks just like that of an older copy.
        if is_untouched or self._is_doubtful(entry, row, labels, origin):
            if progress.conflicts.get(row) != labels:
                self._add_label("ask", [row], labels, origin)
                self._say(
                    entry, f"it stays {_shown(present)}, and {_shown(labels)} waits on the page"
                )
        else:
            self._add_label("label", [row], labels, origin)
            self._say(entry, f"{_shown(labels)}, which was {_shown(present)}")

    def _is_doubtful(self, entry: Entry, row: int, labels: frozenset[str], origin: str) -> bool:
        """Say whether a changed cell may be something else than the user's latest word."""
        progress = self._progress
        present = progress.labels_of(row)
        if labels in progress.withdrawn.get(row, ()):
            return True
        if present is None or progress.origins.get(row) == origin:
            return False
        was_overruled = progress.heard.get((origin, row)) == labels
        is_answered_since = row in progress.said and not self._was_written_with(entry, row, present)
        return was_overruled or is_answered_since or self._may_be_converted(present, labels)

    def _was_written_with(self, entry: Entry, row: int, labels: LabelSet) -> bool:
        text = self._collection.identities.texts[row]
        return entry.stamp is not None and entry.stamp.labels == label_stamp(text, labels)

    def _may_be_converted(self, before: frozenset[str], after: frozenset[str]) -> bool:
        """Say whether a spreadsheet may have made the change, as from 1.10 to 1.1 or a date."""
        old, new = ",".join(before), ",".join(after)
        with suppress(ValueError):
            if float(old) == float(new.replace(",", ".")):
                return True
        has_digits = all(any(map(str.isdigit, cell)) for cell in (old, new))
        return has_digits and not after <= self._progress.classes.keys()

    def _add_listed_label(
        self, entry: Entry, rows: list[int], labels: frozenset[str], origin: str
    ) -> None:
        """Take a list's label, unless the same list has given it before."""
        present = self._progress.labels_of(rows[0])
        is_repeat = self._progress.heard.get((origin, rows[0])) == labels
        if is_repeat or labels == present:
            self._count("taken in before")
        else:
            self._add_label("label", rows, labels, origin)
        if is_repeat and labels != present:
            self._say(entry, f"the later answer {_shown(present)} stays, not {_shown(labels)}")
        elif present not in (None, labels):
            self._say(entry, f"{_shown(labels)} replaces the earlier answer {_shown(present)}")

    def _add_label(
        self, action: Literal["label", "ask"], rows: list[int], labels: frozenset[str], origin: str
    ) -> None:
        self._add(rows, _Said(action, labels=labels, origin=origin))
        if action == "label":
            self._classes |= dict.fromkeys(labels - self._classes.keys(), "")
        self._count("answer(s) taken in" if action == "label" else "to decide on")

    def _add_remark(self, entry: Entry, rows: list[int]) -> None:
        """Take a changed remark. A later note stays, and the file's note is added to it."""
        theirs, present = entry.remark, self._progress.remark_of(rows[0])
        written = entry.stamp.remark if entry.stamp else ""
        if remark_stamp(theirs) in ("", written):
            return
        note = theirs.note or present.note
        if present.note and written != remark_stamp(present):
            note = present.note if note in present.note else f"{present.note} | {note}"
        remark = Remark(is_unsure=theirs.is_unsure or present.is_unsure, note=note)
        if remark != present:
            self._add(rows, _Said("remark", remark=remark))
            self._count("note(s) taken in")
            self._say(entry, f"the note {excerpt(note, 50)!r}" if note else "marked as unsure")

    def _add_draws(self, found: list[tuple[Entry, int]], frame: SamplingFrame) -> None:
        """Record the list's random rows as drawn, whether or not they were answered.

        Rows that belong between them were drawn too. They may have been deleted from the list, or
        have come into the input after it was made. Without them the sample would not be random.
        """
        at_random = [x for x in found if x[0].document.drawn == RANDOM and x[0].stamp is None]
        if not at_random:
            return
        identities, progress = self._collection.identities, self._progress
        first, _ = at_random[0]
        seed = cell_text(first.cells.get(SEED)).removesuffix(".0")
        order = frame.order(progress.sample, int(seed) if seed.isdecimal() else 0)
        asked = {identities.original[row] for _, row in at_random}
        self._drawn = frame.tickets_through(order, asked - progress.checks)
        rows = order[: len(self._drawn)]
        missing = [x for x in rows if identities.original[x] not in asked and progress.is_open(x)]
        is_our_list = first.document.chance > 0  # a user's own sample was not drawn in that order
        is_uneven = len({entry.document.chance for entry, _ in at_random}) > 1
        if is_our_list and is_uneven and not self._collection.groups and len(missing) > len(asked):
            raise ChisimError(
                f"{self._path} seems to have been drawn with --by, but has no column `{DRAWN_BY}`."
                " Give the same --by here, or put back any rows that were deleted from the list"
            )
        in_list = {identities.original[row] for _, row in found}
        if missing and not is_our_list:
            self._drawn = [identities.tickets[row] for row in sorted(asked - progress.checks)]
        elif n_absent := sum(identities.original[row] not in in_list for row in missing):
            self._lines.append(
                f"{n_absent:,} more document(s) belong to this random draw, but are not in the"
                " list. They were deleted from it, or added to the input since. The next list"
                " begins with them"
            )

    def _split(self, entry: Entry) -> frozenset[str]:
        """Return the labels in the entry's cell, by the names that it has for them."""
        if self._collection.has_flag_columns and entry.stamp is not None:
            return entry.document.labels
        known = [*self._classes, *self._progress.former_names]
        separator = self._collection.columns.label_separator
        labels = as_classes(entry.document.labels, known, separator or ";")
        return as_classes(labels, known) if separator else labels

    def _classes_of(self, typed: frozenset[str]) -> frozenset[str]:
        by_form = {label_form(surviving(name)): name for name in self._classes}
        names = (
            by_form.get(label_form(surviving(x))) or self._progress.class_named(x) for x in typed
        )
        labels = frozenset(self._collection.class_name(name, self._classes) for name in names)
        if len(labels) != 1 and not self._collection.multilabel:
            raise ChisimError("It has several labels, or none: give --label-separator ';'")
        return labels

    def _listed_labels(self, entry: Entry) -> frozenset[str]:
        try:
            labels = self._classes_of(self._split(entry))
            # Nothing in a spreadsheet shows that a slip of the finger has made a class.
            for name in labels - self._classes.keys() if self._collection.named else ():
                hint = nearest_name(name, self._classes)
                raise ChisimError(f"The classes file has no '{name}'; {hint}")
        except ChisimError as error:
            raise ChisimError(f"{self._path}, document {entry.name}: {error}") from error
        return labels

    def _add(self, rows: list[int], said: _Said) -> None:
        self._rows_by_mark[self._collection.identities.original[rows[0]], said] += rows

    def _count(self, what: str) -> None:
        self._counts[what] += 1

    def _say(self, entry: Entry, what: str) -> None:
        self._lines.append(f"document {entry.name} ({excerpt(entry.document.text, 30)}…): {what}")


def copies_alike(row: int, collection: Collection, progress: Progress) -> list[int]:
    """Return the rows that an answer to this one is for: its copies that have the same labels."""
    present = progress.labels_of(row)
    return [x for x in collection.identities.copies(row) if progress.labels_of(x) == present]


def _shown(labels: LabelSet) -> str:
    return "unlabelled" if labels is None else repr(";".join(sorted(labels)) or NONE_APPLIES)
