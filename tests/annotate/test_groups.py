"""`label --by`: equal draws from each group, and the chances that they leave in the file."""

from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import chisim_cli
from chisim_cli.annotate.identities import short_hash
from chisim_cli.annotate.journal import Answers, Start
from chisim_cli.annotate.sample import SamplingFrame
from tests.annotate.sitting import TRUTH, written
from tests.helpers import as_csv, records, write

DESKS = ["big"] * 90 + ["middle"] * 25 + ["small"] * 5
DESK_OF = dict(zip(TRUTH, DESKS, strict=True))
TAKE = "label", "docs.csv", "--answers", "list.csv", "--out", "labelled.csv"


@pytest.fixture
def docs():
    rows = [(x, DESK_OF[x], f"2024-{1 + n % 12:02}-{1 + n % 28:02}") for n, x in enumerate(TRUTH)]
    return write("docs.csv", as_csv(rows, ("text", "news desk", "date")))


def label_a_list(chisim, source, count, *options):
    chisim("label", source, "--next", count, "--out", "list.csv", *options)
    rows = [row | {"label": TRUTH[row["text"]]} for row in records(Path("list.csv").read_text())]
    write("list.csv", as_csv([row.values() for row in rows[::-1]], rows[0]))
    assert "belong to this random draw" not in chisim(*TAKE).stderr
    assert written(column="drawn") == dict.fromkeys(written(), "random")
    return rows


def drawn_by_desk():
    return Counter(DESK_OF[text] for text in written(column="drawn"))


def chances_by_desk():
    return {(DESK_OF[text], float(x)) for text, x in written(column="chance").items()}


def test_lists_draw_equally_until_a_group_runs_out_and_remember_the_groups(chisim, docs):
    label_a_list(chisim, docs, 9, "--by", "news desk")
    assert drawn_by_desk() == {"big": 3, "middle": 3, "small": 3}
    label_a_list(chisim, "labelled.csv", 14)
    assert drawn_by_desk() == {"big": 9, "middle": 9, "small": 5}
    assert chances_by_desk() == {("big", 0.1), ("middle", 0.36), ("small", 1)}
    label_a_list(chisim, "labelled.csv", 9, "--by", "none")
    assert chances_by_desk() == {("big", 0.2), ("middle", 0.36), ("small", 1)}


def test_a_list_that_has_lost_its_groups_needs_them_said(chisim, docs):
    rows = records(chisim("label", docs, "--next", 12, "--by", "news desk").stdout)
    rows = [(row["text"], row["drawn"], row["chance"], TRUTH[row["text"]]) for row in rows]
    write("list.csv", as_csv(rows, ["text", "drawn", "chance", "label"]))
    assert "Give the same --by" in chisim(*TAKE, status=2).stderr
    chisim(*TAKE, "--by", "news desk")
    assert drawn_by_desk() == {"big": 4, "middle": 4, "small": 4}


def test_with_fewer_draws_than_groups_every_row_has_had_a_chance(chisim, docs):
    first = label_a_list(chisim, docs, 3, "--by", "date", "--per", "month")
    assert Counter(written(column="chance").values()) == {"0.025": 120}
    later = label_a_list(chisim, "labelled.csv", 21)
    assert set(Counter(row["date"][:7] for row in first + later).values()) == {2}
    assert Counter(written(column="chance").values()) == {"0.2": 120}


def test_the_page_goes_on_with_the_groups_and_undo_gives_draws_back(chisim, docs, start):
    listed = chisim_cli.label(docs, next=6, by="news desk").text.tolist()
    assert [
        x["text"] for x in start("--by", "news desk", "--only-random").answer_truly(5)
    ] == listed[:5]
    sitting = start("--only-random")
    assert "As before: --by 'news desk'" in sitting.stderr
    for _ in range(3):
        sitting.post("undo")
    assert [x["text"] for x in sitting.answer_truly(4)] == listed[2:]
    sitting.stop()
    assert written(column="drawn") == dict.fromkeys(listed, "random")
    assert chances_by_desk() == {("big", 0.0222222), ("middle", 0.08), ("small", 0.4)}


def test_the_chances_outlast_an_edit_of_the_column(chisim, docs, start):
    label_a_list(chisim, docs, 9, "--by", "news desk")
    before = written(column="chance")
    write(docs, docs.read_text().replace(",small,", ",big,"))
    start().stop()
    assert written(column="chance") == before
    write(docs, as_csv(zip(TRUTH), ["text"]))
    assert "--by none" in start(status=2).stderr
    start("--by", "none").stop()
    assert written(column="chance") == before


def test_it_says_how_many_labels_a_width_takes(chisim, docs):
    """The sizes are those of the usual tables, for 1,000 rows and then for 100."""
    write(docs, as_csv([(f"text {n}", n < 100) for n in range(1100)], ["text", "desk"]))
    notes = chisim("label", docs, "--next", 1, "--by", "desk").stderr
    assert "±10, ±5 or ±3 points takes up to 88, 278 or 517 random labels in each group" in notes
    assert "For the 2 groups together, that is 176, 378 or 617." in notes
    write(docs, as_csv([(f"text {n}",) for n in range(100)], ["text"]))
    assert "up to 50, 80 or 92 random labels." in chisim("label", docs, "--next", 1).stderr


N = 200
ROW = np.arange(N)
PLAIN = None
SIZES = np.digitize(ROW % 100, [60, 85, 97])  # groups of 120, 50, 24 and 6
HALVES = ROW % 2
MANY = np.minimum(ROW // 4, 30)  # thirty groups of four, and one of 80
SINGLES = np.where(ROW < 10, ROW, 10)
# Each sitting has the number of rows in the input, their groups, and the number of draws.
HISTORIES = {
    "a group runs out": [(N, SIZES, 15), (N, SIZES, 26)],
    "added": [(N, PLAIN, 30), (N, SIZES, 25)],
    "added, with groups of one": [(N, PLAIN, 30), (N, SINGLES, 15)],
    "changed": [(N, SIZES, 30), (N, HALVES, 15), (N, HALVES, 20)],
    "changed to small groups": [(N, SIZES, 24), *((N, ROW % 7, n) for n in (21, 21, 14))],
    "dropped": [(N, SIZES, 30), (N, PLAIN, 10), (N, PLAIN, 30)],
    "rows are added": [(100, SIZES, 20), (N, SIZES, 15), (N, SIZES, 15)],
    "a few rows are added": [(190, HALVES, 30), (194, HALVES, 8), (N, HALVES, 8), (N, HALVES, 8)],
    "a round is not finished": [(N, MANY, 10), (N, MANY, 10)],
    "dropped within a round": [(N, MANY, 20), (N, PLAIN, 30)],
}


def replayed(history, trial, changes_seed):
    """Return which rows were drawn and their recorded chances, in an archive of other texts."""
    tickets = [short_hash(f"{trial} {row}") for row in ROW]
    document = SimpleNamespace(text="words", chance=0.0, drawn="")
    events, draws, n_present = [], [], 0
    for size, groups, n_draws in history:
        members = [] if groups is None else [ROW[:size][groups[:size] == x] for x in set(groups)]
        events.append(
            Start(
                options={},
                text_columns=[],
                classes={},
                added=tickets[n_present:size],
                removed=[],
                groups=[[tickets[row] for row in rows] for rows in members],
            )
        )
        n_present = size
        archive = SimpleNamespace(
            documents=[document] * size, identities=SimpleNamespace(tickets=tickets)
        )
        frame = SamplingFrame(archive, events)
        order = frame.order(frame.sample(draws), seed=len(events) * changes_seed)
        drawn = [tickets[row] for row in order[:n_draws]]
        draws += [(len(events), ticket) for ticket in drawn]
        events.append(Answers(marks=[], drawn=drawn))
    sample = frame.sample(draws)
    return np.isin(ROW, list(sample.rows)), [frame.chance(sample, row) for row in ROW]


@pytest.mark.parametrize(
    ("name", "changes_seed"), [*((name, False) for name in HISTORIES), ("changed", True)]
)
def test_the_recorded_chance_is_how_often_a_row_is_drawn(name, changes_seed):
    history, n_trials = HISTORIES[name], 100
    is_drawn, chances = np.array(
        [replayed(history, trial, changes_seed) for trial in range(n_trials)], float
    ).transpose(1, 0, 2)
    assert (chances > 0).all()
    # Rows keep their lots, so a low lot is favoured when strata of two or three rows join.
    known_bias = 0.07 if name == "changed to small groups" else 1e-5
    arrivals = sum(size <= ROW for size, *_ in history)
    sizes = [np.bincount(groups)[groups] for _, groups, _ in history if groups is not None]
    _, kinds = np.unique([arrivals, *sizes], axis=1, return_inverse=True)
    for kind in set(kinds):
        drawn, chance = is_drawn[:, kinds == kind], chances[:, kinds == kind]
        for errors in ((drawn - chance).mean(axis=1), (drawn / chance - 1).mean(axis=1)):
            assert abs(errors.mean()) <= 3 * errors.std() / n_trials**0.5 + known_bias


def test_an_earlier_list_that_comes_again_leaves_the_groups_as_they_are(chisim, docs):
    label_a_list(chisim, docs, 6)
    plain = Path("list.csv").read_text()
    label_a_list(chisim, "labelled.csv", 6, "--by", "news desk")
    write("list.csv", plain)
    chisim(*TAKE)
    assert all(row["drawn_by"] for row in label_a_list(chisim, "labelled.csv", 3))


def test_what_r_writes_for_an_empty_cell_is_no_answer(chisim, docs):
    rows = records(chisim("label", docs, "--next", 4).stdout)
    write("list.csv", as_csv([(row | {"label": "NA"}).values() for row in rows], rows[0]))
    assert "Empty those cells" in chisim(*TAKE, status=2).stderr
    columns = write("c.csv", as_csv([("x", "x"), ("x", "y"), ("y", "y"), ("NA", "NA")], ("a", "b")))
    result = chisim("agree", columns, "--coder-column", "a", "--coder-column", "b")
    assert "NA" not in result.stdout and "count as missing" in result.stderr
