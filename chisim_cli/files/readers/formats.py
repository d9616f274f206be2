"""Which reader a file needs, by its content and then by its name."""

import mimetypes
import re
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.exports.tools import as_its_tool_meant
from chisim_cli.files.readers import line_files
from chisim_cli.files.sheet import Sheet
from chisim_cli.files.streams import packed
from chisim_cli.files.streams.content import Content
from chisim_cli.files.streams.decoding import Decoded, decode, wide_encoding
from chisim_cli.files.streams.text import Text


class Format(NamedTuple):
    name: str
    suffixes: str  # with spaces between
    signature: str  # a pattern for its start, with each byte of a binary format as a character
    reader: str  # MODULE:FUNCTION below chisim_cli.files, so that only those in use are imported


_PAGE = Format("a web page", ".html .htm .xhtml", r"(?!)", "readers.single_documents:read_page")
# The readers of these formats take bytes, since the files are not text or name their own charset.
_BINARY = [
    Format("Parquet", ".parquet", r"PAR1[\0-\x1f]", "readers.parquet_files:read_parquet"),
    Format("Word", ".docx", r"PK\x03\x04.*word/document", "readers.single_documents:read_word"),
    Format("xlsx", ".xlsx .xlsm", r"PK\x03\x04.*xl/", "readers.workbooks:read_xlsx"),
    Format("PDF", ".pdf", r"%PDF-\d", "readers.single_documents:read_pdf"),
    Format("Stata", ".dta", r"<stata_dta>|[n-s][\x01\x02]\x01\0", "exports.statistics:read_stata"),
    Format("SPSS", ".sav .zsav", r"\$FL[23]@", "exports.statistics:read_spss"),
    Format("mbox", ".mbox .mbx", r"From \S+ [^\n]*\d{4}\r?\n[\w-]+: ", "exports.mail:read_mbox"),
    Format("mail", ".eml", r"(?!)", "exports.mail:read_eml"),
    _PAGE,
]
_TEXTUAL = [
    Format(
        "JSON", ".json .jsonl .ndjson", r'\s*(\[\s*[{"]|\{\s*")', "readers.json_files:read_json"
    ),
    Format("RIS", ".ris", r"(?:[^\n]*\n){0,20}?TY  - ", "exports.references:read_ris"),
    Format(
        "PubMed", ".nbib", r"\s*PMID- ?\d|\s*1[.:] .*\nPMID: \d", "exports.references:read_pubmed"
    ),
    Format(
        "Web of Science", ".ciw", r"\s*(FN [^\n]*\nVR |PT [A-Z]\n)", "exports.references:read_wos"
    ),
    Format(
        "BibTeX",
        ".bib",
        r"(?:[^\n]*\n){0,20}? *@\w+\s*\{[^\s,]*,\s*\w+\s*=",
        "exports.bibtex:read_bibtex",
    ),
]
_TABLE = Format("CSV", ".csv .tsv .tab", "", "readers.delimited:read_delimited")
_FASTTEXT = Format("fastText", "", "", "readers.line_files:read_fasttext")
_LINES = Format("lines", "", "", "readers.line_files:read_lines")

_OF_ONE_DOCUMENT = {"Word", "PDF", "mail", "a web page"}
_PAGE_START = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)
_START = 2**16  # characters, in which a signature is sought
_ARCHIVES = (".tar", ".tgz", ".7z", ".rar")
_UNREAD = """.arrow .db .doc .enl .enw .epub .feather .msg .numbers .ods .odt .pages .pkl .por .ppt
    .pptx .pst .rda .rdata .rds .rtf .sas7bdat .sqlite .xls""".split()  # noqa: SIM905
_MARKUP = (".xml", ".yaml", ".yml")  # in a folder, such a file is a document as it stands
_ADVICE = "export it as CSV, xlsx or text"

SUFFIXES = (
    *(x for form in (*_BINARY, *_TEXTUAL, _TABLE) for x in form.suffixes.split()),
    *(".txt", *packed.SUFFIXES),
)


def read_sheet(path: Path, columns: Columns) -> Sheet:
    _require_readable(Path(packed.inner_name(path)).suffix.lower(), path)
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


def _read(form: Format, opened: Content | Text, columns: Columns) -> Sheet:
    return resolve_name(f"chisim_cli.files.{form.reader}")(opened, columns)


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
    if line_files.is_whatsapp_chat(text.head) and not columns.no_header:
        raise ChisimError(
            f"{content.path} looks like a WhatsApp chat, which can't be read. Convert it to a CSV"
            " file with a row for each message and the columns text, date and sender. To take"
            " each line for a text as it stands, add --no-header."
        )
    if line_files.is_fasttext(text.head):
        return _FASTTEXT, text
    if not line_files.is_one_per_line(text.head, columns):
        return _TABLE, text
    kind = mimetypes.MimeTypes().types_map[True].get(suffix, "text/plain")
    if kind not in ("text/plain", "text/markdown", "application/octet-stream"):
        raise ChisimError(f"{content.path}: {suffix} files can't be read; {_ADVICE}")
    return _LINES, text


def _first_fitting(formats: list[Format], start: str, suffix: str) -> Format | None:
    by_content = (form for form in formats if re.match(form.signature, start, re.DOTALL))
    by_name = (form for form in formats if suffix in form.suffixes.split())
    return next(by_content, None) or next(by_name, None)


def holds_many_documents(path: Path) -> bool:
    """Tell whether a file of a folder is a table or an export, and not one document."""
    suffix = Path(packed.inner_name(path)).suffix.lower()
    if suffix != ".txt":
        many = (x for x in (*_BINARY, *_TEXTUAL, _TABLE) if x.name not in _OF_ONE_DOCUMENT)
        return suffix != ".json" and any(suffix in form.suffixes.split() for form in many)
    start = Content(path).head[:_START]
    text = start.decode(wide_encoding(start) or "utf-8-sig", "ignore").replace("\r\n", "\n")
    form = _first_fitting(_TEXTUAL, text, suffix)
    return text.startswith("PT\tAU\t") or (form is not None and form.name != "JSON")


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
