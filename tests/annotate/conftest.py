import pytest

from tests.annotate.sitting import TRUTH, Sitting
from tests.helpers import as_csv, write


@pytest.fixture(autouse=True)
def saves_are_whole_at_once(monkeypatch):
    monkeypatch.setattr("chisim_cli.annotate.labelled_file.SECONDS_TO_SETTLE", 0)


@pytest.fixture
def docs():
    """The example's texts, with another column and no labels."""
    rows = [(f"shelf {number % 7}", text) for number, text in enumerate(TRUTH)]
    return write("docs.csv", as_csv(rows, header=("place", "text")))


@pytest.fixture
def start(docs):
    """Run the command, and require an exit status if it ends. An earlier one is stopped first.

    It chooses, so that the page has both kinds of documents, unless --only-random is given.
    """
    sittings = []

    def run(*options, docs=docs, out="labelled.csv", status=None):
        if sittings:
            sittings[-1].stop()
        sittings.append(Sitting(docs, "--out", out, "--choose", *options))
        assert sittings[-1].exit_code == status, sittings[-1].stderr
        return sittings[-1]

    yield run
    for sitting in sittings:
        sitting.stop()
