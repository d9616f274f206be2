import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

import chisim_cli
from chisim_cli import TextClassifier
from tests.helpers import EXAMPLE, ROOT, as_csv, example_rows, records, subjects, write

TEXTS, LABELS = (list(column) for column in zip(*example_rows(), strict=True))


@pytest.fixture
def models():
    fitted = [TextClassifier().fit(TEXTS[:n], LABELS[:n]) for n in (60, 12)]
    for model, name in zip(fitted, ("good", "poor"), strict=True):
        model.save(name)
    write("new.csv", as_csv(zip(TEXTS[55:], map(str.upper, LABELS[55:]), strict=True)))
    return fitted


def test_scores_are_scikit_learns_with_the_worst_class_first(auto, chisim, models):
    result = chisim("evaluate", "good", "new.csv")
    assert result.stdout.startswith("model,label,documents,precision,recall,f1\n")
    whole, *by_class = records(result.stdout)
    given = models[0].predict(TEXTS[55:])
    right = int((given == LABELS[55:]).sum())
    assert (whole["label"], whole["documents"], float(whole["f1"])) == (
        "",
        "65",
        round(right / 65, 4),
    )
    names = [row["label"] for row in by_class]
    expected = precision_recall_fscore_support(LABELS[55:], given, labels=names)
    found = [
        [float(row[x]) for row in by_class] for x in ("precision", "recall", "f1", "documents")
    ]
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert found[2] == sorted(found[2])
    low, high = stats.binomtest(right, 65).proportion_ci(method="wilson")
    assert f"{100 * low:.1f} to {100 * high:.1f}" in result.stderr
    assert "good was trained on, which inflate its scores: 5." in result.stderr
    assert records(chisim_cli.evaluate("good", "new.csv").to_csv(index=False)) == [whole, *by_class]


def test_two_models_get_a_paired_test_and_the_rows_that_changed(chisim, models):
    report = chisim("evaluate", "good", "poor", "new.csv", "--out", "s.csv", "--changes", "c.csv")
    good, poor = (model.predict(TEXTS[55:]) for model in models)
    wins, losses = (
        (a == LABELS[55:]) > (b == LABELS[55:]) for a, b in [(good, poor), (poor, good)]
    )
    p = stats.binomtest(int(wins.sum()), int(wins.sum() + losses.sum())).pvalue
    assert re.search(rf"good +poor +{wins.sum()} +{losses.sum()} .* {p:.2g},", report.stdout)
    assert p > 0.05 and "do not show whether good or poor is better" in report.stdout
    changed = records(Path("c.csv").read_text())
    assert [int(row["document"]) - 1 for row in changed] == np.flatnonzero(good != poor).tolist()
    assert list(changed[0]) == ["document", "label", "good", "poor", "text"]


def test_the_better_model_is_named_whichever_comes_first(chisim, models):
    TextClassifier().fit(TEXTS[:50], sorted(LABELS[:50])).save("muddled")
    for names in ("good", "muddled"), ("muddled", "good"):
        assert "good is better than muddled." in chisim("evaluate", *names, "new.csv").stderr


def test_several_labels_and_a_class_that_the_model_lacks(chisim):
    TextClassifier().fit(*subjects(mixed=30)).save("m")
    texts, labels = subjects(5, mixed=5, seed=1)
    data = write(
        "d.csv", as_csv([*zip(texts, map(";".join, labels), strict=True), ("moon", "art")])
    )
    result = chisim("evaluate", "m", data, "--label-separator", ";")
    whole, worst, *_ = records(result.stdout)
    assert float(whole["recall"]) == round(25 / 26, 4) and (worst["label"], worst["f1"]) == (
        "art",
        "0.0",
    )
    assert "micro_f1" in result.stderr and "has no class 'art'" in result.stderr
    assert re.search(r"labels missed +labels added\n.*\nart +1 +0\n", result.stderr)
    assert "taken for" not in result.stderr and "(no label)" not in result.stderr


def test_the_format_text_prints_the_report_and_no_second_table(chisim, models):
    result = chisim("evaluate", "good", "new.csv", "--format", "text")
    assert result.stdout.startswith("What to expect")
    assert (result.stdout + result.stderr).count("recall") == 1


def test_without_documents_it_says_what_the_files_hold(chisim, models):
    old = ROOT / "tests/released/v2/models"
    output = chisim("evaluate", "good", old / "clusterer.chisim", "--format", "csv").stdout
    facts = {(Path(row["model"]).stem, row["property"]): row["value"] for row in records(output)}
    assert facts["good", "classes"] == "4: astronomy, baking, cycling, gardening"
    assert (facts["good", "labelled texts"], facts["clusterer", "format version"]) == ("60", "1")
    assert "doesn't record" in chisim("evaluate", old / "classifier.chisim", EXAMPLE).stderr
    assert "of topics" in chisim("evaluate", old / "clusterer.chisim", EXAMPLE, status=2).stderr
    assert "not a chisim model" in chisim("evaluate", EXAMPLE, status=2).stderr
