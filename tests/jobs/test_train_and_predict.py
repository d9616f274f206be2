import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from chisim_cli import TextClassifier, TextClusterer
from tests.helpers import COMMAND, EXAMPLE, as_csv, example_rows, records, subjects, write

TEXTS, LABELS = (list(column) for column in zip(*example_rows(), strict=True))
LONG = "=oven, " + 'flour "and" butter\n' * 40
NEW = as_csv(
    [("t1", LONG, "007", "old"), ("t2", "", "", ""), ("t3", "moon", "x", "")],
    ("id", "text", "desk", "label"),
)


@pytest.fixture
def model(chisim):
    chisim("train", EXAMPLE, "--out", "m.chisim", "--folds", 0)
    return Path("m.chisim")


def test_predict_classify_and_python_agree(auto, chisim, model):
    output = chisim("predict", model, write("new.csv", NEW)).stdout
    assert output == chisim("classify", EXAMPLE, "new.csv").stdout
    rows, texts = records(output), [LONG, "moon"]
    assert list(rows[0]) == [
        *["document", "label", "score", "flag", "text", "confidence", "because"],
        "id",
        "desk",
        "input_label",
    ]
    assert [(row["document"], row["flag"]) for row in rows] == [
        ("t1", ""),
        ("t2", "no text"),
        ("t3", ""),
    ]
    del rows[1]  # an empty text has no label to compare
    for ours in (TextClassifier().fit(TEXTS, LABELS), TextClassifier.load(model)):
        assert [row["label"] for row in rows] == ours.predict(texts).tolist()
        assert [float(row["confidence"]) for row in rows] == ours.predict_proba(texts).max(
            axis=1
        ).round(4).tolist()
        assert rows[1]["because"] == ours.explain(texts)[1][0][0] == "moon"


def test_the_text_stays_whole_and_stays_text(chisim, model):
    write("new.csv", NEW)
    for name in ("o.csv", "o.json", "o.xlsx"):
        chisim("predict", model, "new.csv", "--out", name)
    assert records(Path("o.csv").read_text())[0]["text"] == f"'{LONG}"
    assert (
        json.loads(Path("o.json").read_text())[0].items() >= {"text": LONG, "desk": "007"}.items()
    )
    sheet = openpyxl.load_workbook("o.xlsx").active
    assert (sheet["E2"].value, sheet["E2"].data_type, sheet["I2"].value) == (LONG, "s", "007")


def test_batches_change_nothing(chisim, model, monkeypatch):
    whole = chisim("predict", model, EXAMPLE).stdout
    monkeypatch.setattr("chisim_cli.base.strings._BATCH_CHARACTERS", 900)
    assert chisim("predict", model, EXAMPLE).stdout == whole


@pytest.mark.slow
def test_a_new_process_reads_standard_input_and_imports_little():
    fitted = TextClassifier().fit(TEXTS[:60], LABELS[:60], unlabelled=TEXTS[60:])
    fitted.save("elsewhere/m.chisim")
    assert (
        TextClassifier.load("elsewhere/m.chisim").predict_proba(TEXTS)
        == fitted.predict_proba(TEXTS)
    ).all()
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "predict", "m.chisim", "-"]
    done = subprocess.run(
        command, input="\n".join(TEXTS), cwd="elsewhere", text=True, capture_output=True
    )
    assert [float(row["score"]) for row in records(done.stdout)] == fitted.decision_function(
        TEXTS
    ).max(axis=1).round(4).tolist()
    assert not re.search(r"\| +(sklearn|pandas|matplotlib)$", done.stderr, re.MULTILINE)


def test_flags(chisim):
    texts, labels = subjects()
    train = write("t.csv", as_csv(zip(texts, (own[0] for own in labels), strict=True)))
    new = [texts[0], "the court heard of tax and pension appeals", "comet orbit yeast oven", "qqq"]
    output = chisim("classify", train, write("n.txt", "\n".join(new)), "--min-confidence", 0.9)
    flags = [row["flag"] for row in records(output.stdout)]
    assert flags[:2] == ["", "unlike the training documents"] and flags[2]
    assert flags[3] == "no word in common with the training set"
    strict = chisim("classify", train, "n.txt", "--min-confidence", 1).stdout
    assert records(strict)[0]["flag"] == "low confidence"


def test_train_says_what_to_expect_and_shuffled_labels_promise_nothing(auto, chisim):
    def expected(labels):
        output = chisim(
            "train", write("t.csv", as_csv(zip(texts, labels, strict=True))), "--out", "m"
        ).stdout
        return [
            float(re.search(rf"^{row} +([\d.]+)", output, re.M)[1])
            for row in ("chisim-text", "tfidf-svm", "majority class", "95%")
        ]

    texts, labels = subjects()
    assert expected([own[0] for own in labels]) == [100, 100, 33.3, 100]
    ours, _, _, accepted = expected(np.random.default_rng(0).permutation([x[0] for x in labels]))
    assert ours < 50 and accepted < 10


def test_classify_keeps_rows_with_several_labels(chisim):
    texts, labels = subjects(mixed=30)
    train = write("t.csv", as_csv(zip(texts, map(";".join, labels), strict=True)))
    new = write("n.txt", "\n".join(subjects(1, mixed=1, seed=1)[0]))
    output = chisim("classify", train, new, "--label-separator", ";").stdout
    assert [row["label"] for row in records(output)] == ["sky", "bread", "bike", "bread;sky"]


def test_a_method_without_a_model_says_so_before_reading(chisim):
    message = chisim("train", write("t.csv", ""), "--out", "m", "--method", "svm", status=2).stderr
    assert "works only with chisim-text" in message


def test_a_saved_clustering_places_documents_as_cluster_did(auto, chisim):
    texts, _ = subjects(mixed=6)
    docs = write("d.csv", as_csv(((text, "x") for text in [*texts, ""]), ("text", "names")))
    output = chisim("cluster", docs, "-k", 3, "--save", "t.chisim").stdout
    assert output.startswith("document,groups,text,strengths,names,subgroups,input_names\n")
    assert chisim("predict", "t.chisim", docs).stdout == output
    loaded = TextClusterer.load("t.chisim")
    assert (loaded.transform(texts) == TextClusterer(3).fit([*texts, ""]).strengths_[:-1]).all()
    assert records(output)[0]["names"] in loaded.names_
