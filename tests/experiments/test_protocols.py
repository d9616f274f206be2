"""Users' own methods, tuning, and every protocol, against plain scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from chisim_cli import ChisimError, load, run
from chisim_cli.experiments.protocols import fitting
from tests.helpers import EXAMPLE, ROOT, as_csv, config, means, records, subjects, write

MINE = Pipeline([("words", TfidfVectorizer()), ("svm", LinearSVC(random_state=0))])
TUNE = {"svm__C": [0.001, 1, 100], "words__stop_words": [None, "english"]}
DATA = pd.read_csv(EXAMPLE).assign(
    id=range(120), author=np.arange(120) // 5, split=["train"] * 72 + ["test"] * 48
)
PROTOCOLS = {
    "random": ({}, {"runs": 3}),
    "kfold": ({}, {"split": "kfold", "folds": 3}),
    "groups": ({"group_column": "author"}, {"split": "kfold", "folds": 3}),
    "column": ({"split_column": "split"}, {}),
}


def compare(data, protocol, **spec):
    dataset, protocol = PROTOCOLS[protocol]
    methods = {"mine": {"algorithm": MINE, "input": "text", **spec}}
    return run(
        {"dataset": {"path": data, **dataset}, "protocol": protocol, "methods": methods}, jobs=1
    )


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_scores_are_those_of_a_plain_loop(protocol):
    results = compare(DATA, protocol)
    scores, tested = results.scores.set_index(["run", "metric"]).value, []
    for number, rows in results.predictions.groupby("run"):
        test = DATA.loc[rows.document.astype(int)]
        train = DATA.drop(test.index)
        predicted = clone(MINE).fit(train.text, train.label).predict(test.text)
        assert (rows.predicted.tolist(), rows.true.tolist()) == (list(predicted), list(test.label))
        expected = {
            "accuracy": metrics.accuracy_score(test.label, predicted),
            "macro_f1": metrics.f1_score(test.label, predicted, average="macro"),
            "micro_f1": metrics.f1_score(test.label, predicted, average="micro"),
            "balanced_accuracy": metrics.balanced_accuracy_score(test.label, predicted),
        }
        assert {name: scores[number, name] for name in expected} == pytest.approx(expected)
        assert protocol != "groups" or set(train.author).isdisjoint(test.author)
        tested += test.index.tolist()
    assert protocol == "random" or sorted(tested) == list(range(72 * (protocol == "column"), 120))


def test_tuning_chooses_as_a_grid_search_of_the_training_part(monkeypatch):
    calls, original = [], fitting.best_setting

    def spy(trial, score):
        calls.append(trial)
        return original(trial, score)

    monkeypatch.setattr("chisim_cli.experiments.protocols.tasks.classification.best_setting", spy)
    results = compare(DATA, "column", tune=TUNE)
    [trial] = calls
    texts, y = trial.documents[trial.split.train], trial.split.train_labels.argmax(axis=1)
    assert set(texts) == set(DATA.text[:72])
    folds = fitting.stratified_folds(y, 3, trial.split.random_state)
    search = GridSearchCV(MINE, TUNE, cv=list(folds)).fit(texts, y)
    assert (
        dict(zip(results.chosen.parameter, results.chosen.value, strict=True))
        == search.best_params_
    )


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_shuffled_labels_score_at_chance_with_tuning(protocol):
    texts, labels = subjects(200)
    data = pd.DataFrame(
        {"text": texts, "label": np.random.default_rng(0).permutation([x[0] for x in labels])}
    )
    data = data.assign(author=data.index % 40, split=["train", "test"] * 300)
    summary = compare(data, protocol, tune={"svm__C": [0.1, 10]}).summary.set_index("metric")
    assert summary["mean"]["accuracy"] == pytest.approx(1 / 3, abs=0.08)


def test_a_test_file_and_the_texts_that_it_shares(chisim):
    write("a.csv", DATA[:80].to_csv()), write("b.csv", DATA[77:].to_csv())
    setting = write("c.yaml", "dataset: {path: a.csv, test_path: b.csv}\nmethods: {svm: svm}")
    result = chisim("run", setting, "--predictions", "--details")
    assert "80 training and 43 test" in result.stdout
    assert "3 test document(s) share their text" in result.stderr
    assert len(records(Path("results/c/predictions.csv").read_text())) == 43
    chisim("report", "results/c")
    assert {"classes.tex", "confusion.png", "README.md"} <= {
        x.name for x in Path("results/c").iterdir()
    }


FACTORIES = """
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from chisim_cli import LinearSVM

def embedded(size=2):
    return make_pipeline(TfidfVectorizer(stop_words="english"), TruncatedSVD(size), LinearSVM())

def searched():
    return GridSearchCV(embedded(), {"truncatedsvd__n_components": [2, 30]}, cv=2)
"""


def test_functions_beside_the_config_and_published_values(chisim):
    write("paper/factories.py", FACTORIES)
    methods = (
        "{a: {algorithm: factories.embedded, size: 30}, b: factories.searched,"
        " c: {algorithm: svm, class_weight: {baking: 0}}}"
    )
    setting = config(
        methods, "protocol: {runs: 2}\npublished: {a: 99 ± 1, BERT: 91.5}", "paper/c.yaml"
    )
    found = means(chisim("run", setting, "--format", "csv").stdout)
    assert min(found["a"], found["b"]) > 0.5 and found["c"] <= 0.75
    table = chisim("run", setting).stdout
    assert "lower" in table and "BERT (published)" in table


def test_several_labels_are_scored_as_scikit_learn_does():
    texts, labels = subjects(20, mixed=20)
    data = pd.DataFrame(
        {
            "text": [" ".join(text.split()[:3]) + f" {i}" for i, text in enumerate(texts)],
            "label": labels,
        }
    )
    results = run(
        {
            "task": "multilabel",
            "dataset": data,
            "protocol": {"runs": 1},
            "methods": {"a": "chisim_text"},
        },
        jobs=1,
    )
    true, given = (
        [[name in cell for name in ("bike", "bread", "sky")] for cell in results.predictions[side]]
        for side in ("true", "predicted")
    )
    for average in ("micro", "macro"):
        [ours] = results.scores.query(f"metric == '{average}_f1'").value
        assert ours == pytest.approx(metrics.f1_score(true, given, average=average)) and ours < 1


def test_ranks_across_datasets():
    sets = {name: DATA[i : i + 80][["text", "label"]] for i, name in enumerate("pqrst")}
    methods = {
        "good": "svm",
        "guess": "sklearn.dummy.DummyClassifier",
        "same": "sklearn.dummy.DummyClassifier",
    }
    table = run(
        {"methods": methods, "protocol": {"runs": 2}, "grid": {"dataset": sets}}, jobs=1
    ).table()
    ranks = [
        line.replace("*", "").split()[-1]
        for line in table.split("across datasets")[1].splitlines()[4:7]
    ]
    assert ranks == ["1.00", "2.50", "2.50"]
    # Demšar's Table 5 has q = 2.343 for three methods.
    assert f"is {2.343 * (3 * 4 / (6 * 5)) ** 0.5:.2f}" in table and "statistic 10.00" in table


def test_load_and_errors():
    frame = load("demo")
    assert list(frame) == ["text", "label", "split"]
    assert sorted(zip(frame.text, frame.label, strict=True)) == sorted(
        zip(DATA.text, DATA.label, strict=True)
    )
    with pytest.raises(ChisimError, match="did you mean 'svm__C'"):
        compare(DATA, "random", tune={"svm__c": [1]})


def test_the_task_counting_measures_coverage_for_each_way_of_drawing(chisim):
    methods = {how: {"algorithm": "chisim_text", "labelling": how} for how in ("random", "herding")}
    path = config(methods, "task: counting\nprotocol: {runs: 12, labels: 40, test_fraction: 0.3}")
    output = chisim("run", path, "--format", "csv").stdout
    for metric in ("archive_coverage", "batch_coverage"):
        assert min(means(output, metric).values()) > 0.8
    assert all(0.3 < width < 1.1 for width in means(output, "relative_width").values())
    assert "Means over 12 trials" in chisim("run", path).stdout


def test_the_task_inference_measures_coverage_and_worth(chisim, monkeypatch):
    monkeypatch.setattr("chisim_cli.experiments.protocols.tasks.inference._DRAWS", 25)
    texts, labels = subjects(100)
    longer = [f"{text} {'x' * number}" for number, text in enumerate(texts[::-1])]
    write("d.csv", as_csv(zip(longer, [label for [label] in labels], strict=True)))
    plain = "algorithm: chisim_text"
    methods = f"{{a: {{{plain}, guesses: random}}, by: {{{plain}, labelling: groups}}}}"
    settings = f"dataset: {{path: d.csv}}\nprotocol: {{runs: 1, labels: 80}}\nmethods: {methods}\n"
    output = chisim(
        "run", write("a.yaml", f"task: inference\n{settings}"), "--format", "csv"
    ).stdout
    for measure in ("share", "difference", "slope", "rare"):
        assert min(means(output, f"{measure}_coverage").values()) > 0.85
    assert means(output, "share_worth")["a"] > 2
    assert "is not for the task" in chisim("run", write("b.yaml", settings), status=2).stderr


def _config_with_guesses(methods, more=""):
    dataset = f"{{path: {ROOT / 'data/example-guesses.csv'}, guess_column: llm}}"
    return write("guessed.yaml", f"dataset: {dataset}\nmethods: {methods}\n{more}\n")


def test_only_a_method_that_asks_for_the_guesses_gets_them(chisim):
    uses = {"none": "no", "given": "yes", "alone": "alone", "adversarial": "adversarial"}
    methods = {id: {"algorithm": "chisim_text", "guesses": use} for id, use in uses.items()}
    methods = str(methods).replace("'", "")
    path = _config_with_guesses(methods, "protocol: {runs: 2, train_per_class: 2}")
    output = chisim("run", path, "--format", "csv").stdout
    accuracy, of_guesses = means(output), means(output, "guess_accuracy")
    assert min(accuracy["given"], accuracy["alone"]) > accuracy["none"]
    assert "none" not in of_guesses and of_guesses["given"] > 4 * of_guesses["adversarial"]


def test_replayed_labelling_counts_the_wrong_guesses_that_it_finds(chisim):
    methods = "{a: {algorithm: chisim_text, guesses: given, labelling: herding}}"
    path = _config_with_guesses(
        methods, "metric: wrong_guesses_found\nprotocol: {runs: 2, labels: 50}"
    )
    output = chisim("run", path, "--format", "csv").stdout
    assert means(output, "wrong_guesses_found") == means(output, "rare_found") == {"a": 1}
    error = chisim("run", path, "--set", "methods.a.guesses=no", status=2).stderr
    assert "needs `guesses` for every method" in error
    error = chisim("run", _config_with_guesses("{a: {algorithm: svm, guesses: yes}}"), status=2)
    assert "'svm' learns nothing from guesses" in error.stderr
