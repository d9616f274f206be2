"""`check` gives the same verdict on any machine: by one thread, or else by a measured spread."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from chisim_cli.experiments.results.record import read_record
from chisim_cli.experiments.runner.spread import Spread, measured_spread
from tests.helpers import COMMAND, ROOT, config, write

FOLDER = Path("results/mine")
BOTH = "{cosine: cosine_knn, bayes: naive_bayes}"


def move_recorded(method, by):
    """Move the recorded accuracy of each run, as if another machine had made the record."""
    content = json.loads((FOLDER / "scores.json").read_text())
    scores = content["points"][0]["scores"][method]
    scores["accuracy"] = [value - by for value in scores["accuracy"]]
    write(FOLDER / "scores.json", json.dumps(content))


def state_spread(**scores):
    write(FOLDER / "spread.json", json.dumps({"cells": [{"method": "cosine", "scores": scores}]}))


def with_scores(record, method, metric, values):
    record = record.model_copy(deep=True)
    record.points[0].scores[method][metric] = values
    return record


def test_a_cell_is_allowed_twice_its_spread_and_check_says_so(chisim):
    chisim("run", config(BOTH))
    move_recorded("cosine", by=0.039)
    assert "spread" not in chisim("check", status=1).stderr
    state_spread(accuracy=0.02)
    result = chisim("check")
    assert result.stdout == "ok mine\n"
    assert "mine / cosine depends on the processor's rounding" in result.stderr
    assert "The spread of accuracy is 0.0200" in result.stderr
    assert "spread" not in chisim("check", "--method", "bayes").stderr
    move_recorded("cosine", by=0.002)
    assert chisim("check", status=1).stdout.startswith("DRIFT mine / cosine / accuracy")


@pytest.mark.parametrize(("moved", "metric"), [("bayes", "accuracy"), ("cosine", "macro_f1")])
def test_a_spread_excuses_no_other_method_or_score(chisim, moved, metric):
    chisim("run", config(BOTH))
    move_recorded(moved, by=0.01)
    state_spread(**{metric: 0.5})
    assert chisim("check", status=1).stdout.startswith(f"DRIFT mine / {moved} / accuracy")


@pytest.mark.parametrize("content", ["{", '{"cells": [{"method": "cosine", "scores": {"a": -1}}]}'])
def test_a_damaged_spread_is_named(chisim, content):
    chisim("run", config())
    write(FOLDER / "spread.json", content)
    assert "spread.json is damaged" in chisim("check", status=2).stderr


def test_a_classifiers_spread_is_the_largest_move_of_a_run():
    record = with_scores(read_record(ROOT / "results/relpol"), "svm", "accuracy", [0.5, 0.9])
    assert measured_spread(record, {"same": record}) == []
    reruns = {
        "one": with_scores(record, "svm", "accuracy", [0.51, 0.9]),
        "two": with_scores(record, "svm", "accuracy", [0.5, 0.87]),
    }
    [cell] = measured_spread(record, reruns)
    assert (cell.method, cell.machines) == ("svm", ["one", "two"])
    assert (cell.scores["accuracy"], cell.scores["macro_f1"]) == (0.03, 0)


def test_a_clusterings_spread_is_the_range_of_all_its_runs():
    record = with_scores(read_record(ROOT / "results/reuters-overlap"), "okm", "omega", [0.5, 0.6])
    [cell] = measured_spread(record, {"one": with_scores(record, "okm", "omega", [0.49, 0.6])})
    assert (cell.method, cell.scores["omega"]) == ("okm", 0.11)


def test_each_shipped_spread_is_of_a_recorded_cell():
    files = list((ROOT / "results").rglob("spread.json"))
    assert files
    for file in files:
        points = read_record(file.parent).points
        for cell in Spread.read(file.parent).cells:
            [point] = [point for point in points if point.at == cell.at]
            assert cell.scores.keys() == point.scores[cell.method].keys(), file


THREAD_COUNTER = """
from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_info

class Counter(DummyClassifier):
    def fit(self, X, y):
        import scipy.linalg, sklearn.cluster  # a library that is loaded only now would escape
        assert {library["num_threads"] for library in threadpool_info()} == {1}
        return super().fit(X, y)
"""


@pytest.mark.slow
def test_a_method_gets_one_thread_however_many_the_machine_has():
    write("counter.py", THREAD_COUNTER)
    call = [*COMMAND, "run", config("{a: counter.Counter}", "protocol: {runs: 1}"), "--jobs", "1"]
    two = {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    result = subprocess.run(call, env=os.environ | two, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
