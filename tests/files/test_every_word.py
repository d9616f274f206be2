"""Documents and exports are read without losing, repeating or inventing words."""

import io
import json

import docx
import pypdf
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls

from chisim_cli.base.errors import ChisimError
from chisim_cli.files import sheet
from tests.files.test_exports import column, pdf, read
from tests.files.test_mail import CHARSETS
from tests.helpers import as_csv, write


def text_of(path, **options):
    [row], _ = read(path, **options)
    return row["TEXT"]


@pytest.mark.parametrize(("charset", "codec", "text"), [*CHARSETS, ("utf-16", "utf-8", "Grüße")])
@pytest.mark.parametrize(
    "declaration",
    ['<meta charset="{}">', '<meta http-equiv="Content-Type" content="text/html; charset={}">'],
)
def test_a_web_page_is_read_by_its_charset(declaration, charset, codec, text):
    page = f"<html><head>{declaration.format(charset)}</head><p>{text}</p></html>"
    assert text_of(write("page.html", page, codec)) == text
    assert text_of(write("folder/page", page, codec).parent) == text


def test_a_byte_order_mark_and_the_option_overrule_a_pages_charset():
    page = '<meta charset="iso-8859-1"><p>Привет</p>'
    assert text_of(write("page.html", page, "utf-16")) == "Привет"
    assert text_of(write("page.html", page, "cp1251"), encoding="cp1251") == "Привет"


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\texttt{grep} and \textsf{awk} in \mbox{UTF-8}", "grep and awk in UTF-8"),
        (r"\ours{Rye} beats \BERT{} and \LaTeX too", "Rye beats BERT and LaTeX too"),
        (r"{\em very} {\bf bold} {\color{red}ink}", "very bold ink"),
        (r"a {\textless} b {\textgreater} c{\textunderscore}d", "a < b > c_d"),
        (r"na\"{i}ve \href{http://example.org}{code}", "naïve code (http://example.org)"),
        (r"from $3 to $4 in the {EU}", "from $3 to $4 in the EU"),
        (r"5$ or 6$ in the {EU}", "5$ or 6$ in the EU"),
        (r"$\alpha$-helix, $\pm$3, $2^n$ and \$9", "α-helix, ±3, 2^n and $9"),
        (r"\verb|ls| and \enquote{more}", "ls and more"),
    ],
)
def test_latex_in_bibtex(latex, text):
    assert text_of(write("d.bib", f"@misc{{key, title = {{{latex}}}}}")) == text


def test_bibtex_names_and_keywords():
    entry = """@misc{key, title = {Rye}, author = {{Food and Drug Agency} AND
        Li, B.}, keywords = {ovens, flour}, author_keywords = {rye bread; ovens}}"""
    [row], _ = read(write("d.bib", entry))
    assert row["authors"] == "Food and Drug Agency; Li, B."
    assert row["keywords"] == ["rye bread", "ovens", "flour"]


@pytest.mark.parametrize(
    "export",
    [
        "FN x\nVR 1.0\nPT J\nAU Li, B\n   Ng, C\nTI Rye\nDE ovens; rye\n   bread; flour\nER\n\nEF",
        "PMID- 1\nTI  - Rye\nFAU - Li, B\nFAU - Ng,\n      C\nMH  - rye\n      bread\n"
        "MH  - flour\nOT  - ovens\n",
        "TY  - JOUR\nTI  - Rye\nAU  - Li, B\nAU  - Ng, C\nKW  - ovens\nrye\n  bread\n"
        "KW  - flour\nER  - \nA link to the full text\n",
    ],
)
def test_a_wrapped_line_starts_no_keyword_and_all_terms_are_kept(export):
    [row], _ = read(write("export.txt", export))
    assert row["keywords"] == ["ovens", "rye bread", "flour"]
    assert (row["TEXT"], row["authors"]) == ("Rye", "Li, B; Ng, C")


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


@pytest.mark.parametrize(
    ("paragraph", "text"),
    [
        ("<w:r><w:t>x</w:t><w:noBreakHyphen/><w:t>ray</w:t></w:r>", "x-ray"),
        ("<w:r><w:t>a</w:t><w:cr/><w:t>b</w:t><w:ptab/><w:t>c</w:t></w:r>", "a\nb\tc"),
        (f"<w:moveFrom>{run('once')}</w:moveFrom><w:moveTo>{run('once')}</w:moveTo>", "once"),
        (f"{run('ov')}<w:del><w:r><w:br/></w:r></w:del><w:ins>{run('en')}</w:ins>", "oven"),
        (f"{run('let ')}<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>", "let x=1"),
        (
            f"{run('a')}<w:txbxContent><w:p>{run('box')}</w:p></w:txbxContent>{run('b')}",
            "a\nbox\nb",
        ),
    ],
)
def test_the_elements_of_a_word_file(paragraph, text):
    document = docx.Document()
    xml = f"<w:p {nsdecls('w', 'm')}>{paragraph}</w:p>"
    document.element.body.insert(0, docx.oxml.parse_xml(xml))
    document.save("d.docx")
    assert text_of("d.docx") == text


def test_the_footnotes_of_a_word_file():
    document = docx.Document()
    document.add_paragraph("Rye")
    note = f"<w:footnote><w:p>{run('A grain.')}</w:p></w:footnote>"
    xml = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
    kinds = docx.opc.constants
    part = Part(PackURI("/word/footnotes.xml"), kinds.CONTENT_TYPE.WML_FOOTNOTES, xml)
    document.part.relate_to(part, kinds.RELATIONSHIP_TYPE.FOOTNOTES)
    document.save("d.docx")
    assert text_of("d.docx") == "Rye\nA grain."


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_a_pdf_is_read_unless_it_needs_a_password(algorithm):
    for name, password in (("open.pdf", ""), ("locked.pdf", "secret")):
        writer = pypdf.PdfWriter(io.BytesIO(pdf("comet")))
        writer.encrypt(password, owner_password="owner", algorithm=algorithm)
        writer.write(name)
    assert text_of("open.pdf") == "comet"
    with pytest.raises(ChisimError, match="needs a password"):
        read("locked.pdf")


def qualtrics(*ids):
    codes = ["ResponseId", "Q1", "Q2"]
    imports = [json.dumps({"ImportId": x}) for x in ("_recordId", *ids)]
    rows = [["Response ID", "Why?", "Job - Other"], imports, ["R_1", "It is cold", "baker"]]
    return write("d.csv", as_csv(rows, codes))


def test_the_other_box_of_qualtrics_is_not_the_text():
    assert text_of(qualtrics("QID1_TEXT", "QID2_3_TEXT")) == "It is cold"
    with pytest.raises(ChisimError, match="Name one with --text-column"):
        read(qualtrics("QID1_1", "QID2_3_TEXT"))


@pytest.mark.parametrize("indent", [None, 1])
def test_the_pieces_of_a_telegram_message_are_joined(indent):
    texts = ["plain", ["Ask ", {"type": "mention", "text": "@ann"}, "!"]]
    messages = [
        {"id": n, "type": "message", "date": "2024-05-02T10:00:00", "text": text}
        for n, text in enumerate(texts)
    ]
    export = json.dumps({"name": "Bakers", "messages": messages}, indent=indent)
    assert column(read(write("result.json", export))[0], "TEXT") == ["plain", "Ask @ann!"]


def test_label_studios_choices_are_labels_without_its_other_columns():
    labels = ["a", {"choices": ["a", "b"]}, {"choices": []}, [{"taxonomy": [["a", "c"]]}]]
    export = json.dumps([{"text": f"text {n}", "label": x} for n, x in enumerate(labels)])
    rows, _ = read(write("d.json", export))
    assert column(rows, "LABELS") == [["a"], ["a", "b"], [], ["a/c"]]


def test_a_list_is_read_where_its_meaning_is_plain():
    assert sheet.text_in(["One.", None, "Two."], "body") == "One.\nTwo."
    assert sheet.labels_in({"choices": ["a", "b"]}, "topic") == ["a", "b"]
    assert sheet.labels_in('{"choices": ["a", "b"]}', "topic") == ["a", "b"]


def test_spans_in_a_csv_cell_are_no_labels():
    with pytest.raises(ChisimError, match="a list of lists or objects"):
        sheet.labels_in('[{"start": 0, "end": 3, "labels": ["GRAIN"]}]', "topic")


@pytest.mark.parametrize(
    "cell", [{"en": "rye"}, [{"text": "rye"}], [[0, 3, "GRAIN"]], {"stem": "?", "choices": ["a"]}]
)
def test_any_other_list_or_object_is_refused_by_its_place(cell):
    with pytest.raises(ChisimError, match=r"the field body holds .* --text-column"):
        sheet.text_in(cell, "the field body")
    with pytest.raises(ChisimError, match=r"the field topic holds .* --label-column"):
        sheet.labels_in(cell, "the field topic")


@pytest.mark.parametrize(
    "sent",
    [
        "25/03/2024, 09:05 - ",
        "3/25/24, 9:05\u202fPM - ",
        "25.03.24, 09:05 - ",
        "25/3/24, 9:05 p. m. - ",
        "2024. 3. 25. 오후 9:05 - ",
        "٢٥\u200f/٣\u200f/٢٠٢٤، ٩:٠٥ م - ",
        "\u200e[25/03/2024, 09:05:07] ",
        "[25.3.2024 klo 9.05.07] ",
        "[09:05, 25/03/2024] ",
    ],
)
def test_a_whatsapp_chat_is_refused_by_name(sent):
    chat = write("chat.txt", f"{sent}Ann made this group\n{sent}Ann: Hello\nall\n{sent}Bob: Hi\n")
    with pytest.raises(ChisimError, match=r"WhatsApp chat.* CSV"):
        read(chat)
    assert len(read(chat, no_header=True)[0]) == 4


def test_lines_that_begin_with_a_date_are_no_chat():
    diary = write("d.txt", "25/03/2024, 09:05 - baked rye\n26/03/2024, 10:00 - fixed a spoke\n")
    assert len(read(diary)[0]) == 2
