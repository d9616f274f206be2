"""`--encoder auto`: which encoder it picks, and how well the result works."""

import random
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score

import chisim_cli
from chisim_cli import TextClassifier, TextClusterer, load
from chisim_cli.features.encoders import encoder, hub
from chisim_cli.features.encoders.choice import pinned
from tests.helpers import EXAMPLE, ROOT, as_csv, example_rows, records, require_corpus, write

DATA = ROOT / "data"
TEXTS, LABELS = map(list, zip(*example_rows(), strict=True))
ARCHIVE = DATA / "example-archive.csv"


@pytest.fixture
def no_hub(monkeypatch):
    """The default as users have it, on a machine that cannot get an encoder."""

    def fail(source, file, checksum=None):
        raise hub.UnreachableError(f"could not get the encoder {source}")

    monkeypatch.delenv("CHISIM_ENCODER")
    monkeypatch.setattr(hub, "fetch", fail)


@pytest.fixture
def questions(auto, monkeypatch, tmp_path_factory):
    """BANKING77's two parts. The tests share a cache, so each question is encoded once."""
    require_corpus("banking77")
    monkeypatch.setenv("CHISIM_CACHE", str(tmp_path_factory.getbasetemp() / "questions"))
    rows = load("banking77")
    return rows[rows.split == "train"], rows[rows.split == "test"]


def test_german_texts_and_names_give_a_model(chisim, auto):
    texts, names = DATA / "example-german.csv", DATA / "example-german-classes.txt"
    said = chisim("train", texts, "--classes", names, "--out", "m").stderr
    assert said.count("multilingual-MiniLM-L12-v2 (480 MB): the texts are in German") == 1
    given = [row["label"] for row in records(chisim("predict", "m", texts).stdout)]
    assert (np.repeat(["Rechnung", "Lieferung", "Anmeldung"], 10) == given).mean() > 0.7


def test_names_may_be_in_another_language_than_the_texts(auto):
    names = {"Sternkunde": "astronomy", "Backen": "baking"}
    names |= {"Radfahren": "cycling", "Gartenarbeit": "gardening"}
    given = TextClassifier(classes=list(names)).fit(TEXTS).predict(TEXTS)
    assert np.mean([names[x] == label for x, label in zip(given, LABELS, strict=True)]) > 0.65


@pytest.mark.parametrize(
    "command",
    [
        ["train", EXAMPLE, "--out", "m"],
        ["classify", EXAMPLE, EXAMPLE],
        ["audit", EXAMPLE],
        ["cluster", EXAMPLE, "-k", 4],
        ["label", ARCHIVE, "--choose", "--next", 5],
    ],
    ids=lambda command: command[0],
)
def test_a_missing_encoder_stops_the_command_and_none_needs_no_hub(chisim, no_hub, command):
    said = chisim(*command, status=2).stderr
    assert "all-MiniLM-L6-v2 (91 MB): the texts are in English" in said
    assert "--encoder none" in said and not Path("m").exists()
    assert "encoder" not in chisim(*command, "--encoder", "None").stderr


def test_none_in_python_in_configs_and_with_another_method(chisim, no_hub):
    assert len(chisim_cli.classify(EXAMPLE, TEXTS[:3], encoder=None)) == 3
    method = "{algorithm: chisim_text, encoder: null}"
    chisim("run", write("c.yaml", f"dataset: {EXAMPLE}\nmethods: {{m: {method}}}"), "--runs", 1)
    chisim("classify", EXAMPLE, EXAMPLE, "--method", "svm", "--encoder", "none")


def test_long_texts_with_many_labels_need_no_encoder(chisim, no_hub):
    rng = random.Random(0)
    words = {x: " ".join(t for t, own in example_rows() if own == x).split() for x in LABELS}
    rows = [(" ".join(rng.sample(words[x], 60)), x) for x in LABELS * 17]
    said = chisim("train", write("long.csv", as_csv(rows)), "--out", "m", "--folds", 0).stderr
    assert "Using no encoder: the texts are long" in said


def test_labels_turn_down_an_encoder_that_does_not_know_the_language(chisim, auto):
    require_corpus("sib200-swh")
    weights = {}
    for language in ("swh", "deu"):
        rows = load(f"sib200-{language}")[::2]
        embedding = TextClassifier().fit(rows.text, rows.label).model_.embedding
        weights[language] = embedding.parts[-1].weight if embedding.encoder else 0
    assert weights["swh"] < 0.6 < weights["deu"]

    texts = write("swahili.txt", "\n".join(load("sib200-swh").text[:50]))
    names = ROOT / "configs/classes/sib200.txt"
    said = chisim("train", texts, "--classes", names, "--out", "m").stderr
    assert "does not know Swahili, so class names cannot be trusted" in said


def test_names_serve_classes_that_cut_across_topics(auto):
    require_corpus("emotions")
    rows = load("emotions")[::4]
    model = TextClassifier(classes=sorted(set(rows.label))).fit(rows.text)
    assert model.score(rows.text, rows.label) > 0.55


def test_a_small_archive_keeps_to_the_names(auto):
    require_corpus("emotions")
    rows = load("emotions")[::40]
    names = sorted(set(rows.label))
    default, nearest = (
        TextClassifier(classes=names, spreading=how).fit(rows.text).score(rows.text, rows.label)
        for how in ("neighbours", "none")
    )
    assert default > nearest - 0.05


@pytest.mark.xdist_group("questions")
def test_the_student_spares_the_encoder_and_keeps_the_labels(questions, monkeypatch):
    train, test = (x[x.label < "card_swallowed"] for x in questions)
    whole = TextClassifier(cascade=False).fit(train.text, train.label).predict(test.text)
    TextClassifier().fit(train.text, train.label).save("m")
    model = TextClassifier.load("m")

    encoded, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda x, own: encoded.extend(own) or encode(x, own))
    assert (model.predict(test.text) == whole).mean() > 0.98
    assert 0 < len(encoded) < len(test) / 2
    together = model.decision_function(test.text[:40])
    assert (np.vstack([model.decision_function([x]) for x in test.text[:40]]) == together).all()


@pytest.mark.xdist_group("questions")
def test_unlabelled_texts_teach_a_student_where_labels_are_few(questions, monkeypatch):
    train, test = (x[x.label < "card_payment"] for x in questions)
    labelled = train[::15]
    assert len(labelled) < 200
    alone = TextClassifier(cascade=False).fit(labelled.text, labelled.label)
    least = alone.score(test.text, test.label) - 0.01
    model = TextClassifier().fit(labelled.text, labelled.label, unlabelled=train.text)

    encoded, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda x, own: encoded.extend(own) or encode(x, own))
    confidence = model.predict_proba(test.text).max(axis=1).mean()
    assert 0 < len(encoded) < len(test) / 4
    accuracy = model.score(test.text, test.label)
    assert accuracy > least and confidence == pytest.approx(accuracy, abs=0.07)


@pytest.mark.xdist_group("questions")
def test_a_student_finds_a_rare_class_as_its_teacher_does(questions):
    train, test = (x[x.label.str.startswith("card_")] for x in questions)
    labelled, is_rare = train[::5], test.label == "card_swallowed"
    found = {}
    for cascade in (False, True):
        model = TextClassifier(cascade=cascade)
        model.fit(labelled.text, labelled.label == "card_swallowed", unlabelled=train.text)
        assert bool(model.model_.student) == cascade
        found[cascade] = f1_score(is_rare, model.predict(test.text))
    assert found[True] > max(0.7, found[False] - 0.05)


def test_the_end_of_a_long_text_reaches_the_encoder(auto):
    opening = "I wrote this note on a grey morning, with little else to do. " * 15
    endings = ["The telescope showed a comet near the moon. ", "Knead the dough and bake it. "]
    texts = [opening + 12 * ending for ending in endings]
    vectors = encoder.encode(pinned("all-MiniLM-L6-v2"), [*texts, "astronomy", "bread"])
    assert (vectors[:2] @ vectors[2:].T).argmax(axis=0).tolist() == [0, 1]
    assert vectors[0] @ vectors[1] < 0.95


def test_other_takes_the_texts_of_the_classes_that_are_not_named(auto):
    named = sorted(set(LABELS))[:2]
    truth = [label if label in named else "Other" for label in LABELS]
    found = TextClassifier(classes=[*named, "Other"]).fit(TEXTS).predict(TEXTS)
    assert f1_score(truth, found, average="macro") > 0.8


def test_an_empty_text_is_in_no_topic(auto):
    topics = TextClusterer(4).fit([*TEXTS, ""])
    assert topics.memberships_.any(axis=1).tolist() == [True] * 120 + [False]
    assert topics.predict(["", "a loaf"]).any(axis=1).tolist() == [False, True]
