import random
from pathlib import Path

import numpy as np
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
