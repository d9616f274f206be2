"""The accuracy that `train` reports is the accuracy that new documents get."""

import random
import re
from pathlib import Path

import pytest

from chisim_cli import TextClassifier
from tests.helpers import EXAMPLE, as_csv, example_rows, means, records, write

TEXTS, LABELS = (list(column) for column in zip(*example_rows(), strict=True))


def expected(output, row="chisim-text"):
    return float(re.search(rf"^{row} +([\d.]+)", output, re.M)[1])


def made_up(rng, n_words):
    return " ".join("".join(rng.choices("bcdfghklmnprst", k=5)) for _ in range(n_words))


@pytest.mark.parametrize("copy", ["{} .", "{} thanks", "Re: {}"])
def test_near_copies_of_randomly_labelled_texts_promise_nothing(chisim, copy):
    rng = random.Random(0)
    rows = [(made_up(rng, 12), rng.choice("ab")) for _ in range(150)]
    rows += [(copy.format(text), label) for text, label in rows]
    output = chisim("train", write("t.csv", as_csv(rows)), "--out", "m").stdout
    assert expected(output) < 62 and expected(output, "95%") < 10
    assert "150 document(s) are copies or near-copies" in output
    new = [made_up(rng, 12) for _ in range(50)]
    assert TextClassifier.load("m").predict_proba(new).max(axis=1).mean() < 0.65


def test_groups_stay_in_one_fold_and_give_the_runners_estimate(chisim):
    """Each author has words of their own, and a label that has nothing to do with them."""
    rng = random.Random(0)
    rows = []
    for author in range(30):
        words, label = made_up(rng, 12).split(), rng.choice("ab")
        rows += [(" ".join(rng.sample(words, 6)), label, author) for _ in range(6)]
    data = write("t.csv", as_csv(rows, ("text", "label", "author")))
    assert expected(chisim("train", data, "--out", "m").stdout) > 95
    by_author = ["--set", "dataset.group_column=author"]
    estimate = expected(chisim("train", data, "--out", "m", *by_author).stdout, "tfidf-svm")
    folds = ["--set", "protocol.split=kfold", "--method", "tfidf-svm", "--format", "csv"]
    of_runner = means(chisim("run", data, *by_author, *folds).stdout)["tfidf-svm"]
    assert estimate == pytest.approx(100 * of_runner, abs=0.06)
    assert expected(chisim("train", data, "--out", "m", *by_author).stdout) < 70


def test_a_named_test_part_is_scored_and_not_learned(chisim):
    rows = [
        (text, label, "test" if i >= 100 else "train")
        for i, (text, label) in enumerate(example_rows())
    ]
    data = write("t.csv", as_csv(rows, ("text", "label", "part")))
    output = chisim("train", data, "--out", "m", "--set", "dataset.split_column=part").stdout
    assert "on 20 documents, of the test part" in output
    alone = TextClassifier().fit(TEXTS[:100], LABELS[:100])
    assert expected(output) == 100 * alone.score(TEXTS[100:], LABELS[100:])
    assert TextClassifier.load("m").model_.memory.n_labelled == 100


@pytest.mark.parametrize(
    ("setting", "n_texts", "classes"),
    [
        ("per_class=10", 40, 4),
        ("fraction=0.5", 60, 4),
        ("classes=[baking, cycling]", 60, 2),
        ("merge={outdoors: [cycling, gardening]}", 120, 3),
    ],
)
def test_a_dataset_key_is_honoured(chisim, setting, n_texts, classes):
    chisim("train", EXAMPLE, "--out", "m", "--folds", 0, "--set", f"dataset.{setting}")
    model = TextClassifier.load("m").model_
    assert (model.memory.n_labelled, len(model.classes)) == (n_texts, classes)


@pytest.mark.parametrize(
    ("call", "setting", "cause"),
    [
        (["train", "--out", "m"], "headers=all", "cannot be used here"),
        (["train", "--out", "m"], "keep_repeats=yes", "cannot be used here"),
        (["train", "--out", "m"], "part=test", "has no test part"),
        (["train", "--out", "m"], "corpus=lingspam", "either `corpus` or `path`"),
        (["audit"], "split_column=label", "cannot be used here"),
        (["cluster"], "per_class=5", "cannot be used here"),
    ],
)
def test_or_else_it_is_refused(chisim, call, setting, cause):
    assert cause in chisim(*call, EXAMPLE, "--set", f"dataset.{setting}", status=2).stderr


@pytest.mark.parametrize(("first", "second"), [(50, 50), (70, 30)])
def test_conflicting_labels_are_named_and_lower_the_confidence(chisim, first, second):
    text = "Carry the loaf home on the bike."
    rows = example_rows() + [(text, "baking")] * first + [(text, "cycling")] * second
    notes = chisim("train", write("t.csv", as_csv(rows)), "--out", "m", "--folds", 0).stderr
    assert re.search(r"different labels: 121.*\(baking\).*\(cycling\): 'Carry the loaf", notes)
    same, alike = records(chisim("predict", "m", write("n.txt", f"{text}\n{text} Now.")).stdout)
    assert float(same["confidence"]) == pytest.approx(first / 100, abs=0.02)
    if first == second:
        assert float(alike["confidence"]) < 0.75


def test_a_failure_in_the_folds_leaves_the_old_model(chisim):
    chisim("train", EXAMPLE, "--out", "m", "--folds", 0)
    old = Path("m").read_bytes()
    data = write("t.csv", as_csv([("flour", "a"), ("moon", "b")]))
    assert "none can be held out" in chisim("train", data, "--out", "m", status=2).stderr
    assert Path("m").read_bytes() == old
