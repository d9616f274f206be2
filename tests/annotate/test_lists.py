"""The loop by spreadsheet: `label --next`, and then `label --answers`."""

from collections import Counter
from pathlib import Path

import pytest

from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.document_file import DocumentFile
from tests.annotate.sitting import TRUTH, Sitting, written
from tests.helpers import ROOT, as_csv, records, snapshot, write

CLASSES = ROOT / "data" / "example-classes.txt"
TAKE = "label", "docs.csv", "--answers", "next.csv", "--out", "labelled.csv"


def fill_in(answer=TRUTH.get, **dialect):
    """As a spreadsheet saves it: sorted, and with a byte-order mark."""
    rows = [
        row | {"label": answer(row["text"]) or ""}
        for row in records(Path("next.csv").read_text("utf-8-sig"))
    ]
    rows.sort(key=lambda row: row["text"])
    write("next.csv", as_csv([row.values() for row in rows], rows[0], **dialect), "utf-8-sig")
    return rows


def test_by_default_all_are_drawn_at_random_on_the_page_as_in_a_list(chisim, docs):
    rows = records(chisim("label", docs, "--next", 10, "--classes", CLASSES).stdout)
    assert {(row["drawn"], row["suggested"]) for row in rows} == {("random", "")}
    sitting = Sitting(docs, "--out", "labelled.csv", "--classes", CLASSES)
    sitting.answer_truly(10)
    sitting.settle()
    curve = sitting.get("status")["curve"]
    sitting.stop()
    assert written(column="drawn") == {row["text"]: "random" for row in rows}
    assert [point["labels"] for point in curve] == [0, 10]  # the names and texts alone come first


def test_a_list_of_chosen_rows_has_a_random_row_in_five_which_shows_no_suggestion(chisim, docs):
    rows = records(chisim("label", docs, "--next", 20, "--choose", "--classes", CLASSES).stdout)
    columns = ["document", "suggested", "confidence", "text", "drawn", "chance", "label", "place"]
    assert [*rows[0]] == columns
    assert [row["drawn"] for row in rows] == (["chosen"] * 4 + ["random"]) * 4
    assert all(bool(row["suggested"]) == (row["drawn"] == "chosen") for row in rows)
    assert not any(row["label"] for row in rows)


def test_rounds_by_list_and_by_page_draw_one_random_sample(chisim, docs, start):
    in_order = [
        x["text"] for x in records(chisim("label", docs, "--next", 6, "--only-random").stdout)
    ]
    asked = []
    for source, options in (docs, ["--classes", CLASSES]), ("labelled.csv", []):
        chisim("label", source, "--next", 8, "--choose", "--out", "next.csv", *options)
        asked += fill_in(delimiter=";")
        chisim(*TAKE, *options)
    assert written(column="drawn") == {row["text"]: row["drawn"] for row in asked}
    assert len(asked) == 16 and any(row["suggested"] for row in asked[8:])
    sitting = start()
    sitting.answer_truly(14)
    sitting.stop()
    assert {text for text, how in written(column="drawn").items() if how == "random"} == {*in_order}
    assert len(written()) == 30 and written().items() <= TRUTH.items()


def test_a_list_can_be_taken_in_again_and_undoes_no_later_answer(chisim, docs, start):
    chisim("label", docs, "--next", 10, "--out", "next.csv")
    first, *_ = rows = fill_in()
    chisim(*TAKE)
    before = snapshot(".")
    assert "0 answer(s) taken in, 10 taken in before" in chisim(*TAKE).stderr
    assert snapshot(".") == before

    sitting = start()
    sitting.answer(int(first["document"]) - 1, "other")
    sitting.stop()
    fill_in(lambda text: "changed" if text == rows[1]["text"] else TRUTH[text])
    notes = chisim(*TAKE).stderr
    assert "the later answer 'other' stays" in notes and "'changed' replaces the earlier" in notes
    assert [written()[row["text"]] for row in rows[:3]] == ["other", "changed", rows[2]["label"]]
    assert written(column="drawn") == {row["text"]: row["drawn"] for row in rows}


def test_a_filled_in_list_is_not_written_over_until_it_is_taken_in(chisim, docs):
    ask = "--next", 5, "--out", "next.csv"
    chisim("label", docs, *ask)
    chisim("label", docs, *ask)
    fill_in()
    assert "has 5 label(s)" in chisim("label", docs, *ask, status=2).stderr
    chisim(*TAKE)
    chisim("label", "labelled.csv", *ask)


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("label", "coder A", "Name the column with your answers `label`"),
        ("text", "words", "put the column `text` back"),
    ],
)
def test_a_list_that_cannot_be_read_is_not_replaced(chisim, docs, old, new, advice):
    chisim("label", docs, "--next", 5, "--out", "next.csv")
    fill_in()
    content = write("next.csv", Path("next.csv").read_text().replace(old, new, 1)).read_text()
    asking = "label", docs, "--next", 5, "--out", "next.csv"
    assert "not replaced" in chisim(*asking, status=2).stderr
    assert Path("next.csv").read_text() == content
    assert advice in chisim(*TAKE, status=2).stderr


def test_a_list_with_answers_in_a_column_of_their_own_is_not_replaced(chisim, docs):
    asking = "label", docs, "--next", 5, "--out", "next.csv"
    rows = [row | {"coder A": "baking"} for row in records(chisim(*asking[:4]).stdout)]
    write("next.csv", as_csv([row.values() for row in rows], rows[0]))
    assert "'coder a'" in chisim(*asking, status=2).stderr


def test_a_list_is_one_step_that_undo_takes_back(chisim, docs, start):
    chisim("label", docs, "--next", 10, "--out", "next.csv")
    fill_in()
    chisim(*TAKE)
    start().post("undo")
    start()
    assert written() == written(column="drawn") == {}


@pytest.mark.parametrize("separator", [",", ";"])
def test_any_class_name_reads_back_as_itself(chisim, docs, start, separator):
    names = ["Business, finance", "++", "-", "[1]", "#N/A", "a;b", "Business"]
    options = "--classes", write("c.txt", "\n".join(names)), "--label-separator", separator
    sitting = start(*options)
    for row, name in enumerate(names):
        sitting.answer(row, name)
    sitting.answer(10, *names)
    sitting.stop()
    write("next.csv", as_csv([([*TRUTH][11], f"++{separator}Business, finance")]))
    chisim(*TAKE)
    columns = Columns(label_separator=separator)
    found = [x.labels for x in DocumentFile(Path("labelled.csv"), columns) if x.labels]
    assert found == [*({name} for name in names), set(names), set(names[:2])]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(text, "") for text in TRUTH], "fill it in first"),
        ([("Quite another text", "baking")], "about other documents"),
        ([(min(TRUTH), "baking"), (min(TRUTH), "cycling")], "the same text, but different labels"),
        ([(min(TRUTH), "bakng")], "did you mean 'baking'"),
        ([(min(TRUTH), "baking;cycling")], "several labels"),
    ],
)
def test_a_bad_list_writes_nothing(chisim, docs, rows, message):
    write("next.csv", as_csv(rows))
    assert message in chisim(*TAKE, "--classes", CLASSES, status=2).stderr
    assert not [*Path().glob("labelled*")]


def test_a_refused_list_changes_nothing_and_a_list_may_use_a_class_from_an_edit(chisim, docs):
    first, second, *_ = TRUTH
    write("next.csv", as_csv([(first, "baking")]))
    chisim(*TAKE, "--classes", CLASSES)
    write("labelled.csv", Path("labelled.csv").read_text().replace(",baking,", ",sewing,"))
    write("next.csv", as_csv([(second, "sewng")]))
    before = snapshot(".")
    assert "did you mean 'sewing'" in chisim(*TAKE, "--seed", 3, status=2).stderr
    assert snapshot(".") == before
    write("next.csv", as_csv([(second, "sewing")]))
    chisim(*TAKE)
    assert written() == {first: "sewing", second: "sewing"}


def test_a_repeated_text_is_drawn_as_often_as_it_is_there(chisim, docs):
    write(docs, as_csv([(text,) for text in [*TRUTH, *["No comment."] * 240]], ["text"]))
    chisim("label", docs, "--next", 40, "--only-random", "--out", "next.csv")
    fill_in(lambda text: TRUTH.get(text, "none"))
    chisim(*TAKE)
    rows = records(Path("labelled.csv").read_text())
    sample = Counter(row["label"] == "none" for row in rows if row["drawn"] == "random")
    assert sample[True] / sample.total() == pytest.approx(2 / 3, abs=0.1)


def test_drawing_on_at_random_takes_in_the_chosen_rows_that_it_passes(chisim, docs):
    everything = [
        x["text"] for x in records(chisim("label", docs, "--next", 120, "--only-random").stdout)
    ]
    for source, options in (docs, ["--choose"]), ("labelled.csv", []):
        chisim("label", source, "--next", 40, "--out", "next.csv", *options)
        fill_in()
        chisim(*TAKE)
    sample = {text for text, how in written(column="drawn").items() if how == "random"}
    assert sample == set(everything[: len(sample)]) and len(sample) > 8 + 40


def test_the_inputs_own_labels_and_its_own_column_drawn_stay(chisim, docs):
    rows = [
        (text, label if n < 3 else "", "pencil") for n, (text, label) in enumerate(TRUTH.items())
    ]
    write(docs, as_csv(rows, ["text", "label", "Drawn"]))
    chisim("label", docs, "--next", 5, "--out", "next.csv")
    fill_in()
    chisim(*TAKE)
    assert len(written()) == 8 and len(written(column="drawn")) == 5
    assert set(written(column="input_drawn").values()) == {"pencil"}


def test_the_pages_model_learns_from_the_random_answers_too(start, chisim):
    sitting = start("--only-random")
    assert all(question["isCheck"] for question in sitting.answer_truly(35))
    sitting.post("model")
    assert "(35 drawn at random)" in " ".join(chisim("evaluate", "labelled.chisim").stdout.split())
