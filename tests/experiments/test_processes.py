"""Interruptions, shared caches and Dask, with real processes."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
from distributed import Client

from tests.helpers import COMMAND, ROOT, config, full_disk, means, write

pytestmark = pytest.mark.slow

# Logs each fit, and from the fourth on waits for as long as the file `gate` exists.
GATED = """
import os, time
from pathlib import Path
from sklearn.naive_bayes import MultinomialNB

HERE = Path(__file__).parent

class Gated(MultinomialNB):
    def fit(self, X, y):
        with open(HERE / "fits", "a") as log:
            print(os.getpid(), file=log)
        if len((HERE / "fits").read_text().split()) > 3:
            while (HERE / "gate").exists():
                time.sleep(0.02)
        return super().fit(X, y)
"""
RUNS = 8


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Start processes, none of which outlives the test."""
    write("gated.py", GATED)
    config("{gated: gated.Gated}", f"protocol: {{runs: {RUNS}}}")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, [tmp_path, ROOT])))
    monkeypatch.syspath_prepend(tmp_path)
    with ExitStack() as stack:
        stack.callback(sys.modules.pop, "gated", None)  # the next test has its own

        def stop(process):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()

        def launch(*command, **options):
            process = subprocess.Popen(
                [str(part) for part in command],
                **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options},
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
            )
            stack.callback(stop, process)
            return process

        yield launch


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


def fits():
    return [int(pid) for pid in Path("fits").read_text().split()] if Path("fits").exists() else []


def saved():
    return len(list(Path("cache/scores").glob("[!.]*")))


def finish(process):
    output, errors = process.communicate(timeout=180)
    assert process.returncode == 0, errors
    return output


def scores(out="results"):
    return Path(out, "mine/scores.json").read_bytes()


def undisturbed(chisim):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CHISIM_CACHE", "fresh")
        chisim("run", "mine.yaml", "--out", "reference")
    return scores("reference")


@pytest.mark.parametrize("how", ["ctrl-c", "kill -9"])
def test_an_interrupted_run_carries_on(start, chisim, how):
    gate = write("gate", "")
    process = start(*COMMAND, "run", "mine.yaml", "--jobs", 2)
    wait_until(lambda: len(fits()) >= 4 and saved() >= 2)
    workers = [psutil.Process(pid) for pid in set(fits())]
    if how == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.kill()
    errors = process.communicate(timeout=60)[1]  # ends only when no worker holds the pipes
    assert "Traceback" not in errors
    assert process.returncode == (130 if how == "ctrl-c" else -9)
    wait_until(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers))
    assert not Path("results").exists()

    gate.unlink()
    before, kept = len(fits()), saved()
    chisim("run", "mine.yaml")
    assert len(fits()) - before == RUNS - kept
    assert scores() == undisturbed(chisim)


@pytest.mark.parametrize("room", [1, 4, 6])
def test_a_full_disk_loses_nothing(chisim, monkeypatch, room):
    chisim("run", config(), "--out", "reference")
    monkeypatch.setenv("CHISIM_CACHE", "small")
    with full_disk(after=room):
        assert "No space left" in chisim("run", "mine.yaml", status=2).stderr
    assert not list(Path().rglob("*.partial"))
    chisim("run", "mine.yaml")
    assert scores() == scores("reference")


def test_two_runs_share_a_cache(start):
    both = [start(*COMMAND, "run", "mine.yaml", "--jobs", 1, "--out", out) for out in "ab"]
    assert finish(both[0]) == finish(both[1])
    assert scores("a") == scores("b")
    assert saved() == RUNS


def test_a_worker_that_grows_is_replaced_in_silence(start):
    growing = """global kept
        kept = b"x" * 400 * 2**20 if "kept" in globals() else b""
        time.sleep(1.1 * bool(kept))  # joblib looks at a worker's memory once a second
        return super()"""
    write("gated.py", GATED.replace("return super()", growing))
    process = start(*COMMAND, "run", "mine.yaml", "--jobs", 2, "--runs", 5)
    errors = process.communicate()[1]
    assert process.returncode == 0 and len(set(fits())) > 2
    assert "Warning" not in errors


def test_editing_ones_own_estimator_or_a_module_that_it_imports_recomputes_it(start):
    def accuracy():
        command = [*COMMAND, "run", "mine.yaml", "--jobs", 1, "--format", "csv"]
        return means(finish(start(*command)))["gated"]

    fit = "from helper import step\n        return super().fit(X, y[::step])"
    source = GATED.replace("return super().fit(X, y)", fit)
    write("gated.py", source)
    write("helper.py", "from deeper import step"), write("deeper.py", "step = 1")
    before = accuracy()
    write("deeper.py", "step = -1")
    assert accuracy() < before - 0.2
    write("gated.py", source.replace("::step", "::-step"))
    assert accuracy() == before


def start_cluster(start, n_workers):
    """Return the scheduler's address and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    # The workers have another folder, and neither the cache nor the documents.
    elsewhere = {"cwd": write("elsewhere/empty", "").parent, "stderr": subprocess.DEVNULL}
    elsewhere["env"] = {**os.environ, "CHISIM_CACHE": str(Path("unused").resolve())}
    dask, loopback = [sys.executable, "-m", "dask"], ["--host", "127.0.0.1", "--no-dashboard"]
    loopback += ["--dashboard-address", "127.0.0.1:0"]
    scheduler = start(*dask, "scheduler", "--port", port, *loopback, **elsewhere)
    for _ in range(n_workers):
        start(*dask, "worker", address, "--nthreads", 1, "--no-nanny", *loopback, **elsewhere)
    with Client(address, timeout=90) as client:
        client.wait_for_workers(n_workers, timeout=90)
    return address, scheduler


def test_dask_gives_the_local_scores_even_if_a_worker_is_killed(start, chisim):
    address, _ = start_cluster(start, n_workers=2)
    with Client(address, timeout=90) as client:
        gate = write("gate", "")
        process = start(*COMMAND, "run", "mine.yaml", "--scheduler", address)
        wait_until(lambda: len(set(fits())) == 2 and len(fits()) >= 4)
        assert sum(key.startswith("Tokens") for key in client.who_has()) == 1
        os.kill(fits()[-1], signal.SIGKILL)
        gate.unlink()
        finish(process)
    assert len(fits()) > RUNS
    assert not Path("unused").exists()
    assert scores() == undisturbed(chisim)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["stopped", "killed"])
def test_a_cluster_of_one_thread_does_the_work_and_its_loss_is_named(start, ending):
    address, scheduler = start_cluster(start, n_workers=1)
    write("gate", "")
    process = start(*COMMAND, "run", "mine.yaml", "--scheduler", address)
    wait_until(lambda: len(fits()) >= 4)
    with Client(address, timeout=90) as client:
        assert set(fits()) == set(client.run(os.getpid).values())
    scheduler.send_signal(ending)
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == 1 and errors.startswith("Error: lost the Dask scheduler")
    assert "memory" not in errors and "Traceback" not in errors


def test_a_bad_scheduler_address_is_a_clear_error(chisim):
    assert (
        "no Dask scheduler"
        in chisim("run", config(), "--scheduler", "bad://127.0.0.1:1", status=2).stderr
    )
