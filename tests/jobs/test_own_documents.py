import json
from pathlib import Path

import openpyxl
import pytest

from chisim_cli.experiments.corpora.download import fetch
from chisim_cli.experiments.corpora.registry import CORPORA
from tests.helpers import EXAMPLE, as_csv, example_rows, means, records, require_corpus, write

NEW = "id,text\nb,Whisk the butter and flour.\nq,Zyzzyva quux\ne,\na,The telescope and the moon.\n"


@pytest.mark.parametrize(
    "method", [[], ["--method", "chisim-l0-nc"], ["--method", "sklearn.svm.SVC"]]
)
def test_classify_keeps_the_order_and_flags_strangers(auto, chisim, method):
    rows = records(chisim("classify", EXAMPLE, write("new.csv", NEW), *method).stdout)
    assert [row["document"] for row in rows] == list("bqea")
    assert (rows[0]["label"], rows[3]["label"]) == ("baking", "astronomy")
    assert [bool(row["flag"]) for row in rows] == [False, True, True, False]
    assert float(rows[0]["score"]) > float(rows[1]["score"])


def test_new_documents_do_not_influence_each_other(chisim):
    alone = records(
        chisim("classify", EXAMPLE, write("one.csv", "text\nbutter, flour; oven\n")).stdout
    )
    write("many/a.txt", "butter, flour; oven"), write("many/b.txt", "butter wheel " * 99)
    assert records(chisim("classify", EXAMPLE, "many").stdout)[0] == alone[0] | {
        "document": "a.txt"
    }


def test_half_an_emoji_in_json(chisim):
    chisim("classify", EXAMPLE, write("new.jsonl", '{"text": "oven \\ud83d"}'), "--out", "out.csv")
    assert records(Path("out.csv").read_text())[0]["text"] == "oven ?"


def test_a_word_that_was_not_selected_is_told_from_an_unknown_one(chisim):
    new = write("new.csv", "text\nmeringue\n")
    output = chisim("classify", EXAMPLE, new, "--set", "preprocessing.select.top=5").stdout
    assert records(output)[0]["flag"] == "none of the selected words"


def test_cluster_needs_no_labels_and_describes_its_groups(chisim):
    path = write("d.csv", as_csv([*((text,) for text, _ in example_rows()), ("42",)], ["text"]))
    summary = chisim("cluster", path, "-k", 4, "--out", "groups.csv").stdout
    groups = [row["groups"].split(";") for row in records(Path("groups.csv").read_text())]
    assert (len(groups), groups[-1]) == (121, [""])
    assert any(len(own) > 1 for own in groups)
    table_of_groups = summary.split("\n\n")[1]
    described = [line.split(maxsplit=2) for line in table_of_groups.splitlines()[2:]]
    assert [int(size) for _, size, _ in described] == [
        sum(n in own for own in groups) for n in "1234"
    ]
    assert any("oven" in words or "dough" in words for _, _, words in described)


def test_similar_shows_words_and_marks_those_never_together(chisim):
    texts = ["oceans waves", "seas waves", "oceans waves", "tables chairs"]
    path = write("d.csv", as_csv([(text,) for text in texts], ["text"]))
    rows = records(chisim("similar", path, "Ocean", "--format", "csv").stdout)
    assert [(row["word"], row["flag"]) for row in rows] == [
        ("waves", ""),
        ("seas", "never together"),
    ]


def test_another_language(chisim):
    path = write(
        "d.csv", "text\nles chevaux mangent à l'écurie\nle cheval et les écuries\n", "cp1252"
    )
    options = [
        "--stemming",
        "French",
        "--stopwords",
        write("stop.txt", "les | articles\nle\nÀ et\n"),
    ]
    rows = records(chisim("similar", path, "chevaux", *options, "--format", "csv").stdout)
    assert {row["word"]: row["documents together"] for row in rows} == {
        "écurie": "2",
        "mangent": "1",
    }


def test_a_formula_stays_text_in_every_output(chisim):
    train = write("t.csv", as_csv((t, "=1+1" if y == "baking" else y) for t, y in example_rows()))
    call = ["classify", train, write("new.csv", NEW), "--method", "cosine-knn"]
    assert records(chisim(*call).stdout)[0]["label"] == "'=1+1"
    assert json.loads(chisim(*call, "--format", "json").stdout)[0]["label"] == "=1+1"
    chisim(*call, "--out", "labels.xlsx")
    cell = openpyxl.load_workbook("labels.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (["cluster", EXAMPLE, "-k", 121], "more clusters (121) than documents (120)"),
        (["cluster", EXAMPLE, "-k", 2, "--method", "svm"], "is for classification"),
        (["cluster", EXAMPLE, "-k", 2, "--set", "preprocessing.select={top: 9}"], "without labels"),
        (["cluster", "new.csv", "-k", 2, "--out", "new.csv"], "would change the input"),
        (["cluster", EXAMPLE, "-k", 2, "--out", "new.csv/x.csv"], "cannot write"),
        (["classify", EXAMPLE, "missing.csv"], "no such file"),
        (["classify", "new.csv", EXAMPLE], "Columns found: id, text"),
        (["classify", EXAMPLE, "new.csv", "--set", "methods.chisim-svm.C=.inf"], "finite"),
        (["similar", EXAMPLE, "telescop3 x lens"], "several words"),
        (["similar", EXAMPLE, "the"], "stop word"),
        (["similar", EXAMPLE, "telscope"], "did you mean 'telescope'"),
    ],
)
def test_bad_calls(chisim, call, cause):
    new = write("new.csv", NEW)
    assert cause in chisim(*call, status=2).stderr
    assert new.read_text() == NEW


def test_ling_spam_as_excel_saves_it(chisim):
    require_corpus("lingspam")
    messages = [(d.text, *d.labels) for d in fetch(CORPORA["lingspam"])[1]]
    excel = {"header": ("Text", "Label"), "delimiter": ";", "lineterminator": "\r\n"}
    train = write("train.csv", as_csv(messages[::5], **excel), "utf-8-sig")
    new = write("new.csv", as_csv(messages[1::15], **excel), "utf-8-sig")

    output = chisim("run", train, "--runs", 1, "--method", "chisim-svm", "--format", "csv").stdout
    assert means(output, "macro_f1")["chisim-svm"] > 0.9
    labels = [row["label"] for row in records(chisim("classify", train, new).stdout)]
    assert sum(a == b for a, (_, b) in zip(labels, messages[1::15], strict=True)) > 0.95 * len(
        labels
    )
    assert "conference" in chisim("cluster", train, "-k", 3).stderr
    assert len(records(chisim("similar", train, "money", "--format", "csv").stdout)) == 20
