"""The page's server. It answers this computer alone, and only whoever has the printed address."""

import logging
import secrets
import signal
import sys
import webbrowser
from pathlib import PurePath
from typing import Any

from flask import Flask, Response, abort, request, send_from_directory
from pydantic import ValidationError
from waitress.server import create_server

from chisim_cli.annotate.page import display
from chisim_cli.annotate.page.changes import REQUESTS, Changes, Remarking
from chisim_cli.annotate.session import Session, StaleError
from chisim_cli.errors import ChisimError
from chisim_cli.pages.html_file import ASSETS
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


def build_app(session: Session, token: str) -> Flask:
    """Every address starts with the token, so the page's own are relative."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST
    app.url_map.redirect_defaults = False
    _guard(app, token)
    changes = Changes(session)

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
        return state(request.args.get("row", type=int))

    @app.get(f"/{token}/status")
    def status() -> dict[str, Any]:
        return display.status(session)

    @app.get(f"/{token}/search")
    def search() -> dict[str, Any]:
        return display.search(session, request.args.get("words", ""))

    @app.get(f"/{token}/skipped")
    def skipped() -> dict[str, Any]:
        return {"found": display.skipped(session)}

    @app.post(f"/{token}/<any({', '.join(REQUESTS)}):kind>")
    def change(kind: str) -> dict[str, Any]:
        """Then shows the document that was taken back, or else the one asked for, or the next."""
        message, row, renamed = changes.make(REQUESTS[kind].model_validate_json(request.data))
        shown = request.args.get("row", type=int) if row is None else row
        return state(shown, message) | {"renamed": renamed}

    @app.post(f"/{token}/remark")
    def remark() -> dict[str, Any]:
        asked = Remarking.model_validate_json(request.data)
        session.remark(asked.row, asked.remark)
        return {}

    @app.post(f"/{token}/model")
    def write_model() -> dict[str, Any]:
        return {"written": list(map(str, session.write_model()))}

    app.register_error_handler(403, lambda error: ({"error": error.description}, 403))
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
