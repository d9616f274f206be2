"""Starting `chisim label` again, after its input, its classes or its output were edited."""

import shlex
from pathlib import Path

import pytest

from tests.annotate.sitting import TRUTH, written
from tests.helpers import ROOT, as_csv, records, snapshot, write

CLASSES = (ROOT / "data" / "example-classes.txt").read_text()


def numbered(texts):
    return as_csv(enumerate(texts, start=1), header=("id", "text"))


def answer_twelve(start, *options, **files):
    sitting = start(*options, **files)
    asked = sitting.answer_truly(12)
    sitting.stop()
    return [question["text"] for question in asked]


def edited(content, labels, **dialect):
    """Save the labelled file with some labels changed, sorted as a spreadsheet might."""
    rows = [row | {"label": labels.get(row["text"], row["label"])} for row in records(content)]
    rows.sort(key=lambda row: row["text"])
    write("labelled.csv", as_csv([row.values() for row in rows], rows[0], **dialect), "utf-8-sig")


@pytest.mark.parametrize("has_ids", [False, True])
@pytest.mark.parametrize("other", ["file", "column", "more columns"])
def test_another_input_is_refused_and_nothing_is_touched(start, docs, other, has_ids):
    def table(texts):
        rows = [(n, f"note {n}", text) for n, text in enumerate(texts)]
        return as_csv(rows, header=("id" if has_ids else "number", "note", "text"))

    write(docs, table(TRUTH))
    answer_twelve(start)
    another = write("other.csv", table(f"Quite another text, number {n}" for n in range(120)))
    before = snapshot(".")
    options = {"column": ["--text-column", "note"], "file": []}.get(
        other, ["--text-column", "note", "--text-column", "text"]
    )
    refused = start(*options, docs=another if other == "file" else docs, status=2)
    assert "labelled.csv.journal" in refused.stderr and snapshot(".") == before


def test_an_input_without_the_answered_rows_is_refused(start, docs):
    answered = answer_twelve(start)
    write(docs, numbered(text for text in TRUTH if text not in answered))
    start(status=2)
    assert len(written()) == 12


def test_changes_renames_and_undos_survive_a_sorted_and_longer_input(start, docs):
    sitting = start()
    first, second, third = sitting.answer_truly(3)
    sitting.answer(first["row"], "mistake")
    sitting.answer(second["row"], "MISTAKE ")
    sitting.post("class", name="other", description="what is left", old_name="mistake")
    sitting.answer(third["row"], "slip")
    assert sitting.post("undo")["question"]["row"] == third["row"]
    header, *lines = docs.read_text().splitlines(keepends=True)
    write(docs, "".join([header, "shelf 9,A new text\n", *sorted(lines)]))
    classes = start().get("status")["classes"]
    [renamed] = [own for own in classes if own["name"] == "other"]
    assert (renamed["description"], renamed["documents"]) == ("what is left", 2)
    expected = {first["text"]: "other", second["text"]: "other"}
    assert written() == expected | {third["text"]: TRUTH[third["text"]]}


def test_a_corrected_text_keeps_its_label_by_its_id(start, docs):
    write(docs, numbered(TRUTH))
    text = answer_twelve(start)[0]
    write(docs, numbered("Now in other words." if x == text else x for x in TRUTH))
    assert start().get("status")["strays"] == []
    assert len(written()) == 12 and written()["Now in other words."] == TRUTH[text]


def test_ids_that_are_only_row_numbers_move_no_label(start, docs):
    write(docs, numbered(TRUTH))
    answered = answer_twelve(start)
    new = [f"A new text, number {n}" for n in range(60)]
    write(
        docs,
        numbered([*new, *(text for text in TRUTH if text != max(answered, key=[*TRUTH].index))]),
    )
    start()
    assert len(written()) == 11 and written().items() <= TRUTH.items()


def test_without_an_id_the_answer_is_kept_and_shown_and_undo_passes_over_it(start, docs):
    *_, before_last, text = answer_twelve(start)
    as_it_was = docs.read_text()
    write(docs, as_it_was.replace(text, text[:-1]))
    sitting = start()
    [stray] = sitting.get("status")["strays"]
    assert (stray["excerpt"], stray["labels"]) == (text, [TRUTH[text]]) and text in sitting.stderr
    assert sitting.question(stray["row"])["text"] == text[:-1]
    assert sitting.post("undo")["question"]["text"] == before_last
    write(docs, as_it_was)
    start()
    assert text in written() and before_last not in written()


def test_the_options_are_remembered_and_the_closing_hints_have_them(start, docs, chisim):
    write(docs, as_csv([(text, "") for text in TRUTH], header=("my words", "my tags")))
    columns = ["--text-column", "my words", "--label-column", "my tags"]
    sitting = start(*columns, "--label-separator", "|", "--classes", write("c.txt", CLASSES))
    sitting.answer_truly(12)
    sitting.answer(0, "baking", "cycling")
    sitting.stop()
    before = Path("labelled.csv").read_text()
    sitting = start()
    assert sitting.question()["likeliest"] and sitting.get("status")["multilabel"]
    sitting.stop()
    assert Path("labelled.csv").read_text() == before and "baking|cycling" in before
    again, train = (
        shlex.split(x.partition("chisim ")[2]) for x in sitting.stderr.splitlines()[-2:]
    )
    assert {*columns, "|", "c.txt"} <= set(again) & set(train)
    assert "4 label(s)" in chisim(*train, "--folds", 0).stderr


@pytest.mark.parametrize("name", ["Baking", "cooking"])
@pytest.mark.parametrize("is_described", [False, True])
def test_a_class_renamed_in_the_classes_file_stays_one(start, docs, name, is_described):
    lines = [x if is_described else x.partition(":")[0] for x in CLASSES.splitlines()]
    write(docs, as_csv((text, TRUTH[text] * (n < 8)) for n, text in enumerate(TRUTH)))
    answer_twelve(start, "--classes", write("c.txt", "\n".join(lines)))
    expected = {text: label.replace("baking", name) for text, label in written().items()}
    write("c.txt", "\n".join(lines).replace("baking", name, 1))
    for _ in range(2):
        assert set(start().classes()) == {"astronomy", name, "cycling", "gardening"}
        assert written() == expected


def test_a_class_replaced_by_an_unlike_one_is_not_taken_for_renamed(start):
    answer_twelve(start, "--classes", write("c.txt", CLASSES))
    lines = ["tax: income, refund" if "baking" in x else x for x in CLASSES.splitlines()]
    write("c.txt", "\n".join(lines))
    assert "'baking' has answers" in start(status=2).stderr


def test_classes_that_are_columns_can_be_renamed_and_added(start, docs):
    rows = [("red apple", 1, 0), ("green pear", "", ""), ("blue car", 0, 0), ("blue sky", "", "")]
    write(docs, as_csv(rows, header=("text", "fruit", "plant")))
    sitting = start("--label-column", "fruit", "--label-column", "plant")
    sitting.rename("fruit", "crop")
    sitting.rename("plant", "Text", status=422)
    sitting.answer(1, "crop", "green")
    sitting.stop()
    rows = ["red apple,1,0,0,", "green pear,1,0,1,chosen", "blue car,0,0,0,", "blue sky,,,,"]
    expected = "\n".join(["text,crop,plant,green,drawn", *rows, ""])
    assert Path("labelled.csv").read_text() == expected
    expected = expected.replace("sky,,,,", "sky,0,0,0,chosen").replace("apple,1,0", "apple,1,1")
    write("labelled.csv", expected)
    start().stop()
    assert Path("labelled.csv").read_text() == expected


@pytest.mark.parametrize("is_running", [False, True])
def test_corrections_in_the_labelled_file_are_taken_in(start, is_running):
    answered = answer_twelve(start)
    unanswered = next(text for text in TRUTH if text not in answered)
    corrections = {answered[0]: "a new class", answered[3]: "", unanswered: "BAKING"}
    expected = written() | corrections | {unanswered: "baking"}
    del expected[answered[3]]
    sitting = start() if is_running else None
    edited(Path("labelled.csv").read_text(), corrections, delimiter=";")
    (sitting or start()).stop()
    assert written() == expected
    assert "a new class" in start().classes() and written() == expected


@pytest.mark.parametrize("n_later", [1, 6])
def test_a_sheet_that_was_opened_earlier_removes_no_later_answer(start, n_later):
    first, *_ = answer_twelve(start)
    opened = Path("labelled.csv").read_text()
    start().answer_truly(n_later)
    sitting = start()
    expected = written() | {first: "other"}
    edited(opened, {first: "other"})
    sitting.stop()
    assert written() == expected and len(expected) == 12 + n_later


def test_a_file_that_was_changed_in_other_ways_is_kept(start):
    answer_twelve(start)
    for content in ("text,label\nmy own,work\n", "no,table\n"):
        write("labelled.csv", content)
        start().stop()
        assert len(written()) == 12
        assert content in [path.read_text() for path in Path().glob("labelled-edited-*")]
