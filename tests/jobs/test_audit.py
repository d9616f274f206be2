import re
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

import chisim_cli
from chisim_cli.base.arrays import one_hot
from chisim_cli.jobs.audit import wrong_label_probabilities
from tests.helpers import EXAMPLE, as_csv, records, require_corpus, subjects, write


@pytest.fixture
def slips():
    """Rows 4 and 51 are wrong, and row 121 repeats row 10 under another label."""
    texts, labels = subjects()
    rows = [
        [text, own[0], f"desk {i}"] for i, (text, own) in enumerate(zip(texts, labels, strict=True))
    ]
    rows[3][1] = rows[50][1] = "bike"
    return write("t.csv", as_csv([*rows, [texts[9], "bread", "x"]], ("text", "label", "desk")))


def test_audit_finds_changed_labels_and_conflicts(auto, chisim, slips):
    result = chisim("audit", slips)
    assert result.stdout.startswith("document,label,suggested,confidence,text,desk\n")
    found = {(row["document"], row["suggested"], row["desk"]) for row in records(result.stdout)}
    assert found == {("4", "sky", "desk 3"), ("51", "bread", "desk 50"), ("121", "sky", "x")}
    assert "equal texts with different labels: 10 (sky), 121 (bread)" in result.stderr
    assert "first 3 row(s) are worth reading" in result.stderr and "inflated" in result.stderr


def test_reviewed_corrections_are_applied_and_train_warns_of_them(chisim, slips):
    rows = {row["document"]: row for row in records(chisim("audit", slips).stdout)}
    rows["4"]["suggested"] = "BREAD"  # the reviewer's own answer
    rows["121"]["suggested"] = ""  # rejected
    reviewed = write(
        "r.csv", as_csv([row.values() for row in rows.values()], rows["4"], delimiter=";")
    )
    chisim("audit", slips, "--apply", reviewed, "--out", "fixed.csv")
    expected = [row | {"label_before_audit": ""} for row in records(slips.read_text())]
    expected[3] |= {"label": "bread", "label_before_audit": "bike"}
    expected[50] |= {"label": "bread", "label_before_audit": "bike"}
    assert records(Path("fixed.csv").read_text()) == expected
    assert (
        "2 label(s) were changed after an audit"
        in chisim("train", "fixed.csv", "--out", "m").stderr
    )
    assert "has no document" in chisim("audit", EXAMPLE, "--apply", reviewed, status=2).stderr


@pytest.mark.parametrize("share", [0, 0.02, 0.2])
def test_the_probability_of_a_wrong_label_is_calibrated(share):
    """A fifth of the model's answers are wrong, and none of that counts as a wrong label."""
    rng = np.random.default_rng(0)
    probabilities = softmax(rng.normal(0, 6, (20_000, 20)), axis=1)
    true = (probabilities.cumsum(axis=1) > rng.random((20_000, 1))).argmax(axis=1)
    is_wrong = rng.random(20_000) < share
    labels = one_hot(np.where(is_wrong, (true + rng.integers(1, 20, 20_000)) % 20, true), 20)
    chosen = one_hot(probabilities.argmax(axis=1), 20)
    found = wrong_label_probabilities(probabilities, chosen, labels, multilabel=False)
    assert found.sum() == pytest.approx(is_wrong.sum(), rel=0.1, abs=15)
    assert is_wrong[found > 0.5].sum() == pytest.approx(found[found > 0.5].sum(), rel=0.1, abs=5)


def test_most_of_the_surest_rows_were_scrambled(capsys):
    require_corpus("reuters21578")
    rows = chisim_cli.load("r8").sample(2000, random_state=0, ignore_index=True)
    classes, codes = np.unique(rows.label, return_inverse=True)
    codes[:100] = (codes[:100] + np.random.default_rng(0).integers(1, 8, 100)) % 8
    surest = chisim_cli.audit(rows.assign(label=classes[codes])).query("confidence > 0.9")
    assert 75 <= int(re.search(r"about (\d+) label", capsys.readouterr().err)[1]) <= 125
    assert len(surest) > 50 and (surest.document.astype(int) <= 100).mean() > 0.8


def test_slips_beside_a_rare_class_are_not_ruled_out():
    rng = np.random.default_rng(0)
    is_rare = np.arange(500) < 15
    of_rare = np.where(is_rare, rng.uniform(0.3, 0.95, 500), rng.uniform(0.003, 0.02, 500))
    labels = np.eye(2, dtype=bool)[(is_rare | (np.arange(500) >= 497)).astype(int)]
    probabilities = np.column_stack([1 - of_rare, of_rare])
    wrong = wrong_label_probabilities(probabilities, probabilities > 0.5, labels, False)
    assert wrong[497:].min() > 0.2 > wrong[:15].max()
