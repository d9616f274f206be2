"""What the commands say of rare classes, and of the class that takes the rest."""

import random
from pathlib import Path

import numpy as np
import pytest

from chisim_cli.base.arrays import one_hot
from chisim_cli.files.documents.document import Document
from chisim_cli.jobs.audit import corrected_labels, wrong_label_probabilities
from chisim_cli.jobs.evaluation import Answered, Evaluation
from chisim_cli.pages.score_tables import evaluation_tables
from tests.helpers import EXAMPLE, as_csv, subjects, write


def test_the_report_leads_with_rare_classes_only_where_one_dominates(chisim):
    texts, labels = subjects(60)
    rows = [(text, label) for text, [label] in zip(texts, labels, strict=True)]
    data = write("rare.csv", as_csv(rows[:66]))
    trained = chisim("train", data, "--out", "m.chisim", "--html", "scores.html").stdout
    assert trained.startswith("The rare classes") and "\nbread  chisim-text  6 " in trained
    page = Path("scores.html").read_text()
    assert page.index("The rare classes") < page.index('"What to expect"')
    assert "\nThe rare classes" in chisim("evaluate", "m.chisim", data).stderr
    no_majority = write("even.csv", as_csv(rows[:126]))
    assert "rare" not in chisim("train", no_majority, "--out", "m.chisim").stdout


def test_accepting_unread_counts_the_rare_documents_that_it_lets_through():
    """Of ten rare documents, four are found, three are missed in doubt, and three are missed."""
    truth = one_hot((np.arange(400) >= 390) * 1, 2)
    given = one_hot((np.arange(400) >= 396) * 1, 2)
    confidence = np.full(400, 0.99)
    confidence[390:393] = 0.5
    given[300:380], confidence[300:380] = [False, True], 0.5
    evaluation = Evaluation(
        source="",
        scored_on="",
        documents=[Document(str(row), frozenset()) for row in range(400)],
        classes=["routine", "danger"],
        truth=truth,
        multilabel=False,
        models={"m": Answered(given, confidence)},
    )
    rare, *_, acceptable = evaluation_tables(evaluation, details=False)
    assert [cell.text for cell in rare.rows[0]][:5] == ["danger", "m", "10", "4.8", "40.0"]
    assert [row[-1].text for row in acceptable.rows] == ["3 of 10", "3 of 10", ""]


def test_audit_does_not_call_a_class_wrong_that_the_model_cannot_recognise():
    of_rare = np.random.default_rng(0).uniform(0.03, 0.09, 100)
    probabilities = np.column_stack([1 - of_rare, of_rare])
    labels = one_hot(np.isin(np.arange(100), np.argsort(of_rare)[5:65:10]) * 1, 2)
    chosen = one_hot(np.zeros(100, int), 2)
    assert wrong_label_probabilities(probabilities, chosen, labels, False).max() < 0.2
    assert (corrected_labels(probabilities, chosen, labels, False) == labels).all()


@pytest.mark.parametrize("command", [("train", "--out", "m"), ("classify", EXAMPLE), ("audit",)])
def test_two_classes_cannot_both_take_the_rest_without_labels(chisim, command):
    names = "astronomy\nbaking\ncycling\ngardening: *\nother\n"
    name, *more = command
    result = chisim(name, EXAMPLE, *more, "--classes", write("classes.txt", names))
    assert "the class 'other' takes the rest" in result.stderr
    classes = write("classes.txt", names + "misc: *\n")
    error = chisim(name, EXAMPLE, *more, "--classes", classes, status=2).stderr
    assert "'other', 'misc' each take what fits no other class" in error


def test_the_example_of_a_mistake_is_shown_without_its_repeated_passages(chisim):
    notice = "Caution: this message came from outside the company, so do not open its attachments."
    texts, _ = subjects(15)
    rows = [(f"{notice}\n{text}", random.Random(text).choice("ab")) for text in texts]
    report = chisim("train", write("a.csv", as_csv(rows)), "--out", "m.chisim").stdout
    assert "Commonest confusions" in report and "Caution" not in report
