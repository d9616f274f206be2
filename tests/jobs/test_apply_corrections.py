"""`audit --apply` changes one row for each reviewed row, and an unreviewed list does no harm."""

import numpy as np
import pytest

import chisim_cli
from tests.helpers import as_csv, example_rows, records, require_corpus, write

GREETING = "Dear team, I am writing to you today about the following matter, which is this: "
LISTED = ("document", "label", "suggested", "confidence", "text", "desk")


def applied(chisim, rows, reviewed, status=0):
    """`rows` have an id, a text, a label and a desk."""
    data = write("data.csv", as_csv(rows, ("id", "text", "label", "desk")))
    reviewed = write("reviewed.csv", as_csv(reviewed, LISTED, delimiter=";"), "utf-8-sig")
    result = chisim("audit", data, "--apply", reviewed, status=status)
    return result.stderr if status else [row["label"] for row in records(result.stdout)]


@pytest.mark.parametrize(
    ("id", "saved_id"),
    [("t1", "t1"), ("007", "7"), ("1234567890123456789", "1,23457E+18"), ("-1a", "'-1a")],
)
@pytest.mark.parametrize("opening", [GREETING, GREETING * 10, "=" + GREETING])
def test_repeated_ids_and_texts_that_open_alike(chisim, id, saved_id, opening):
    rows = [(id, opening + end, "a", "") for end in ("rye", "rye bread", "rye :(", "moon")]
    saved_text = ("'" * opening.startswith("=") + opening + "rye ").replace(", ", ",\r\n")
    assert applied(chisim, rows, [(saved_id, "a", "b", 1, saved_text, "")]) == list("baaa")


def test_equal_texts_are_told_apart_by_their_other_cells(chisim):
    rows = [(1, "rye", "a", "north"), (1, "rye", "a", "south"), (1, "rye", "b", "south")]
    assert applied(chisim, rows, [(1, "a", "c", 1, "rye", "south")]) == list("acb")


def test_a_text_that_a_spreadsheet_has_cut_is_found(chisim):
    rows = [(1, "rye " * 10_000, "a", ""), (2, "rye " * 10_000, "a", "")]
    assert applied(chisim, rows, [(2, "a", "b", 1, rows[1][1][:32_767], "")]) == list("ab")


def test_a_row_that_cannot_be_told_is_refused_unless_all_its_like_are_corrected(chisim):
    rows = [(1, "rye", "a", "")] * 2 + [(2, "moon", "b", "")]
    one = (1, "a", "b", 1, "rye", "")
    assert "an id of its own" in applied(chisim, rows, [one], status=2)
    assert "an id of its own" in applied(chisim, rows, [one, (1, "a", "c", 1, "rye", "")], status=2)
    assert applied(chisim, rows, [one, one]) == list("bbb")


def after_an_unread_audit(chisim, texts, labels):
    data = write("data.csv", as_csv(zip(texts, labels, strict=True)))
    chisim("audit", data, "--out", "list.csv")
    return [row["label"] for row in records(chisim("audit", data, "--apply", "list.csv").stdout)]


@pytest.mark.parametrize("flipped", [0, 5, 77])
def test_a_weak_models_list_breaks_no_label(chisim, flipped):
    texts, truth = zip(*example_rows(), strict=True)
    labels = list(truth)
    labels[flipped] = max(set(truth) - {truth[flipped]})
    after = after_an_unread_audit(chisim, texts, labels)
    assert sum(np.not_equal(after, truth)) <= 1


def test_a_good_models_list_mends_most_slips(chisim):
    require_corpus("reuters21578")
    rows = chisim_cli.load("r8").sample(1000, random_state=1, ignore_index=True)
    classes, codes = np.unique(rows.label, return_inverse=True)
    codes[:50] = (codes[:50] + np.random.default_rng(0).integers(1, 8, 50)) % 8
    after = after_an_unread_audit(chisim, rows.text, classes[codes])
    assert sum(after != rows.label) < 25
