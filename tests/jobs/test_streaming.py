"""Files of any length: in parts, through pipes and on a cluster, with the same answers."""

import gc
import gzip
import json
import os
import subprocess
import threading
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_limits

from chisim_cli import TextClassifier
from chisim_cli.base.threads import in_threads
from tests.helpers import COMMAND, as_csv, records, subjects, write

TEXTS, _lists = subjects(100, seed=1)
LABELS = [label for [label] in _lists]
ROWS = [
    (f'{text}, "é"\nand on' if number % 7 == 0 else text, label, f"desk {number % 3}")
    for number, (text, label) in enumerate(zip(TEXTS, LABELS, strict=True))
]
HEADER = ("text", "truth", "desk")
FRAME = pd.DataFrame(ROWS, columns=HEADER)


@pytest.fixture(autouse=True)
def model():
    texts, labels = subjects()
    TextClassifier().fit(texts, [label for [label] in labels]).save("m")
    write("new.csv", as_csv(ROWS, HEADER))


def in_small_parts(monkeypatch):
    monkeypatch.setattr("chisim_cli.files.readers.content.HEAD", 3000)
    monkeypatch.setattr("chisim_cli.files.readers.content._CHUNK", 501)
    monkeypatch.setattr("chisim_cli.base.strings._BATCH_CHARACTERS", 5000)


def in_parts(folder):
    write(f"{folder}/2.csv", FRAME[:100].to_csv(index=False))
    write(f"{folder}/10.jsonl", FRAME[100:].iloc[:, ::-1].to_json(orient="records", lines=True))
    return [f"{folder}/2.csv", f"{folder}/10.jsonl"]


FORMS = {
    "csv": lambda: ["new.csv"],
    "tsv": lambda: [write("a.tsv", as_csv(ROWS, HEADER, delimiter="\t"))],
    "excel": lambda: [write("a.csv", as_csv(ROWS, HEADER, lineterminator="\r\n"), "cp1252")],
    "utf-16": lambda: [write("a.txt", as_csv(ROWS, HEADER, delimiter=";"), "utf-16")],
    "gzip": lambda: [write("a.csv.gz", gzip.compress(Path("new.csv").read_bytes()))],
    "jsonl": lambda: [write("a.jsonl", FRAME.to_json(orient="records", lines=True))],
    "json": lambda: [write("a.json", FRAME.to_json(orient="records"))],
    "parquet": lambda: [write("a.parquet", FRAME.to_parquet(row_group_size=70))],
    "files": lambda: in_parts("parts"),
    "folder": lambda: [Path(in_parts("parts")[0]).parent],
}


@pytest.mark.parametrize("form", FORMS)
def test_a_long_file_gets_the_answers_of_a_short_one(chisim, monkeypatch, form):
    calls = ["predict"], ["count", "--by", "desk"], ["evaluate", "--label-column", "truth"]
    expected = [chisim(*call, "m", "new.csv").stdout for call in calls]
    in_small_parts(monkeypatch)
    monkeypatch.setattr("chisim_cli.jobs.scoring.MOST_KEPT", 40)
    files = FORMS[form]()
    assert [chisim(*call, "m", *files).stdout for call in calls] == expected


def test_what_only_the_end_of_a_long_file_shows(chisim, monkeypatch):
    in_small_parts(monkeypatch)
    lines = [f"{text}\tx\n" for text in TEXTS]
    late = write("a.tsv", "".join(["text\tdesk\n", *lines, '"a comet\tx\n', *lines]))
    assert len(records(chisim("predict", "m", late).stdout)) == 601

    objects = [{"text": text} for text in TEXTS] + [{"text": "moon", "desk": 1}]
    late = write("a.jsonl", "\n".join(map(json.dumps, objects)))
    assert records(chisim("predict", "m", late).stdout)[-1]["desk"] == "1"

    quoted = [f'"{text}\nNA,\n","x"\n' for text in TEXTS]
    late = write("r.csv", "".join(['"text","desk"\n', *quoted, '"moon",NA\n']))
    *rows, last = records(chisim("predict", "m", late).stdout)
    assert last["desk"] == "" and all("\nNA," in row["text"] for row in rows)

    late = write("a.csv", Path("new.csv").read_text() + "one,cell,too,many\n")
    assert "4 cells" in chisim("predict", "m", late, "--out", "out.csv", status=2).stderr
    assert not Path("out.csv").exists()


def test_a_parquet_column_takes_the_type_that_suits_all_its_parts(chisim, monkeypatch):
    in_small_parts(monkeypatch)
    late = {"text": "moon", "count": 0.5, "code": "x", "rare": 7}
    objects = [{"text": text, "count": 1, "code": 2} for text in TEXTS] + [late]
    chisim(
        "predict", "m", write("a.jsonl", "\n".join(map(json.dumps, objects))), "--out", "o.parquet"
    )
    found = pd.read_parquet("o.parquet").iloc[[0, -1]]
    assert (found["count"].tolist(), found.code.tolist(), found.rare.iloc[1]) == (
        [1, 0.5],
        ["2", "x"],
        7,
    )


@pytest.mark.parametrize("command", ["predict", "count", "evaluate"])
def test_memory_does_not_grow_with_the_file(chisim, monkeypatch, command):
    in_small_parts(monkeypatch)
    monkeypatch.setattr("chisim_cli.base.strings._BATCH_CHARACTERS", 50_000)
    monkeypatch.setattr("chisim_cli.jobs.scoring.MOST_KEPT", 300)

    def peak(n_copies):
        write("long.csv", as_csv(ROWS * n_copies, ("text", "label", "desk")))
        gc.collect()
        tracemalloc.start()
        # With two threads, the peak would depend on how their batches happen to overlap.
        with threadpool_limits(1):
            chisim(command, "m", "long.csv", "--out", "out.csv")
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)  # a first call, so that imports do not count towards the peak
    assert peak(40) < 1.5 * peak(8)


def test_threads_read_only_a_few_batches_ahead():
    read = []
    batches = (read.append(number) or number for number in range(200))
    for number in in_threads(lambda batch: batch, batches, most=2):
        assert len(read) - number <= 4
    assert number == 199


@pytest.mark.slow
def test_a_pipe_is_answered_before_it_ends_and_its_reader_may_leave():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*COMMAND, "predict", "m", "-", "--format", "jsonl"], **pipes, text=True
    ) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        for content, n_rows in (as_csv(ROWS[:80], HEADER), 80), ("a comet,sky,x\n", 1):
            print(content, end="", file=process.stdin, flush=True)
            answers = [json.loads(process.stdout.readline()) for _ in range(n_rows)]
            assert {answer["label"] for answer in answers} == {"sky"}
        process.stdout.close()
        print("the moon,sky,x", file=process.stdin, flush=True)
        process.wait()
        watchdog.cancel()
        assert "Error" not in process.stderr.read() and process.returncode == 1


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes_even_if_a_worker_is_killed(chisim, monkeypatch):
    in_small_parts(monkeypatch)
    calls = ["predict"], ["count", "--by", "desk"]
    expected = [chisim(*call, "m", "new.csv").stdout for call in calls]
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as cluster:
        submit, futures, in_flight = Client.submit, [], []

        def submit_and_kill(*arguments, **keywords):
            futures.append(submit(*arguments, **keywords))
            in_flight.append(sum(future.status == "pending" for future in futures))
            if len(futures) == 8:
                os.kill(cluster.workers[0].pid, 9)
            return futures[-1]

        monkeypatch.setattr(Client, "submit", submit_and_kill)
        address = "--scheduler", cluster.scheduler_address
        assert [chisim(*call, "m", "new.csv", *address).stdout for call in calls] == expected
        assert len(futures) > 20 and max(in_flight) <= 4
        assert not [name for name in cluster.scheduler.worker_plugins if "chisim" in name]


@pytest.mark.slow
def test_a_cluster_that_loses_its_last_worker_ends_the_command(chisim, monkeypatch):
    in_small_parts(monkeypatch)
    monkeypatch.setattr("chisim_cli.base.dask_cluster._REPLACEMENT_SECONDS", 0.1)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **options) as cluster:
        submit, futures = Client.submit, []

        def submit_and_stop_the_worker(*arguments, **keywords):
            if len(futures) == 4:
                cluster.sync(cluster.workers[0].close)
            futures.append(submit(*arguments, **keywords))
            return futures[-1]

        monkeypatch.setattr(Client, "submit", submit_and_stop_the_worker)
        call = "predict", "m", "new.csv", "--out", "out.csv"
        said = chisim(*call, "--scheduler", cluster.scheduler_address, status=1).stderr
    assert "or all its workers" in said and not Path("out.csv").exists()
