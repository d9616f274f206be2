"""The committed results, the configs and the docs agree. `chisim check` ties them to the code."""

import shutil
from pathlib import Path

import pytest

from chisim_cli.config.shipped import shipped_configs
from chisim_cli.experiment.recorded import experiment_of
from chisim_cli.report.overview import embed_tables, recorded_tables
from chisim_cli.results.store import read_record
from tests.helpers import ROOT, load_experiment, require_corpus

RESULTS = ROOT / "results"


@pytest.mark.parametrize("name", [name for name in shipped_configs() if name != "demo"])
def test_a_shipped_config_is_recorded_as_it_stands(name):
    shipped, recorded = load_experiment(name), experiment_of(read_record(RESULTS / name))
    assert (shipped.title, shipped.metric) == (recorded.title, recorded.metric)
    assert shipped.points == recorded.points


@pytest.mark.slow
def test_every_table_is_what_the_scores_give(chisim):
    shutil.copytree(
        RESULTS, "results", ignore=shutil.ignore_patterns("*.md", "*.tex", "*.csv", "*.png")
    )
    chisim("report")
    written = [path for path in Path("results").rglob("*") if path.is_file()]
    assert Path("results/README.md") in written
    for path in written:
        assert path.suffix == ".png" or path.read_text() == (ROOT / path).read_text(), path
        assert (ROOT / path).exists()


def test_the_readmes_table_is_the_recorded_one():
    readme = (ROOT / "README.md").read_text()
    assert "<!-- table: chisim-table-1 -->" in readme
    assert embed_tables(readme, RESULTS) == readme
    assert embed_tables(readme.replace("65.64", "66.64"), RESULTS) == readme


def test_the_readmes_count_of_reproduced_cells():
    tables, results = recorded_tables(RESULTS)
    rows = list(tables["chisim-table-1"].entries(results).values())[:5]
    reproduced = sum(entry.verdict == "reproduced" for row in rows for entry in row)
    assert f"{reproduced} of the 25" in (ROOT / "README.md").read_text()


def test_tables_writes_the_recorded_bytes(chisim):
    require_corpus("reuters21578")
    assert "0.569" in chisim("tables", "overlap-table-1").stdout
    assert (
        Path("results/overlap-table-1.md").read_text()
        == (RESULTS / "overlap-table-1.md").read_text()
    )
