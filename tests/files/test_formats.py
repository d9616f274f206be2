"""Files of other shapes give the clean file's documents, or a message with the cause."""

import csv
import gzip
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.document_file import DocumentFile, read_labelled
from tests.helpers import as_csv, write

ROWS = [(f'note {i}, on "café" it\'s', "ab"[i % 2]) for i in range(8)]
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])
SEVERAL = [(text, [label, *["c"] * (i < 3)]) for i, (text, label) in enumerate(ROWS)]


def read(path, **options):
    documents, notes = read_labelled(DocumentFile(path, Columns(**options)))
    return sorted((d.text, *sorted(d.labels)) for d in documents), "\n".join(notes)


def lines(rows, between="\t"):
    return "".join(between.join(row) + "\n" for row in rows)


def split_folders():
    for i, (text, label) in enumerate(ROWS):
        path = write(f"d/{'Train' if i < 6 else 'test'}/{label}/{i}.txt", text)
    return path.parents[2]


def pages():
    for i, (text, label) in enumerate(ROWS):
        path = write(
            f"d/{label}/{i}.html", f"<script>x()</script><p class=y>{text[:2]}<b>{text[2:]}</b></p>"
        )
    return path.parents[1]


def workbook():
    book = openpyxl.Workbook()
    for row in [("text", "label"), *((t, f"{y}_x000D_") for t, y in ROWS[:2]), *ROWS[2:]]:
        book.active.append(row)
    book.active["XFD1048576"].font = Font(bold=True)
    book.save(path := write("d.xlsx", ""))
    return path


FORMS = {
    "gzip": (lambda: write("d.csv.gz", gzip.compress(as_csv(ROWS).encode())), {}),
    "no suffix": (lambda: write("d", as_csv(ROWS)), {}),
    "json array": (lambda: write("d.json", FRAME.to_json(orient="records", indent=1)), {}),
    "parquet": (lambda: write("d.parquet", FRAME.to_parquet()), {}),
    "fasttext": (lambda: write("d.txt", lines(((f"__label__{y}", t) for t, y in ROWS), " ")), {}),
    "joined files": (
        lambda: write("d.csv", f"\ufeff{as_csv(ROWS[:3])}\ufeff{as_csv(ROWS[3:])}"),
        {},
    ),
    "train and test": (split_folders, {}),
    "web pages": (pages, {}),
    "workbook": (workbook, {}),
    "no header": (
        lambda: write("d", lines(row[::-1] for row in ROWS)),
        {"no_header": True, "text_column": ("2",), "label_column": ("1",)},
    ),
    "single quotes": (
        lambda: write("d.csv", as_csv(ROWS, quotechar="'", quoting=csv.QUOTE_ALL)),
        {"quote": "'"},
    ),
    "gbk": (lambda: write("d.csv", as_csv(ROWS), "gbk"), {"encoding": "gbk"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form(form):
    make, options = FORMS[form]
    assert read(make(), **options)[0] == ROWS


@pytest.mark.parametrize(
    ("form", "option"),
    [("no header", "--no-header"), ("single quotes", "--quote"), ("gbk", "--encoding")],
)
def test_without_its_option_a_message_names_it(form, option):
    try:
        message = read(FORMS[form][0]())[1]
    except ChisimError as error:
        message = str(error)
    assert option in message


def test_stray_quotes_merge_no_rows():
    rows = [('"so he said', "a"), ("plain", "b"), ('a nail of 3"', "a")]
    assert read(write("d.tsv", lines([("text", "label"), *rows])))[0] == sorted(rows)


def test_lists_and_columns_of_labels():
    expected = [(text, *labels) for text, labels in SEVERAL]
    assert read(write("d.csv", as_csv((t, str(ys)) for t, ys in SEVERAL)))[0] == expected
    flags = write(
        "e.csv",
        as_csv(((t, *(int(x in ys) for x in "abc")) for t, ys in SEVERAL), ("text", *"abc")),
    )
    assert read(flags, label_column=tuple("abc"))[0] == expected
    with pytest.raises(ChisimError, match="--label-column 'a' --label-column 'b'"):
        read(flags)
    assert (
        "--label-separator ';'"
        in read(write("f.csv", as_csv((t, ";".join(ys)) for t, ys in SEVERAL)))[1]
    )


def test_slips_in_labels():
    labels = ["1", "1.0", "1", "007", "7", "7", "sky", "sky", "sky."]
    rows, notes = read(write("d.csv", as_csv(enumerate(labels))))
    assert {label for _, label in rows} == {"1", "007", "7", "sky", "sky."}
    for note in (
        "1, 1.0 (now 1)",
        "punctuation, and stay apart: 'sky', 'sky.'",
        "label '007', 'sky.'",
    ):
        assert note in notes


def test_several_text_columns():
    path = write("d.csv", "body,title,label\nb,t,x\n")
    assert read(path, text_column=("title", "1"))[0] == [("t\nb", "x")]
    assert "the column title is not read" in read(path)[1]


def test_one_text_on_each_line():
    texts = ['"one, two', "", "three\tfour", "five; six"]
    assert [
        d.text for d in DocumentFile(write("d.txt", "\n".join(texts)), Columns(labelled=False))
    ] == texts


@given(
    st.lists(st.text("a ,;\t|\"'\né", max_size=9), min_size=1, max_size=5), st.sampled_from(",;\t")
)
def test_whatever_a_csv_writer_wrote_is_read_back(cells, separator):
    rows = [(f"{i}{cell}.", "a") for i, cell in enumerate(cells)]
    found, notes = read(write("d.csv", as_csv(rows, delimiter=separator)))
    assert found == rows or "kept the quotes" in notes
    assert read(write("d.json", json.dumps([{"text": t, "label": y} for t, y in rows])))[0] == rows
