"""Inputs that could be read in a wrong way without a word, each with its right reading."""

import gzip
import io
import json

import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from chisim_cli import TextClassifier, TextClusterer
from chisim_cli.base.errors import ChisimError
from chisim_cli.files.markup import visible_text
from chisim_cli.files.readers.text import read_text
from tests.files.test_exports import read
from tests.helpers import as_csv, records, subjects, write

TEXTS, LABELS = subjects(per_subject=10)
ROWS = [(text, label) for text, [label] in zip(TEXTS, LABELS, strict=True)]


@pytest.fixture
def predict(chisim):
    chisim("train", write("train.csv", as_csv(ROWS)), "--out", "m", "--folds", 0)
    return lambda *arguments: records(chisim("predict", "m", *arguments).stdout)


@pytest.mark.parametrize("text", ["Jürgen grüßt", "voilà", "Şişli", "Привет, мир", "中文", "ok 😀"])
@pytest.mark.parametrize("stray", [b"\xe9", b"\x81"])
def test_a_stray_byte_is_reported_and_with_the_option_changes_no_other_character(text, stray):
    content = f'text\n"{text}"\n"{text} caf'.encode() + stray + f' {text}"\n'.encode()
    try:
        message = read(write("a.csv", content))[1]
    except ChisimError as error:
        message = str(error)
    assert "--encoding utf-8" in message

    rows, notes = read("a.csv", encoding="utf-8")
    assert [row["TEXT"] for row in rows] == [text, f"{text} caf\ufffd {text}"]
    assert "line 3" in notes


def test_bytes_that_fit_no_usual_encoding_are_refused():
    with pytest.raises(ChisimError, match="Name its --encoding"):
        read(write("a.csv", "text\n配送が遅い。\n", "shift_jis"))


def test_mail_and_configs_say_that_their_encoding_was_guessed(capsys):
    rows, notes = read(write("a.eml", "Subject: Grüße\n\nvoilà", "cp1252"))
    assert rows[0]["TEXT"] == "Grüße\nvoilà" and "windows-1252" in notes
    assert read_text(write("a.yaml", "title: Grüße", "cp1252")) == "title: Grüße"
    assert "windows-1252" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_long_pipe_shows_its_encoding_only_at_its_end(monkeypatch, encoding, pack):
    monkeypatch.setattr("chisim_cli.files.readers.content.HEAD", 3000)
    monkeypatch.setattr("chisim_cli.files.readers.content._CHUNK", 501)
    texts = ["plain words"] * 1000 + ["„Fuß“ für 5 €"]
    content = pack("\r\n".join(["text", *texts]).encode(encoding))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert [row["TEXT"] for row in read("-")[0]] == texts


@pytest.mark.parametrize("text", ["„Fuß“ für 5 €", "«\xa0café\xa0»", "CAFÉ… déjà"])
def test_excels_windows_1252_is_read_even_where_it_looks_like_utf_8(predict, text):
    assert predict(write("a.csv", f"text\n{text}\n", "cp1252"))[0]["text"] == text


@pytest.mark.parametrize(
    "text",
    [
        "Why is my <style> ignored, telescope comet",
        "<textarea> telescope comet",
        "The &lt;script&gt; telescope comet",
        "Put <script>telescope comet</script> there",
        "<p>My <script> telescope comet</p>",
        "<p>Use &lt;style&gt; telescope comet</p>",
        "A <!-- telescope <b>comet</b>",
        "<p>x <![ telescope comet</p>",
        "<html><style>dough {oven: flour}</style><p>tele<b>scope</b> comet</p></html>",
    ],
)
def test_a_text_keeps_its_words_and_is_shown_as_typed(predict, text):
    [row] = predict(write("a.csv", as_csv([(text, "")])))
    assert row["text"] == text and {"telescope", "comet"} <= set(row["because"].split(", "))


@pytest.mark.parametrize("tag", ["<DD>", "<BR>", "<EM>", "<div>", "<table>"])
def test_a_ticker_or_a_tag_that_is_spoken_of_is_a_word(chisim, tag):
    rows = [(f"news of {tag} today {n}", "yes") for n in range(3)] + ROWS
    data = write("a.csv", as_csv(rows))
    assert tag.strip("<>").lower() in records(chisim("classify", data, data).stdout)[0]["because"]


PIECES = [*"<>&;/! x", "<p>", "</p>", "<b>", "</b>", "<script>", "</script>", "<![", "<!--", "-->"]


@given(
    st.lists(st.sampled_from([*PIECES, "&lt;", "&gt;", "&amp;", "lt", "p", "<br>"])).map("".join)
)
def test_cleaning_twice_is_cleaning_once(text):
    assert visible_text(visible_text(text)) == visible_text(text)


def test_one_model_file_gives_one_answer(chisim, predict):
    texts = ["<div title='dough flour oven'>comet</div>", "<p hidden>dough oven</p><p>wheel</p>"]
    files = [write(f"folder/{n}.txt", text) for n, text in enumerate(texts)]
    model = TextClassifier.load("m")
    confidence = model.predict_proba(texts).max(axis=1).round(4).tolist()
    for new in (write("a.csv", as_csv([[x] for x in texts], ["text"])), files[0].parent):
        assert (
            [row["label"] for row in predict(new)] == list(model.predict(texts)) == ["sky", "bike"]
        )
        assert [float(row["confidence"]) for row in predict(new)] == confidence
    chisim("cluster", "train.csv", "-k", 3, "--save", "topics")
    groups = [row["groups"] for row in records(chisim("predict", "topics", "a.csv").stdout)]
    in_python = TextClusterer.load("topics").predict(texts)
    assert groups == [";".join(map(str, own.nonzero()[0] + 1)) for own in in_python]


@pytest.mark.parametrize(
    ("date", "options", "period"),
    [
        ("Wed 03/04/2024", "--date-order dmy", "2024-04-03"),
        ("Monday, 03/04/2024 10:30", "--date-order mdy", "2024-03-04"),
        ("10:30 AM 03.04.24", "--date-order dmy", "2024-04-03"),
        ("Mi. 03.04.2024", "--date-order dmy", "2024-04-03"),
        ("24-Apr-03", "--date-order ymd", "2024-04-03"),
        ("2024030512", "", "2024-03-05"),
        ("202403151230", "", "2024-03-15"),
        ("20240315123059", "", "2024-03-15"),
        ("1709640000", "", "2024-03-05"),
        ("1709640000000", "", "2024-03-05"),
        ("20240305T143000+0100", "", "2024-03-05"),
        ("2024-W10-2", "", "2024-03-05"),
        ("2024W102T1430Z", "", "2024-03-05"),
        ("2024-065", "", "2024-03-05"),
        ("2024-W10", "--per week", "2024-W10"),
    ],
)
def test_a_date(chisim, predict, date, options, period):
    data = write("a.csv", as_csv([("comet", date)], ["text", "when"]))
    per = [] if "--per" in options else ["--per", "day"]
    result = chisim("count", "m", data, "--by", "when", *per, *options.split())
    assert {row["group"] for row in records(result.stdout)} == {period}


@pytest.mark.parametrize(
    ("dates", "cause"),
    [(["Wed 03/04/2024"], "--date-order"), (["2024030512", "2024133512"], "only as a Unix")],
)
def test_an_ambiguous_date_is_refused(chisim, predict, dates, cause):
    data = write("a.csv", as_csv([("comet", date) for date in dates], ["text", "when"]))
    assert cause in chisim("count", "m", data, "--by", "when", "--per", "day", status=2).stderr


def classes_of(chisim, path):
    chisim("train", path, "--out", "m", "--folds", 0)
    return TextClassifier.load("m").classes_.tolist()


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_rs_bare_na_is_empty_and_a_quoted_one_is_a_label(chisim, separator):
    def table(last):
        rows = [['""', '"text"', '"score"', '"label"']]
        rows += [
            [f'"{n}"', f'"{a}, ""NA"",NA,"', "1e-04", f'"{b}"'] for n, (a, b) in enumerate(ROWS)
        ]
        rows += [['"98"', "NA", "NA", "NA"], ['"99"', '"rye"', "NA", last]]
        return write("r.csv", "".join(separator.join(row) + "\n" for row in rows))

    assert classes_of(chisim, table("NA")) == ["bike", "bread", "sky"]
    assert classes_of(chisim, table('"NA"')) == ["NA", "bike", "bread", "sky"]
    assert records(chisim("predict", "m", "r.csv").stdout)[0]["text"].endswith(', "NA",NA,')
    assert "NA" in classes_of(chisim, write("plain.csv", as_csv([*ROWS, ("rye", "NA")])))


@pytest.mark.parametrize("key", ["label", "accept"])
def test_prodigys_rejected_and_ignored_rows_are_no_labels(chisim, key):
    rows = [(*row, "accept") for row in ROWS] + [("a", "no", "reject"), ("b", "skip", "ignore")]
    tasks = [{"text": a, key: b if key == "label" else [b], "answer": c} for a, b, c in rows]
    path = write("p.jsonl", "\n".join(map(json.dumps, tasks)))
    assert classes_of(chisim, path) == ["bike", "bread", "sky"]


def test_topics_are_found_where_the_quick_eigensolver_fails(chisim, monkeypatch):
    """It does on some samples of retweets; on which, depends on the processor."""
    from scipy import linalg

    eigh = linalg.eigh

    def failing(matrix, **options):
        if "subset_by_index" in options:
            raise linalg.LinAlgError("Internal Error.")
        return eigh(matrix, **options)

    monkeypatch.setattr(linalg, "eigh", failing)
    retweets = [f"RT @user{n}: {TEXTS[0]} https://t.example/{n}" for n in range(30)]
    rows = records(chisim("cluster", write("a.txt", "\n".join(TEXTS + retweets)), "-k", 4).stdout)
    assert len(rows) == 60 and all(row["groups"] for row in rows)


def test_a_folder_of_parquet_parts_as_spark_and_dask_leave_it(predict):
    def part(name, text):
        parquet.write_table(pa.table({"text": [text]}), write(f"table/{name}.parquet", ""))

    for number in (10, 2, 1):
        part(f"code=007/part.{number}", f"text {number}")
    part("_temporary/0/code=007/part.3", "unfinished")
    write("table/_spark_metadata/0", "v1")
    expected = [(f"text {number}", "007") for number in (1, 2, 10)]
    assert [(row["text"], row["code"]) for row in predict("table")] == expected


def xlsxwriters_book(*rows):
    with xlsxwriter.Workbook("book.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return "book.xlsx"


def test_a_placeholder_for_a_formulas_result_is_no_document(chisim, predict):
    book = xlsxwriters_book(["text"], ["comet"], ['=A2&" moon"'])
    assert "has a formula" in chisim("predict", "m", book, status=2).stderr


def test_a_workbooks_escapes_are_undone_once(chisim, predict):
    cells = ["comet_x000D_ and x005F_ bell\x07", "First_x0020_Name"]
    book = xlsxwriters_book(["text", cells[1]], cells)
    chisim("predict", "m", book, "--out", "again.xlsx")
    for path in (book, "again.xlsx"):
        [row] = predict(path)
        assert [row["text"], row[cells[1]]] == cells
