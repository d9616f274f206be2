"""The labelled file, as it comes back from a spreadsheet, perhaps long after it was opened."""

from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from chisim_cli.files.storage import atomic_file
from tests.annotate.sitting import TRUTH, written
from tests.helpers import as_csv, records, write

TEXTS = list(TRUTH)


def opened():
    return records(Path("labelled.csv").read_text())


def save(rows, labels=(), without=(), **dialect):
    """Save the rows with some labels typed in, by row, and sorted as a spreadsheet might."""
    rows = [row | {"label": dict(labels).get(n, row["label"])} for n, row in enumerate(rows)]
    rows = [{name: row[name] for name in row if name not in without} for row in rows]
    rows.sort(key=lambda row: row["text"])
    write("labelled.csv", as_csv([row.values() for row in rows], rows[0], **dialect), "utf-8-sig")


def answered(start, labels):
    """Return a new sitting, after one that gave these labels, by row."""
    sitting = start()
    for row, label in labels.items():
        sitting.answer(row, label)
    return start()


def by_row():
    return {n: row["label"] for n, row in enumerate(opened()) if row["label"]}


@pytest.mark.parametrize("is_running", [False, True])
def test_changed_cells_are_taken_in_and_listed_but_a_blank_removes_nothing(start, is_running):
    sitting = answered(start, {0: "a", 1: "a", 2: "b"})
    if not is_running:
        sitting.stop()
    save(opened(), {0: "a new class", 1: "", 3: "B"}, delimiter=";")
    sitting = sitting if is_running else start()
    [notice] = sitting.get("state")["status"]["notices"]
    assert "2 answer(s) taken in, 1 emptied cell(s)" in notice
    assert "'a new class', which was 'a'" in notice and "'b', which was unlabelled" in notice
    sitting = start()
    assert by_row() == {0: "a new class", 1: "a", 2: "b", 3: "b"}
    assert sitting.post("undo")["message"] == "Undone: all that was taken in from labelled.csv."
    sitting.stop()
    assert by_row() == {0: "a", 1: "a", 2: "b"}


@pytest.mark.parametrize("without", [(), ("label_stamp", "drawn", "chance")])
def test_typing_the_last_answer_into_an_old_sheet_erases_none_of_the_others(start, without):
    start()
    sheet = opened()
    sitting = answered(start, dict.fromkeys(range(8), "a"))
    save(sheet, {7: "a", 8: "b"}, without)
    sitting.stop()
    assert by_row() == dict.fromkeys(range(8), "a") | {8: "b"}


@pytest.mark.parametrize(("without", "n_conflicts"), [((), 0), (("label_stamp",), 3)])
def test_a_late_save_reverses_no_correction_deletion_or_undo(start, without, n_conflicts):
    sitting = answered(start, {0: "a", 1: "slip", 2: "old", 3: "a"})
    sheet = opened()
    sitting.post("undo")
    sitting.answer(0, "b")
    sitting.post("delete", name="slip")
    sitting.rename("old", "new")
    sitting = start()
    save(sheet, {5: "old"}, without)
    assert len(sitting.get("state")["status"]["conflicts"]) == n_conflicts
    assert "slip" not in start().classes()
    assert by_row() == {0: "b", 2: "new", 5: "new"}


@pytest.mark.parametrize(("takes_the_files", "label"), [(True, "b"), (False, "a")])
def test_where_both_have_answered_both_are_kept_until_the_user_decides(
    start, takes_the_files, label
):
    start()
    sheet = opened()
    answered(start, {0: "a"})
    save(sheet, {0: "b"})
    sitting = start()
    assert by_row() == {0: "a"} and "1 label(s) from an edit" in sitting.stderr
    [conflict] = sitting.get("status")["conflicts"]
    assert (conflict["row"], conflict["labels"], conflict["ofFile"]) == (0, ["a"], ["b"])
    sitting.post("decide", row=0, takes_the_files=takes_the_files)
    assert start().get("status")["conflicts"] == [] and by_row() == {0: label}


def test_a_sheet_that_stays_open_can_correct_its_own_cell(start):
    start()
    sheet = opened()
    for label in "ab":
        save(sheet, {0: label})
        start()
        assert by_row() == {0: label}


@pytest.mark.parametrize("by_undo", [False, True])
def test_saving_the_same_edit_again_does_not_reverse_its_correction(start, by_undo):
    sitting = answered(start, {0: "a"})
    sheet = opened()
    save(sheet, {0: "b"})
    sitting.post("undo") if by_undo else sitting.answer(0, "a")
    assert len(sitting.get("status")["notices"]) == (0 if by_undo else 1)
    sitting.stop()
    save(sheet, {0: "b"})
    assert len(start().get("status")["conflicts"]) == 1 and by_row() == {0: "a"}


def test_a_label_that_is_pasted_with_its_stamp_is_an_edit(start):
    answered(start, {0: "a", 1: "b"})
    sheet = opened()
    for row in (1, 2):
        sheet[row] |= {name: sheet[0][name] for name in ("label", "label_stamp")}
    save(sheet)
    assert [x["row"] for x in start().get("status")["conflicts"]] == [1]
    assert by_row() == {0: "a", 1: "b", 2: "a"}


def test_a_code_that_the_spreadsheet_has_converted_moves_no_label(start):
    labels = {0: "1.1", 1: "1.10", 2: "3-4", 3: "01", 4: "1.1"}
    answered(start, labels)
    save(opened(), {1: "1.1", 2: "04-Mar", 3: "1", 4: "3-4"})
    assert len(start().get("status")["conflicts"]) == 2 and by_row() == labels | {4: "3-4"}


def test_a_save_is_neither_read_half_done_nor_written_over(start, monkeypatch):
    sitting = answered(start, {0: "a"})
    sitting.stop()
    save(opened(), {1: "b", 119: "c"})
    whole = Path("labelled.csv").read_bytes()
    write("labelled.csv", whole[: len(whole) // 2])
    pauses = [lambda: write("labelled.csv", whole)]
    clock = SimpleNamespace(sleep=lambda _: pauses and pauses.pop()())
    monkeypatch.setattr("chisim_cli.annotate.labelled_file.time", clock)
    start().stop()
    assert by_row() == {0: "a", 1: "b", 119: "c"}

    saves = [partial(save, opened(), {2: "d"})]

    @contextmanager
    def saved_while_writing(path):
        with atomic_file(path) as file:
            if saves:
                saves.pop()()
            yield file

    monkeypatch.setattr("chisim_cli.annotate.labelled_file.atomic_file", saved_while_writing)
    start().stop()
    assert by_row() == {0: "a", 1: "b", 2: "d", 119: "c"}


def test_a_label_filled_down_equal_texts_is_one_mark(start, docs):
    write(docs, as_csv([("no comment",)] * 50 + [("a comet",)], ["text"]))
    start().stop()
    save(opened(), dict.fromkeys(range(50), "none"))
    start().stop()
    assert Path("labelled.csv.journal").read_text().count('"action"') == 1 and len(by_row()) == 50


def test_notes_are_taken_in_and_a_later_one_is_kept_beside_them(start):
    sitting = start()
    for row in (0, 1):
        sitting.post("remark", row=row, remark={"note": "=first"})
    sitting = start()
    sheet = opened()
    sitting.post("remark", row=1, remark={"note": "from the page"})
    sitting = start()
    for row in range(3):
        sheet[row] |= {"unsure_note": "from the sheet", "unsure": "Yes" * (row == 2)}
    save(sheet)
    sitting.stop()
    notes = ["from the sheet", "from the page | from the sheet", "from the sheet"]
    assert [row["unsure_note"] for row in opened()[:3]] == notes
    assert written(column="unsure") == {TEXTS[2]: "yes"}


def test_undo_does_not_take_back_an_edit_that_the_page_has_not_shown(start):
    sitting = answered(start, {0: "a"})
    shown = sitting.get("status")["lastStep"]
    save(opened(), {1: "b"})
    assert "Nothing was undone" in sitting.post("undo", 409, position=shown)["error"]
    sitting.stop()
    assert by_row() == {0: "a", 1: "b"}


def test_one_bad_cell_does_not_hold_up_the_others(start):
    sitting = answered(start, {0: "a", 1: "b"})
    save(opened(), {2: "a;b", 3: "a"})
    sitting.stop()
    assert by_row() == {0: "a", 1: "b", 3: "a"} and "several labels" in sitting.stderr


def test_a_file_that_was_changed_in_other_ways_is_kept(start):
    answered(start, {0: "a"})
    for content in ("text,label\nmy own,work\n", "no,table\n"):
        write("labelled.csv", content)
        start().stop()
        assert by_row() == {0: "a"}
        assert content in [path.read_text() for path in Path().glob("labelled-edited-*")]
