"""Files as other programs write them give what a clean file gives, or a message with the cause."""

import bz2
import io
import json
import lzma
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import chisim_cli
from chisim_cli.base.errors import ChisimError
from chisim_cli.files.class_files import read_classes
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.document_file import DocumentFile, read_labelled
from chisim_cli.files.documents.labels import parse_labels
from tests.helpers import as_csv, records, subjects, write

ROWS = [("red comet", "sky"), ("full moon", "sky"), ("rye loaf", "bread"), ("wet dough", "bread")]


def read(path, **columns):
    documents, notes = read_labelled(DocumentFile(Path(path), Columns(**columns)))
    return [(d.text, ";".join(sorted(d.labels))) for d in documents], " ".join(notes)


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in [("text", "label"), *rows]:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save("book.xlsx")
    return "book.xlsx"


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


CLEAN = as_csv(ROWS)
SAME = {
    "pasted.csv": f"```csv\n{CLEAN}```\n",
    "a.csv.bz2": bz2.compress(CLEAN.encode()),
    "a.xz": lzma.compress(CLEAN.encode()),
    "a.zip": zipped(**{"folder/a.csv": CLEAN, "__MACOSX/._a.csv": "x"}),
    "r.tsv": '"text"\t"label"\n' + "".join(f'"{a[:5]}"\t"{a}"\t"{b}"\n' for a, b in ROWS),
    "r.csv": "text,label\n" + "".join(f"{i},{a},{b}\n" for i, (a, b) in enumerate(ROWS)),
    "last.txt": "".join(f"{a} __label__{b}\n" for a, b in ROWS),
    "tags.csv": as_csv((f"<p class='x'><b>{a[0]}</b>{a[1:]}</p>", b) for a, b in ROWS),
    "twice.csv": as_csv((f"&lt;A HREF=&quot;x&quot;&gt;{a}&lt;/A&gt;", b) for a, b in ROWS),
}


@pytest.mark.parametrize("name", SAME)
def test_it_reads_as_the_clean_file(name):
    assert read(write(name, SAME[name]))[0] == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", zipped(a="x", b="y"), "holds 2 files"),
        ("a.zip", SAME["a.zip"][:60], "as a zip file"),
        ("a.bz2", SAME["a.csv.bz2"][:30], "not a whole bzip2 file"),
        ("a.tar.gz", b"", "unpack it"),
        ("a.csv", "text,label\nwell, red,sky\nno, rye,bread\n", "put quotes around"),
    ],
)
def test_it_is_refused_with_the_cause(name, content, message):
    with pytest.raises(ChisimError, match=message):
        read(write(name, content))


@pytest.mark.parametrize("text", ["a<b and c>d", "Ann <a@b.org> wrote", "R&D; AT&T", "x <p 3 > y"])
def test_what_only_resembles_markup_stays(text):
    assert read(write("a.csv", as_csv([(text, "x")])))[0] == [(text, "x")]


def test_the_output_keeps_a_cells_markup(chisim):
    texts, labels = subjects()
    write("a.csv", as_csv((text, own[0]) for text, own in zip(texts, labels, strict=True)))
    cell = "<span title='dough flour oven'>comet&nbsp;moon</span>"
    [row] = records(chisim("classify", "a.csv", write("b.csv", as_csv([(cell, "")]))).stdout)
    assert (row["text"], row["label"]) == (cell, "sky")


@pytest.mark.parametrize("labels", ["3 3 2 1", "praise praise question question", "a a b text"])
def test_no_row_of_data_is_taken_for_the_header(labels):
    rows = [(label, text) for label, (text, _) in zip(labels.split(), ROWS, strict=True)]
    path = write("a.csv", "Our survey\n" + as_csv(rows, ["kind", "remark"]))
    assert read(path, text_column=("2",), label_column=("1",))[0] == [row[::-1] for row in rows]
    with pytest.raises(ChisimError, match="Columns found: kind, remark"):
        read(path)


def test_columns_that_are_named_by_numbers_keep_their_names():
    assert (
        read(write("a.csv", as_csv(ROWS, "01")), text_column=("0",), label_column=("1",))[0] == ROWS
    )
    assert read(write("b.csv", as_csv(ROWS, ["text", "2024"])), label_column=("2024",))[0] == ROWS


@pytest.mark.parametrize(
    "cell", ["[0 12]", "[ 0 12]", "[ 0.\n 12.]", "[0, 12]", "[np.int64(0), np.int64(12)]"]
)
def test_a_list_of_numbers(cell):
    assert parse_labels(cell, None) == {"0", "12"}


def test_labels_in_turkish_capitals_are_one_class():
    rows = [("a", "kargo ödenmiş"), ("b", "KARGO ÖDENMİŞ"), ("c", "ılık"), ("d", "ILIK")]
    assert len({label for _, label in read(write("a.csv", as_csv(rows)))[0]}) == 2


def test_a_merged_label_fills_its_rows():
    assert read(workbook(merged=["B2:B3", "B4:B5"], data=ROWS))[0] == ROWS


def test_an_error_cell_is_empty():
    rows = [*ROWS, ("lost", "#N/A"), ("#REF!", "sky")]
    for path in (workbook(data=rows), write("a.csv", as_csv(rows))):
        documents, notes = read(path)
        assert documents == [*ROWS, ("lost", "")]
        assert "2 error cell(s)" in notes


def test_a_formula_without_its_result_is_refused_only_where_it_is_read():
    with pytest.raises(ChisimError, match="row 5 has a formula under label"):
        read(workbook(data=[*ROWS, ("new", "=B2")]))
    assert read(workbook(data=[(*row, "=1+1") for row in ROWS]))[0] == ROWS


def test_a_sheet_is_chosen_by_name_or_number(chisim):
    path = workbook(old=ROWS[:2], New=ROWS)
    assert read(path, sheet="new")[0] == read(path, sheet="2")[0] == ROWS
    assert "--sheet" in chisim("train", path, "--out", "m", status=2).stderr
    assert "'New'" in chisim("train", path, "--out", "m", "--sheet", "news", status=2).stderr
    chisim("train", path, "--out", "m", "--sheet", "New", "--folds", 0)
    assert len(records(chisim("predict", "m", path, "--sheet", "old").stdout)) == 2


def test_parquet_with_nested_and_binary_columns(chisim):
    columns = {
        "text": [text.encode() for text, _ in ROWS],
        "label": [[label] for _, label in ROWS],
        "about": [{"tags": [b"x"], "n": 1}] * 4,
        "pairs": pa.array([[("k", 1)]] * 4, pa.map_(pa.string(), pa.int8())),
    }
    parquet.write_table(pa.table(columns), "a.parquet")
    assert read("a.parquet")[0] == ROWS
    row = records(chisim("classify", "a.parquet", "a.parquet").stdout)[0]
    assert json.loads(row["about"]) == {"tags": ["x"], "n": 1}


def test_minus_one_is_no_label_only_where_hugging_face_says_so():
    table = pa.table({"text": ["a", "b"], "label": [-1, 1]})
    features = {"label": {"_type": "ClassLabel", "names": ["no", "yes"]}, "text": [{}]}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(table, "plain.parquet")
    parquet.write_table(table.replace_schema_metadata(metadata), "hub.parquet")
    assert read("plain.parquet")[0] == [("a", "-1"), ("b", "1")]
    assert read("hub.parquet")[0] == [("a", ""), ("b", "1")]


@pytest.mark.parametrize("by", [None, ["label"]])
def test_a_folder_of_parquet_parts_is_one_table(by):
    for part in (ROWS[::2], ROWS[1::2]):
        table = pa.table(dict(zip(["text", "label"], zip(*part, strict=True), strict=True)))
        parquet.write_to_dataset(table, "parts", partition_cols=by)
    write("parts/_SUCCESS", "")
    assert sorted(read("parts")[0]) == sorted(ROWS)


def test_run_keeps_rows_with_several_labels_unless_told_otherwise(chisim):
    write("a.csv", as_csv(zip(*subjects(mixed=20), strict=True)))
    result = chisim("run", "a.csv", "--runs", 1)
    assert "precision_at_1" in result.stdout and "left out" not in result.stderr
    assert chisim("check", next(Path("results").glob("a*"))).stdout.startswith("ok")
    result = chisim("run", "a.csv", "--runs", 1, "--method", "svm", "--set", "task=classification")
    assert "left out 20 with several labels" in result.stderr


def test_a_classes_file_may_have_headings_and_fences():
    path = write("classes.txt", "# Our classes\n```text\n#sky: comet\n,,,\n- bread\n```\n")
    assert read_classes(path) == {"#sky": "comet", "bread": ""}


@pytest.mark.parametrize("form", ["jsonl", "parquet", "DataFrame"])
@pytest.mark.parametrize("field", ["text", "label"])
def test_an_object_is_refused_by_name_and_never_read_as_its_repr(form, field):
    rows = [{"text": "a comet", "label": "sky"} | {field: {"depth": 3, "width": 4}}] * 2
    frame = pd.DataFrame(rows)
    frame.to_json("a.jsonl", orient="records", lines=True)
    frame.to_parquet("a.parquet")
    with pytest.raises(ChisimError, match=field):
        chisim_cli.train(frame if form == "DataFrame" else f"a.{form}", "m")
