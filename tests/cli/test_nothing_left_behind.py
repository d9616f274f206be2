"""A command that is stopped, or a call that is mistaken, loses nothing and leaves nothing."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import chisim_cli
from chisim_cli.experiments.corpora import download
from tests.helpers import COMMAND, EXAMPLE, config, snapshot, write


def test_a_train_that_fails_in_its_folds_keeps_the_old_model(chisim, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    chisim("train", EXAMPLE, "--out", "model", "--folds", 0, "--seed", 1)
    old = Path("model").read_bytes()
    monkeypatch.setattr("chisim_cli.jobs.cross_validation._in_folds", interrupt)
    chisim("train", EXAMPLE, "--out", "model", status=130)
    assert Path("model").read_bytes() == old


@pytest.mark.parametrize(
    "option",
    ["--stopwords stop.txt", "--set preprocessing.stopwords=stop.txt", "--classes stop.txt"],
)
def test_out_replaces_no_file_that_an_option_names(chisim, option):
    write("stop.txt", "the\nof\n")
    result = chisim("cluster", EXAMPLE, *option.split(), "--out", "stop.txt", status=2)
    assert "would change the input" in result.stderr


@pytest.mark.slow
def test_out_replaces_no_file_on_standard_input():
    with write("a.csv", EXAMPLE.read_bytes()).open() as file:
        command = [*COMMAND, "classify", EXAMPLE, "-", "--out", "a.csv"]
        result = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert "would change the input" in result.stderr
    assert Path("a.csv").read_bytes() == EXAMPLE.read_bytes()


@pytest.mark.slow
def test_sigterm_leaves_no_partial_file(chisim):
    chisim("train", EXAMPLE, "--out", "model", "--folds", 0)
    write("many.txt", "the moon and the stars\n" * 1_000_000)
    command = [*COMMAND, "predict", "model", "many.txt", "--out", "out/a.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(Path("out").glob("*")):
            time.sleep(0.01)
        process.terminate()
        assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, list(Path("out").iterdir())) == (143, [])


@pytest.mark.slow
def test_ctrl_c_during_the_first_imports():
    write("slow/click.py", "import os, signal\nos.kill(os.getpid(), signal.SIGINT)\n")
    result = subprocess.run(
        COMMAND,
        env=os.environ | {"PYTHONPATH": "slow"},
        capture_output=True,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (result.returncode, result.stderr) == (130, "Interrupted.\n")


@pytest.mark.slow
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_librarys_warning_stays_off_the_terminal(jobs):
    unconverged = "{m: {algorithm: sklearn.linear_model.LogisticRegression, max_iter: 1}}"
    command = ["-m", "chisim_cli", "run", config(unconverged), "--jobs", jobs]
    quiet = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    assert quiet.returncode == 0 and "Warning" not in quiet.stderr
    if jobs == "1":
        command[2:4] = ["check", "mine"]
        asked = subprocess.run([sys.executable, "-Wdefault", *command], capture_output=True)
        assert b"ConvergenceWarning" in asked.stderr


def test_run_keeps_a_data_frames_texts_only_beside_its_results(chisim):
    setting = {"dataset": pd.read_csv(EXAMPLE), "methods": {"a": "svm", "b": "chisim_text"}}
    setting["protocol"] = {"runs": 1}
    chisim_cli.run(setting, jobs=1)
    assert not [path for path, content in snapshot(".").items() if b"telescop" in content]
    chisim_cli.run(setting, "results", jobs=1)
    assert not [path for path, content in snapshot("cache").items() if b"telescop" in content]
    assert chisim("check").stdout == "ok experiment\n"


def test_a_download_error_hides_the_mirrors_password(chisim, monkeypatch):
    def refuse(address, path):
        raise OSError(f"refused: {address}")

    monkeypatch.setattr(download, "_save", refuse)
    monkeypatch.setattr(download, "_WAIT_SECONDS", ())
    monkeypatch.setenv("CHISIM_MIRROR", "http://ann:se/c@ret@127.0.0.1:9/corpora")
    message = chisim("data", "fetch", "lingspam", status=2).stderr
    assert "http://***@127.0.0.1:9/corpora" in message and "ret@" not in message
