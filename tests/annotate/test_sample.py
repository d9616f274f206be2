"""The record of the random sample: from the draws, through the labelled file, to the figures."""

import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from chisim_cli.annotate.collection import Collection
from chisim_cli.annotate.journal import Answers, Start
from chisim_cli.annotate.sample import SamplingFrame
from chisim_cli.jobs.reading import Reading
from chisim_cli.jobs.settings import Learning
from tests.annotate.sitting import written
from tests.helpers import as_csv, records, subjects, write

_texts, _labels = subjects(500)
TRUTH = {text: label for text, [label] in zip(_texts, _labels, strict=True)}
OLD = random.Random(0).sample([x for x in TRUTH if TRUTH[x] != "sky"], 480) + _texts[:120]
NEW = _texts[120:420]  # all about the sky, which is a fifth of the old ones


def archive(texts):
    return write("docs.csv", as_csv([(text,) for text in texts], ["text"]))


def draw(chisim, count, *options, source="docs.csv", answer=TRUTH.get):
    Path("list.csv").unlink(missing_ok=True)
    chisim("label", source, "--next", count, "--out", "list.csv", *options)
    rows = records(Path("list.csv").read_text())
    rows = [row | {"label": answer(row["text"]) or ""} for row in rows]
    write("list.csv", as_csv([row.values() for row in rows], rows[0]))
    return [row["text"] for row in rows]


def take_in(chisim):
    return chisim("label", "docs.csv", "--answers", "list.csv", "--out", "labelled.csv").stderr


def sky(chisim, *files):
    """Return the interval of that class's share, and all that `count` says beside it."""
    chisim("train", "labelled.csv", "--out", "m")
    result = chisim("count", "m", *files or ["labelled.csv"])
    [row] = [row for row in records(result.stdout) if row["label"] == "sky"]
    return float(row["low"]), float(row["high"]), " ".join(result.stderr.split())


@pytest.mark.parametrize("added_to", ["the input", "the labelled file", "another file"])
def test_rows_that_had_no_chance_are_a_new_batch(chisim, added_to):
    archive(OLD)
    draw(chisim, 150)
    take_in(chisim)
    assert Counter(written(column="chance").values()) == {"0.25": 600}
    files = ["labelled.csv"]
    if added_to == "the input":
        archive(NEW + OLD)
        take_in(chisim)
    elif added_to == "the labelled file":
        write("labelled.csv", Path("labelled.csv").read_text() + "".join(f"{x},,,,\n" for x in NEW))
    else:
        files.append(archive(NEW))
    low, high, notes = sky(chisim, *files)
    assert low <= 420 / 900 <= high and high - low < 0.2
    assert notes.count("300 documents had no chance of being drawn") == 2


@pytest.mark.parametrize("seed", [0, 5])
def test_the_next_draws_make_up_for_them(chisim, seed):
    archive(OLD)
    draw(chisim, 150)
    take_in(chisim)
    archive(OLD + NEW)
    take_in(chisim)
    assert "say nothing of the 300" in chisim("train", "labelled.csv", "--out", "m").stdout
    assert set(draw(chisim, 30, "--seed", seed, source="labelled.csv")) <= set(NEW)
    take_in(chisim)
    assert Counter(written(column="chance").values()) == {"0.25": 600, "0.1": 300}
    low, high, notes = sky(chisim)
    assert low <= 420 / 900 <= high and high - low < 0.15 and "inverse of its chance" in notes
    draw(chisim, 120, source="labelled.csv")
    take_in(chisim)
    assert Counter(written(column="chance").values()) == {"0.333333": 900}


def test_a_row_whose_cell_drawn_was_damaged_is_still_of_the_draw(chisim):
    archive(OLD)
    draw(chisim, 20)
    write("list.csv", Path("list.csv").read_text().replace(",random,", ",randm,", 1))
    summary, *_ = re.findall(".*taken in.*", notes := take_in(chisim))
    assert "new classes: 'bike'" in summary and "not in the list" not in notes
    assert Counter(written(column="drawn").values()) == {"random": 20}


@pytest.mark.parametrize("seed", [0, 5])
def test_a_list_that_was_drawn_before_the_input_grew_is_no_sample_of_all(chisim, seed):
    archive(OLD)
    draw(chisim, 150, "--seed", seed)
    archive(OLD + NEW)
    assert "belong to this random draw" in take_in(chisim)
    low, high, _ = sky(chisim)
    assert low <= 420 / 900 <= high
    unanswered = written(column="drawn").keys() - written().keys()
    assert unanswered <= set(NEW) and 50 < len(unanswered) < 100
    assert set(draw(chisim, len(unanswered), source="labelled.csv")) == unanswered


@pytest.mark.parametrize("are_deleted", [False, True])
def test_intervals_allow_for_whatever_the_unanswered_might_be(chisim, are_deleted):
    archive(OLD)
    hard = set(_texts[:100])
    listed = draw(chisim, 200, answer=lambda text: None if text in hard else TRUTH[text])
    if are_deleted:
        rows = [row for row in records(Path("list.csv").read_text()) if row["label"]]
        write("list.csv", as_csv([row.values() for row in rows], rows[0]))
    take_in(chisim)
    n_blank = len(hard.intersection(listed))
    assert len(written(column="drawn")) == 200 and len(written()) == 200 - n_blank
    low, high, notes = sky(chisim)
    assert low <= 0.2 <= high and notes.count(f"Another {n_blank} documents were drawn") == 2

    # All answered documents are right, but the others may all be wrong.
    trained = chisim("train", "labelled.csv", "--out", "m").stdout
    evaluated = chisim("evaluate", "m", "labelled.csv").stderr
    chisim("train", "labelled.csv", "--out", "m", "--folds", 0)
    for output in (trained, evaluated, " ".join(chisim("evaluate", "m").stdout.split())):
        assert float(re.search(r"([\d.]+)%? to 100", output)[1]) < 100 - n_blank / 2


def test_a_model_remembers_that_part_of_its_sample_got_no_answer(chisim):
    """The coder leaves a class out, so the model never sees it, and seems to make no mistake."""
    archive(OLD)
    listed = draw(chisim, 200, answer=lambda text: TRUTH[text].replace("sky", ""))
    take_in(chisim)
    chisim("train", "labelled.csv", "--out", "m")
    result = chisim("count", "m", "docs.csv")
    for row in records(result.stdout):
        true_share = np.mean([TRUTH[text] == row["label"] for text in OLD])
        assert float(row["low"]) <= true_share <= float(row["high"])
    unanswered = np.mean([TRUTH[text] == "sky" for text in listed])
    assert f"the {unanswered:.1%} of the sample" in " ".join(result.stderr.split())
    like_the_answered = archive(subjects(100, seed=1)[0][100:])
    for documents in ("labelled.csv", like_the_answered):
        assert (
            "below 90" in chisim("evaluate", "m", documents, "--min-accuracy", 90, status=1).stderr
        )


def test_a_group_whose_new_rows_have_no_draw_yet_is_not_told_by_its_old_ones(chisim):
    def with_desks(texts):
        write("docs.csv", as_csv([(x, n % 6) for n, x in enumerate(texts)], ["text", "desk"]))

    with_desks(OLD)
    draw(chisim, 200)
    take_in(chisim)
    with_desks(OLD + NEW)
    take_in(chisim)
    draw(chisim, 2, source="labelled.csv")
    take_in(chisim)
    chisim("train", "labelled.csv", "--out", "m")
    result = chisim("count", "m", "labelled.csv", "--by", "desk")
    rows = [row for row in records(result.stdout) if row["label"] == "sky"]
    assert len(rows) == 6
    assert all(float(row["low"]) <= 420 / 900 <= float(row["high"]) for row in rows)


def test_labels_that_the_input_gains_after_the_draw_do_not_count_twice(chisim):
    archive(OLD)
    draw(chisim, 150)
    take_in(chisim)
    write("docs.csv", as_csv((text, "sky" if text in _texts[:100] else "") for text in OLD))
    take_in(chisim)
    assert Counter(written(column="chance").values()) == {"0.25": 600}
    low, high, _ = sky(chisim)
    assert low <= 0.2 <= high


def test_the_drawn_rows_alone_are_not_counted_as_if_they_were_the_archive(chisim):
    archive(OLD)
    draw(chisim, 60)
    take_in(chisim)
    chisim("train", "labelled.csv", "--out", "m")
    assert "Give the whole" in chisim("count", "m", "list.csv", status=2).stderr


def test_the_seed_changes_the_draw(chisim, start):
    archive(OLD)
    first, again, other = (draw(chisim, 20, "--seed", seed) for seed in (1, 1, 2))
    assert first == again and len(set(first) & set(other)) < 5
    assert start("--only-random", "--seed", 2).question()["text"] == other[0]
    start().stop()
    take_in(chisim)
    assert written(column="drawn") == dict.fromkeys(other, "random")


def test_a_skipped_draw_is_recorded_and_widens_the_pages_interval(start):
    archive(OLD)
    sitting = start("--only-random")
    for number in range(40):
        question = sitting.question()
        sitting.answer(question["row"], *[TRUTH[question["text"]]] * (number % 4 > 0))
    sitting.settle()
    latest = sitting.get("status")["curve"][-1]
    assert latest["labels"] == 30 and latest["share"] > 0.9 and latest["low"] < 0.65
    sitting.stop()
    assert len(written(column="drawn")) == 40 and len(written()) == 30
    assert "--choose" not in sitting.stderr.partition("To go on")[2]


def test_without_choose_all_are_drawn_whatever_happens_to_earlier_answers(start, monkeypatch):
    monkeypatch.setattr("chisim_cli.annotate.session._MOST_PREDICTED", 2)
    archive(OLD[:12])
    sitting = start("--only-random")
    for row in range(6):  # as after a search
        sitting.answer(row, "found")
    sitting = start("--only-random")
    sitting.answer(sitting.question()["row"], "a")
    sitting.answer(sitting.question()["row"], "b")
    on_screen = sitting.question()["row"]
    sitting.post("merge", name="a", into="b")
    sitting.rename("b", "c")
    sitting.post("delete", name="c")
    assert sitting.question(on_screen)["isCheck"]
    sitting.post("delete", name="found")
    while question := sitting.question():
        assert question["isCheck"]
        sitting.answer(question["row"], "d")
    sitting.stop()
    assert written(column="drawn") == dict.fromkeys(written(), "random") and len(written()) == 12


def test_each_rows_recorded_chance_is_how_often_it_is_drawn():
    """The archive grows by 60 rows, and later by single ones, between draws with changing seeds."""
    collection = Collection(archive(OLD[:126]), Reading(), Learning())
    tickets = collection.identities.tickets
    growth = [(60, 20), (120, 8), *((size, 3) for size in range(121, 127))]
    fields = {"options": {}, "text_columns": [], "classes": {}, "removed": frozenset()}
    estimates = []
    for trial in range(300):
        events, n_present = [], 0
        for size, n_draws in growth:
            events.append(Start(**fields, added=frozenset(tickets[n_present:size])))
            n_present = size
            part = Collection.__new__(Collection)
            part.documents, part.identities = collection.documents[:size], collection.identities
            frame = SamplingFrame(part, events)
            draws = [(at, x) for at, own in enumerate(events) for x in getattr(own, "drawn", ())]
            order = frame.order(frame.sample(draws), seed=1000 * trial + size)
            events.append(Answers(marks=[], drawn=[tickets[row] for row in order[:n_draws]]))
        draws = [(at, x) for at, own in enumerate(events) for x in getattr(own, "drawn", ())]
        sample = frame.sample(draws)
        weights = np.zeros(126)
        weights[list(sample.rows)] = [1 / frame.chance(sample, row) for row in sample.rows]
        estimates.append([part.mean() for part in np.split(weights, [60, 120])])
    assert np.mean(estimates, axis=0) == pytest.approx([1, 1, 1], abs=0.1)
