"""The changes that the page asks for. Each is made once, however often it is sent."""

import threading
from abc import abstractmethod
from functools import partial
from typing import NamedTuple

from pydantic import BaseModel, Field

from chisim_cli.annotate import class_edits
from chisim_cli.annotate.journal.events import Remark
from chisim_cli.annotate.journal.progress import Step
from chisim_cli.annotate.page.wording import step_text
from chisim_cli.annotate.session import Session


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
        labels = self.labels if self.labels or self.fits_none else None
        return session.answer(self.revision, self.row, labels, self.remark)


class _Naming(Request):
    name: str = Field(max_length=200)
    description: str = Field("", max_length=2000)
    old_name: str | None = None

    def make(self, session: Session) -> Step | None:
        fields = self.name, self.description, self.old_name
        edit = partial(class_edits.naming, *fields, collection=session.collection)
        return session.edit_classes(self.revision, edit)


class _Merging(Request):
    name: str
    into: str

    def make(self, session: Session) -> Step | None:
        return session.edit_classes(
            self.revision, partial(class_edits.merging, self.name, self.into)
        )


class _Deleting(Request):
    name: str

    def make(self, session: Session) -> Step | None:
        return session.edit_classes(self.revision, partial(class_edits.deleting, self.name))


class _Undo(Request):
    def make(self, session: Session) -> Step:
        return session.undo(self.revision)


REQUESTS: dict[str, type[Request]] = {
    "answer": _Answer,
    "class": _Naming,
    "merge": _Merging,
    "delete": _Deleting,
    "undo": _Undo,
}


class Outcome(NamedTuple):
    message: str
    row: int | None  # of an answer that was taken back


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
            text = step_text(self._session, step)
            outcome = Outcome(f"Saved: {text}.", None)
            if isinstance(request, _Undo):
                outcome = Outcome(f"Undone: {text}.", step.rows[0] if step.rows else None)
            self._last[request.tab] = request.revision, outcome
            return outcome
