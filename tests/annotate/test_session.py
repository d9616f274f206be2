"""Labelling, below the page: nothing is lost, the checks are fair, and strangers are refused."""

import errno
import os
import subprocess
import time
from pathlib import Path

import pytest
import requests

from chisim_cli.annotate import display
from chisim_cli.annotate.server import build_app
from chisim_cli.annotate.session import Session, StaleError
from chisim_cli.apply.model_file.store import load_model
from chisim_cli.errors import ChisimError
from tests.annotate.conftest import TRUTH
from tests.helpers import COMMAND, as_csv, records, write


def text_of(session, row):
    return session.collection.first_of[row].text


def answer(session, count):
    """Truthfully. Returns the rows that were asked about."""
    rows = []
    for _ in range(count):
        rows.append(session.next_row())
        session.answer(session.revision, rows[-1], [TRUTH[text_of(session, rows[-1])]])
    return rows


def settle(session):
    while session.is_busy:
        time.sleep(0.01)


def written():
    rows = records(Path("labelled.csv").read_text())
    return {row["text"]: row["label"] for row in rows if row["label"]}


def test_the_output_is_the_input_with_labels_that_train_and_audit_read(start, docs, chisim):
    before = docs.read_bytes()
    answer(start(), 40)
    start()
    rows = records(Path("labelled.csv").read_text())
    assert [{"place": row["place"], "text": row["text"]} for row in rows] == records(
        before.decode()
    )
    assert len(written()) == 40 and written().items() <= TRUTH.items()
    assert docs.read_bytes() == before
    chisim("train", "labelled.csv", "--out", "model")
    chisim("audit", "labelled.csv")


def test_checks_have_no_suggestion_are_not_learned_from_and_give_the_accuracy(start):
    session = start()
    asked = answer(session, 50)
    checks = asked[4::5]
    assert checks == session.held_out[:10]
    session.write_model()
    settle(session)
    assert display.question(session, checks[0])["likeliest"] == []
    assert len(display.question(session, asked[0])["likeliest"]) == 4
    assert len(load_model(Path("labelled.chisim")).model.known_texts.fingerprints) == 40

    predicted = {
        x["text"]: x["label"] for x in records(Path("labelled-predictions.csv").read_text())
    }
    right = [predicted[text] == TRUTH[text] for text in (text_of(session, row) for row in checks)]
    curve = display.status(session)["curve"]
    assert [point["labels"] for point in curve] == [10, 20, 40]
    assert curve[-1]["low"] < curve[-1]["share"] == sum(right) / 10
    assert len(predicted) == len(TRUTH)


def test_a_search_does_not_reach_the_checks_to_come(start):
    session = start()
    check = session.held_out[0]
    assert display.search(session, text_of(session, check)) == []
    other = session.next_row()
    assert [hit["row"] for hit in display.search(session, text_of(session, other).upper())] == [
        other
    ]


def test_skips_changes_renames_and_undos_survive_a_restart_and_a_sorted_input(start, docs):
    session = start()
    first, second, third = answer(session, 3)
    texts = [text_of(session, row) for row in (first, second, third)]
    session.answer(session.revision, first, ["mistake"])
    session.answer(session.revision, second, ["MISTAKE "])
    session.edit_class(session.revision, "other", "what is left", old_name="mistake")
    session.answer(session.revision, third, [])
    assert session.undo(session.revision) == third
    header, *lines = docs.read_text().splitlines(keepends=True)
    write(docs, "".join([header, "shelf 9,A new text\n", *sorted(lines)]))
    assert start().progress.classes["other"] == "what is left"
    assert written() == {texts[0]: "other", texts[1]: "other", texts[2]: TRUTH[texts[2]]}


def test_a_full_disk_refuses_the_answer_and_keeps_the_earlier_ones(start, monkeypatch):
    session = start()
    answer(session, 3)
    row = session.next_row()

    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(ChisimError, match=r"Not saved.*No space"):
        patch.setattr(os, "fsync", fail)
        session.answer(session.revision, row, ["lost"])
    answer(session, 1)
    start()
    assert len(written()) == 4 and "lost" not in written().values()


def test_a_line_cut_short_is_dropped(start):
    answer(start(), 2)
    with Path("labelled.csv.journal").open("a") as journal:
        journal.write('{"event":"ans')
    answer(start(), 1)
    assert start().revision == len(written()) == 3


def test_a_second_tab_or_process_cannot_overwrite(start):
    session = start()
    [row] = answer(session, 1)
    with pytest.raises(StaleError):
        session.answer(0, row, ["from the other tab"])
    with pytest.raises(ChisimError, match="another `chisim label`"):
        Session(session.collection, session.outputs)


def test_an_output_edited_by_hand_is_kept(start):
    start()
    edited = write("labelled.csv", "text,label\nmy own,work\n").read_text()
    start()
    assert [path.read_text() for path in Path().glob("labelled-edited-*")] == [edited]


def test_several_labels_and_the_files_own_are_written_as_they_were_given(start, docs):
    write(docs, as_csv([("red apple", "red|fruit"), ("green pear", ""), ("red car", "")]))
    session = start(label_separator="|")
    row = display.search(session, "pear")[0]["row"]
    session.answer(0, row, ["green", "fruit"])
    session.edit_class(1, "crop", "", old_name="fruit")
    with pytest.raises(ChisimError, match="read back"):
        session.edit_class(2, "a|b", "", old_name=None)
    start(label_separator="|")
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
    client = build_app(start(), "secret").test_client()  # in this process: it opens no socket
    response = client.get(path, headers=headers)
    assert response.status_code == status
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize("body", ["", "[]", '{"revision": 0, "row": -1, "labels": ["a"]}'])
def test_a_bad_request_changes_nothing(start, body):
    session = start()
    response = build_app(session, "secret").test_client().post("/secret/answer", data=body)
    assert response.status_code in (400, 422) and response.json["error"]
    assert session.revision == 0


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
