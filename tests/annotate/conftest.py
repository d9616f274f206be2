from pathlib import Path

import pytest

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.outputs import Outputs
from chisim_cli.annotate.session import Session
from chisim_cli.config.options import Options
from tests.helpers import as_csv, example_rows, write

TRUTH = dict(example_rows())


@pytest.fixture
def docs():
    """The example's texts, with another column and no labels."""
    rows = [(f"shelf {number % 7}", text) for number, text in enumerate(TRUTH)]
    return write("docs.csv", as_csv(rows, header=("place", "text")))


@pytest.fixture
def start(docs):
    """Open a session, as the command does. Any earlier one is closed first."""
    sessions = []

    def open_session(**options):
        if sessions:
            sessions.pop().close()
        outputs = Outputs(Path("labelled.csv"))
        outputs.require_safe(docs)
        sessions.append(Session(Collection(docs, Options(**options)), outputs))
        return sessions[0]

    yield open_session
    for session in sessions:
        session.close()
