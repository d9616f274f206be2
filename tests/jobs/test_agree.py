import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import chisim_cli
from chisim_cli.jobs.agree import agreement_of
from tests.helpers import EXAMPLE, as_csv, example_rows, records, write

ROWS = example_rows()
OTHER = [(text, "baking" if n % 10 == 0 else label) for n, (text, label) in enumerate(ROWS)]
N_DIFFERENT = sum(a != b for a, b in zip(ROWS, OTHER, strict=True))


def shuffled(rows):
    return random.Random(0).sample(rows, len(rows))


def test_krippendorffs_own_example():
    """From "Computing Krippendorff's Alpha-Reliability" (2011): four coders, with gaps."""
    coders = ["123321412..", "1233224125.", ".3332342251", "12332441251"]
    codes = np.array([[-1 if x == "." else int(x) for x in coder] for coder in coders]).T
    assert agreement_of(codes).alpha == pytest.approx(0.743, abs=5e-4)


def test_kappa_by_its_definition_and_an_interval_that_covers():
    codes = np.array([[0, 0]] * 20 + [[0, 1]] * 5 + [[1, 0]] * 10 + [[1, 1]] * 15)
    assert agreement_of(codes)[:2] == pytest.approx((0.7, (0.7 - 0.5) / (1 - 0.5)))
    rng = np.random.default_rng(0)

    def coded(n):
        true = rng.choice(3, (n, 1), p=[0.7, 0.2, 0.1])
        return np.where(rng.random((n, 2)) < 0.15, rng.choice(3, (n, 2)), true)

    alpha = agreement_of(coded(20_000)).alpha
    found = [agreement_of(coded(80)) for _ in range(150)]
    assert 0.92 < np.mean([x.low <= alpha <= x.high for x in found]) < 0.995
    assert agreement_of(np.array([[0, 0], [1, 1]] * 5)).low < 0.6


@pytest.mark.parametrize("by", ["text", "id", "id alone", "row numbers"])
def test_rows_are_matched_in_any_order(chisim, by):
    ann = [(n, text, label) for n, (text, label) in enumerate(ROWS)]
    bob = shuffled([(n, text, label.upper()) for n, (text, label) in enumerate(OTHER)])
    header = ("number" if by == "text" else "id", "text", "label")
    if by == "id":
        bob = [(n, "A corrected text" if n < 9 else text, label) for n, text, label in bob]
    if by == "row numbers":
        bob = [(n, text, label) for n, (_, text, label) in enumerate(bob)]
    kept = slice(None, None, 2 if by == "id alone" else 1)
    write("ann.csv", as_csv(ann, header))
    write("bob.csv", as_csv([row[kept] for row in bob], header[kept], delimiter=";"))
    output = chisim("agree", "ann.csv", "bob.csv").stdout
    assert output.startswith("label,documents,agreement,kappa,alpha,low,high\n")
    whole, *by_class = records(output)
    assert (whole["documents"], float(whole["agreement"])) == (
        "120",
        round(1 - N_DIFFERENT / 120, 4),
    )
    assert float(whole["low"]) < float(whole["alpha"]) < float(whole["high"]) < 1
    assert len(by_class) == 4
    assert min(by_class, key=lambda row: float(row["alpha"]))["label"].lower() == "baking"


def test_settled_disagreements_go_back_through_label(chisim):
    write("docs.csv", as_csv([(text,) for text, _ in ROWS], ["text"]))
    for name, rows in ("ann", ROWS), ("bob", OTHER):
        chisim(
            "label", "docs.csv", "--answers", write("l.csv", as_csv(rows)), "--out", f"{name}.csv"
        )
    chisim("agree", "ann.csv", "bob.csv", "--out", "open.csv")
    rows = records(Path("open.csv").read_text())
    assert list(rows[0]) == ["document", "text", "label", "ann", "bob"] and len(rows) == N_DIFFERENT
    write("open.csv", as_csv([(row | {"label": row["ann"]}).values() for row in rows], rows[0]))
    notes = chisim("label", "docs.csv", "--answers", "open.csv", "--out", "bob.csv").stderr
    assert notes.count("replaces the earlier answer 'baking'") == N_DIFFERENT
    assert chisim_cli.agree("ann.csv", "bob.csv").alpha.tolist() == [1] * 5


def test_a_model_is_a_coder_that_has_not_seen_the_texts(auto, chisim):
    whole = chisim_cli.train(EXAMPLE, "m").iloc[0]
    assert chisim_cli.agree(EXAMPLE, "m").agreement[0] == whole.f1 < 1


def test_three_coders_with_gaps_and_several_labels(chisim):
    answers = {"a": ["x;y", "x", "y", ""], "b": ["y;x", "y", "", ""], "c": ["x;y", "x", "y", "x"]}
    for name, labels in answers.items():
        write(f"{name}.csv", as_csv(zip(["one", "two", "three", "four"], labels, strict=True)))
    whole, x, _ = records(chisim("agree", "a.csv", "b.csv", "c.csv").stdout)
    assert (whole["documents"], whole["agreement"], x["documents"]) == ("3", f"{5 / 7:.4f}", "2")


COLUMNS = "--coder-column", "ann", "--coder-column", "llm"
AS_AN_LLM_WRITES = ["{}", "**{}**", "Label: {}.", "{} - because of its words", '{{"label": "{}"}}']


@pytest.mark.parametrize("has_texts", [True, False])
def test_columns_agree_as_files_do_however_an_llm_writes(chisim, has_texts):
    rows = [
        (text, label, AS_AN_LLM_WRITES[n % 5].format(OTHER[n][1].title()))
        for n, (text, label) in enumerate(ROWS)
    ]
    rows += [("Refused", "baking", "I'm sorry, I cannot help with that."), ("Blank", "", "baking")]
    kept = slice(0 if has_texts else 1, None)
    write("both.csv", as_csv([row[kept] for row in rows], ["text", "Ann", "llm"][kept]))
    result = chisim("agree", "both.csv", *COLUMNS, "--out", "open.csv")
    assert result.stdout == chisim("agree", EXAMPLE, write("bob.csv", as_csv(OTHER))).stdout
    assert "1 answer(s) under llm name no class" in result.stderr and "120 of 122" in result.stderr
    differing = records(Path("open.csv").read_text())
    assert len(differing) == N_DIFFERENT and {row["llm"] for row in differing} == {"baking"}


def test_a_class_that_one_coder_uses_once_is_a_disagreement_and_not_a_gap():
    ann = ["none", "good (weak)", "good (strong)", "rare", 1, "x;y"]
    bob = ["None", "good (strong)", "good (weak)", "none", "1.0", "y;x"]
    found = chisim_cli.agree(pd.DataFrame({"a": ann, "b": bob}), coder_column=["a", "b"])
    assert (found.documents[0], found.agreement[0]) == (6, 0.5)


def test_columns_with_several_labels(chisim):
    rows = [
        ("one", "x|y", "**y** | x"),
        ("two", "(none applies)", "(none applies)"),
        ("3", "x", "y"),
    ]
    write("both.csv", as_csv(rows, ["text", "ann", "llm"]))
    whole, *_ = records(chisim("agree", "both.csv", *COLUMNS, "--label-separator", "|").stdout)
    assert (whole["documents"], whole["agreement"]) == ("3", "0.6667")


def test_with_two_classes_a_table_has_one_row_and_a_csv_file_has_all(chisim):
    write("both.csv", as_csv(zip("yyynn", "yynnn", strict=True), ["ann", "llm"]))
    assert len(records(chisim("agree", "both.csv", *COLUMNS).stdout)) == 3
    table = chisim("agree", "both.csv", *COLUMNS, "--format", "text").stdout
    assert "n or y" in table and table.count("0.6154") == 1


def test_a_table_names_its_overall_row_and_whose_interval_it_has(chisim):
    write("both.csv", as_csv(zip("abcab", "abcac", strict=True), ["ann", "llm"]))
    table = chisim("agree", "both.csv", *COLUMNS, "--format", "text").stdout
    assert "(all)" in table and "alpha low" in table


@pytest.mark.parametrize("first_column", ["text", "place"])
@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["ann"], "--coder-column for each coder"),
        (["ann", "ANN"], "one column twice"),
        (["ann", "lmm"], "--coder-column: both.csv has no column 'lmm'"),
        (["lmm", "ann"], "--coder-column: both.csv has no column 'lmm'"),
        (["ann", "llm"], "no class in common"),
        (["ann", "blank"], "is empty"),
    ],
)
def test_bad_columns(chisim, first_column, columns, message):
    rows = [("one", 1, "polite", ""), ("two", 0, "impolite", "")]
    write("both.csv", as_csv(rows, [first_column, "ann", "llm", "blank"]))
    flags = [f"--coder-column={name}" for name in columns]
    assert message in chisim("agree", "both.csv", *flags, status=2).stderr


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([EXAMPLE], "two coders' files"),
        ([EXAMPLE, "other.csv"], "no document has a label in two"),
        ([EXAMPLE, "other.csv", "--out", "other.csv"], "would change the input"),
    ],
)
def test_a_bad_call(chisim, files, message):
    write("other.csv", as_csv([("quite another text", "baking")]))
    assert message in chisim("agree", *files, status=2).stderr
