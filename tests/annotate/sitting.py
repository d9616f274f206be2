"""`chisim label` in a thread of this process, driven as its page drives it."""

import re
import threading
import time
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from unittest import mock

from chisim_cli.cli.main import main
from tests.helpers import example_rows, records

TRUTH = dict(example_rows())


def written(path="labelled.csv", column="label"):
    """The labels in the labelled file, by their texts."""
    return {row["text"]: row[column] for row in records(Path(path).read_text()) if row[column]}


class Sitting:
    """It takes the place of the web server, so no socket is opened."""

    effective_port = 0

    def __init__(self, *arguments):
        self.app = None
        self.exit_code = None
        self._stderr = StringIO()
        self._is_ready = threading.Event()
        self._is_stopped = threading.Event()
        command = ["label", *map(str, arguments), "--no-browser"]
        self._thread = threading.Thread(target=self._command, args=[command], daemon=True)
        server = mock.patch("chisim_cli.annotate.page.server.create_server", self._create_server)
        with server, mock.patch("signal.signal"), redirect_stderr(self._stderr):
            self._thread.start()
            self._is_ready.wait()

    def _command(self, command):
        try:
            self.exit_code = main(command, standalone_mode=False) or 0
        finally:
            self._is_ready.set()

    def _create_server(self, app, **_):
        self.app = app
        self.token = re.search(r"/([^/\s]+)/state", str(app.url_map))[1]
        return self

    def run(self):
        self._is_ready.set()
        self._is_stopped.wait()

    def stop(self):
        with redirect_stderr(self._stderr):
            self._is_stopped.set()
            self._thread.join()

    @property
    def stderr(self):
        return self._stderr.getvalue()

    def get(self, path, **query):
        return self.app.test_client().get(f"/{self.token}/{path}", query_string=query).json

    def post(self, path, status=200, **body):
        body = {"revision": self.get("status")["revision"], **body}
        response = self.app.test_client().post(f"/{self.token}/{path}", json=body)
        assert response.status_code == status, response.json
        return response.json

    def question(self, row=None):
        return self.get("state", row=row)["question"]

    def find(self, words):
        return [hit["row"] for hit in self.get("search", words=words)["found"]]

    def answer(self, row, *labels):
        return self.post("answer", row=row, labels=labels)

    def answer_truly(self, count):
        """Returns the questions that were asked."""
        asked = []
        for _ in range(count):
            asked.append(self.question())
            self.answer(asked[-1]["row"], TRUTH[asked[-1]["text"]])
        return asked

    def rename(self, old_name, name, status=200):
        return self.post("class", status, name=name, old_name=old_name)

    def classes(self):
        return [own["name"] for own in self.get("status")["classes"]]

    def settle(self):
        while self.get("status")["isBusy"]:
            time.sleep(0.01)
