"""Labels that `predict` wrote are never mistaken for labels that people gave."""

import random

import pytest

import chisim_cli
from tests.helpers import as_csv, records, write
from tests.jobs.test_estimate import made_up

_rng = random.Random(0)
NOISE = [(made_up(_rng, 9), _rng.choice("xy")) for _ in range(300)]  # which no model can learn


@pytest.fixture(autouse=True)
def model(chisim):
    chisim("train", write("train.csv", as_csv(NOISE[:200])), "--out", "m", "--folds", 0)
    write("new.csv", as_csv([(text,) for text, _ in NOISE[200:]], ["text"]))


@pytest.mark.parametrize("name", ["p.csv", "p.tsv.gz", "p.json", "p.jsonl", "p.xlsx", "p.parquet"])
def test_no_command_takes_them_for_labels(chisim, name):
    chisim("predict", "m", "new.csv", "--out", name)
    gate = chisim("evaluate", "m", name, "--min-accuracy", 0.9, status=1)
    assert "a model's answers" in gate.stderr
    calls = ["train", name, "--out", "n"], ["audit", name], ["agree", name, "m"], ["run", name]
    for call in (*calls, ["count", "m", name, "--random-sample"], ["classify", name, "new.csv"]):
        assert "--label-column label" in chisim(*call, status=2).stderr


def test_named_they_count_as_corrected_by_hand(chisim):
    chisim("predict", "m", "new.csv", "--out", "p.csv")
    chisim("evaluate", "m", "p.csv", "--min-accuracy", 1, "--label-column", "label")


@pytest.mark.parametrize("column", ["label", "Category"])
def test_the_users_own_labels_are_found_however_often_it_was_predicted(chisim, column):
    own = write("0.csv", as_csv(NOISE[200:], ["text", column]))
    expected = chisim("evaluate", "m", own).stdout
    assert float(records(expected)[0]["f1"]) < 0.7
    for times in (1, 2):
        chisim("predict", "m", f"{times - 1}.csv", "--out", f"{times}.csv")
        assert chisim("evaluate", "m", f"{times}.csv").stdout == expected
    frame = chisim_cli.predict("m", own)
    assert chisim_cli.evaluate("m", frame).f1[0] == float(records(expected)[0]["f1"])


def test_labelling_them_keeps_peoples_labels_apart(chisim):
    chisim("predict", "m", "new.csv", "--out", "p.csv")
    rows = records(chisim("label", "p.csv", "--next", 10).stdout)
    assert len(rows) == 10 and not {"because", "input_label"} & rows[0].keys()
    rows = [row | {"label": "ab"[number % 2]} for number, row in enumerate(rows)]
    write("list.csv", as_csv([row.values() for row in rows], rows[0]))
    chisim("label", "p.csv", "--answers", "list.csv", "--out", "labelled.csv")
    notes = chisim("train", "labelled.csv", "--out", "n", "--folds", 0).stderr
    assert "2 label(s): a, b; 90 without a label" in notes
    taking = "label", "new.csv", "--answers", "p.csv", "--out", "other.csv"
    assert "a model's answers" in chisim(*taking, status=2).stderr
