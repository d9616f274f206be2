"""Guesses and their confidence, as LLMs write them."""

import math

import numpy as np
import pytest

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.guesses import (
    GuessMatcher,
    classes_of_guesses,
    confidence_in,
    confidences_of,
    guess_in,
)
from tests.helpers import write

REFUSALS = ["I'm sorry, but I can't help with that.", "N/A", "Unknown", "I cannot classify", "-"]
REFUSALS += ["抱歉，我无法回答。", "Error: rate limit", "The text does not say what it is about"]


def matched(cell, classes=("impolite", "polite"), multilabel=False, separator=None):
    return sorted(GuessMatcher(classes, multilabel, separator)(guess_in(cell)))


@pytest.mark.parametrize(
    "form",
    [
        *(
            "{}",
            " {}\n",
            "{}.",
            "**{}**",
            '"{}"',
            "“{}”",
            "'{}'.",
            "`{}`",
            "[{}]",
            "- {}",
            '["{}"]',
        ),
        *("Label: {}", "**Label:** {}", "Final answer: *{}*", "The label is {}."),
        *('{{"label": "{}"}}', '```json\n{{"label": "{}"}}\n```'),
        *('{{"label": "{}", "reason": "x"}}', "<label>{}</label>", "{}, because it says please"),
        *("{}. It says please.", "**{}**\n\nIt says please.", "{} (85%)", "{} - it says please"),
    ],
)
def test_a_decorated_guess_names_its_class_and_makes_no_other(form):
    cells = []
    for name in ("polite", "impolite"):
        for spelled in (name, name, name.upper(), name.title()):
            cells.append(form.format(spelled))
            assert matched(cells[-1]) == [name]
    documents = [Document("", frozenset(), guess=guess_in(cell)) for cell in cells]
    assert classes_of_guesses(documents, None) == ["impolite", "polite"]


@pytest.mark.parametrize(
    "cell",
    [
        *("impolite", "not polite", "Not polite.", "non-polite", "Label: not polite", "politeness"),
        *("polite or rude", "Polite: no", "Polite? No.", "polite, rude", "polite\nrude", "polite?"),
        *(["polite", "rude"], "", None, "#N/A", "[]", *REFUSALS),
    ],
)
def test_anything_else_is_missing(cell):
    assert matched(cell, ("polite", "rude")) == []


def test_classes_that_differ_only_in_signs_stay_apart():
    classes = ("-1", "1", "C", "C++", "C#", "card_not_working", "polite", "not polite")
    cells = [-1, "1.0", "**-1**", "c++.", "C#", "C.", "Card not working", "Not-polite"]
    expected = ["-1", "1", "-1", "C++", "C#", "C", "card_not_working", "not polite"]
    assert [matched(cell, classes) for cell in cells] == [[name] for name in expected]


@pytest.mark.parametrize(
    "cell", ["art;war", "Labels: Art, War.", "- art\n- war", "['war', 'Art']", "art, war and moss"]
)
def test_a_guess_has_several_labels_where_the_task_has(cell):
    assert matched(cell, ("art", "war", "law"), multilabel=True) == ["art", "war"]


def test_a_class_with_a_comma_stays_whole():
    assert matched("art/war, law", ("art", "law", "war, law"), True, "/") == ["art", "war, law"]


def test_a_refusal_or_a_stray_answer_makes_no_class():
    cells = ["yes", "No.", "unable_to_verify_identity", *REFUSALS] * 20 + ["maybe"] * 2
    documents = [Document("", frozenset(), guess=guess_in(cell)) for cell in cells]
    assert classes_of_guesses(documents, None) == ["No", "unable_to_verify_identity", "yes"]


def test_confidence_is_read_in_any_spelling():
    for cell in (
        0.85,
        "0.85",
        "0,85",
        "０．８５",
        ".85",
        "85%",
        "85 %",
        "8.5/10",
        "Confidence: **0.85**",
    ):
        assert confidence_in(cell) == pytest.approx(0.85)
    levels = list(map(confidence_in, ["Very low", "low", "**Medium**", "HIGH.", "very high"]))
    assert (np.diff(levels) > 0).all()
    assert all(math.isnan(confidence_in(cell)) for cell in ("", None, "#DIV/0!", "not high"))


@pytest.mark.parametrize("values", [[0.6, 70, 0.85, 95], [0.5, 3, 7, 20], [-2.0, -0.1, 0.4, 1.5]])
def test_confidence_keeps_its_order_where_scales_are_mixed(values):
    documents = [Document("", frozenset(), guess_confidence=value) for value in values]
    assert (np.diff(confidences_of(documents)) > 0).all()


@pytest.mark.parametrize(
    ("header", "guess"),
    [("body,class,label,text", "label"), ("body,input_label,label,text", "3")],
)
def test_the_columns_of_guesses_are_not_taken_for_texts_or_labels(header, guess):
    path = write("a.csv", f"{header}\nPlease sit down,polite,rude,0.6\n")
    [document] = DocumentFile(path, Columns(guess_column=(guess,), guess_confidence=("Text",)))
    assert (document.text, document.labels) == ("Please sit down", {"polite"})
    assert (document.guess, document.guess_confidence) == ({"rude"}, 0.6)


def test_one_column_cannot_hold_both_labels_and_guesses():
    path = write("a.csv", "text,label\nPlease sit down,polite\n")
    with pytest.raises(ChisimError, match="label is named for two things"):
        DocumentFile(path, Columns(guess_column=("label",), label_column=("label",)))


@pytest.mark.parametrize(
    "cell",
    [
        "polite (10%), impolite (90%)",
        "Polite (no)",
        "Polite. Or impolite.",
        "Polite - no, impolite",
    ],
)
def test_a_guess_that_is_taken_back_is_missing(cell):
    assert matched(cell) == []
