import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from chisim_cli.experiments.tables.plots import is_scale
from chisim_cli.files.writers.cells import Cell, Table, figure
from chisim_cli.files.writers.escaping import spreadsheet_text
from chisim_cli.files.writers.latex import to_latex
from chisim_cli.files.writers.table import plain_table, to_markdown, to_text
from tests.helpers import ROOT, as_csv, compile_latex, config, example_rows, records, write

AWKWARD = [
    "=1+1",
    "a|b",
    "R&D_50%",
    "[bold]",
    "*x*",
    "_y_",
    "<b>",
    "\\input{z}",
    "$#^~`",
    "007",
    "é--",
]
TABLE = Table(AWKWARD[2], AWKWARD[:2], [[Cell(text), Cell("1")] for text in AWKWARD], notes=AWKWARD)


def test_users_text_stays_text_in_markdown():
    tokens = MarkdownIt("commonmark").enable("table").parse(to_markdown(TABLE))
    cells = [tokens[i + 1] for i, token in enumerate(tokens) if token.type == "td_open"][::2]
    assert [[(x.type, x.content) for x in cell.children] for cell in cells] == [
        [("text", t)] for t in AWKWARD
    ]


def test_users_text_stays_text_in_latex():
    assert r"R\&D\_50\%" in to_latex(TABLE)
    assert "1 page" in compile_latex(to_latex(TABLE))


def test_users_text_stays_text_in_the_terminal():
    assert all(text in to_text(TABLE) for text in AWKWARD)
    assert "\x1b" not in to_text(Table("t", ["h"], [[Cell("\x1b[31mred")]]))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =1"])
def test_formulas_are_disarmed_and_numbers_are_not(text):
    assert spreadsheet_text(text) == f"'{text}"
    assert spreadsheet_text("-1") == "-1"


def test_awkward_labels_reach_every_table(chisim):
    names = dict(zip(["astronomy", "baking", "cycling", "gardening"], AWKWARD, strict=False))
    rows = [(t, names[y]) for i, (t, y) in enumerate(example_rows()) if y == "baking" or i < 40]
    documents = write("=x.csv", as_csv(rows))
    output = chisim("run", documents, "--method", "svm", "--runs", 2, "--details").stdout
    assert all(name in output for name in names.values())
    [folder] = Path("results").iterdir()
    chisim("report")
    assert r"| a\|b |" in (folder / "classes.md").read_text()
    assert records((folder / "table.csv").read_text())[0]["experiment"] == "'=x"
    assert "Output written" in compile_latex(*(x.read_text() for x in folder.glob("*.tex")))


def test_added_methods_stand_apart_and_the_marks_are_explained(chisim):
    output = chisim(
        "run", config("{nb: naive_bayes, knn: cosine_knn}"), "--format", "markdown"
    ).stdout
    assert (
        output.index("| knn")
        < output.index("Not in the papers")
        < output.index("| nb | Naive Bayes | **")
    )
    assert "Mean ± std over 3 random splits" in output
    assert "Nadeau and Bengio" in output


def test_a_curve_joins_quantities_only():
    assert is_scale("methods.*.C", ["0", "0.25", "1e-05", "1e+16"])
    assert not is_scale("dataset.seed", ["0", "1"])
    assert not is_scale("dataset.corpus", ["20ng-bydate", "20ng-19997"])


FIGURES = [figure("7.25 ± 10.50", best=True), figure("100.00 ± 0.25", "†"), figure("-93.9")]


def test_figures_are_aligned_on_the_point():
    table = Table("t", ["名前", "score"], [[Cell("x"), cell] for cell in FIGURES])
    assert to_text(table).splitlines()[4:] == [
        "x       7.25 ± 10.50*",
        "x     100.00 ±  0.25†",
        "x     -93.9",
    ]
    assert r"100.00$\pm$\phantom{0}0.25\rlap" in to_latex(table)


@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_each_recorded_latex_file_is_one_labelled_table_that_fits(columns):
    tables = [path.read_text() for path in sorted((ROOT / "results").rglob("*.tex"))]
    labels = {label for table in tables for label in re.findall(r"\\label\{tab:.+\}", table)}
    assert len(labels) == len(tables) > 20
    assert all(table.count(r"\caption{") == 1 for table in tables)
    assert "Output written" in compile_latex(*tables, columns=columns)


@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_a_wide_or_long_table_fits_and_loses_no_cell(columns):
    rows = [
        [Cell(f"row {i}"), *(figure(f"{i}.{j:02} ± 1.00") for j in range(20))] for i in range(99)
    ]
    scores = to_latex(Table("t", ["", *(f"method-{j}" for j in range(20))], rows))
    assert all(scores.count(f" {i}.{j:02}$") == 1 for i in range(99) for j in range(20))
    texts = plain_table(
        "t", ["id", "text", "why"], [[i, "rye bread " * 30, "rye"] for i in range(50)]
    )
    assert "Output written" in compile_latex(scores, to_latex(texts), columns=columns)
