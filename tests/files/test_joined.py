"""Several files as one table: no row loses its text or label because the headers differ."""

from pathlib import Path

import pytest

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.readers.frames import Files
from tests.helpers import EXAMPLE, as_csv, example_rows, records, write

ANSWERS = "document,label,score,flag,text,confidence,because\n1,food,0.5,,warm bread,0.9,bread\n"


def opened(*contents, **options):
    paths = [write(f"parts/{name}.csv", x) for name, x in zip("abc", contents, strict=False)]
    return DocumentFile(Files(tuple(paths)), Columns(**options))


def read(file):
    return [(document.text, *document.labels) for document in file]


@pytest.mark.parametrize(
    ("first", "second", "options"),
    [
        ("text,label\nfull moon,sky", "text,category\nwarm bread,food", {}),
        ("text,category\nfull moon,sky", "label,body\nfood,warm bread", {}),
        ("body,label\nfull moon,sky", "text,label\nwarm bread,food", {}),
        ("n,a,b\n1,full moon,sky", "n,c,d\n2,warm bread,food", {"text": "2", "label": "3"}),
        ("n,a,b\n1,full moon,sky", "b,n,a\nfood,2,warm bread", {"text": "2", "label": "3"}),
    ],
)
def test_each_file_keeps_its_texts_and_labels(first, second, options):
    options = {f"{role}_column": (number,) for role, number in options.items()}
    expected = [("full moon", "sky"), ("warm bread", "food")]
    assert read(opened(first, second, **options)) == expected
    assert read(DocumentFile(Path("parts"), Columns(**options))) == expected


def test_a_renamed_column_and_a_file_without_labels_are_noted():
    file = opened("text\nflat tyre", "text,label\nfull moon,sky", "text,topic\nwarm bread,food")
    assert read(file) == [("flat tyre",), ("full moon", "sky"), ("warm bread", "food")]
    assert file.notes()[2:] == [
        "a.csv: it has no label column, so its rows have no labels",
        "c.csv: its column topic is read as label",
    ]


@pytest.mark.parametrize(
    ("first", "second", "options", "cause"),
    [
        ("text,label", "words,label", {}, "no text column"),
        ("text,label", "text,class,topic", {}, "several columns could be the label"),
        ("text,label", "text,gold", {"labels_optional": True}, "no label column, but has gold"),
        ("text,category", "text,category,label", {}, "could have its label in label"),
        ("body,label", "body,text,label", {}, "could have its text in text"),
        ("label,a", "b,label", {"text_column": ("2",)}, "label is also read as its text"),
        ("text,a,b", "text,c,d", {"label_column": ("2", "3")}, "0/1 columns are the labels"),
        ("a,b,label", "text,label", {"usual_text": ("a", "b")}, "another number of columns"),
    ],
)
def test_a_file_that_cannot_be_matched_is_named_with_the_cause(first, second, options, cause):
    tables = [f"{header}\n{','.join('1' * len(header.split(',')))}" for header in (first, second)]
    with pytest.raises(ChisimError, match=f"^parts/b.csv.*{cause}"):
        opened(*tables, **options)


def test_our_answers_are_not_joined_to_peoples_labels():
    tables = ["text,label\nfull moon,sky", ANSWERS]
    with pytest.raises(ChisimError, match=r"b\.csv was written by `chisim predict`, and parts/a"):
        opened(*tables)
    assert read(opened(*tables, labelled=False)) == [("full moon",), ("warm bread",)]


def test_evaluate_and_predict_read_every_file(chisim):
    chisim("train", EXAMPLE, "--out", "m.chisim", "--folds", 0)
    rows = example_rows()
    files = [
        write("a.csv", as_csv(rows[:50])),
        write("b.csv", as_csv(rows[50:], ("x", "category"))),
    ]
    answers = chisim("predict", "m.chisim", *files, "--text-column", 1).stdout
    assert [row["text"] for row in records(answers)] == [text for text, _ in rows]
    scores = chisim("evaluate", "m.chisim", *files, "--text-column", 1).stdout
    assert scores == chisim("evaluate", "m.chisim", EXAMPLE).stdout
