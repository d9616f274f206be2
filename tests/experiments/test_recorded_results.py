"""The committed results, the configs and the docs agree. `chisim check` ties them to the code."""

import re
import shutil
from pathlib import Path

import pytest

from chisim_cli.experiments.config.shipped import shipped_configs
from chisim_cli.experiments.results.record import read_record
from chisim_cli.experiments.runner.recorded import experiment_of
from chisim_cli.experiments.tables.overview import Overview
from tests.helpers import ROOT, load_experiment, require_corpus

RESULTS = ROOT / "results"


@pytest.mark.parametrize("name", [name for name in shipped_configs() if name != "demo"])
def test_a_shipped_config_is_recorded_as_it_stands(name):
    shipped, recorded = load_experiment(name), experiment_of(read_record(RESULTS / name))
    assert (shipped.title, shipped.metric) == (recorded.title, recorded.metric)
    assert shipped.points == recorded.points


@pytest.mark.slow
def test_every_table_is_what_the_scores_give(chisim, monkeypatch):
    # Each figure is still built. Its pixels, which are not compared, would take half a minute.
    monkeypatch.setattr("chisim_cli.files.writers.figures.figure_bytes", lambda *_: b"")
    shutil.copytree(
        RESULTS, "results", ignore=shutil.ignore_patterns("*.md", "*.tex", "*.csv", "*.png")
    )
    chisim("report")
    written = [path for path in Path("results").rglob("*") if path.is_file()]
    assert Path("results/README.md") in written
    for path in written:
        assert path.suffix == ".png" or path.read_text() == (ROOT / path).read_text(), path
        assert (ROOT / path).exists()


@pytest.mark.parametrize("page", ["README.md", "docs/findings.md", "docs/benchmarks.md"])
def test_a_pages_tables_are_the_recorded_ones(page):
    text = (ROOT / page).read_text()
    emptied = re.sub(r"(?m)^\| .*\n(?=(?:(?!<!-- table)[\s\S])*<!-- end)", "", text)
    assert emptied != text == Overview(RESULTS).embed_tables(emptied)


def test_tables_writes_the_recorded_bytes(chisim):
    require_corpus("reuters21578")
    assert "0.569" in chisim("tables", "overlap-table-1").stdout
    assert (
        Path("results/overlap-table-1.md").read_text()
        == (RESULTS / "overlap-table-1.md").read_text()
    )
