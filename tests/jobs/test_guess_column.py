"""`train`, `classify` and `evaluate` with a column of guesses."""

import re

import pandas as pd
import pytest

import chisim_cli
from tests.helpers import as_csv, records, subjects, write

FLAGS = ("--guess-column", "llm", "--guess-confidence", "sure")


def guessed(n_labels=30):
    """Every fifth guess is wrong, and says that it is unsure."""
    texts, labels = subjects()
    wrong = {"sky": "bread", "bread": "bike", "bike": "sky"}
    rows = [
        (text, label, f"**{wrong[label]}**", "55%")
        if row % 5 == 0
        else (text, label, label, "high")
        for row, (text, [label]) in enumerate(zip(texts, labels, strict=True))
    ]
    frame = pd.DataFrame(rows, columns=["text", "label", "llm", "sure"])
    frame.loc[frame.index % 40 >= n_labels // 3, "label"] = ""
    frame.loc[[38, 39, 79], "llm"] = "Sorry, I cannot say."
    return frame


def saved(frame, name="data.csv"):
    frame.to_csv(name, index=False)
    return name


def test_one_command_gives_a_model_that_needs_no_guesses(chisim):
    result = chisim("train", saved(guessed()), *FLAGS, "--out", "m.chisim")
    assert re.search(r"guesses in llm +80\.0", result.stdout)
    assert "on 30 documents" in result.stdout
    assert "3 name none, and count as missing, such as 'Sorry" in result.stderr
    assert "learned from the guesses for 87 unlabelled texts" in result.stderr
    texts, labels = subjects(5, seed=1)
    assert list(chisim_cli.predict("m.chisim", texts).label) == [label for [label] in labels]
    paragraph = " ".join(chisim("evaluate", "m.chisim").stdout.split())
    assert "For 87 of the unlabelled texts it learned from guesses" in paragraph


def test_without_labels_it_knows_only_its_agreement_on_held_out_texts(chisim):
    frame = guessed().drop(columns="label")
    result = chisim("train", saved(frame), *FLAGS, "--out", "m.chisim")
    assert "the guesses make the classes 'bike', 'bread', 'sky'." in result.stderr
    assert "What to expect" not in result.stdout
    # Guesses that have nothing to do with the texts can only be learned by heart.
    frame["llm"] = ["red", "green", "blue"] * 40
    report = " ".join(chisim("train", saved(frame), *FLAGS, "--out", "m.chisim").stdout.split())
    agreement = re.search(r"only its agreement with the guesses, which is (.+?)%.* on 24 ", report)
    assert float(agreement[1]) < 60


def test_named_classes_win_over_those_of_the_guesses(chisim):
    data, classes = saved(guessed(0)), write("classes.txt", "Sky\nBread\n")
    answers = records(chisim("classify", data, data, *FLAGS, "--classes", classes).stdout)
    assert {row["label"] for row in answers} == {"Sky", "Bread"}


@pytest.mark.parametrize("how", [["--unlabelled"], []])
def test_the_guesses_may_be_in_another_file_than_the_labels(chisim, how):
    frame = guessed()
    labels = saved(frame[frame.label != ""][["text", "label"]], "labels.csv")
    guesses = saved(frame.drop(columns="label"))
    result = chisim("train", labels, *how, guesses, *FLAGS, "--out", "m.chisim")
    assert re.search(r"guesses in llm +80\.0", result.stdout)
    assert "the guesses for 87 unlabelled texts" in result.stderr


def test_guesses_with_several_labels_make_a_task_with_several():
    texts, labels = subjects(20, mixed=20)
    frame = pd.DataFrame({"text": texts, "llm": [";".join(own) for own in labels]})
    new, _ = subjects(0, mixed=3, seed=1)
    answers = chisim_cli.classify(frame, new, guess_column="llm", label_separator=";")
    assert set(answers.label) == {"bread;sky"}


@pytest.mark.parametrize(
    "command", [("train", "--out", "m"), ("evaluate",), ("label", "--next", 5)]
)
def test_numbers_beside_guesses_in_words_are_named_as_the_cause(chisim, command):
    frame = guessed().replace({"label": {"sky": "1", "bread": "0", "bike": "0"}})
    error = chisim(*command, saved(frame), *FLAGS, status=2).stderr
    assert "no guess is one of the classes" in error and "the classes are '0', '1'" in error


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--guess-column", "gpt"], "no column named 'gpt'"),
        (["--guess-confidence", "sure"], "give --guess-column too"),
        (["--guess-column", "llm", "--guess-confidence", "p"], "Name one with --guess-confidence"),
        (["--guess-column", "llm", "--method", "svm"], "learns nothing from guesses"),
    ],
)
def test_a_wrong_call_is_explained(chisim, arguments, message):
    data = saved(guessed())
    assert message in chisim("classify", data, data, *arguments, status=2).stderr


def test_evaluate_scores_the_column_alone_or_beside_a_model(chisim):
    data = saved(guessed(120))
    alone = chisim_cli.evaluate(data, guess_column="llm")
    assert list(alone.iloc[0][["model", "documents", "recall"]]) == ["guesses in llm", 120, 0.775]
    assert "missing for 3 of these" in chisim("evaluate", data, *FLAGS).stderr
    chisim("evaluate", data, *FLAGS, "--min-accuracy", 80, "--html", "scores.html", status=1)

    texts, labels = subjects(10, seed=1)
    other = write("other.csv", as_csv(zip(texts, (label for [label] in labels), strict=True)))
    chisim("train", other, "--out", "m.chisim")
    result = chisim(
        "evaluate", "m.chisim", data, *FLAGS, "--min-accuracy", 80, "--changes", "c.csv"
    )
    assert re.search(r"m.chisim +guesses in llm +27 +0 .*, significant", result.stderr)
    assert len(pd.read_csv("c.csv")) == 27


def test_evaluate_needs_labels_to_score_guesses(chisim):
    assert "no document has one" in chisim("evaluate", saved(guessed(0)), *FLAGS, status=2).stderr
