"""Repeated passages, as the commands and the estimators treat them."""

import random
import zipfile
from textwrap import dedent

import numpy as np
import pytest

import chisim_cli
from chisim_cli import Archive, TextClassifier, TextClusterer
from tests.boilerplate import FOOTERS, NOTICE, messages, person, with_footers
from tests.helpers import as_csv, records, write

TEXTS, LABELS = messages()
NEW, NEW_LABELS = messages(seed=1)
MESSY = [f"{NOTICE}\n{text}" for text in with_footers(TEXTS)]


def labelled(texts, labels=LABELS, name="docs.csv"):
    return write(name, as_csv(zip(texts, labels, strict=True)))


def unlabelled(texts):
    return write("new.csv", as_csv(zip(texts), ["text"]))


def content(model):
    with zipfile.ZipFile(model) as file:
        return b"".join(map(file.read, file.namelist())).lower()


def test_training_and_answers_are_those_of_the_clean_texts(chisim):
    chisim("train", labelled(TEXTS), "--out", "clean")
    result = chisim("train", labelled(MESSY), "--out", "messy")
    assert "ignoring 4 repeated passage(s): 'The message below came through" in result.stderr
    assert "near-copies" not in result.stdout + result.stderr
    expected = records(chisim("predict", "clean", unlabelled(NEW)).stdout)
    found = records(chisim("predict", "messy", unlabelled(with_footers(NEW))).stdout)
    assert [row.pop("text") for row in found] == with_footers(NEW)
    assert found == [{key: x for key, x in row.items() if key != "text"} for row in expected]
    assert "messy was trained on, which inflate its scores: 120." in "".join(
        chisim("evaluate", "messy", "docs.csv").output.replace("\n", " ")
    )


def test_topics_and_names_are_those_of_the_clean_texts():
    clean, messy = (TextClusterer(3).fit(texts) for texts in (TEXTS, MESSY))
    assert messy.names_ == clean.names_
    messy.save("m")
    assert (TextClusterer.load("m").transform(with_footers(NEW)) == clean.transform(NEW)).all()
    assert not messy.predict([FOOTERS[0]]).any()
    named = TextClassifier(classes=["planet", "dough", "wheel"])
    expected = named.fit(TEXTS).predict_proba(NEW)
    assert (named.fit(MESSY).predict_proba(with_footers(NEW)) == expected).all()


@pytest.mark.parametrize("command", [("train", "--out"), ("cluster", "--save")])
def test_no_word_of_a_signature_is_in_the_model_unless_it_is_kept(chisim, command):
    rng = random.Random(0)
    names = [person(rng) for _ in range(10)]
    texts = [f"{x}\nYours, {rng.choice(names)}, Larkspur Clinic, 01632 960123" for x in TEXTS]
    texts[0] = texts[0].partition("\n")[2]
    private = [b"larkspur", b"960123", *(name.split()[1].lower().encode() for name in names)]
    name, flag = command
    chisim(name, labelled(texts), flag, "m")
    assert not [word for word in private if word in content("m")]
    assert "repeated" not in chisim(name, "docs.csv", flag, "kept", "--keep-boilerplate").stderr
    assert b"larkspur" in content("kept")


@pytest.mark.parametrize(
    "template",
    [
        lambda number: FOOTERS[number],
        lambda number: (
            f"This came through the {['sales', 'repairs', 'press'][number]} form online."
        ),
    ],
)
def test_a_template_that_tells_the_class_still_does(template):
    labels = [number % 3 for number in range(len(TEXTS))]  # they are unrelated to the subjects

    def filled(texts):
        return [f"{text}\n{template(x)}" for text, x in zip(texts, labels, strict=True)]

    TextClassifier().fit(filled(TEXTS), labels).save("m")
    classifier = TextClassifier.load("m")
    assert classifier.model_.passages and classifier.score(filled(NEW), labels) == 1
    assert classifier.predict([template(x) for x in range(3)]).tolist() == [0, 1, 2]
    reasons = {word for own in classifier.explain(filled(NEW)) for word, _ in own}
    assert reasons <= {word for text in NEW for word in text[:-1].split()}


def test_one_archive_serves_models_that_keep_the_passages_and_models_that_do_not():
    archive = Archive(MESSY)
    for keep in (False, True, False):
        of_archive, of_strings = (
            TextClassifier(keep_boilerplate=keep).fit(texts, LABELS) for texts in (archive, MESSY)
        )
        assert bool(of_archive.model_.passages) != keep
        found = of_archive.predict_proba(archive.for_learning(keep)[::2])
        assert np.array_equal(found, of_strings.predict_proba(MESSY[::2]))


def test_every_function_that_learns_takes_the_option(capsys):
    docs, new = labelled(MESSY), unlabelled(MESSY)
    for call in (
        lambda **options: chisim_cli.classify(docs, new, **options),
        lambda **options: chisim_cli.audit(docs, **options),
        lambda **options: chisim_cli.label(new, next=3, **options),
        lambda **options: chisim_cli.cluster(new, 3, **options),
    ):
        call()
        assert "repeated passage" in capsys.readouterr().err
        call(keep_boilerplate=True)
        assert "repeated passage" not in capsys.readouterr().err


def drift(chisim, texts, status=0):
    result = chisim("evaluate", "m", unlabelled(texts), "--min-accuracy", 85, status=status)
    return {row["property"]: row for row in records(result.stdout)}


def test_a_new_signature_is_named_and_passes_the_gate_but_hides_no_new_subject(chisim):
    chisim("train", labelled(with_footers(TEXTS)), "--out", "m")
    signature = ["Posted from a handheld device, so forgive slips"]
    usual = drift(chisim, with_footers(NEW))
    assert "new repeated passages" not in usual
    found = drift(chisim, with_footers(NEW, signature))
    assert found["new repeated passages"]["note"].startswith("'Posted from a handheld device")
    assert found["expected accuracy"]["value"] == usual["expected accuracy"]["value"]
    assert "have new passages" in found["expected accuracy"]["note"]
    for what in ("unlike the training documents", "frequent new words"):
        assert found[what] == usual[what]
    rng = random.Random(0)
    strange = [" ".join(person(rng) for _ in range(5)) for _ in range(60)]
    drift(chisim, with_footers(NEW + strange, signature), status=1)


def test_a_new_passage_that_changes_the_answers_fails_the_gate(chisim):
    chisim("train", labelled(TEXTS), "--out", "m")
    misleading = ["Our loaf: dough, flour, yeast, oven, crust, butter, pastry, sugar, knead. " * 3]
    texts = with_footers([" ".join(text.split()[:6]) for text in NEW], misleading)
    found = drift(chisim, texts, status=1)
    assert "new repeated passages" in found
    assert TextClassifier.load("m").score(texts, NEW_LABELS) < 0.85


def test_a_passage_that_the_model_kept_is_not_new(chisim):
    chisim("train", labelled(with_footers(TEXTS)), "--out", "m", "--keep-boilerplate")
    assert "new repeated passages" not in drift(chisim, with_footers(NEW))


def test_an_experiment_adds_boilerplate_to_the_same_splits(chisim):
    labelled(TEXTS)
    study = """
        dataset: {path: docs.csv}
        protocol: {runs: 2, train_per_class: 1}
        methods: {cut: chisim_text, kept: {algorithm: chisim_text, keep_boilerplate: yes}}
        grid: {dataset.boilerplate: [none, footers, signatures, notice]}
    """
    result = chisim("run", write("study.yaml", dedent(study)), "--format", "csv")
    rows = [row for row in records(result.stdout) if row["metric"] == "accuracy"]
    cut, kept = ([row["mean"] for row in rows if row["method"] == x] for x in ("cut", "kept"))
    assert cut == cut[:1] * 4 and len(set(kept)) > 1
