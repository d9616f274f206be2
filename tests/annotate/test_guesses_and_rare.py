"""What `label` asks and shows where there are guesses, or one class dominates."""

import json
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import chisim_cli
from chisim_cli.analysis.choosing import Adviser
from chisim_cli.annotate.ledger import resumed
from chisim_cli.annotate.page.display import question
from chisim_cli.annotate.session import Session
from chisim_cli.jobs.reading import Reading
from chisim_cli.jobs.settings import Learning
from tests.helpers import records, subjects
from tests.jobs.test_guess_column import FLAGS, guessed, saved


def test_a_list_asks_about_wrong_guesses_and_hides_those_of_its_random_rows(chisim):
    rows = records(chisim("label", saved(guessed(0)), *FLAGS, "--choose", "--next", 15).stdout)
    chosen = [row for row in rows if row["drawn"] == "chosen"]
    assert sum(row["sure"] == "55%" for row in chosen) >= 8  # of 12, where chance would give 2 or 3
    assert all(row["suggested"] for row in chosen)
    hidden = ("llm", "sure", "suggested", "confidence")
    assert [[row[x] for x in hidden] for row in rows if row not in chosen] == [[""] * 4] * 3


def test_guesses_are_judged_by_the_random_labels_and_not_by_the_chosen_ones(monkeypatch):
    """The chosen rows are where the guesses fail, so by those every guess would seem wrong."""
    frame = guessed(0)
    names = [name for [name] in subjects()[1]]
    other = {"bike": "sky", "sky": "bread", "bread": "bike"}
    is_random, is_chosen = frame.index % 10 == 0, frame.index % 10 > 6
    frame["llm"] = [other[x] if wrong else x for x, wrong in zip(names, is_chosen, strict=True)]
    frame["label"] = pd.Series(names).where(is_random | is_chosen, "")
    frame["drawn"] = np.select([is_random, is_chosen], ["random", "chosen"], "")
    seen = []

    def choose(self, count, candidates, *, guessed, **_):
        seen.append(guessed.probabilities[guessed.classes].mean())
        return candidates[:count]

    monkeypatch.setattr(Adviser, "choose", choose)
    chisim_cli.label(frame, next=3, choose=True, guess_column="llm")
    assert seen[0] > 0.8


def test_guesses_in_a_column_named_label_stay_apart_from_the_answers(chisim):
    data = saved(guessed(0).drop(columns="label").rename(columns={"llm": "label"}))
    chisim("label", data, "--guess-column", "label", "--next", 10, "--out", "list.csv")
    pd.read_csv("list.csv").assign(label=["sky", "bike"] * 5).to_csv("list.csv", index=False)
    taken = chisim(
        "label", data, "--guess-column", "label", "--answers", "list.csv", "--out", "o.csv"
    )
    assert "chisim train o.csv --out MODEL --guess-column label" in taken.stderr
    assert pd.read_csv("o.csv").input_label.count() == 10
    again = chisim("label", "o.csv", "--next", 10, "--out", "list.csv")
    assert "labels from input_label; guesses from label" in again.stderr


def test_the_page_shows_no_guess_on_a_random_document():
    reading = Reading(guess_column="llm", guess_confidence="sure")
    collection = resumed(Path(saved(guessed(0))), Path("out.csv"), reading, Learning())
    _, labels = subjects()
    with closing(Session(collection, Path("out.csv"), choose=True)) as session:
        assert list(session.progress.classes) == ["bike", "bread", "sky"]
        shown = []
        for _ in range(5):
            shown.append(question(session, row := session.next_row()))
            session.answer(session.ledger.revision, row, labels[row])
        model, _ = session.write_model()
    first, *_, check = shown
    assert [name for name, _ in first["columns"]] == ["llm", "sure"] and first["likeliest"]
    assert check["isCheck"] and not (check["columns"] or check["likeliest"] or check["words"])
    assert "llm" not in json.dumps(check)
    assert chisim_cli.TextClassifier.load(model).model_.provenance.n_guessed > 100


@pytest.mark.parametrize("choose", [False, True])
def test_a_document_that_is_looked_up_before_its_draw_shows_no_guess_or_suggestion(choose):
    reading = Reading(guess_column="llm")
    collection = resumed(Path(saved(guessed(0))), Path("out.csv"), reading, Learning())
    _, labels = subjects()
    with closing(Session(collection, Path("out.csv"), choose)) as session:
        order = session.ledger.frame.order(session.progress.sample, collection.seed)
        for row in order[1], *order[-5:]:
            session.answer(session.ledger.revision, row, labels[row])
    with closing(Session(collection, Path("out.csv"), choose)) as session:
        assert session.learner.classifier
        shown = [question(session, row) for row in (order[1], order[2], order[-1])]
    assert not any(own["isCheck"] for own in shown)
    # With --choose, only the first fifth of the order is planned to be drawn.
    assert [bool(own["likeliest"]) for own in shown] == [False, False, choose]
    assert ["llm" in dict(own["columns"]) for own in shown] == [False, False, choose]


def test_it_seeks_a_rare_class_even_where_it_is_sure_of_it():
    texts, labels = subjects(200)
    names = ["bike" if label == "bike" else "other" for [label] in labels]
    frame = pd.DataFrame({"text": texts, "label": names})[:425]
    frame.loc[(frame.index % 10 > 0) & ~frame.index.isin(range(400, 405)), "label"] = ""
    listed = chisim_cli.label(frame, next=30, choose=True).query("drawn == 'chosen'")
    assert (listed.document.astype(int) > 400).sum() >= 8  # of 24, where chance would give 1
