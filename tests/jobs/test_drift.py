"""`evaluate` on documents without labels."""

import pytest

import chisim_cli
from chisim_cli import TextClassifier
from tests.helpers import EXAMPLE, as_csv, records, require_corpus, subjects, write


def batch(texts):
    return write("new.csv", as_csv(zip(texts), ["text"]))


def facts(result):
    return {row["property"]: (row["value"], row["in training"]) for row in records(result.stdout)}


@pytest.fixture
def model():
    texts, labels = subjects(100)
    TextClassifier().fit(texts, [label for [label] in labels]).save("m")


def test_like_documents_get_an_accuracy_and_their_shares(chisim, model):
    texts = subjects(100, seed=1)[0][:200]
    found = facts(chisim("evaluate", "m", batch(texts), "--min-accuracy", 0.85))
    assert 0.85 < float(found["expected accuracy"][0]) <= 1 and found["documents"][0] == "200"
    assert list(found)[-4] == "share of bike" and found["share of bike"] == ("0.0", "0.3333")
    assert found["frequent new words"][0] == "none"
    assert (
        "below 100.0%" in chisim("evaluate", "m", "new.csv", "--min-accuracy", 100, status=1).stderr
    )


def test_a_new_subject_is_named_by_its_words_and_fails_the_nightly_job(chisim, model):
    strange, _ = subjects(40, words={"sea": "harbour anchor sail tide"})
    result = chisim(
        "evaluate", "m", batch(subjects(60)[0] + strange), "--min-accuracy", 50, status=1
    )
    found = facts(result)
    assert found["expected accuracy"][0] == "can't tell" and "cannot be told" in result.stderr
    assert float(found["unlike the training documents"][0]) >= 40 / 220 - 0.001
    assert {x.split()[0] for x in found["frequent new words"][0].split(", ")} == {
        "harbour",
        "anchor",
        "sail",
        "tide",
    }


def test_a_model_without_held_out_labels_cannot_tell(chisim):
    TextClassifier(classes=["comet", "dough"]).fit(subjects()[0]).save("m")
    assert "too few held-out" in facts(chisim("evaluate", "m", batch(subjects()[0])))["why not"][0]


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
    assert expected([*alike.text[:600], *rows[rows.label == "crude"].text]) == "can't tell"
    assert expected(EXAMPLE.read_text().splitlines()) == "can't tell"
