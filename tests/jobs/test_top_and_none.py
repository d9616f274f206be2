"""`--top`, `--allow-none`, and rows to which no label applies."""

import math
import re

import numpy as np
import pytest

from chisim_cli import TextClassifier, run
from chisim_cli.analysis.scores import ranking_scores
from tests.helpers import EXAMPLE, ROOT, as_csv, records, subjects, write

NEW = ROOT / "data" / "example-new.csv"
RELEASED = ROOT / "tests" / "released" / "v2" / "models"


def test_top_ranks_the_labels_with_their_probabilities(chisim):
    chisim("train", EXAMPLE, "--out", "model", "--folds", 0)
    rows = records(chisim("predict", "model", NEW, "--top", 9).stdout)
    assert list(rows[0])[6:9] == ["because", "top", "top_confidence"]
    model = TextClassifier.load("model")
    for row, expected in zip(rows, model.predict_proba([x["text"] for x in rows]), strict=True):
        ranked = sorted(zip(expected, model.classes_, strict=True), reverse=True)
        assert row["top"].split(";") == [name for _, name in ranked]
        found = list(map(float, row["top_confidence"].split(";")))
        assert found == pytest.approx([value for value, _ in ranked], abs=1e-4)
        assert row["top"].startswith(row["label"])
    two = records(chisim("classify", EXAMPLE, NEW, "--top", 2).stdout)
    assert [x["top"].split(";") for x in two] == [x["top"].split(";")[:2] for x in rows]


@pytest.mark.parametrize("option", [["--top", 2], ["--allow-none"]])
def test_they_need_a_classifiers_model(chisim, option):
    message = chisim("predict", RELEASED / "clusterer.chisim", NEW, *option, status=2).stderr
    assert f"{option[0]} is for labels" in message
    message = chisim("classify", EXAMPLE, NEW, "--method", "svm", *option, status=2).stderr
    assert "use chisim-text" in message


def test_ranking_scores_by_hand():
    truth = np.array([[1, 0, 1, 0, 0, 0], [0, 1, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0]], bool)
    ranking = np.array([[0, 1, 3, 2, 4], [0, 1, 2, 3, 4], [0, 1, 2, 3, 4]])
    gains = (1 + 1 / math.log2(5)) / (1 + 1 / math.log2(3)), 1 / math.log2(3)
    assert list(ranking_scores(truth, ranking).values()) == pytest.approx(
        [1 / 2, 1 / 3, 3 / 10, sum(gains) / 2]
    )


def flagged_file(n_empty, cell):
    texts, labels = subjects(mixed=10)
    other, _ = subjects(n_empty, words={"sea": "wave tide harbour sail anchor reef shore gull"})
    names = ["sky", "bread", "bike"]
    rows = [
        [text, *(int(x in own) for x in names)] for text, own in zip(texts, labels, strict=True)
    ]
    write("flags.csv", as_csv(rows + [[text, *[cell] * 3] for text in other], ["text", *names]))
    write("new.txt", "the tide and the anchor of the harbour\nflour and yeast in the oven\n")
    return ["flags.csv", *(part for name in names for part in ("--label-column", name))]


def test_a_model_that_has_seen_rows_of_zeros_may_give_no_label(chisim):
    result = chisim("train", *flagged_file(30, 0), "--out", "model")
    assert "30 to which no label applies" in result.stderr
    assert re.search(r"precision_at_1 .*ndcg_at_5\n.*\nchisim-text +100\.0", result.stdout)
    rows = records(chisim("predict", "model", "new.txt").stdout)
    assert (rows[0]["label"], rows[0]["flag"]) == ("", "no label fits")
    assert rows[1]["label"] == "bread"
    scores = records(chisim("evaluate", "model", *flagged_file(30, 0)).stdout)
    assert (scores[0]["documents"], scores[0]["f1"]) == ("160", "1.0")


def test_a_row_of_empty_cells_is_unlabelled(chisim):
    result = chisim("train", *flagged_file(30, ""), "--out", "model", "--folds", 0)
    assert "30 without a label" in result.stderr
    assert all(row["label"] for row in records(chisim("predict", "model", "new.txt").stdout))


def test_the_runner_keeps_such_rows_and_scores_rankings():
    flagged_file(30, 0)
    dataset = {"path": "flags.csv", "label_column": ["sky", "bread", "bike"]}
    methods = {"ours": "chisim_text", "forest": "sklearn.ensemble.RandomForestClassifier"}
    results = run({"dataset": dataset, "methods": methods, "protocol": {"runs": 1}}, jobs=1)
    assert (results.predictions.true == "").any()
    assert (results.scores.query("metric == 'precision_at_1'").value > 0.9).tolist() == [True] * 2


@pytest.mark.parametrize("mixed", [0, 10])
def test_allow_none_leaves_an_unseen_class_empty(chisim, mixed):
    texts, labels = subjects(mixed=mixed)
    write("train.csv", as_csv(zip(texts, labels, strict=True)))
    unseen, _ = subjects(20, words={"sea": "wave tide harbour sail anchor reef shore gull"})
    write("new.txt", "\n".join(unseen + subjects(20, seed=1)[0]))
    rows = records(chisim("classify", "train.csv", "new.txt", "--allow-none").stdout)
    assert {(x["label"], x["flag"], x["because"]) for x in rows[:20]} == {("", "no label fits", "")}
    assert sum(bool(row["label"]) for row in rows[20:]) >= 48
    assert all(row["label"] for row in records(chisim("classify", "train.csv", "new.txt").stdout))


def test_a_released_model_can_answer_with_none(chisim):
    write("new.txt", "zzzz qqqq\nThe telescope showed the moon and the stars in the night sky.\n")
    output = chisim("predict", RELEASED / "classifier.chisim", "new.txt", "--allow-none").stdout
    assert [row["label"] for row in records(output)] == ["", "astronomy"]
