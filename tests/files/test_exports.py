"""What other tools export, written as their documentation describes it."""

import io
import json
import mailbox
import zipfile
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path

import docx
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from matplotlib.figure import Figure

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.jobs.subsets import By, Subsets
from tests.helpers import as_csv, write

ANSWERS = [
    ("The oven is cold", "baking"),
    ("A spoke broke", "cycling"),
    ("No moon, no stars", "sky"),
]
QUESTION = "What went wrong?"


def read(path, **options):
    """Each document as a dict of its cells, and the notes."""
    file = DocumentFile(Path(path), Columns(labels_optional=True, **options))
    rows = [
        dict(zip(file.other_columns, x.others, strict=True))
        | {"TEXT": x.text, "LABELS": sorted(x.labels), "NAME": x.name}
        for x in file
    ]
    return rows, "\n".join(file.notes())


def column(rows, name):
    return [row[name] for row in rows]


def table(rows, suffix):
    if suffix == "csv":
        return write("d.csv", as_csv(rows[1:], rows[0]))
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([cell or None for cell in row])
    book.save("d.xlsx")
    return "d.xlsx"


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("name", ["Q2", QUESTION.upper()])
def test_qualtrics(suffix, name):
    ids = [json.dumps({"ImportId": x}) for x in ("startDate", "_recordId", "QID2_TEXT", "QID3")]
    headers = [
        ["StartDate", "ResponseId", "Q2", "Q3"],
        ["Start Date", "Response ID", QUESTION, "Topic"],
    ]
    answers = [["2024-01-05", f"R_{n}", *row] for n, row in enumerate(ANSWERS)]
    path = table([*headers, *[ids] * (suffix == "csv"), *answers], suffix)
    rows, notes = read(path, text_column=(name,), label_column=("Q3",))
    assert [(row["TEXT"], *row["LABELS"]) for row in rows] == ANSWERS and "(Qualtrics)" in notes
    assert column(rows, "NAME") == ["R_0", "R_1", "R_2"]
    assert By(columns=("topic",)).positions_in(
        DocumentFile(Path(path), Columns((name,), labelled=False))
    ) == [2]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("names", [(), (QUESTION,), ("Open-Ended Response",)])
def test_surveymonkey(suffix, names):
    headers = [["Respondent ID", QUESTION, "Used", ""], ["", "Open-Ended Response", "Web", "Phone"]]
    path = table(
        [*headers, *([f"1{n}", x, "", "Phone"] for n, (x, _) in enumerate(ANSWERS))], suffix
    )
    rows, _ = read(path, text_column=names)
    assert column(rows, "TEXT") == [text for text, _ in ANSWERS]
    assert column(rows, "Used - Phone") == ["Phone"] * 3


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_stata_and_spss_have_their_value_labels(suffix):
    data = pd.DataFrame(
        {"q1": [text for text, _ in ANSWERS], "topic": [1, 2, 9], "wave": [1, None, 2]}
    )
    labels, questions = {"topic": {1: "baking", 2: "cycling"}}, {"q1": QUESTION}
    if suffix == "dta":
        data.to_stata("d.dta", write_index=False, value_labels=labels, variable_labels=questions)
    else:
        pyreadstat.write_sav(data, "d.sav", variable_value_labels=labels, column_labels=questions)
    rows, _ = read(f"d.{suffix}", text_column=(QUESTION,))
    assert column(rows, "LABELS") == [["baking"], ["cycling"], ["9"]]
    assert column(rows, "wave") == [1, None, 2]


def label_studio_task(number, *annotations):
    def result(labels):
        return [{"from_name": "kind", "type": "choices", "value": {"choices": labels}}]

    given = [{"result": result(x or ["skipped"]), "was_cancelled": not x} for x in annotations]
    guess = [{"result": result(["guess"])}]
    return {
        "id": number,
        "data": {"text": f"text {number}"},
        "annotations": given,
        "predictions": guess,
    }


def minimal(number, annotator, kind):
    return {
        "text": f"text {number}",
        "id": number,
        "kind": kind,
        "annotator": annotator,
        "annotation_id": 1,
    }


MINIMAL = [
    minimal(1, 1, {"choices": ["a", "c"]}),
    *(minimal(2, n, x) for n, x in enumerate("bba")),
    minimal(3, None, None),
]
LABELLED = {
    "doccano.csv": "id,text,label,Comments\n1,text 1,a#c,\n2,text 2,b,\n3,text 3,,\n",
    "doccano.jsonl": "\n".join(
        json.dumps({"id": n, "data": f"text {n}", "label": x})
        for n, x in enumerate([["a", "c"], ["b"], []], 1)
    ),
    "studio.json": json.dumps(
        [
            label_studio_task(1, ["a", "c"]),
            label_studio_task(2, ["b"], ["b"], ["a"]),
            label_studio_task(3, []),
        ]
    ),
    "minimal.json": json.dumps(MINIMAL),
    "studio.csv": as_csv(
        ([json.dumps(x) if isinstance(x, dict) else x for x in row.values()] for row in MINIMAL),
        MINIMAL[0],
    ),
    "jira.csv": "Issue key,Labels,Labels,Description\nA-1,a,c,text 1\n"
    "A-2,,b,text 2\nA-3,,,text 3\n",
}


@pytest.mark.parametrize("name", LABELLED)
def test_labelling_tools_and_trackers(name):
    rows, _ = read(write(name, LABELLED[name]))
    assert column(rows, "TEXT") == ["text 1", "text 2", "text 3"]
    assert column(rows, "LABELS") == [["a", "c"], ["b"], []]


def test_a_class_called_c_sharp_stays_one():
    assert read(write("d.csv", "id,text,label,Comments\n1,a text,C#,\n"))[0][0]["LABELS"] == ["C#"]


PAPERS = {
    "d.ris": """Provider: x

TY  - JOUR
T1  - Rye ovens
AU  - Müller, A.
AU  - Li, B.
ZZ  - other
N2  - Up by 5%
or more.
PY  - 2020/03/01/
DO  - https://doi.org/10.1000/a_1
ER  -

TY  - BOOK
TI  - Comets
""",
    "d.nbib": """PMID- 7
DP  - 2020 Mar
TI  - Rye
      ovens
LID - S1 [pii]
LID - 10.1000/a_1 [doi]
AB  - Up by 5%
      or more.
AD  - A place
      far away
FAU - Müller, A.
FAU - Li, B.

PMID- 8
TI  - Comets
""",
    "d.bib": r"""% Exported
@string{j = {A Journal}}
@article{key,
 Title = {{R}ye ovens}, journal = j, author = {M{\"u}ller, A. and Li, B.},
 abstract = "Up by 5% \emph{or}
 more.", year = 2020, doi = {10.1000/a\_1}}
@book{key, title = {Comets}}
""",
    "savedrecs.ciw": """FN Clarivate
VR 1.0
PT J
AU Müller, A.
   Li, B.
TI Rye
   ovens
ID MODEL
AB Up by 5% or more.
PY 2020
DI 10.1000/a_1
ER

PT B
TI Comets
ER

EF
""",
    "savedrecs.tsv": """PT\tAU\tTI\tID\tAB\tPY\tDI
J\tMüller, A.; Li, B.\tRye ovens\tMODEL\tUp by 5% or more.\t2020\t10.1000/a_1\t
B\t\tComets\tMODEL\t\t\t\t
""",
    "scopus.csv": """Authors,Title,Year,DOI,Abstract
"Müller, A.; Li, B.",Rye ovens,2020,10.1000/a_1,Up by 5% or more.
,Comets,,,[No abstract available]
""",
}


@pytest.mark.parametrize("name", PAPERS)
@pytest.mark.parametrize("is_renamed", [False, True])
def test_literature(name, is_renamed):
    content = PAPERS[name].replace("\n", "\r\n")
    rows, _ = read(write("export.txt" if is_renamed else name, content, "utf-8-sig"))
    assert column(rows, "TEXT") == ["Rye ovens\nUp by 5% or more.", "Comets"]
    first = {key.lower(): cell for key, cell in rows[0].items()}
    assert [first[x] for x in ("year", "authors", "doi")] == [
        "2020",
        "Müller, A.; Li, B.",
        "10.1000/a_1",
    ]
    assert len(set(column(rows, "NAME"))) == 2


def test_a_folder_of_exports_is_one_table_that_label_writes_as_csv(chisim):
    for name in ("d.ris", "d.nbib"):
        write(f"refs/{name}", PAPERS[name].replace("Comets", f"Comets {name}"))
    write("list.csv", as_csv([("Comets d.ris", "sky")]))
    chisim("label", "refs", "--answers", "list.csv", "--out", "labelled.csv")
    rows, _ = read("labelled.csv")
    assert column(rows, "TEXT") == column(read("refs")[0], "TEXT")
    assert column(rows, "LABELS") == [[], [], [], ["sky"]]


def test_an_id_that_repeats_names_no_document():
    assert column(read(write("d.csv", "ID,text\nx,one\nx,two\n"))[0], "NAME") == ["1", "2"]
    assert column(read(write("d.csv", "ID,text\nx,one\nx,one\n"))[0], "NAME") == ["x", "x"]


REPLIES = {
    "top": "Grüße from me\n\nOn Mon, 1 Jan 2024, Ann <a@example.org> wrote:\n> old words\n",
    "below": "Am 01.01.2024 um 09:00 schrieb Ann <a@example.org>:\n> old words\n\nGrüße from me\n",
    "inside": "Grüße from me\n\n> On 1 Jan 2024, at 09:00, Ann wrote:\n>\n> old words\n",
    "html": "<div>Grüße <b>from</b> me</div><div class=gmail_quote>Ann wrote:<br>old words</div>",
}


def message(kind):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Re: Brötchen", "Bob <b@example.org>"
    mail["Date"] = "Tue, 02 Jan 2024 23:30:00 -0500"
    mail.set_content(REPLIES[kind], "html" if kind == "html" else "plain", "latin-1", cte="base64")
    mail.add_attachment("attached words", filename="a.txt")
    return mail


@pytest.mark.parametrize("form", ["mbox", "folder"])
def test_mail(form):
    box = mailbox.mbox("Inbox")
    for kind in REPLIES:
        box.add(message(kind))
        write(f"mail/{kind}.eml", bytes(message(kind)))
    box.close()
    rows, _ = read("Inbox" if form == "mbox" else "mail")
    assert column(rows, "TEXT") == ["Re: Brötchen\nGrüße from me"] * 4
    assert {(row["date"][:10], row["sender"]) for row in rows} == {
        ("2024-01-02", "Bob <b@example.org>")
    }


def test_mail_that_is_nested_without_end_is_counted_and_stops_nothing():
    nested = "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(1500))
    separator = "From a@example.org Mon Jan  1 09:00:00 2024\n"
    rows, notes = read(
        write("d.mbox", f"{separator}{nested}\n{separator}Subject: Rye\n\n>From me\n")
    )
    assert column(rows, "TEXT") == ["Rye\nFrom me"] and "1 unreadable message(s): 1" in notes


def pdf(text):
    figure, content = Figure(), io.BytesIO()
    figure.text(0.1, 0.5, text)
    figure.savefig(content, format="pdf")
    return content.getvalue()


def test_word_and_pdf_in_a_folder_with_files_that_cannot_be_read():
    document = docx.Document()
    document.add_paragraph("Rye ").add_run("bread").bold = True
    document.add_table(1, 1).cell(0, 0).text = "in a table"
    document.save(write("d/baking/a.docx", ""))
    write("d/sky/b.pdf", pdf("comet"))
    write("d/sky/scan.pdf", pdf(""))
    write("d/sky/broken.docx", Path("d/baking/a.docx").read_bytes()[:900])
    with zipfile.ZipFile("d/sky/bomb.docx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("word/document.xml", b" " * 2**26)
    rows, notes = read("d")
    assert [(row["TEXT"], *row["LABELS"]) for row in rows] == [
        ("Rye bread\nin a table", "baking"),
        ("comet", "sky"),
    ]
    for named in ("left out 3", "scan.pdf has no text", "broken.docx cannot", "limit of 32 MiB"):
        assert named in notes


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a binary file"),
        ("d", b"SQLite format 3\0\x10\0\1\1", "a binary file"),
        ("d", b"SQLite format 3" + bytes(100), "a binary file"),
        ("d.bin", bytes(range(256)), "a binary file"),
        ("d.json", '{\n "messages": [\n  {"text": "a"},\n ]\n}', "object: .* line [34]"),
        ("d.rds", b"X\n", ".rds files can't be read"),
        ("d.xml", "<a>one</a>\n<a>two</a>\n", "XML"),
        ("d.py", "print(1)\nprint(2)\n", ".py files can't be read"),
        ("d.ris", "one line\nanother\n", "no RIS records"),
        ("d.bib", "one line\nanother\n", "no BibTeX records"),
        ("d.mbox", "one line\nanother\n", "no mbox file"),
        ("d.sav", "one line\nanother\n", "as an SPSS file"),
        ("d.txt", "1. J Rye. 2020.\n\nRye ovens\n\nPMID: 7\n", "save it as 'PubMed'"),
    ],
)
def test_it_is_refused_by_its_kind(name, content, message):
    with pytest.raises(ChisimError, match=message) as refusal:
        read(write(name, content))
    assert "encoding" not in str(refusal.value)


@pytest.mark.parametrize(
    "cell",
    [
        *("Montag, 25. März 2024 um 10:05 Uhr", "lundi 25 mars 2024", "25 de marzo de 2024"),
        *(
            "25 марта 2024 г.",
            "25. maaliskuuta 2024",
            "25 mrt. 2024",
            "2024. március 25.",
            "٢٥ مارس ٢٠٢٤",
        ),
    ],
)
def test_a_months_name_in_another_language(cell):
    assert list(Subsets.of([(cell,)], By(columns=("when",))).rows) == ["2024-03-25"]


def test_the_other_dates_tell_the_language():
    def months(*cells):
        return list(Subsets.of([(x,) for x in cells], By(columns=("when",), per="month")).rows)

    assert months("5 listopada 2024", "5 stycznia 2024") == ["2024-01", "2024-11"]
    assert months("5. listopada 2024.", "5. siječnja 2024.") == ["2024-01", "2024-10"]
    assert months("mar, 2 de enero de 2024") == ["2024-01"]
    with pytest.raises(ChisimError, match="Oct or Nov"):
        months("5 listopada 2024")


@pytest.mark.parametrize(
    "cell",
    [
        *("5. Jänner 2024", "Fr., 5. Jän. 2024", "5 كانون الثاني 2024", "5 جانفي 2024"),
        *("5 มกราคม 2567", "5 ม.ค. พ.ศ. ๒๕๖๗", "5 มกราคม 2024", "5 Jan 2567", "5/1/2567"),
        *("2567-01-05T10:00", "25670105", datetime(2567, 1, 5)),
    ],
)
def test_a_regions_own_months_and_years(cell):
    assert list(Subsets.of([(cell,)], By(columns=("when",), per="day", date_order="dmy")).rows) == [
        "2024-01-05"
    ]


def test_buddhist_years_have_their_leap_days_and_need_four_digits():
    assert list(Subsets.of([("29/02/2567",)], By(columns=("when",))).rows) == ["2024-02-29"]
    with pytest.raises(ChisimError, match="Buddhist"):
        Subsets.of([("5 ม.ค. 67",)], By(columns=("when",), per="day"))
