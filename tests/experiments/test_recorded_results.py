"""The committed results, the configs and the docs agree. `chisim check` ties them to the code."""

import re
import shutil
from functools import cache
from pathlib import Path

import pytest

from chisim_cli.experiments.config.shipped import question_and_answer, shipped_configs
from chisim_cli.experiments.results.record import read_record
from chisim_cli.experiments.runner.recorded import experiment_of
from chisim_cli.experiments.tables.experiment_tables import render, tables_of
from chisim_cli.experiments.tables.overview import Overview
from chisim_cli.files.writers.latex import to_latex
from tests.helpers import ROOT, load_experiment
from tests.manual import PAGES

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
    recorded = [path for path in RESULTS.rglob("*") if not re.search("@|/demo", str(path))]
    assert set(written) >= {path.relative_to(ROOT) for path in recorded if path.is_file()}
    for path in written:
        assert path.suffix == ".png" or path.read_text() == (ROOT / path).read_text(), path
        assert (ROOT / path).exists()


@pytest.mark.parametrize("page", ["README.md", "docs/findings.md", "docs/benchmarks.md"])
def test_a_pages_tables_are_the_recorded_ones(page):
    text = (ROOT / page).read_text()
    emptied = re.sub(r"(?s)(<!-- (?:table|output): \S+ -->\n).*?(?=<!-- end)", r"\1", text)
    assert emptied != text == Overview(RESULTS).embed_tables(emptied)


def test_relpol_fits_on_one_screen_with_a_line_for_each_method():
    record = read_record(RESULTS / "relpol")
    _, table, notes = render([record], "text").split("\n\n")
    lines = render([record], "text").splitlines()
    assert len(lines) <= 21 and max(map(len, lines)) <= 80  # leaving room for a note and prompts
    header, *rows = [line for line in table.splitlines() if not line.startswith("--")]
    assert header.split() == ["method", "name", "accuracy", "published", "difference", "verdict"]
    assert [row.split()[0] for row in rows] == list(record.points[0].scores)
    assert len(notes.splitlines()) <= 4 and "picked for nearness" in notes


def test_a_papers_tables_have_one_shape_and_its_experiments_marks():
    overview = Overview(RESULTS)
    table_of = cache(lambda name: tables_of(overview.results[name][0], details=True)["table"])
    for paper in overview.tables.values():
        ours, *others = paper.tables(overview.results)
        for other in others:
            assert other.header == ours.header
            assert [row[0] for row in other.rows] == [row[0] for row in ours.rows]
        assert all(to_latex(table).count(r"\toprule") == 1 for table in (ours, *others))
        if paper.is_timing:
            continue
        for entry in (entry for row in paper.entries(overview.results) for entry in row):
            own = table_of(entry.experiment)
            [row] = [row for row in own.rows + own.added_rows if row[0].text == entry.method]
            assert row[own.header.index(entry.metric)] == entry.cell


STUDIES = [name for name in shipped_configs() if name.startswith("studies/")]


def test_each_study_has_a_question_an_answer_and_a_place_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    for study in STUDIES:
        question, answer = question_and_answer(study)
        assert question.endswith("?") and answer.endswith(".") and ". " not in answer, study
        assert "**Answer.** " in (RESULTS / study / "README.md").read_text()
        name = study.removeprefix("studies/")
        assert re.search(rf"(studies/|results/README.md#){name}[/, )]", manual), study


def test_the_results_first_page_is_short_and_has_the_long_notes_alone():
    first = RESULTS / "README.md"
    assert len(first.read_text().split()) < 1300
    assert [page for page in RESULTS.rglob("*.md") if "Welch" in page.read_text()] == [first]


@pytest.mark.parametrize(
    "results", sorted(ROOT.glob("tests/released/v*/results")), ids=lambda path: path.parent.name
)
def test_the_records_of_each_release_are_reported(chisim, monkeypatch, results):
    monkeypatch.setattr("chisim_cli.files.writers.figures.figure_bytes", lambda *_: b"")
    shutil.copytree(results, "results")
    chisim("report")
    for folder in (file.parent for file in Path("results").glob("*/scores.json")):
        assert f"({folder.name}/README.md)" in Path("results/README.md").read_text()
        page = (folder / "README.md").read_text()
        assert all(id in page for id in read_record(folder).points[0].scores)
