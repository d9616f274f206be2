"""The page's server. It answers this computer alone, and only whoever has the printed address."""

import logging
import secrets
import signal
import sys
import webbrowser
from pathlib import PurePath
from typing import Any

from flask import Flask, Response, abort, request, send_from_directory
from pydantic import BaseModel, Field, ValidationError
from waitress.server import create_server

from chisim_cli.annotate.page import display
from chisim_cli.annotate.session import Session, StaleError
from chisim_cli.errors import ChisimError
from chisim_cli.terminal import note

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


class _Change(BaseModel):
    revision: int  # of the state that the page was showing


class _Answer(_Change):
    row: int
    labels: list[str]


class _ClassEdit(_Change):
    name: str = Field(max_length=200)
    description: str = Field("", max_length=2000)
    old_name: str | None = None


def build_app(session: Session, token: str) -> Flask:
    """Every address starts with the token, so the page's own are relative."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST
    _guard(app, token)

    def state(row: int | None) -> dict[str, Any]:
        shown = session.next_row() if row is None else row
        return {"status": display.status(session), "question": display.question(session, shown)}

    @app.get(f"/{token}/")
    @app.get(f"/{token}/<name>")
    def page(name: str = "label.html") -> Response:
        return send_from_directory("assets", name, mimetype=_TYPES.get(PurePath(name).suffix))

    @app.get(f"/{token}/state")
    def show() -> dict[str, Any]:
        return state(request.args.get("row", type=int))

    @app.get(f"/{token}/status")
    def status() -> dict[str, Any]:
        return display.status(session)

    @app.get(f"/{token}/search")
    def search() -> dict[str, Any]:
        return {"found": display.search(session, request.args.get("words", ""))}

    @app.post(f"/{token}/answer")
    def answer() -> dict[str, Any]:
        given = _Answer.model_validate_json(request.data)
        session.answer(given.revision, given.row, given.labels)
        return state(None)

    @app.post(f"/{token}/class")
    def edit_class() -> dict[str, Any]:
        given = _ClassEdit.model_validate_json(request.data)
        session.edit_class(given.revision, given.name, given.description, given.old_name)
        return state(request.args.get("row", type=int))

    @app.post(f"/{token}/undo")
    def undo() -> dict[str, Any]:
        return state(session.undo(_Change.model_validate_json(request.data).revision))

    @app.post(f"/{token}/model")
    def write_model() -> dict[str, Any]:
        return {"written": list(map(str, session.write_model()))}

    app.register_error_handler(StaleError, lambda error: ({"error": str(error)}, 409))
    app.register_error_handler(ChisimError, lambda error: ({"error": str(error)}, 422))
    app.register_error_handler(ValidationError, lambda _: ({"error": "Not understood."}, 400))
    return app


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


def serve(session: Session, port: int, opens_browser: bool) -> None:
    """Until it is interrupted. With port 0 it takes any free one."""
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
