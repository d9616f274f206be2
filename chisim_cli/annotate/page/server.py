"""The page's server. It answers this computer alone, and only whoever has the printed address."""

import logging
import secrets
import signal
import sys
import threading
import webbrowser
from abc import abstractmethod
from pathlib import PurePath
from typing import Any, NamedTuple

from flask import Flask, Response, abort, request, send_from_directory
from pydantic import BaseModel, Field, ValidationError
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from chisim_cli.annotate.collection import LabelSet
from chisim_cli.annotate.journal import ClassEdit, Remark
from chisim_cli.annotate.page import display
from chisim_cli.annotate.progress import Step
from chisim_cli.annotate.session import Session, StaleError
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.strings import shortened
from chisim_cli.base.terminal import note
from chisim_cli.pages.html_file import ASSETS

_LOOPBACK = "127.0.0.1"
_LARGEST_REQUEST = 2**20  # bytes
# Not left to the system: some Windows machines call a script plain text, and it would not run.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

_NAME = 30  # characters
_FAULT = "chisim met an error of its own, which its terminal shows. Your earlier answers are safe."


def build_app(session: Session, token: str) -> Flask:
    """Return the web app. All its addresses begin with the secret token."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST
    app.url_map.redirect_defaults = False
    _guard(app, token)
    changes = Changes(session)

    def row_to_show() -> int | None:
        """Return the row that the page asks for, unless it was drawn and has lost its turn."""
        row = request.args.get("row", type=int)
        if row is None or not session.has_text(row):
            return row
        has_lost_turn = request.args.get("was_check") == "true" and not session.is_check(row)
        return None if has_lost_turn else row

    def state(row: int | None, message: str = "") -> dict[str, Any]:
        question = display.question(session, session.next_row() if row is None else row)
        return {"status": display.status(session), "question": question, "message": message}

    @app.get(f"/{token}/", defaults={"folder": "assets", "name": "label.html"})
    @app.get(f"/{token}/<name>", defaults={"folder": "assets"})
    @app.get(f"/{token}/parts/<name>", defaults={"folder": str(ASSETS / "parts")})
    def page(folder: str, name: str) -> Response:
        return send_from_directory(folder, name, mimetype=_TYPES.get(PurePath(name).suffix))

    @app.get(f"/{token}/state")
    def show() -> dict[str, Any]:
        session.look_for_edits()
        return state(row_to_show())

    @app.get(f"/{token}/status")
    def status() -> dict[str, Any]:
        return display.status(session)

    @app.get(f"/{token}/search")
    def search() -> dict[str, Any]:
        return display.search(session, request.args.get("words", ""))

    @app.get(f"/{token}/entries")
    def entries() -> dict[str, Any]:
        return {"found": display.entries(session, request.args.getlist("row", type=int))}

    @app.get(f"/{token}/skipped")
    def skipped() -> dict[str, Any]:
        return {"found": display.skipped(session)}

    @app.post(f"/{token}/<any({', '.join(REQUESTS)}):kind>")
    def change(kind: str) -> dict[str, Any]:
        """Make a change, and show the document that it reopened or that is to come."""
        message, row, renamed = changes.make(REQUESTS[kind].model_validate_json(request.data))
        return state(row_to_show() if row is None else row, message) | {"renamed": renamed}

    @app.post(f"/{token}/remark")
    def remark() -> dict[str, Any]:
        asked = Remarking.model_validate_json(request.data)
        session.remark(asked.row, asked.remark)
        return {}

    @app.post(f"/{token}/model")
    def write_model() -> dict[str, Any]:
        return {"written": list(map(str, session.write_model()))}

    # Every error is sent as JSON, since the page takes anything else for a lost reply.
    app.register_error_handler(HTTPException, lambda x: ({"error": x.description}, x.code))
    app.register_error_handler(500, lambda _: ({"error": _FAULT}, 500))
    app.register_error_handler(OSError, lambda error: ({"error": _file_problem(error)}, 503))
    app.register_error_handler(StaleError, lambda error: ({"error": str(error)}, 409))
    app.register_error_handler(ChisimError, lambda error: ({"error": str(error)}, 422))
    app.register_error_handler(ValidationError, lambda _: ({"error": "Not understood."}, 400))
    return app


def serve(session: Session, port: int, opens_browser: bool) -> None:
    """Serve the page until the process is interrupted. Port 0 picks a free one."""
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no fault
    try:
        server: Any = create_server(
            build_app(session, token),
            host=_LOOPBACK,
            port=port,
            max_request_body_size=_LARGEST_REQUEST,
        )
    except OSError as error:
        raise ChisimError(f"--port {port}: {error.strerror}") from error
    address = f"http://{_LOOPBACK}:{server.effective_port}/{token}/"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which ends `run` as Ctrl+C does
    print(address, flush=True)
    note("Label at that address. Ctrl+C stops, and the same command goes on from there.")
    if opens_browser:
        webbrowser.open(address)
    server.run()


class Request(BaseModel):
    revision: int  # of the state that the page was showing
    tab: str = ""  # that sends it

    @abstractmethod
    def make(self, session: Session) -> Step | None: ...


class Remarking(BaseModel):
    row: int
    remark: Remark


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
        """Make a change once. A tab that sends it again, as its reply was lost, gets that reply."""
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


def _guard(app: Flask, token: str) -> None:
    @app.before_request
    def refuse_strangers() -> None:
        # Another site's name can be made to point here, and its pages can post here.
        host = request.headers.get("Host", "")
        is_own_host = host.rsplit(":", 1)[0] in (_LOOPBACK, "localhost")
        origin = request.headers.get("Origin", f"http://{host}")
        given_token = request.path.split("/")[1]
        has_token = secrets.compare_digest(given_token.encode(), token.encode())
        if not (is_own_host and origin == f"http://{host}" and has_token):
            abort(403, "Use the address that `chisim label` printed.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _file_problem(error: OSError) -> str:
    return (
        f"Cannot use {error.filename or 'a file'}: {error.strerror}. If another program has it"
        " open, close it there, and try again. Your earlier answers are safe."
    )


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
