"""The changes that the page asks for. Each is made once, however often it is sent."""

import threading
from abc import abstractmethod
from typing import NamedTuple

from pydantic import BaseModel, Field

from chisim_cli.annotate.collection import LabelSet
from chisim_cli.annotate.journal import ClassEdit, Remark
from chisim_cli.annotate.progress import Step
from chisim_cli.annotate.session import Session
from chisim_cli.strings import shortened

_NAME = 30  # characters


class Request(BaseModel):
    revision: int  # of the state that the page was showing
    tab: str = ""  # that sends it

    @abstractmethod
    def make(self, session: Session) -> Step | None: ...


class _Answer(Request):
    row: int
    labels: list[str]
    fits_none: bool = False
    remark: Remark | None = None

    def make(self, session: Session) -> Step | None:
        if self.remark:
            session.remark(self.row, self.remark)
        labels = self.labels if self.labels or self.fits_none else None
        return session.answer(self.revision, self.row, labels)


class _Unlabelling(Request):
    row: int

    def make(self, session: Session) -> Step | None:
        return session.unlabel(self.revision, self.row)


class _Decision(Request):
    row: int
    takes_the_files: bool

    def make(self, session: Session) -> Step | None:
        return session.decide(self.revision, self.row, self.takes_the_files)


class _Naming(Request):
    name: str = Field(max_length=200)
    description: str = Field("", max_length=2000)
    old_name: str | None = None

    def make(self, session: Session) -> Step | None:
        return session.name_class(self.revision, self.name, self.description, self.old_name)


class _Merging(Request):
    name: str
    into: str

    def make(self, session: Session) -> Step | None:
        return session.merge_class(self.revision, self.name, self.into)


class _Deleting(Request):
    name: str

    def make(self, session: Session) -> Step | None:
        return session.delete_class(self.revision, self.name)


class _Undo(Request):
    position: int | None = None

    def make(self, session: Session) -> Step:
        return session.undo(self.revision, self.position)


class Remarking(BaseModel):
    row: int
    remark: Remark


REQUESTS: dict[str, type[Request]] = {
    "answer": _Answer,
    "unlabel": _Unlabelling,
    "decide": _Decision,
    "class": _Naming,
    "merge": _Merging,
    "delete": _Deleting,
    "undo": _Undo,
}


class Outcome(NamedTuple):
    message: str
    row: int | None  # of an answer that was taken back
    renamed: tuple[str, str] | None = None  # a class's old and new name, for the ticks to follow


class Changes:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._lock = threading.Lock()
        self._last: dict[str, tuple[int, Outcome]] = {}  # by tab: its revision, and what came of it

    def make(self, request: Request) -> Outcome:
        """A tab that has not heard of its last change, as the reply was lost, now hears of that."""
        with self._lock:
            revision, outcome = self._last.get(request.tab, (None, Outcome("", None)))
            if request.tab and revision == request.revision:
                return outcome
            step = request.make(self._session)
            if step is None:
                return Outcome("", None)
            outcome = self._undone(step) if isinstance(request, _Undo) else self._saved(step)
            self._last[request.tab] = request.revision, outcome
            return outcome

    def _saved(self, step: Step) -> Outcome:
        event = step.event
        renamed = (
            (event.old_name, event.name)
            if isinstance(event, ClassEdit) and event.old_name
            else None
        )
        return Outcome(f"Saved: {self._step_text(step)}.", None, renamed)

    def _undone(self, step: Step) -> Outcome:
        message = f"Undone: {self._step_text(step)}."
        event = step.event
        if isinstance(event, ClassEdit):
            was_renamed = event.how == "edit" and event.old_name
            return Outcome(
                message, None, (event.name, str(event.old_name)) if was_renamed else None
            )
        if event.file:
            return Outcome(message, None)
        labels = self._session.progress.labels_of(step.rows[0])
        if labels is not None:
            message += f" Its earlier label {_labels_text(labels)} holds."
        return Outcome(message, step.rows[0])

    def _step_text(self, step: Step) -> str:
        if isinstance(step.event, ClassEdit):
            return _class_edit_text(step.event)
        if step.event.file:
            return f"all that was taken in from {step.event.file}"
        mark = step.event.marks[0]
        labels = _labels_text(frozenset(mark.labels))
        wordings = {"skip": "a skip", "unlabel": "no label", "decline": f"not {labels}"}
        name = self._session.collection.documents[step.rows[0]].name
        return f"{wordings.get(mark.action, labels)} for document {shortened(name, _NAME)}"


def _labels_text(labels: LabelSet) -> str:
    return ", ".join(f"“{shortened(x, _NAME)}”" for x in sorted(labels or ["none applies"]))


def _class_edit_text(edit: ClassEdit) -> str:
    if edit.how == "delete":
        return f"deleting the class “{edit.name}”"
    if edit.how == "merge":
        return f"merging “{edit.old_name}” into “{edit.name}”"
    if edit.old_name is None:
        return f"adding the class “{edit.name}”"
    if edit.old_name == edit.name:
        return f"describing “{edit.name}”"
    return f"renaming “{edit.old_name}” to “{edit.name}”"
