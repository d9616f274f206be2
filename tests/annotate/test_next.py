"""Choosing what to label: the adviser, `label --next`, and its replay in the runner."""

import numpy as np
import pytest

import chisim_cli
from chisim_cli.analysis.choosing import herd
from tests.helpers import ROOT, as_csv, config, example_rows, means, records, write

CLASSES = ROOT / "data" / "example-classes.txt"
ROWS = example_rows()
TRUTH = dict(ROWS)


def test_herding_picks_what_recomputing_every_gain_picks():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 3))
    kernel = np.exp(-((points[:, None] - points) ** 2).sum(axis=2))
    weights, covered = rng.random(60), rng.random(60) / 3
    plain = []
    for _ in range(15):
        totals = [
            weights @ np.column_stack([covered, kernel[:, [*plain, new]]]).max(axis=1)
            for new in range(60)
        ]
        plain.append(int(np.argmax(totals)))
    assert herd(kernel, weights=weights, covered=covered, count=15).tolist() == plain


def test_with_no_labels_it_lists_distinct_texts_of_every_class_and_suggests_nothing(chisim, docs):
    write(docs, docs.read_text() + docs.read_text().partition("\n")[2])  # each text twice
    rows = records(chisim("label", docs, "--choose", "--next", 12).stdout)
    assert len({row["text"] for row in rows}) == 12
    assert {TRUTH[row["text"]] for row in rows} == set(TRUTH.values())
    assert {row["suggested"] + row["confidence"] for row in rows} == {""}


def test_it_finds_a_rare_class_of_which_it_has_no_label(chisim):
    common = [(text, label) for text, label in ROWS if label in ("baking", "cycling")]
    rare = [f"The volcano erupted, and lava and ash buried village {n}." for n in range(3)]
    rows = [(text, label if i < 20 else "") for i, (text, label) in enumerate(common)]
    write("some.csv", as_csv(rows + [(text, "") for text in rare]))
    listed = [
        row["text"] for row in records(chisim("label", "some.csv", "--choose", "--next", 5).stdout)
    ]
    assert len(set(listed) & set(rare)) == 1


def test_names_give_the_suggestions_that_classify_would(chisim, docs):
    rows = records(chisim("label", docs, "--choose", "--next", 60, "--classes", CLASSES).stdout)
    answers = records(chisim("classify", docs, docs, "--classes", CLASSES).stdout)
    expected = {(row["text"], row["label"], row["confidence"]) for row in answers}
    rows = [row for row in rows if row["drawn"] == "chosen"]
    assert len(rows) == 48
    assert {(row["text"], row["suggested"], row["confidence"]) for row in rows} <= expected


@pytest.mark.parametrize("labels", [["baking"] * 3, ["a", "b", "a"], ['["a", "b"]', "b", "c"]])
def test_labelled_rows_are_never_listed(chisim, labels):
    texts = list(TRUTH)[:10]
    write("some.csv", as_csv(zip(texts, labels + [""] * 7, strict=True)))
    result = chisim("label", "some.csv", "--choose", "--next", 50)
    assert {row["text"] for row in records(result.stdout)} == set(texts[3:])
    assert "only 7 distinct" in result.stderr


def test_python_lists_the_same(chisim, docs):
    listed = [row["text"] for row in records(chisim("label", docs, "--next", 5).stdout)]
    assert chisim_cli.label(docs, next=5).text.tolist() == listed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give --out"),
        (["--out", "docs.csv"], "would change the input"),
        (["--out", "labels.md"], "end the name in"),
        (["--out", "taken.csv"], "its journal"),
        (["--next", 3, "--method", "tfidf-svm"], "works only with chisim-text"),
    ],
)
def test_a_bad_call_is_refused(chisim, docs, arguments, message):
    write("taken.csv", "text,label\nsomeone's,work\n")
    assert message in chisim("label", docs, *arguments, status=2).stderr


@pytest.mark.parametrize("algorithm", ["chisim_text", "tfidf_svm", "svm"])
def test_a_replay_with_every_label_is_the_ordinary_run(chisim, algorithm):
    strategies = ("random", "margin", "herding")
    methods = {name: {"algorithm": algorithm, "labelling": name} for name in strategies}

    def run(methods, labels, metric="accuracy"):
        path = config(methods, f"protocol: {{runs: 2, labels: {labels}}}")
        return means(chisim("run", path, "--format", "csv").stdout, metric)

    [whole] = run({"plain": algorithm}, "null").values()
    assert run(methods, 1000) == pytest.approx(dict.fromkeys(strategies, whole), abs=0.02)
    few = run(methods, 8)
    assert max(few.values()) < whole
    assert few["random"] == few["margin"]  # margins start at random
    f1 = run(methods, 8, "macro_f1")  # accuracies on so few texts may tie by chance
    assert f1["random"] == f1["margin"] != f1["herding"]


def test_a_budget_does_not_depend_on_the_budgets_run_before_it(chisim):
    methods = "{ours: {algorithm: chisim_text, labelling: herding}}"
    alone = config(methods, "protocol: {runs: 1, labels: 30}")
    expected = means(chisim("run", alone, "--format", "csv").stdout)
    chisim("cache", "clear")
    chisim("run", alone, "--set", "protocol.labels=55")
    assert means(chisim("run", alone, "--format", "csv").stdout) == expected


def test_a_strategy_needs_a_budget_and_a_known_name(chisim):
    unbudgeted = config("{a: {algorithm: chisim_text, labelling: margin}}")
    assert "protocol.labels" in chisim("run", unbudgeted, status=2).stderr
    misspelt = config("{a: {algorithm: chisim_text, labelling: margins}}", "protocol: {labels: 9}")
    assert "'margin'" in chisim("run", misspelt, status=2).stderr
