"""Labelling, below the page: checks are fair, faults lose nothing, strangers are refused."""

import errno
import mimetypes
import os
import subprocess
import time
from pathlib import Path

import pytest
import requests

from chisim_cli.annotate.session import Session
from tests.annotate.sitting import TRUTH, Sitting, written
from tests.helpers import COMMAND, as_csv, records, write


def test_the_output_is_the_input_with_labels_that_train_and_audit_read(start, docs, chisim):
    before = docs.read_bytes()
    start().answer_truly(40)
    start().stop()
    rows = records(Path("labelled.csv").read_text())
    assert [{"place": x["place"], "text": x["text"]} for x in rows] == records(before.decode())
    assert len(written()) == 40 and written().items() <= TRUTH.items()
    assert docs.read_bytes() == before
    chisim("train", "labelled.csv", "--out", "model")
    chisim("audit", "labelled.csv")


def test_checks_have_no_suggestion_are_not_learned_from_and_give_the_accuracy(
    start, chisim, monkeypatch
):
    # Only the first choice is made, since later ones depend on how fast the answers come.
    choose = Session._choose
    monkeypatch.setattr(Session, "_choose", lambda session: session._queue or choose(session))
    sitting = start()
    asked = sitting.answer_truly(50)
    checks = asked[4::5]
    assert checks == [question for question in asked if question["isCheck"]]
    sitting.post("model")
    sitting.settle()
    assert sitting.question(checks[0]["row"])["likeliest"] == []
    assert len(sitting.question(asked[0]["row"])["likeliest"]) == 4
    curve = sitting.get("status")["curve"]
    sitting.stop()

    assert [point["labels"] for point in curve] == [10, 20, 40]
    chosen = [(x["text"], TRUTH[x["text"]]) for x in asked if not x["isCheck"]]
    others = [(x, "") for x in TRUTH if x not in {question["text"] for question in asked}]
    answers = records(
        chisim("classify", write("c.csv", as_csv(chosen + others)), "docs.csv").stdout
    )
    right = [answers[check["row"]]["label"] == TRUTH[check["text"]] for check in checks]
    assert curve[-1]["low"] < curve[-1]["share"] == pytest.approx(sum(right) / 10, abs=0.11)

    # The model that is written learns from the checks too.
    facts = records(chisim("evaluate", "labelled.chisim", "--format", "csv").stdout)
    assert [x["value"] for x in facts if x["property"] == "labelled texts"] == ["50"]


def test_the_predictions_never_contradict_an_answer(start, docs, chisim):
    write(docs, docs.read_text() + "here,A fine day\nhere,a fine day\n")
    sitting = start()
    for row, name in ((120, "baking"), (121, "cycling")):  # no model can tell these apart
        sitting.answer(row, name)
    sitting.answer_truly(50)
    sitting.post("model")
    sitting.stop()
    models = written(write("p.csv", chisim("predict", "labelled.chisim", "docs.csv").stdout))
    predictions = "labelled-predictions.csv"
    assert written(predictions) == models | written() != models
    for text, label in written().items():
        flag = written(predictions, "flag").get(text, "")
        assert (f"the model says {models[text]}" in flag) == (label != models[text])


@pytest.mark.parametrize("name", ["labelled.chisim", "labelled-predictions.csv"])
def test_writing_the_model_replaces_only_what_it_wrote(start, name):
    mine = write(name, "text\nmy own\n")
    sitting = start()
    sitting.answer_truly(12)
    first = sitting.post("model")["written"]
    assert first == ["labelled-2.chisim", "labelled-2-predictions.csv"]
    sitting = start()
    sitting.answer_truly(3)
    assert sitting.post("model")["written"] == first
    assert mine.read_text() == "text\nmy own\n"


def test_no_other_output_replaces_the_labelled_file(start, docs, chisim):
    sitting = start()
    sitting.answer_truly(3)
    sitting.stop()
    chisim("label", docs, "--next", 5, "--out", "labelled.csv", status=2)
    assert len(written()) == 3


def test_a_search_reaches_every_text_and_what_it_finds_is_no_random_draw(start):
    sitting = start()
    rows = [sitting.find(text.upper())[0] for text in TRUTH]
    # All but the one whose turn it is.
    assert sum(sitting.question(row)["isCheck"] for row in rows) == 1
    for row in rows[:20]:
        sitting.answer(row, "found")
    sitting.stop()
    assert list(written(column="drawn").values()).count("chosen") >= 19


def test_none_applies_reaches_train_and_the_next_sitting(start, chisim):
    sitting = start("--label-separator", ";")
    sitting.answer_truly(12)
    row = sitting.question()["row"]
    sitting.post("answer", row=row, labels=[], fits_none=True)
    assert start().question(row)["fitsNone"]
    notes = chisim("train", "labelled.csv", "--out", "m").stderr
    assert "1 to which no label applies" in notes and "(none" not in notes


@pytest.mark.parametrize("has_flag_columns", [False, True])
def test_merging_and_deleting_reach_the_inputs_labels_and_are_undone(start, docs, has_flag_columns):
    header = ["text", "a", "b", "c"]
    texts = ["red apple", "red car", "blue sky"]
    options = [f"--label-column={name}" for name in "abc"] * has_flag_columns
    rows = [(text, *(int(i == j) for j in range(3))) for i, text in enumerate(texts)]
    write(docs, as_csv(rows, header) if options else as_csv(zip(texts, "abc", strict=True)))

    def labels():
        found = records(Path("labelled.csv").read_text())
        return [x.get("label", "".join(y for y in "abc" if x.get(y) == "1")) for x in found]

    sitting = start(*options)
    sitting.post("merge", name="a", into="b")
    sitting.post("delete", name="c")
    sitting = start()
    assert labels() == ["b", "b", ""] and sitting.classes() == ["b"]
    assert sitting.question()["text"] == "blue sky"
    assert sitting.post("undo")["message"] == "Undone: deleting the class “c”."
    sitting.post("undo")
    sitting.stop()
    assert labels() == ["a", "b", "c"]


def test_an_output_that_a_spreadsheet_has_locked_loses_nothing(start, monkeypatch):
    """On Windows, a file that a spreadsheet has open can be read but not replaced."""
    sitting = start()
    replace = Path.replace
    locked = {"labelled.csv"}

    def replace_unless_locked(path, target):
        if Path(target).name in locked:
            raise PermissionError(errno.EACCES, "Permission denied")
        return replace(path, target)

    def wait_until(has_problems):
        deadline = time.monotonic() + 20
        while bool(sitting.get("status")["problems"]) != has_problems:
            assert time.monotonic() < deadline
            time.sleep(0.02)

    monkeypatch.setattr(Path, "replace", replace_unless_locked)
    sitting.answer_truly(2)
    wait_until(has_problems=True)
    assert written() == {}
    locked.clear()
    wait_until(has_problems=False)
    assert len(written()) == 2

    locked.add("labelled.csv")
    sitting.answer_truly(1)
    sitting.stop()
    assert sitting.exit_code == 2 and "Your answers are safe" in sitting.stderr
    locked.clear()
    start().stop()
    assert len(written()) == 3


def test_undo_always_changes_something_and_says_what_is_left(start):
    sitting = start()
    for label in "abb":
        sitting.answer(0, label)
    assert sitting.post("undo")["message"].endswith("Its earlier label “a” holds.")
    sitting.post("unlabel", row=0)
    assert start().question(0)["labels"] == [] and written() == {}


def test_moving_on_from_an_answer_keeps_it(start):
    sitting = start()
    [asked] = sitting.answer_truly(1)
    assert sitting.answer(asked["row"])["question"]["row"] != asked["row"]
    sitting.stop()
    assert written() == {asked["text"]: TRUTH[asked["text"]]}


@pytest.mark.parametrize(
    "pair", [("Nice ride :)", "Nice ride :("), ("I like C++", "I like C#"), ("Help US", "help us")]
)
def test_only_equal_texts_are_one(start, docs, pair):
    rows = [(pair[0], ""), (pair[1], ""), (pair[0], ""), (":(", "")]
    write(docs, as_csv(rows))
    sitting = start()
    while question := sitting.question():
        sitting.answer(question["row"], f"class {question['row']}")
    write(docs, as_csv(rows[::-1]))
    start().stop()
    labels = [row["label"] for row in records(Path("labelled.csv").read_text())]
    assert labels == ["class 3", "class 0", "class 1", "class 0"]


def test_an_answer_leaves_an_equal_text_with_another_label_alone(start, docs):
    write(docs, as_csv([("red apple", "fruit"), ("red apple", "colour"), ("red car", "")]))
    start().answer(1, "firm")
    start().stop()
    assert [x["label"] for x in records(Path("labelled.csv").read_text())] == ["fruit", "firm", ""]


def test_a_row_that_prodigy_rejected_can_be_answered(start, chisim):
    rows = [("red apple", "car", "reject"), ("red car", "car", "accept")]
    sitting = start(docs=write("p.csv", as_csv(rows, ["text", "label", "answer"])))
    sitting.answer(sitting.question()["row"], "fruit")
    sitting.stop()
    assert "2 label(s)" in chisim("train", "labelled.csv", "--out", "m", "--folds", 0).stderr


def test_a_full_disk_refuses_the_answer_and_keeps_the_earlier_ones(start, monkeypatch):
    sitting = start()
    sitting.answer_truly(3)

    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        refusal = sitting.post("answer", 422, row=sitting.question()["row"], labels=["lost"])
    assert "Not saved" in refusal["error"] and "No space" in refusal["error"]
    sitting.answer_truly(1)
    start()
    assert len(written()) == 4 and "lost" not in written().values()


def test_a_line_cut_short_is_dropped(start):
    sitting = start()
    sitting.answer_truly(2)
    sitting.stop()
    with Path("labelled.csv.journal").open("a") as journal:
        journal.write('{"event":"ans')
    start().answer_truly(1)
    assert start().get("status")["revision"] == len(written()) == 3


def test_a_second_tab_or_process_cannot_overwrite(start, docs):
    sitting = start()
    [asked] = sitting.answer_truly(1)
    sitting.post("answer", 409, revision=0, row=asked["row"], labels=["from the other tab"])
    second = Sitting(docs, "--out", "labelled.csv")
    assert second.exit_code == 2 and "another `chisim label`" in second.stderr


def test_several_labels_and_the_files_own_are_written_as_they_were_given(start, docs):
    write(docs, as_csv([("red apple", "red|fruit"), ("green pear", ""), ("red car", "")]))
    sitting = start("--label-separator", "|")
    sitting.answer(sitting.find("pear")[0], "green", "fruit")
    sitting.rename("fruit", "crop")
    assert "read back" in sitting.rename(None, "a|b", status=422)["error"]
    start("--label-separator", "|")
    assert written() == {"red apple": "crop|red", "green pear": "crop|green"}


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/secret/state", {}, 200),
        ("/secret/state", {"Origin": "http://localhost"}, 200),
        ("/state", {}, 403),
        ("/wrong/label.js", {}, 403),
        ("/sécret/", {}, 403),
        ("/secret/state", {"Host": "example.invalid"}, 403),
        ("/secret/state", {"Host": "localhost.example.invalid:80"}, 403),
        ("/secret/state", {"Origin": "http://example.invalid"}, 403),
        ("/secret/state", {"Origin": "http://localhost:9"}, 403),
        ("/secret/state", {"Origin": "null"}, 403),
    ],
)
def test_only_its_own_page_is_answered(start, path, headers, status):
    sitting = start()
    response = sitting.app.test_client().get(path.replace("secret", sitting.token), headers=headers)
    assert response.status_code == status
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_the_pages_files_have_their_types_whatever_the_system_says(start, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    sitting = start()
    for name, kind in [("", "html"), ("label.js", "javascript"), ("label.css", "css")]:
        with sitting.app.test_client().get(f"/{sitting.token}/{name}") as response:
            assert response.mimetype == f"text/{kind}"


@pytest.mark.parametrize("body", ["", "[]", '{"revision": 0, "row": -1, "labels": ["a"]}'])
def test_a_bad_request_changes_nothing(start, body):
    sitting = start()
    response = sitting.app.test_client().post(f"/{sitting.token}/answer", data=body)
    assert response.status_code in (400, 422) and response.json["error"]
    assert sitting.get("status")["revision"] == 0


@pytest.mark.slow
def test_after_a_kill_the_same_command_goes_on(docs):
    command = [*COMMAND, "label", docs, "--out", "labelled.csv", "--no-browser"]
    for revision, stop in enumerate((subprocess.Popen.kill, subprocess.Popen.terminate)):
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            address = process.stdout.readline().strip()
            try:
                assert address.startswith("http://127.0.0.1:")
                with requests.Session() as client:
                    client.trust_env = False  # no proxy
                    row = client.get(f"{address}state").json()["question"]["row"]
                    body = {"revision": revision, "row": row, "labels": [f"class {revision}"]}
                    assert client.post(f"{address}answer", json=body).ok
            finally:
                stop(process)
    assert sorted(written().values()) == ["class 0", "class 1"]
