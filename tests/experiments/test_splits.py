"""The splits, in every run. CI's `chisim check --runs 1` sees only the first."""

import numpy as np
import pytest

from chisim_cli.experiments.protocols.datasets import Pool
from chisim_cli.experiments.protocols.splits import draw_split, hold_out
from tests.helpers import (
    EXAMPLE,
    ROOT,
    as_csv,
    example_rows,
    load_experiment,
    require_corpus,
    write,
)


def splits(path, protocol, dataset=""):
    text = f"dataset: {{path: {path}, {dataset}}}\nprotocol: {protocol}\nmethods: {{a: svm}}"
    config = load_experiment(str(write("c.yaml", text))).points[0].config
    pool = Pool(config.dataset, single_label=True).summary()
    return [draw_split(config, pool, run, hold_out) for run in range(config.protocol.n_splits)]


def test_each_run_has_its_own_sample_split_and_seed():
    runs = splits(EXAMPLE, "{runs: 6}", "per_class: 20")
    assert len({tuple(np.union1d(run.train, run.test)) for run in runs}) == 6
    assert len({tuple(run.test) for run in runs}) == 6
    assert len({run.random_state for run in runs}) == 6
    for run in runs:
        assert not np.intersect1d(run.train, run.test).size
        assert run.train_labels.sum(0).tolist() == run.test_labels.sum(0).tolist() == [10] * 4


@pytest.mark.parametrize(("share", "tested"), [(0.1, 1), (0.5, 2), (0.99, 4), (1 - 1e-12, 4)])
def test_a_class_keeps_a_document_on_each_side(share, tested):
    rows = [(text, "ab"[i % 2]) for i, (text, _) in enumerate(example_rows()[:10])]
    [run] = splits(write("ten.csv", as_csv(rows)), f"{{runs: 1, test_fraction: {share}}}")
    assert run.test_labels.sum(axis=0).tolist() == [tested, tested]


def test_one_class_is_refused(chisim):
    path = write("one.csv", as_csv((text, "a") for text, _ in example_rows()))
    setting = write("c.yaml", f"dataset: {{path: {path}}}\nmethods: {{a: cosine_knn}}")
    assert "only one class, 'a'" in chisim("run", setting, status=2).stderr


def test_every_run_of_the_papers_overlapping_methods_has_its_recorded_scores(chisim):
    require_corpus("reuters21578")
    methods = [x for id in ("okm", "kokm-linear", "kokm-wsk") for x in ("--method", id)]
    found = chisim("check", "reuters-overlap", "--results", ROOT / "results", *methods)
    assert found.stdout == "ok reuters-overlap\n"


def test_each_run_tests_other_groups():
    rows = [(*row, i % 24) for i, row in enumerate(example_rows())]
    path = write("authors.csv", as_csv(rows, ("text", "label", "author")))
    runs = splits(path, "{runs: 6}", "group_column: author")
    assert len({tuple(run.test) for run in runs}) == 6
