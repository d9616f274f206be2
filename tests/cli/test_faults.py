"""Every command on a user's documents, under faults and past the limits."""

import gzip
import os
import resource
import signal
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.helpers import COMMAND, EXAMPLE, as_csv, example_rows, full_disk, snapshot, write

WRITERS = {
    "train": ["train", "d.csv", "--folds", 0, "--out"],
    "predict": ["predict", "m", "d.csv", "--out"],
    "classify": ["classify", EXAMPLE, "d.csv", "--out"],
    "audit": ["audit", "d.csv", "--folds", 2, "--out"],
    "cluster": ["cluster", "d.csv", "-k", 2, "--out"],
    "cluster --save": ["cluster", "d.csv", "-k", 2, "--save"],
    "cluster --html": ["cluster", "d.csv", "-k", 2, "--html"],
}


@pytest.fixture(autouse=True)
def files(isolated, chisim):
    chisim("train", write("d.csv", EXAMPLE.read_text()), "--out", "m", "--folds", 0)


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], text=True, **pipes, **options)


@pytest.mark.parametrize("name", WRITERS)
def test_an_output_replaces_no_input_and_a_full_disk_spares_the_old_one(chisim, name):
    old = "old.xlsx" if WRITERS[name][-1] == "--out" and name != "train" else "old"
    chisim(*WRITERS[name], old)
    before = snapshot(".")
    assert "would change the input" in chisim(*WRITERS[name], "./d.csv", status=2).stderr
    with full_disk():
        assert "No space left" in chisim(*WRITERS[name], old, status=2).stderr
    assert snapshot(".") == before


@pytest.mark.parametrize("call", [["train", "--out", "m"], ["audit"]], ids=lambda x: x[0])
def test_an_id_column_taken_as_the_label(chisim, call):
    data = write("ids.csv", as_csv((text, i) for i, (text, _) in enumerate(example_rows())))
    assert "the right label column?" in chisim(*call, data, status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("call", [["predict", "m"], ["cluster", "-k", 2]], ids=lambda x: x[0])
def test_a_closed_pipe(call):
    process = start(*call, write("many.csv", as_csv(example_rows() * 30)))
    assert process.stdout.readline().startswith("document,")
    process.stdout.close()
    errors = process.stderr.read()
    assert process.wait() == 1 and "Traceback" not in errors and "Exception" not in errors


@pytest.mark.slow
@pytest.mark.parametrize("name", ["train", "predict", "audit", "cluster"])
def test_ctrl_c(name):
    Path("d.csv").unlink()
    os.mkfifo("d.csv")
    process = start(
        *WRITERS[name],
        "out",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    with open("d.csv", "w"):  # returns once the command is reading
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("Interrupted.\n", 130)
    assert not Path("out").exists()


@pytest.mark.slow
@pytest.mark.parametrize("call", [["--help"], ["predict", "m", "greek.txt"]], ids=lambda x: x[0])
def test_output_is_utf8_where_the_system_prefers_windows_1252(call):
    def output(encoding):
        process = start(*call, env=os.environ | {"PYTHONIOENCODING": encoding}, encoding="utf-8")
        return process.communicate()[0], process.returncode

    write("greek.txt", "χ-Sim and the moon")
    assert output("cp1252") == (output("utf-8")[0], 0)


def bomb():
    return write("big.csv.gz", gzip.compress(b"a" * 2**24) * 200)


def workbook_bomb():
    with (
        zipfile.ZipFile("big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(70):
            part.write(b"a" * 2**24)
    return "big.xlsx"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (bomb, "limit of 1 GiB"),
        (workbook_bomb, "limit of 1 GiB"),
        (lambda: write("big.csv", as_csv([("word " * 6_000_000, "a")])), "limit of 10,000,000"),
        (
            lambda: write("big.csv", as_csv((f"w{i}", i // 3) for i in range(30_003))),
            "limit of 10,000",
        ),
    ],
    ids=["gzip", "xlsx", "document", "classes"],
)
def test_past_a_limit_comes_a_refusal_within_a_gibibyte(make, cause):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    process = start("train", make(), "--out", "new", preexec_fn=cap, env=environment)
    assert cause in process.communicate()[1] and process.returncode == 2


def test_the_cache_is_shown_and_cleared_but_for_corpora_and_other_files(chisim):
    chisim("run", EXAMPLE, "--method", "svm", "--runs", 2)
    kept = [write("cache/archives/a.tar.gz", "x"), write("cache/mine.txt", "x")]
    assert "scores           2 files" in chisim("cache").stdout
    chisim("cache", "clear")
    assert sorted(snapshot("cache")) == kept
    chisim("cache", "clear", "--all")
    assert list(snapshot("cache")) == kept[1:]
