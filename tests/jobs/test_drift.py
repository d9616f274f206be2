"""`evaluate` on documents without labels."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import chisim_cli
from chisim_cli import TextClassifier
from tests.helpers import EXAMPLE, as_csv, records, require_corpus, subjects, write


def batch(texts):
    return write("new.csv", as_csv(zip(texts), ["text"]))


def facts(result):
    rows = records(result.stdout)
    return {row["property"]: (row["value"], row["in training"], row["note"]) for row in rows}


@pytest.fixture
def model():
    texts, labels = subjects(100)
    TextClassifier().fit(texts, [label for [label] in labels]).save("m")


def test_like_documents_get_an_accuracy_and_their_shares(chisim, model):
    texts = subjects(100, seed=1)[0][:200]
    found = facts(chisim("evaluate", "m", batch(texts), "--min-accuracy", 0.85))
    assert 0.85 < float(found["expected accuracy"][0]) <= 1 and found["documents"][0] == "200"
    assert list(found)[-3] == "share of bike" and found["share of bike"] == ("0.0", "0.3333", "")
    assert found["frequent new words"][2] == "none"
    assert (
        "below 100.0%" in chisim("evaluate", "m", "new.csv", "--min-accuracy", 100, status=1).stderr
    )


def test_a_new_subject_is_named_by_its_words_and_fails_the_nightly_job(chisim, model):
    strange, _ = subjects(40, words={"sea": "harbour anchor sail tide"})
    result = chisim(
        "evaluate", "m", batch(subjects(60)[0] + strange), "--min-accuracy", 50, status=1
    )
    found = facts(result)
    assert found["expected accuracy"][0] == "" and "cannot be estimated" in result.stderr
    assert float(found["unlike the training documents"][0]) >= 40 / 220 - 0.001
    assert {x.split()[0] for x in found["frequent new words"][2].split(", ")} == {
        "harbour",
        "anchor",
        "sail",
        "tide",
    }


def test_a_terminal_gets_the_verdict_first_and_no_long_line(chisim, model, monkeypatch):
    terminal = SimpleNamespace(stdout=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("chisim_cli.cli.evaluate.sys", terminal)
    report = chisim("evaluate", "m", batch(row["text"] for row in records(EXAMPLE.read_text())))
    lines = report.stdout.splitlines()
    assert lines[0].startswith("m, expected accuracy: The accuracy cannot be estimated")
    assert sum("share of" in line for line in lines) == 3
    assert max(map(len, lines)) <= 100


def test_a_model_without_held_out_labels_cannot_tell(chisim):
    TextClassifier(classes=["comet", "dough"]).fit(subjects()[0]).save("m")
    found = facts(chisim("evaluate", "m", batch(subjects()[0])))
    assert "too few held-out" in found["expected accuracy"][2]


def test_with_many_classes_the_reports_lead_with_the_verdict_and_show_ten(chisim):
    words = {f"class {n}": f"a{n}x b{n}x c{n}x" for n in range(14)}
    texts, labels = subjects(6, words=words)
    data = write("d.csv", as_csv((text, own) for text, [own] in zip(texts, labels, strict=True)))
    for options, n_classes in ([], 10), (["--details"], 14):
        assert (
            chisim("train", data, "--out", "m", *options).stdout.count("\nclass ") == n_classes + 1
        )
        rows = json.loads(
            chisim("evaluate", "m", batch(texts), "--format", "json", *options).stdout
        )
        assert [row["property"] for row in rows[:2]] == ["expected accuracy", "frequent new words"]
        assert sum(row["property"].startswith("share of") for row in rows) == n_classes
        assert not any(isinstance(row["value"], str) for row in rows)


def test_with_labels_the_least_accuracy_is_held_against_the_measured_one(chisim, model):
    texts, labels = subjects(10, seed=1)
    data = write(
        "d.csv", as_csv([*zip(texts, [x for [x] in labels], strict=True), *[("moon", "bike")] * 10])
    )
    chisim("evaluate", "m", data, "--min-accuracy", 0.75)
    assert (
        "is 75.0%, below 76.0%"
        in chisim("evaluate", "m", data, "--min-accuracy", 0.76, status=1).stderr
    )
    assert (
        "need labels" in chisim("evaluate", "m", batch(texts), "--html", "a.html", status=2).stderr
    )


def test_on_news_it_is_near_the_truth_or_says_that_it_cannot_tell():
    require_corpus("reuters21578")
    rows = chisim_cli.load("r8").sample(3000, random_state=0)
    known = rows[rows.label != "crude"]
    model = TextClassifier().fit(known.text[:1500], known.label[:1500])
    model.save("m")

    def expected(texts):
        return (
            chisim_cli.evaluate("m", list(texts)).set_index("property").value["expected accuracy"]
        )

    alike = known[1500:]
    assert expected(alike.text) == pytest.approx(model.score(alike.text, alike.label), abs=0.05)
    assert np.isnan(expected([*alike.text[:600], *rows[rows.label == "crude"].text]))
    assert np.isnan(expected(EXAMPLE.read_text().splitlines()))
