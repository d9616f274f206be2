import pytest

from chisim_cli.experiments.config.loading import Overrides
from chisim_cli.files.yaml_source import parse_assignment
from tests.helpers import EXAMPLE, config, load_experiment, means, write


def resolved(path, *assignments):
    overrides = Overrides([parse_assignment(assignment) for assignment in assignments])
    return load_experiment(str(path), overrides).points[0].config


def test_all_problems_are_listed_with_place_and_nearest_name(chisim):
    lines = [
        "dataset:",
        "  corpus: 20ng-bydat",
        "  per_clas: 4",
        "preprocessing: {weighting: binery, stemming: frensh}",
        "protocol:",
        "  runs: 3",
        "  runs: -1",
        "methods:",
        "  a: {algorithm: chisim, n_neighbours: 3, decision: nearest-class}",
        "  b: {algorithm: cosin_knn}",
        "  c: {algorithm: chisim, cross_class: 2, label_weight: .nan, n_iter: yes}",
        "  d: {algorithm: okm}",
        "methds: {}",
    ]
    message = chisim("run", write("bad.yaml", "\n".join(lines)), status=2).stderr.splitlines()
    for line, *parts in [
        (2, "did you mean '20ng-bydate'"),
        (3, "did you mean 'per_class'"),
        (4, "did you mean 'binary'"),
        (4, "did you mean 'french'"),
        (7, "duplicate key"),
        (7, "protocol.runs", "-1"),
        (9, "did you mean 'n_neighbors'"),
        (9, "did you mean 'nearest_class'"),
        (10, "did you mean 'cosine_knn'"),
        (11, "cross_class", "less than or equal to 1"),
        (11, "label_weight", "finite"),
        (11, "n_iter", "number"),
        (12, "is for clustering"),
        (13, "did you mean 'methods'"),
    ]:
        assert any(
            x.startswith(f"bad.yaml:{line}:") and all(p in x for p in parts) for x in message
        ), parts


def test_values_mean_what_was_meant():
    path = write(
        "a.yaml",
        "task: Clustering\ndataset: {path: x.csv, classes: [no, 007, 1.10, None]}\n"
        "preprocessing: {stemming: no, stopwords: None, weighting: TF-IDF,"
        " select: {by: frequency, top: 1e3}}\n"
        "methods: {k: {algorithm: kokm, sigma: 1e8, tol: 1e-3}}",
    )
    found = resolved(path)
    assert found.dataset.classes == ["no", "007", "1.10", "None"]
    assert found.preprocessing.model_dump() == {
        "stopwords": "none",
        "stemming": "none",
        "weighting": "tfidf",
        "select": {"by": "frequency", "top": 1000, "min_documents": 1, "min_share": 0},
    }
    assert (found.methods["k"]["sigma"], found.methods["k"]["tol"]) == (1e8, 0.001)


def test_clustering_sees_no_labels_by_default_and_carries_its_floor():
    found = resolved(config("{okm: okm}", "task: clustering"))
    assert found.preprocessing.select is None
    assert list(found.methods) == ["okm", "one-cluster"]


def test_extends_anchors_and_relative_paths(tmp_path):
    write(
        "base/a.yaml",
        "dataset: {path: x.csv}\nmethods:\n  a: &a {algorithm: chisim, n_iter: 1}\n"
        "  b: {<<: *a, n_iter: 2}\n  c: svm",
    )
    found = resolved(
        write("b.yaml", "extends: base/a.yaml\nmethods: {a: {n_neighbors: 5}, c: null}")
    )
    assert found.dataset.path == str(tmp_path / "base" / "x.csv")
    assert {id: (m["n_iter"], m["n_neighbors"]) for id, m in found.methods.items()} == {
        "a": (1, 5),
        "b": (2, 3),
    }


def test_set_reaches_any_key():
    path = config("{k-0.5: cosine_knn}", "")
    found = resolved(
        path, "methods.k-0.5.n_neighbors=5", "preprocessing.select.top=7", "dataset.classes=[no]"
    )
    assert found.methods["k-0.5"]["n_neighbors"] == 5
    assert (found.preprocessing.select.top, found.dataset.classes) == (7, ["no"])


def test_a_grid_gives_every_combination():
    grid = "grid:\n  dataset: [relpol, lingspam]\n  methods.*.n_iter: [0, 2]"
    points = load_experiment(
        str(config("{a: {algorithm: chisim}, b: svm, c: chisim}", grid))
    ).points
    assert [
        (p.config.dataset.corpus, p.config.methods["a"]["n_iter"], p.config.methods["c"]["n_iter"])
        for p in points
    ] == [
        ("20ng-bydate", 0, 0),
        ("20ng-bydate", 2, 2),
        ("lingspam", 0, 0),
        ("lingspam", 2, 2),
    ]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 26))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BOMB, "size limit of 100,000"),
        ("#" * 100_001, "size limit of 100,000"),
        ("a: &a [*a]", "contains itself"),
        ("[" * 5000, "not valid YAML"),
        ("dataset:\n\tcorpus: x", "not tabs"),
        ("a: !!python/object/apply:os.getcwd []", "unknown key"),
        ("dataset:\n  path:\xa0x\n  seed: 1", "no-break spaces"),
        ("", "expected keys"),
        ("extends: bad.yaml", "extends itself"),
        ("extends: relpoll", "did you mean 'relpol'"),
        ("extends: demo\ndataset: {corpus: lingspam, path: x}", "either `corpus` or `path`"),
        ("extends: demo\ndataset: [mail.csv]", "expected keys (path, classes"),
        ("extends: demo\nmethods: [svm]", "methods"),
        ("extends: demo\nmethods: {svm: {C: [1, -1]}}", "greater than 0"),
        ("extends: demo\nprotocol: {split: standard}", "a standard split"),
        ("extends: demo\nmetric: acuracy", "did you mean 'accuracy'"),
        ("extends: demo\ngrid: {protocol.seed: 3}", "expected a list"),
        ("extends: demo\ngrid: {methods.*.nope: [1]}", "no method has"),
        ("extends: demo\ngrid: {protocol.sed: [1]}", "did you mean 'seed'"),
        ("extends: demo\nmethods: {x: os.system}", "not a scikit-learn estimator"),
        ("extends: demo\nmethods: {x: sklearn.svm.SVR}", "not a scikit-learn estimator"),
        ("extends: demo\nmethods: {x: no.such.Thing}", "cannot import"),
        ("extends: demo\nmethods: {x: {algorithm: sklearn.svm.SVC, C: -1}}", "'C' parameter"),
        ("extends: demo\ndataset: {classes: [baking, cyling]}", "did you mean 'cycling'"),
        ("extends: demo\ndataset: {per_class: 31}", "has 30 distinct"),
        ("extends: demo\npreprocessing: {stopwords: nowhere.txt}", "nowhere.txt"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_config_names_its_cause(chisim, text, cause):
    assert cause in chisim("run", write("bad.yaml", text), status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["relpl"], "did you mean 'relpol'"),
        (["demo", "--method", "svn"], "did you mean 'svm'"),
        (["demo", "--set", "methods.cosin-knn.n_neighbors=5"], "did you mean 'cosine-knn'"),
        (["demo", "--set", "protocol"], "KEY.PATH=VALUE"),
        (["demo", "--runs", "0"], "--runs"),
    ],
)
def test_a_bad_call_names_its_cause(chisim, arguments, cause):
    assert cause in chisim("run", *arguments, status=2).stderr


def test_any_scikit_learn_estimator_gets_the_same_splits(chisim):
    module = "sklearn.naive_bayes"
    methods = f"{{ours: naive_bayes, theirs: {module}.MultinomialNB, dense: {module}.GaussianNB}}"
    found = means(chisim("run", config(methods), "--format", "csv").stdout)
    assert found["ours"] == found["theirs"] != found["dense"]
    clustering = config("{k: sklearn.cluster.KMeans}", "task: clustering")
    assert (
        means(chisim("run", clustering, "--format", "csv").stdout, "clusters_per_document")["k"]
        == 1
    )


def test_init_writes_a_config_that_runs_and_overwrites_nothing(chisim):
    chisim("init")
    assert "chisim-svm" in chisim("run", "experiment.yaml", "--runs", 1).stdout
    assert "exists" in chisim("init", status=2).stderr
    chisim("init", "sub/other.yaml", "--data", EXAMPLE)
    assert resolved("sub/other.yaml").dataset.path == str(EXAMPLE)


def test_a_configs_suffix_may_be_in_capitals(chisim):
    chisim("init", "BASE.YAML")
    borrowing = write("b.yaml", "dataset: BASE.YAML\nmethods: {svm: svm}")
    assert resolved(borrowing).dataset.path == str(EXAMPLE)


def test_methods_lists_parameters(chisim):
    assert "label_weight: 2.0" in chisim("methods").stdout
    assert "equation 8" in chisim("methods", "kokm").stdout


def test_a_file_named_as_the_dataset_is_beside_the_config_that_names_it():
    path = write("paper/c.yaml", "extends: demo\ndataset: mail.csv")
    [point] = load_experiment(str(path)).points
    assert point.config.dataset.path == str(path.resolve().with_name("mail.csv"))


def test_a_question_and_its_answer_change_nothing_that_is_run_or_checked():
    plain = load_experiment(str(config()))
    described = config(more="protocol: {runs: 3}\nquestion: Does it work?\nanswer: It does.")
    assert load_experiment(str(described)) == plain
