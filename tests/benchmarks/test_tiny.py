"""Every section still runs, at a tiny size. No speed is tested."""

import re

import pytest

from chisim_cli.experiments.corpora.registry import CORPORA
from tests.benchmarks import messy, sizes
from tests.benchmarks.__main__ import SECTIONS
from tests.helpers import require_corpus, require_encoder


@pytest.mark.xdist_group("benchmarks")  # the sections share their corpora and some models
@pytest.mark.parametrize("name", SECTIONS)
def test_a_section_yields_whole_rows(name, monkeypatch):
    require_encoder()
    for corpus in CORPORA:
        require_corpus(corpus)
    monkeypatch.setattr(sizes, "IS_TINY", True)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # so that `run` starts no workers
    rows = list(SECTIONS[name]())
    assert rows
    for what, detail, result, target, met in rows:
        assert what and re.search(r"\d", detail + result)
        assert met in (("yes", "**no**") if target else ("",))
        assert not re.search(r"[|\n]|\b(nan|inf)\b", " ".join([what, detail, result, target]))


def test_boilerplate_meets_its_targets_on_a_few_tweets(monkeypatch):
    require_corpus("emotions")
    monkeypatch.setattr(messy, "CLASSES_FILES", {"emotions": "emotions"})
    rows = list(messy.boilerplate(size=80, encoder="none"))
    assert [row[-1] for row in rows] == ["yes"] * 10
