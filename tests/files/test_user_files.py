"""Every form of input, and every bad one, through the command line."""

import json
from pathlib import Path

import openpyxl
import pytest

from tests.helpers import EXAMPLE, QUICK, as_csv, example_rows, means, records, snapshot, write

# Accents and separators inside the texts, so that a misread changes the fingerprint.
ROWS = [(f'{text} Café; "naïve" – {i}', label) for i, (text, label) in enumerate(example_rows())]
CLEAN = as_csv(ROWS)


def workbook(rows, name="d.xlsx", other_sheet=None):
    book = openpyxl.Workbook()
    for row in other_sheet or [["Notes"]]:
        book.active.append(row)
    sheet = book.create_sheet("Data")
    for row in rows:
        sheet.append(row)
    book.save(name)
    return name


def folder(rows):
    for i, (text, label) in enumerate(rows):
        write(f"d/{label}/{i}.txt", text, ["utf-8", "utf-16", "cp1252"][i % 3])
    for hidden in (
        ".DS_Store",
        "baking/.DS_Store",
        "baking/Thumbs.db",
        ".git/objects/x",
        "__MACOSX/x",
    ):
        write(f"d/{hidden}", b"\0\1\2")
    return "d"


def jsonl(objects):
    return write("d.jsonl", "\n\n".join(json.dumps(item) for item in objects))


FORMS = {
    "byte-order mark": lambda: write("d.csv", CLEAN, "utf-8-sig"),
    "utf-16": lambda: write("d.txt", as_csv(ROWS, delimiter="\t", lineterminator="\r\n"), "utf-16"),
    "windows-1252": lambda: write("d.CSV", CLEAN, "cp1252"),
    "semicolons": lambda: write("d.csv", as_csv(ROWS, delimiter=";")),
    "sep line": lambda: write("d.csv", "sep=;\n" + as_csv(ROWS, delimiter=";")),
    "crlf": lambda: write("d.csv", CLEAN.replace("\n", "\r\n")),
    "cr": lambda: write("d.csv", CLEAN.replace("\n", "\r")),
    "quoted line breaks": lambda: write(
        "d.csv", as_csv((t.replace(" ", "\r\n", 2), y) for t, y in ROWS)
    ),
    "empty rows": lambda: write("d.csv", "\n,\n" + CLEAN.replace("\n", "\n\n , \n", 9)),
    "title": lambda: write("d.csv", "Hobby notes, second export\nText\n\n" + CLEAN),
    "spaces": lambda: write(
        "d.csv", as_csv(((t, f" {y}\u00a0") for t, y in ROWS), (" TEXT ", " Label"))
    ),
    "other columns": lambda: write(
        "d.csv", as_csv(((y, 1, t) for t, y in ROWS), ("class", "n", "body"))
    ),
    "repeated header": lambda: write("d.csv", as_csv(ROWS[:9]) + as_csv(ROWS[9:])),
    "another order": lambda: write("d.csv", as_csv(ROWS[::-1])),
    "label case": lambda: write("d.csv", as_csv([(ROWS[0][0], "ASTRONOMY"), *ROWS[1:]])),
    "label width": lambda: write("d.csv", CLEAN.replace(",baking", ",ｂaking", 1)),
    "tsv": lambda: write("d.tsv", "text\tlabel\n" + "".join(f"{t}\t{y}\n" for t, y in ROWS)),
    "jsonl": lambda: jsonl({"Text": text, "label": [label]} for text, label in ROWS),
    "xlsx": lambda: workbook([["Hobby notes"], [], ["Text", "Label"], *ROWS, [None, None]]),
    "folder": lambda: folder(ROWS),
}


def outcome(chisim, path, *options):
    out = Path(f"out-{len(list(Path().glob('out-*')))}")
    chisim("run", path, *QUICK, "--out", out, *options)
    [point] = json.loads(next(out.glob("*/scores.json")).read_text())["points"]
    return point["scores"], point["data"]["fingerprint"], point["data"]["classes"]


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_files_scores(chisim, form):
    assert outcome(chisim, FORMS[form]()) == outcome(chisim, write("clean.csv", CLEAN))


def test_a_megabyte_in_one_cell(chisim):
    rows = [(ROWS[0][0] + " word" * 210_000, ROWS[0][1]), *ROWS[1:]]
    as_lines = jsonl({"text": text, "label": label} for text, label in rows)
    assert outcome(chisim, write("d.csv", as_csv(rows))) == outcome(chisim, as_lines)


def test_a_tsv_whose_texts_begin_with_a_quote(chisim):
    rows = [(f'"So" {text}', label) for text, label in ROWS]
    bare = write("d.tsv", "text\tlabel\n" + "".join(f"{t}\t{y}\n" for t, y in rows))
    assert outcome(chisim, bare) == outcome(chisim, write("d.csv", as_csv(rows)))


@pytest.mark.parametrize("name", ["new.csv", "NEW.CSV"])
def test_an_open_quote_is_refused_whatever_the_case_of_the_suffix(chisim, name):
    new = write(name, 'text\n"butter\nflour\n')
    assert f"{name}:2:" in chisim("classify", EXAMPLE, new, status=2).stderr


def test_columns_can_be_named(chisim):
    path = write("d.csv", "Export\n" + as_csv(ROWS, ("Note", "Hobby")))
    assert "Columns found: Note, Hobby" in chisim("run", path, status=2).stderr
    named = outcome(chisim, path, "--text-column", "note", "--label-column", "Hobby")
    assert named == outcome(chisim, write("clean.csv", CLEAN))


@pytest.mark.parametrize("save", ["csv", "jsonl", "xlsx"])
def test_labels_stay_text(chisim, save):
    names = {"astronomy": "007", "baking": "NA", "cycling": "no", "gardening": "None"}
    rows = [(text, names[label]) for text, label in ROWS]
    path = {
        "csv": lambda: write("d.csv", as_csv(rows)),
        "jsonl": lambda: jsonl({"text": t, "label": y} for t, y in rows),
        "xlsx": lambda: workbook([("text", "label"), *rows]),
    }[save]()
    assert outcome(chisim, path)[2] == list(names.values())


def test_notes_count_what_was_left_out_or_merged(chisim):
    extra = [
        ("", "baking"),
        ("no label", ""),
        ("nor here", " "),
        ("rye", "Baking"),
        (ROWS[0][0], "baking"),
    ]
    notes = chisim("run", write("d.csv", as_csv(ROWS + extra)), *QUICK).stderr
    for note in ("1 without text", "2 without a label", "baking, Baking", "1 with several labels"):
        assert note in notes


def test_several_labels_in_each_of_their_forms(chisim):
    labelled = [(t, [y, "cycling"] if i < 2 else [y]) for i, (t, y) in enumerate(ROWS)]
    repeated = [(text, label) for text, labels in labelled for label in labels]
    datasets = [
        {"path": str(jsonl({"text": t, "labels": ys} for t, ys in labelled))},
        {"path": str(write("list.csv", as_csv((t, json.dumps(ys)) for t, ys in labelled)))},
        {
            "path": str(write("joined.csv", as_csv((t, " | ".join(ys)) for t, ys in labelled))),
            "label_separator": "|",
        },
        {"path": str(write("repeated.csv", as_csv(repeated)))},
        {"path": folder(repeated)},
    ]
    # Pairs within classes of 30, 30, 32 and 30; none shares two labels.
    floor = pytest.approx((3 * 435 + 496) / (120 * 119 / 2))
    for dataset in datasets:
        setting = write(
            "c.yaml", f"task: clustering\ndataset: {json.dumps(dataset)}\nmethods: {{okm: okm}}"
        )
        output = chisim("run", setting, "--runs", 1, "--format", "csv").stdout
        assert means(output, "precision")["one-cluster"] == floor


def test_imbalanced_data_gets_macro_f1_and_scores_by_class(chisim):
    path = write("d.csv", as_csv(row for i, row in enumerate(ROWS) if row[1] == "baking" or i < 40))
    metrics = {row["metric"] for row in records(chisim("run", path, *QUICK).stdout)}
    assert {"accuracy", "macro_f1", "precision:baking", "recall:cycling"} <= metrics
    assert "by class" in chisim("run", path, *QUICK[:-1], "text", "--details").stdout
    assert "by class" not in chisim("run", EXAMPLE, *QUICK[:-1], "text", "--details").stdout


BAD = {
    "no such file": lambda: "missing.csv",
    "no label column. Columns found: text, kind": lambda: write(
        "d.csv", as_csv(ROWS, ("text", "kind"))
    ),
    "several columns could be the text": lambda: write("d.csv", "body,abstract,label\na,b,c"),
    "only one class": lambda: write("d.csv", as_csv((text, "a") for text, _ in ROWS)),
    "too small to split": lambda: write("d.csv", as_csv([*ROWS, ("alone", "rare")])),
    "the right label column?": lambda: write("d.csv", as_csv((t, t) for t, _ in ROWS)),
    "no words are left": lambda: write(
        "d.csv", as_csv((f"the {i}", "ab"[i % 2]) for i in range(9))
    ),
    "d.csv:3: 3 cells under a header of 2": lambda: write(
        "d.csv", "text,label\na,b\nsalt, pepper,c\n"
    ),
    "d.csv:3: a quoted cell": lambda: write("d.csv", 'text,label\na,b\n"open,c\nd,e\n'),
    "d.jsonl:2:": lambda: write("d.jsonl", '{"text": "a", "label": "b"}\n{"text": '),
    "holds no documents": lambda: write("d.csv", ""),
    "is not text": lambda: write("d.csv", b"text\nno\0\0"),
    "cannot be opened as an xlsx": lambda: write("d.xlsx", CLEAN),
    "several sheets": lambda: workbook([("text", "label"), *ROWS], other_sheet=[("text", "label")]),
    ".xls files can't be read": lambda: write("d.xls", "x"),
    "in a subfolder": lambda: write("flat/a.txt", "words").parent,
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_input_gets_one_message_and_spares_earlier_results(chisim, cause):
    chisim("run", write("d.csv", CLEAN), *QUICK)
    earlier = snapshot("results")
    result = chisim("run", BAD[cause](), *QUICK, status=2)
    [message] = result.stderr.splitlines()
    assert cause in message
    assert (result.stdout, snapshot("results")) == ("", earlier)


@pytest.mark.parametrize(
    ("call", "setting"),
    [
        (["run", EXAMPLE], "preprocessing.select.top"),
        (["classify", EXAMPLE, EXAMPLE, "--method", "chisim-svm"], "preprocessing.select.top"),
        (["cluster", EXAMPLE, "-k", 2, "--method", "kokm-poly"], "number of documents"),
        (["similar", EXAMPLE, "oven", "--iterations", 2], "--words"),
    ],
)
def test_a_job_over_the_memory_limit_is_refused(chisim, call, setting):
    message = chisim(*call, "--memory-limit", "0.0001", status=2).stderr
    assert setting in message
    assert "--memory-limit" in message
