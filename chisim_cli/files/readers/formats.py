"""Which reader a file needs, by its content and then by its name."""

import mimetypes
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.readers.content import PACKED_SUFFIXES, Content, inner_name
from chisim_cli.files.readers.text import Decoded, Text, decode, lines_of, wide_encoding
from chisim_cli.files.readers.tool_exports import as_its_tool_meant
from chisim_cli.files.sheet import HEADER_ROWS, Sheet

_OF_ONE_DOCUMENT = {"Word", "PDF", "mail", "a web page"}
_PAGE_START = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)
_START = 2**16  # characters, in which a signature is sought
_ARCHIVES = (".tar", ".tgz", ".7z", ".rar")
_UNREAD = """.arrow .db .doc .enl .enw .epub .feather .msg .numbers .ods .odt .pages .pkl .por .ppt
    .pptx .pst .rda .rdata .rds .rtf .sas7bdat .sqlite .xls""".split()  # noqa: SIM905
_MARKUP = (".xml", ".yaml", ".yml")  # in a folder, such a file is a document as it stands
_ADVICE = "export it as CSV, xlsx or text"


class Format(NamedTuple):
    name: str
    suffixes: str  # with spaces between
    signature: str  # a pattern for its start, with each byte of a binary format as a character
    reader: str  # MODULE:FUNCTION in this folder, so that only those in use are imported


_PAGE = Format("a web page", ".html .htm .xhtml", r"(?!)", "single_documents:read_page")
# The readers of these formats take bytes, since the files are not text or name their own charset.
_BINARY = [
    Format("Parquet", ".parquet", r"PAR1[\0-\x1f]", "parquet_files:read_parquet"),
    Format("Word", ".docx", r"PK\x03\x04.*word/document", "single_documents:read_word"),
    Format("xlsx", ".xlsx .xlsm", r"PK\x03\x04.*xl/", "workbooks:read_xlsx"),
    Format("PDF", ".pdf", r"%PDF-\d", "single_documents:read_pdf"),
    Format("Stata", ".dta", r"<stata_dta>|[n-s][\x01\x02]\x01\0", "statistics:read_stata"),
    Format("SPSS", ".sav .zsav", r"\$FL[23]@", "statistics:read_spss"),
    Format("mbox", ".mbox .mbx", r"From \S+ [^\n]*\d{4}\r?\n[\w-]+: ", "mail:read_mbox"),
    Format("mail", ".eml", r"(?!)", "mail:read_eml"),
    _PAGE,
]
_TEXTUAL = [
    Format("JSON", ".json .jsonl .ndjson", r'\s*(\[\s*[{"]|\{\s*")', "json_files:read_json"),
    Format("RIS", ".ris", r"(?:[^\n]*\n){0,20}?TY  - ", "references:read_ris"),
    Format("PubMed", ".nbib", r"\s*PMID- ?\d|\s*1[.:] .*\nPMID: \d", "references:read_pubmed"),
    Format("Web of Science", ".ciw", r"\s*(FN [^\n]*\nVR |PT [A-Z]\n)", "references:read_wos"),
    Format(
        "BibTeX",
        ".bib",
        r"(?:[^\n]*\n){0,20}? *@\w+\s*\{[^\s,]*,\s*\w+\s*=",
        "bibtex:read_bibtex",
    ),
]
_TABLE = Format("CSV", ".csv .tsv .tab", "", "delimited:read_delimited")

SUFFIXES = (
    *(x for form in (*_BINARY, *_TEXTUAL, _TABLE) for x in form.suffixes.split()),
    *(".txt", *PACKED_SUFFIXES),
)

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")

# WhatsApp writes the time of a message in the manner of the phone's region.
_DATE = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}"
_TIME = r"\d\d?[:.]\d\d(?:[:.]\d\d)?"
_SENT = rf"(?:{_DATE}\D{{1,8}}{_TIME}|{_TIME}\D{{1,8}}{_DATE})\D{{0,12}}?"
_WHATSAPP_LINE = re.compile(rf"(?:{_SENT} [-–] |\[{_SENT}\] )(?P<sender>[^:]{{1,60}}: )?")
_DIRECTION_MARKS = re.compile("[\u200e\u200f]")


def read_sheet(path: Path, columns: Columns) -> Sheet:
    _require_readable(Path(inner_name(path)).suffix.lower(), path)
    content = Content(path)
    if not columns.is_streamed:
        content.require_holdable()
    form, opened = _recognised(content, columns)
    sheet = replace(_read(form, opened, columns), kind=form.name, is_live=not content.is_repeatable)
    if isinstance(opened, Text):  # from here on the two have one list
        sheet.notes.extend(opened.notes)
        opened.notes = sheet.notes
    return as_its_tool_meant(sheet, columns)


def read_one_document(path: Path, columns: Columns) -> tuple[str, Sheet | Decoded]:
    """Read a file of a folder. Return its kind, and its one row or else all its text."""
    content = Content(path)
    start = content.head[:_START].decode("latin-1")
    form = _first_fitting(_BINARY, start, content.suffix)
    form = form or _first_fitting(_TEXTUAL, "", content.suffix)
    if form and form.name in _OF_ONE_DOCUMENT:
        return form.name, _read(form, content, columns)
    is_plain = form is None or form.name == "JSON" or content.suffix not in form.suffixes.split()
    if not is_plain:
        raise ChisimError(f"{path} holds many documents: give it alone")
    _require_readable(content.suffix, path)
    if not columns.encoding:
        _refuse_binary(content)
    decoded = decode(content.whole(), path, columns.encoding)
    if _PAGE_START.match(decoded.text):
        return _PAGE.name, _read(_PAGE, content, columns)
    return "text", decoded


def holds_many_documents(path: Path) -> bool:
    """Tell whether a file of a folder is a table or an export, and not one document."""
    suffix = Path(inner_name(path)).suffix.lower()
    if suffix != ".txt":
        many = (x for x in (*_BINARY, *_TEXTUAL, _TABLE) if x.name not in _OF_ONE_DOCUMENT)
        return suffix != ".json" and any(suffix in form.suffixes.split() for form in many)
    start = Content(path).head[:_START]
    text = start.decode(wide_encoding(start) or "utf-8-sig", "ignore").replace("\r\n", "\n")
    form = _first_fitting(_TEXTUAL, text, suffix)
    return text.startswith("PT\tAU\t") or (form is not None and form.name != "JSON")


def is_whatsapp_chat(text: str) -> bool:
    """Tell whether a text begins with a date and time, and has a sender's name after one."""
    found = [_WHATSAPP_LINE.match(_DIRECTION_MARKS.sub("", line)) for line in _top(text)]
    return bool(found and found[0]) and any(line and line["sender"] for line in found)


def is_fasttext(text: str) -> bool:
    """Tell whether lines have fastText's labels. A table of such labels has a header above them."""
    top = _top(text)[:3]
    begins_a_line = any(line.lstrip().startswith("__label__") for line in top)
    return begins_a_line or (bool(top) and all(map(_FASTTEXT_LABEL.search, top)))


def read_fasttext(text: Text, columns: Columns) -> Sheet:
    rows = ([_FASTTEXT_LABEL.sub("", x).strip(), _labels(x)] for x in text.lines())
    return Sheet(["text", "label"], rows, is_fixed=True)


def is_one_per_line(text: str, columns: Columns) -> bool:
    """Tell whether each line is a text: the file has no header, nor the tabs of a table."""
    top = _top(text)
    needs_labels = columns.labelled and not columns.labels_optional
    if needs_labels or columns.separator or not top:
        return False
    if not columns.no_header:
        for number, line in enumerate(top):
            cells = [cell.strip(" \"'") for cell in re.split("[,;\t|]", line)]
            named = Columns().recognised(cells) + columns.recognised(cells)
            if named and (number == 0 or (len(cells) > 1 and max(map(len, cells)) < 30)):
                return False
    tabs = {line.count("\t") for line in top}
    return 0 in tabs and not any(name.isdecimal() and name != "1" for name in columns.text_column)


def read_lines(text: Text, columns: Columns) -> Sheet:
    rows = ([line.removesuffix("\n")] for line in text.lines())
    return Sheet(["text"], rows, ["took each line for a text"], is_fixed=True)


_FASTTEXT = Format("fastText", "", "", "formats:read_fasttext")
_LINES = Format("lines", "", "", "formats:read_lines")


def _read(form: Format, opened: Content | Text, columns: Columns) -> Sheet:
    return resolve_name(f"chisim_cli.files.readers.{form.reader}")(opened, columns)


def _recognised(content: Content, columns: Columns) -> tuple[Format, Content | Text]:
    """Return the file's format, and the bytes or text that the format's reader takes."""
    suffix = content.suffix
    _require_readable(suffix, content.path)
    if form := _first_fitting(_BINARY, content.head[:_START].decode("latin-1"), suffix):
        return form, content
    if not columns.encoding:
        _refuse_binary(content)
    text = Text(content, columns.encoding)
    if suffix in _TABLE.suffixes.split():
        return _TABLE, text
    if form := _first_fitting(_TEXTUAL, text.head[:_START], suffix):
        return form, text
    if suffix in _MARKUP or text.head.startswith("<?xml"):
        raise ChisimError(f"{content.path}: XML and YAML files can't be read; {_ADVICE}")
    if is_whatsapp_chat(text.head) and not columns.no_header:
        raise ChisimError(
            f"{content.path} looks like a WhatsApp chat, which can't be read. Convert it to a CSV"
            " file with a row for each message and the columns text, date and sender. To take"
            " each line for a text as it stands, add --no-header."
        )
    if is_fasttext(text.head):
        return _FASTTEXT, text
    if not is_one_per_line(text.head, columns):
        return _TABLE, text
    kind = mimetypes.MimeTypes().types_map[True].get(suffix, "text/plain")
    if kind not in ("text/plain", "text/markdown", "application/octet-stream"):
        raise ChisimError(f"{content.path}: {suffix} files can't be read; {_ADVICE}")
    return _LINES, text


def _first_fitting(formats: list[Format], start: str, suffix: str) -> Format | None:
    by_content = (form for form in formats if re.match(form.signature, start, re.DOTALL))
    by_name = (form for form in formats if suffix in form.suffixes.split())
    return next(by_content, None) or next(by_name, None)


def _require_readable(suffix: str, path: Path) -> None:
    if suffix in _ARCHIVES:
        raise ChisimError(f"{path}: {suffix} archives can't be read; unpack it")
    if suffix in _UNREAD:
        raise ChisimError(f"{path}: {suffix} files can't be read; {_ADVICE}")


def _refuse_binary(content: Content) -> None:
    """Refuse a binary file by its kind. UTF-16 has NUL bytes too, but few other controls."""
    start = content.head[:1024]
    n_controls = len(re.findall(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]", start))
    if wide_encoding(start) or not (n_controls or b"\0" in start):
        return
    import filetype

    if kind := filetype.guess(content.head[:8192]):
        raise ChisimError(
            f"{content.path} is a file of the kind {kind.mime}, which can't be read; {_ADVICE}"
        )
    if n_controls > len(start) / 20:
        raise ChisimError(
            f"{content.path} is a binary file of a kind that can't be read; {_ADVICE}"
        )


def _labels(line: str) -> list[str] | None:
    return _FASTTEXT_LABEL.findall(line) or None


def _top(text: str) -> list[str]:
    return [line.strip("\n") for line in islice(lines_of(text), HEADER_ROWS) if line.strip()]
