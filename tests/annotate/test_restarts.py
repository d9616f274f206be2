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
    corrected = f"Oh, {text[:20]}{text[21:]} Really."
    write(docs, numbered(corrected if x == text else x for x in TRUTH))
    assert start().get("status")["strays"] == []
    assert len(written()) == 12 and written()[corrected] == TRUTH[text]


@pytest.mark.parametrize(
    ("before", "after"), [("", ""), ("Dear all, " * 20, ""), ("", " Bye." * 40)]
)
def test_an_id_that_now_holds_an_unrelated_text_inherits_nothing(start, docs, before, after):
    texts = [f"{before}{text}{after}" if before or after else text for text in TRUTH]
    texts[0] = f"{before}{' '.join([*TRUTH][:3])}{after}"
    write(docs, numbered(texts))
    sitting = start()
    for row in range(3):
        sitting.answer(row, "mine")
    write(docs, numbered([f"{before}{' '.join([*TRUTH][50:53])}{after}", *texts[1:]]))
    assert len(start().get("status")["strays"]) == 1
    assert list(written()) == texts[1:3]


def test_an_id_does_not_lead_to_another_text_of_the_same_pattern(start, docs):
    write(docs, numbered(["The delivery was excellent, thank you", *TRUTH]))
    start().answer(0, "pleased")
    write(docs, numbered(["The battery was terrible, thank you", *TRUTH]))
    assert start().question(0)["labels"] == []


def test_an_answer_does_not_depend_on_the_cleaning_of_its_text(start, docs, monkeypatch):
    write(docs, as_csv([(f"<b>{text}</b> &amp; more",) for text in TRUTH], ["text"]))
    start().answer(0, "mine")
    monkeypatch.setattr("chisim_cli.files.documents.table_rows.visible_text", str.upper)
    assert start().question(0)["labels"] == ["mine"]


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


def test_a_class_whose_letter_case_changes_in_the_classes_file_stays_one(start, docs):
    write(docs, as_csv((text, TRUTH[text] * (n < 8)) for n, text in enumerate(TRUTH)))
    answer_twelve(start, "--classes", write("c.txt", CLASSES))
    expected = {text: label.replace("baking", "Baking") for text, label in written().items()}
    write("c.txt", CLASSES.replace("baking", "Baking", 1))
    for _ in range(2):
        assert start().classes() == ["astronomy", "Baking", "cycling", "gardening"]
        assert written() == expected


def test_a_class_that_has_left_the_classes_file_keeps_its_labels(start, docs):
    write(docs, as_csv((text, TRUTH[text] * (n < 8)) for n, text in enumerate(TRUTH)))
    answer_twelve(start, "--classes", write("c.txt", f"{CLASSES}unused"))
    before = written()
    write("c.txt", CLASSES.replace("baking", "cooking", 1))
    sitting = start()
    assert written() == before and "'baking' has left the classes file" in sitting.stderr
    assert sitting.get("status")["unlisted"] == ["baking"] and "unused" not in sitting.classes()
    sitting.post("merge", name="baking", into="cooking")
    assert start().get("status")["unlisted"] == []
    assert written() == {text: label.replace("baking", "cooking") for text, label in before.items()}


def test_replacing_a_merged_class_in_the_classes_file_renames_nothing(start):
    sitting = start("--classes", write("c.txt", "Business\nTechnology\nSport"))
    sitting.answer(0, "Business")
    sitting.answer(1, "Technology")
    sitting.post("merge", name="Technology", into="Business")
    write("c.txt", "Business\nHealth\nSport")
    assert start().classes() == ["Business", "Health", "Sport"]
    assert list(written().values()) == ["Business"] * 2


def test_classes_that_are_columns_can_be_renamed_and_added(start, docs):
    rows = [("red apple", 1, 0), ("green pear", "", ""), ("blue car", 0, 0), ("blue sky", "", "")]
    write(docs, as_csv(rows, header=("text", "fruit", "plant")))
    sitting = start("--label-column", "fruit", "--label-column", "plant")
    sitting.rename("fruit", "crop")
    sitting.rename("plant", "Text", status=422)
    sitting.answer(1, "crop", "green")
    sitting.stop()
    rows = records(Path("labelled.csv").read_text())

    def flags():
        found = records(Path("labelled.csv").read_text())
        return [row["crop"] + row["plant"] + row["green"] for row in found]

    assert [*rows[0]][:4] == ["text", "crop", "plant", "green"]
    assert flags() == ["100", "101", "000", ""]
    rows[0]["plant"] = "1"
    rows[3] |= {"crop": "0", "plant": "0", "green": "0"}
    write("labelled.csv", as_csv([row.values() for row in rows], rows[0]))
    start().stop()
    assert flags() == ["110", "101", "000", "000"]
