"""The sections that take a size still run."""

import pytest

from tests.benchmarks import messy
from tests.helpers import require_corpus


@pytest.mark.slow
def test_boilerplate(monkeypatch):
    require_corpus("emotions")
    monkeypatch.setattr(messy, "CLASSES_FILES", {"emotions": "emotions"})
    rows = list(messy.boilerplate(size=80, encoder="none"))
    assert [row[-1] for row in rows] == ["yes"] * 10
