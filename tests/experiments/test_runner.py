import json
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from chisim_cli.api import experiments
from chisim_cli.experiments.protocols import datasets, fitting
from chisim_cli.experiments.protocols.splits import draw_split, hold_out
from chisim_cli.experiments.runner import provenance
from chisim_cli.experiments.runner.planning import Resources, run_experiments
from chisim_cli.papers.classification import chisim_classifier
from tests.helpers import (
    COMMAND,
    EXAMPLE,
    QUICK,
    ROOT,
    as_csv,
    config,
    example_rows,
    load_experiment,
    means,
    records,
    require_corpus,
    snapshot,
    write,
)

SCORES = Path("results/mine/scores.json")


@pytest.fixture
def fitted(monkeypatch):
    """The algorithm of every fit from now on."""
    seen, original = [], fitting.build_pipeline
    monkeypatch.setattr(
        fitting,
        "build_pipeline",
        lambda spec, *rest: seen.append(spec["algorithm"]) or original(spec, *rest),
    )
    return seen


@pytest.mark.slow
def test_the_demo_runs_every_method_without_corpora(chisim, monkeypatch):
    monkeypatch.delenv("CHISIM_MIRROR")
    output = chisim("run", "demo", "--runs", 2, "--format", "csv").stdout
    assert output.startswith("experiment,method,metric,mean,std,runs,published,verdict\n")
    assert len(means(output)) == 11
    assert min(means(output).values()) > 0.45


def test_the_table_gives_the_mean_and_sample_deviation_of_the_record(chisim):
    [row, *_] = json.loads(chisim("run", config(), "--format", "json").stdout)
    record = json.loads(SCORES.read_text())
    runs = record["points"][0]["scores"]["cosine"]["accuracy"]
    assert [row["mean"], row["std"], row["runs"]] == pytest.approx(
        [np.mean(runs), np.std(runs, ddof=1), 3]
    )
    assert (record["format_version"], record["libraries"]["numpy"]) == (3, np.__version__)
    assert record["points"][0]["config"]["preprocessing"]["select"]["top"] == 1000
    assert "seconds" not in SCORES.read_text()


@pytest.mark.slow
def test_shuffled_labels_score_at_chance(chisim):
    # Many words and few documents: selecting on the test half too would score far above chance.
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfghklmnprtvz", k=6)) for _ in range(2000)]
    labels = ["a", "b"] * 150
    rng.shuffle(labels)
    path = write("noise.csv", as_csv((" ".join(rng.sample(words, 80)), label) for label in labels))
    output = chisim(
        "run", path, "--runs", 5, "--set", "preprocessing.select.top=100", "--format", "csv"
    )
    assert len(found := means(output.stdout)) == 13
    assert all(abs(accuracy - 0.5) < 0.07 for accuracy in found.values()), found


def test_splits_are_stratified_disjoint_and_free_of_repeats():
    rows = example_rows()
    path = write("twice.csv", as_csv(rows + [(f" {text.upper()}", label) for text, label in rows]))
    setting = load_experiment(str(path)).points[0].config
    first, second = (
        draw_split(setting, datasets.Pool(setting.dataset, True).summary(), run, hold_out)
        for run in (0, 1)
    )
    assert sorted([*first.train, *first.test]) == list(range(120))
    assert (
        first.train_labels.sum(axis=0).tolist()
        == first.test_labels.sum(axis=0).tolist()
        == [15] * 4
    )
    assert set(first.test) != set(second.test)


def test_sampling_merging_and_smaller_training_sets(chisim):
    changes = [
        "dataset.per_class=20",
        "dataset.merge={home: [baking, gardening]}",
        "protocol.train_per_class=3",
    ]
    output = chisim("run", config(), "--details", *(f"--set={x}" for x in changes)).stdout
    assert "12 training and 40 test documents in 3 classes" in output


@pytest.mark.slow
def test_scores_do_not_depend_on_jobs_or_on_the_order_of_methods(chisim, monkeypatch):
    chisim("run", config("{a: hocrn, b: chisim_svm}"))
    serial = SCORES.read_bytes()
    monkeypatch.setenv("CHISIM_CACHE", "second")
    subprocess.run([*COMMAND, "run", "mine.yaml", "--jobs", "2"], check=True, capture_output=True)
    assert SCORES.read_bytes() == serial
    monkeypatch.setenv("CHISIM_CACHE", "third")
    chisim("run", config("{b: chisim_svm, a: hocrn}"))
    assert json.loads(SCORES.read_bytes()) == json.loads(serial)


def test_changed_options_never_overwrite_the_record(chisim):
    chisim("run", config())
    recorded = snapshot("results/mine")
    for change in (["--runs", 2], ["--seed", 1], ["--set", "methods.cosine.n_neighbors=1"]):
        assert "results/mine@" in chisim("run", "mine.yaml", *change).stderr
    assert "results/mine@" in chisim("run", config(more="protocol: {runs: 4}")).stderr
    assert snapshot("results/mine") == recorded
    assert len(list(Path("results").iterdir())) == 5


def test_a_run_with_changed_options_is_offered_by_its_folders_name(chisim):
    chisim("run", config(), "--runs", 2)
    [folder] = Path("results").iterdir()
    assert folder.name in chisim("check", "mine", status=2).stderr


def test_methods_that_share_a_word_similarity_compute_it_once(chisim, monkeypatch):
    calls, original = [], chisim_classifier.word_similarity
    monkeypatch.setattr(
        chisim_classifier, "word_similarity", lambda *a: calls.append(1) or original(*a)
    )
    nearest_class = "b: {algorithm: chisim, decision: nearest_class}"
    together = means(
        chisim("run", config(f"{{a: chisim, {nearest_class}}}"), "--format", "csv").stdout
    )
    assert len(calls) == 3
    monkeypatch.setenv("CHISIM_CACHE", "second")
    alone = means(chisim("run", config(f"{{{nearest_class}}}"), "--format", "csv").stdout)
    assert together["a"] != together["b"] == alone["b"]


def test_a_cached_run_loads_no_documents(chisim, monkeypatch):
    first = chisim("run", config()).stdout
    for name in ("tokens", "texts", "_read"):
        monkeypatch.setattr(datasets.Pool, name, property(lambda _: pytest.fail("loaded")))
    assert chisim("run", "mine.yaml").stdout == first


def test_only_what_is_new_is_computed(chisim, fitted):
    chisim("run", config())
    chisim("run", config("{nb: naive_bayes, renamed: cosine_knn}"))
    chisim("run", config(), "--runs", 4)
    assert fitted == ["cosine_knn"] * 3 + ["naive_bayes"] * 3 + ["cosine_knn"]


@pytest.mark.parametrize("change", ["data", "stop words", "seed", "weighting", "code"])
def test_nothing_stale_is_reused(chisim, fitted, monkeypatch, change):
    data, stop_words = write("d.csv", EXAMPLE.read_text()), write("stop.txt", "the")
    call = ["run", data, "--method", "cosine-knn", "--runs", 1, "--stopwords", stop_words]
    chisim(*call)
    n_fits = len(fitted)
    if change == "data":
        write(data, EXAMPLE.read_text().replace("telescope", "spyglass", 1))
    elif change == "stop words":
        write(stop_words, "the and")
    elif change == "code":
        monkeypatch.setattr(datasets, "code_digest", lambda: "edited")
    options = {"seed": ["--seed", 1], "weighting": ["--set", "preprocessing.weighting=count"]}
    chisim(*call, *options.get(change, []))
    assert len(fitted) == 2 * n_fits > 0


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:-5] + b"\xff" + b[-4:]]
)
def test_damaged_cache_entries_are_rebuilt(chisim, damage):
    first = chisim("run", config()).stdout
    for path, content in snapshot("cache").items():
        path.write_bytes(damage(content))
    assert chisim("run", "mine.yaml").stdout == first


def test_a_failing_method_spares_the_others(chisim):
    failing = "{algorithm: sklearn.neighbors.KNeighborsClassifier, n_neighbors: 999}"
    result = chisim(
        "run", config(f"{{bad: {failing}, good: cosine_knn}}"), "--format", "csv", status=1
    )
    assert "the method bad failed" in result.stderr
    assert list(means(result.stdout)) == ["good"]
    [saved] = Path("results").glob("*/scores.json")
    assert list(json.loads(saved.read_text())["points"][0]["scores"]) == ["good"]


def test_a_method_that_fails_at_one_point_of_a_sweep_keeps_the_others(chisim):
    methods = "{nb: naive_bayes, knn: sklearn.neighbors.KNeighborsClassifier}"
    sweep = config(methods, "protocol: {runs: 2}\ngrid: {dataset.per_class: [2, 30]}")
    result = chisim("run", sweep, "--format", "csv", status=1)
    assert "the method knn failed at dataset.per_class=2:" in result.stderr
    rows = [row for row in records(result.stdout) if row["metric"] == "accuracy"]
    assert [(row["experiment"][-3:], row["method"]) for row in rows] == [
        ("=2]", "nb"),
        ("30]", "nb"),
        ("30]", "knn"),
    ]


@pytest.mark.slow
def test_workers_start_from_any_thread():
    experiments = [load_experiment(str(config()))]
    with ThreadPoolExecutor(1) as pool:
        [result] = pool.submit(run_experiments, experiments, Resources(2, jobs=2)).result()
    assert len(result.record.points[0].scores["cosine"]["accuracy"]) == 3


def test_the_cache_key_covers_code_in_subfolders(monkeypatch):
    package = shutil.copytree(ROOT / "chisim_cli", Path("copy").resolve())
    monkeypatch.setattr(provenance, "_PACKAGE", package)
    before = provenance.code_digest.__wrapped__()
    write(package / "experiments/tables/plots.py", "")
    assert provenance.code_digest.__wrapped__() == before
    write(package / "papers/kernels/gram.py", "")
    assert provenance.code_digest.__wrapped__() != before


def test_a_standard_split_tests_documents_and_leaves_out_unused_stories(chisim):
    require_corpus("reuters21578")
    dataset = "{corpus: reuters21578, classes: [grain, ship]}"
    methods = "{a: naive_bayes, b: {algorithm: naive_bayes, alpha: 3}}"
    path = write(
        "mine.yaml",
        f"dataset: {dataset}\nprotocol: {{split: standard, runs: 2}}\nmethods: {methods}",
    )
    output = chisim("run", path).stdout
    assert "McNemar" in output and output.count("†") == 2
    setting = load_experiment(str(path)).points[0].config
    pool = datasets.Pool(setting.dataset, True).summary()
    split = draw_split(setting, pool, 0, hold_out)
    assert set(pool.parts) == {"train", "test", "unused"}
    assert (set(pool.parts[split.train]), set(pool.parts[split.test])) == ({"train"}, {"test"})


def test_a_learning_curve_ends_where_the_documents_do(chisim):
    result = chisim("run", config(more="grid: {protocol.train_per_class: [5, 20, 40]}"))
    assert "train_per_class is 40, but 4 of 4 classes have fewer" in result.stderr
    assert [x.split("  ")[0] for x in result.stdout.splitlines()[4:7]] == ["5", "20 (all)", ""]


def test_a_sweep_warns_of_labels_that_leak_at_any_point(chisim):
    grid = "task: clustering\ngrid: {preprocessing.select.by: [frequency, info_gain]}"
    assert "leak" in chisim("run", config("{w: ward}", grid)).stdout


def test_a_method_may_have_its_own_preprocessing(chisim):
    own = "{algorithm: cosine_knn, preprocessing: {select: {top: 5}}}"
    both = means(chisim("run", config(f"{{a: cosine_knn, b: {own}}}"), "--format", "csv").stdout)
    few = chisim("run", config(), "--set", "preprocessing.select.top=5", "--format", "csv").stdout
    assert both["a"] != both["b"] == means(few)["cosine"]


def test_a_cached_time_keeps_the_machine_that_measured_it(chisim, monkeypatch):
    chisim("run", config())
    measured = Path("results/mine/timings.json").read_text()
    monkeypatch.setattr("joblib.cpu_count", lambda: 999)
    provenance.hardware.cache_clear()
    chisim("run", "mine.yaml")
    provenance.hardware.cache_clear()
    assert Path("results/mine/timings.json").read_text() == measured


def test_check_recomputes_and_exits_1_on_drift(chisim, fitted):
    chisim("run", config())
    assert chisim("check").stdout == "ok mine\n"
    assert len(fitted) == 6
    record = json.loads(SCORES.read_text())
    record["points"][0]["scores"]["cosine"]["accuracy"][1] += 0.005
    write(SCORES, json.dumps(record))
    assert "DRIFT mine / cosine / accuracy: run 2" in chisim("check", status=1).stdout
    chisim("check", "mine", "--runs", 1)


def test_an_imported_estimators_parameters_survive_the_record(chisim):
    chisim("run", config("{a: {algorithm: sklearn.linear_model.LogisticRegression, C: .inf}}"))
    assert chisim("check").stdout == "ok mine\n"


def test_check_warns_of_other_documents(chisim):
    chisim("run", config())
    write(SCORES, SCORES.read_text().replace('"fingerprint": "', '"fingerprint": "0'))
    assert "fingerprint" in chisim("check").stderr


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text[:99], "damaged"),
        (lambda text: text.replace('"runs": 3', '"runs": 4'), "don't cover"),
        (lambda text: text.replace('"format_version": 3', '"format_version": 9'), "newer chisim"),
    ],
)
def test_check_refuses_what_it_cannot_read(chisim, edit, cause):
    assert "no recorded results" in chisim("check", status=2).stderr
    chisim("run", config())
    write(SCORES, edit(SCORES.read_text()))
    assert cause in chisim("check", status=2).stderr


def test_a_sweep_gives_a_table_and_a_curve(chisim):
    sweep = config(
        "{nc: {algorithm: chisim, decision: nearest_class}}", "grid: {methods.nc.n_iter: [0, 3]}"
    )
    rows = [
        r
        for r in records(chisim("run", sweep, "--format", "csv").stdout)
        if r["metric"] == "accuracy"
    ]
    assert [row["experiment"] for row in rows] == [f"mine [methods.nc.n_iter={t}]" for t in (0, 3)]
    assert rows[0]["mean"] != rows[1]["mean"]
    assert Path("results/mine/curve.png").read_bytes().startswith(b"\x89PNG")
    chisim("check")


def test_an_unwritable_folder_is_found_before_the_work(chisim, monkeypatch):
    monkeypatch.setattr(experiments, "run_experiments", lambda *_: pytest.fail("worked"))
    assert (
        "cannot write"
        in chisim("run", EXAMPLE, *QUICK, "--out", write("file", "") / "x", status=2).stderr
    )


def test_help_imports_no_numerical_library():
    heavy = {"numpy", "scipy", "sklearn", "nltk", "matplotlib", "pandas"}
    call = [sys.executable, "-X", "importtime", "-m", "chisim_cli", "--help"]
    result = subprocess.run(call, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not heavy & imported


def test_check_can_recompute_one_method(chisim):
    chisim("run", config("{cosine: cosine_knn, bayes: naive_bayes}"))
    record = json.loads((path := Path("results/mine/scores.json")).read_text())
    record["points"][0]["scores"]["bayes"]["accuracy"][0] = 0.1
    write(path, json.dumps(record))
    assert chisim("check", "--method", "cosine").stdout == "ok mine\n"
    assert "DRIFT" in chisim("check", "--method", "bayes", status=1).stdout
