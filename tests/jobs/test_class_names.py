import re

import pytest

import chisim_cli
from chisim_cli.files.class_files import read_classes
from tests.helpers import EXAMPLE, as_csv, records, subjects, write

CLASSES = "sky: telescope, planet\nbread: dough\n\nbike: wheel\n"
EXPECTED = {"sky": "telescope, planet", "bread": "dough", "bike": "wheel"}
NEW = ["comet orbit nebula", "yeast crust loaf", "saddle pedal brake"]


@pytest.fixture
def files():
    write("docs.txt", "\n".join(subjects()[0]))
    write("classes.txt", CLASSES)
    write("new.txt", "\n".join(NEW))


def test_from_names_alone_to_an_ordinary_model(chisim, files):
    report = chisim("train", "docs.txt", "--classes", "classes.txt", "--out", "m").stdout
    assert "cannot know its accuracy" in report and "uncalibrated" in report
    assert re.search(r"^bread +40 +.*(yeast|loaf|crust|oven|flour)", report, re.M)
    predicted = chisim("predict", "m", "new.txt")
    assert [row["label"] for row in records(predicted.stdout)] == list(EXPECTED)
    assert "uncalibrated" in predicted.stderr
    assert (
        chisim("classify", "docs.txt", "new.txt", "--classes", "classes.txt").stdout
        == predicted.stdout
    )
    from_python = chisim_cli.TextClassifier(classes=EXPECTED).fit(subjects()[0])
    assert (
        chisim_cli.TextClassifier.load("m").predict(NEW).tolist()
        == from_python.predict(NEW).tolist()
    )


@pytest.mark.parametrize(("every", "is_tested"), [(40, False), (5, True)])
def test_with_some_labels(chisim, files, every, is_tested):
    texts, labels = subjects()
    rows = [
        (text, own[0].upper() if i % every == 0 else "")
        for i, (text, own) in enumerate(zip(texts, labels, strict=True))
    ]
    report = chisim(
        "train", write("t.csv", as_csv(rows)), "--classes", "classes.txt", "--out", "m"
    ).stdout
    assert ("What to expect" in report) == is_tested == ("cannot know" not in report)
    assert [row["label"] for row in records(chisim("predict", "m", "new.txt").stdout)] == list(
        EXPECTED
    )


def test_a_name_that_occurs_nowhere(chisim, files):
    write("classes.txt", "telescopic\nZyzzyva\ndough\n")
    notes = chisim("train", "docs.txt", "--classes", "classes.txt", "--out", "m").stderr
    assert re.search("'telescopic' occurs nowhere.*perhaps telescope", notes)
    assert re.search("'Zyzzyva' occurs nowhere.*Common words", notes) and "'dough'" not in notes


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", "\ufeff" + CLASSES.replace("\n", "\r\n").replace(":", " :")),
        ("c.md", "- sky: telescope, planet\n- bread：dough\n- bike: wheel"),
        (
            "c.csv",
            'My classes\n\nName;Description\nsky;"telescope, planet"\n;\nbread;dough\nbike;wheel\n',
        ),
        ("c.txt", "description\tname\ntelescope, planet\tsky\ndough\tbread\nwheel\tbike\n"),
    ],
)
def test_a_classes_file_as_people_write_it(name, content):
    assert read_classes(write(name, content)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("c.txt", "\n", "names no class"),
        ("c.txt", "sky", "only one class"),
        ("c.txt", "sky\n: dough", "line 2 has a class with no name"),
        ("c.txt", "sky\nbread\nSky: moon", "on line 1 and line 3"),
        (
            "c.txt",
            "astronomy\nbaking\ncycling\ngardenning",
            "'gardening' is not one of the classes",
        ),
        ("c.csv", "class,about\na,b\nc,d", "needs a column `name`"),
    ],
)
def test_a_bad_classes_file(chisim, name, content, cause):
    call = ["train", EXAMPLE, "--classes", write(name, content), "--out", "m"]
    assert cause in chisim(*call, status=2).stderr


def test_the_runner_sweeps_from_no_labels(chisim, files):
    texts, labels = subjects()
    write("d.csv", as_csv(zip(texts, (own[0] for own in labels), strict=True)))
    methods = "{nb: naive_bayes, names: {algorithm: chisim_text, classes: classes.txt}}"
    sweep = "protocol: {runs: 2}\ngrid: {protocol.train_per_class: [0, 2, all]}"
    setting = write("c.yaml", f"dataset: d.csv\nmethods: {methods}\n{sweep}")
    table = chisim("run", setting, "--format", "markdown").stdout
    assert "| 0 |  | 100.00 ± 0.00 |" in table and "| all | " in table
    assert chisim("check", "c").stdout == "ok c\n"
    write("classes.txt", "sky: dough\nbread: telescope\nbike: wheel")  # the cache must not answer
    assert "| 0 |  | 33.33 ± 0.00 |" in chisim("run", setting, "--format", "markdown").stdout
    assert "no method has `classes`" in chisim("run", setting, "--method", "nb", status=2).stderr
