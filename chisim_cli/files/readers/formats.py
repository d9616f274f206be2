"""The formats that can be read, and the choice among them: by a file's content, then its name.

To add a format, write a function that returns a `Sheet`, and list it in `_BINARY` or `_TEXTUAL`.
The two formats that are only lines of text, with fastText's labels or without, are read here.
"""

import mimetypes
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.readers.content import PACKED_SUFFIXES, Content, inner_name
from chisim_cli.files.readers.delimited import read_delimited
from chisim_cli.files.readers.json_files import read_json
from chisim_cli.files.readers.mail import read_eml, read_mbox
from chisim_cli.files.readers.parquet_files import read_parquet
from chisim_cli.files.readers.references import read_pubmed, read_ris, read_wos
from chisim_cli.files.readers.single_documents import read_page, read_pdf, read_word
from chisim_cli.files.readers.statistics import read_spss, read_stata
from chisim_cli.files.readers.text import Decoded, Text, decode, lines_of, wide_encoding
from chisim_cli.files.readers.tool_exports import adapt_export
from chisim_cli.files.readers.workbooks import read_xlsx
from chisim_cli.files.sheet import HEADER_ROWS, Sheet

_Input = TypeVar("_Input", Content, Text)


@dataclass(frozen=True)
class Format(Generic[_Input]):
    name: str  # as the note on what was read gives it
    read: Callable[[_Input, Columns], Sheet]
    suffixes: tuple[str, ...] = ()
    # A pattern for the start of such a file. In a binary format, a character stands for a byte.
    signature: str | None = None
    is_one_document: bool = False


def _read_bibtex(text: Text, columns: Columns) -> Sheet:
    from chisim_cli.files.readers.bibtex import read_bibtex  # whose libraries are slow to import

    return read_bibtex(text, columns)


def _read_fasttext(text: Text, columns: Columns) -> Sheet:
    rows = (
        [_FASTTEXT_LABEL.sub("", line).strip(), _FASTTEXT_LABEL.findall(line) or None]
        for line in text.lines()
    )
    return Sheet(["text", "label"], rows, has_fixed_columns=True)


def _read_lines(text: Text, columns: Columns) -> Sheet:
    rows = ([line.removesuffix("\n")] for line in text.lines())
    return Sheet(["text"], rows, ["took each line for a text"], has_fixed_columns=True)


_PAGE = Format("a web page", read_page, (".html", ".htm", ".xhtml"), is_one_document=True)
# The readers of these formats take bytes, since the files are not text or name their own charset.
_BINARY: list[Format[Content]] = [
    Format("Parquet", read_parquet, (".parquet",), r"PAR1[\0-\x1f]"),
    Format("Word", read_word, (".docx",), r"PK\x03\x04.*word/document", is_one_document=True),
    Format("xlsx", read_xlsx, (".xlsx", ".xlsm"), r"PK\x03\x04.*xl/"),
    Format("PDF", read_pdf, (".pdf",), r"%PDF-\d", is_one_document=True),
    Format("Stata", read_stata, (".dta",), r"<stata_dta>|[n-s][\x01\x02]\x01\0"),
    Format("SPSS", read_spss, (".sav", ".zsav"), r"\$FL[23]@"),
    Format("mbox", read_mbox, (".mbox", ".mbx"), r"From \S+ [^\n]*\d{4}\r?\n[\w-]+: "),
    Format("mail", read_eml, (".eml",), is_one_document=True),
    _PAGE,
]
_JSON = Format("JSON", read_json, (".json", ".jsonl", ".ndjson"), r'\s*(\[\s*[{"]|\{\s*")')
_TEXTUAL: list[Format[Text]] = [
    _JSON,
    Format("RIS", read_ris, (".ris",), r"(?:[^\n]*\n){0,20}?TY  - "),
    Format("PubMed", read_pubmed, (".nbib",), r"\s*PMID- ?\d|\s*1[.:] .*\nPMID: \d"),
    Format("Web of Science", read_wos, (".ciw",), r"\s*(FN [^\n]*\nVR |PT [A-Z]\n)"),
    Format("BibTeX", _read_bibtex, (".bib",), r"(?:[^\n]*\n){0,20}? *@\w+\s*\{[^\s,]*,\s*\w+\s*="),
]
# These have no signature. `_text_format` chooses among them.
_TABLE = Format("CSV", read_delimited, (".csv", ".tsv", ".tab"))
_FASTTEXT = Format("fastText", _read_fasttext)
_LINES = Format("lines", _read_lines)

_NAMED: list[Format] = [*_BINARY, *_TEXTUAL, _TABLE]
SUFFIXES = (*(suffix for form in _NAMED for suffix in form.suffixes), ".txt", *PACKED_SUFFIXES)

_START = 2**16  # characters, in which a signature is sought
_ARCHIVES = (".tar", ".tgz", ".7z", ".rar")
_UNREADABLE = """.arrow .db .doc .enl .enw .epub .feather .msg .numbers .ods .odt .pages .pkl .por
    .ppt .pptx .pst .rda .rdata .rds .rtf .sas7bdat .sqlite .xls""".split()  # noqa: SIM905
_MARKUP = (".xml", ".yaml", ".yml")  # in a folder, such a file is a document as it stands
_ADVICE = "export it as CSV, xlsx or text"
_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_PAGE_START = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_LONGEST_NAME = 30  # characters; a longer cell makes a line prose, and not a header below a title

# WhatsApp writes the time of a message in the manner of the phone's region.
_DATE = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}"
_TIME = r"\d\d?[:.]\d\d(?:[:.]\d\d)?"
_SENT = rf"(?:{_DATE}\D{{1,8}}{_TIME}|{_TIME}\D{{1,8}}{_DATE})\D{{0,12}}?"
_WHATSAPP_LINE = re.compile(rf"(?:{_SENT} [-–] |\[{_SENT}\] )(?P<sender>[^:]{{1,60}}: )?")
_DIRECTION_MARKS = re.compile("[\u200e\u200f]")


def read_sheet(path: Path, columns: Columns) -> Sheet:
    """Read a file of any format as a header and rows."""
    _require_readable(Path(inner_name(path)).suffix.lower(), path)
    content = Content(path)
    if not columns.is_streamed:
        content.require_within_limit()
    _require_readable(content.suffix, path)  # a zip file shows its file's name only now
    if binary := _binary_format(content):
        sheet = replace(binary.read(content, columns), kind=binary.name)
    else:
        if not columns.encoding:
            _refuse_binary(content)
        text = Text(content, columns.encoding)
        textual = _text_format(text, columns)
        sheet = replace(textual.read(text, columns), kind=textual.name)
        # The two share one list, so that a note on a later block's encoding reaches the sheet.
        sheet.notes.extend(text.notes)
        text.notes = sheet.notes
    return adapt_export(replace(sheet, is_live=not content.is_repeatable), columns)


def read_one_document(path: Path, columns: Columns) -> tuple[str, Sheet | Decoded]:
    """Read a file of a folder. Return its format's name, and its one row or else all its text."""
    content = Content(path)
    form = _binary_format(content)
    if form and form.is_one_document:
        return form.name, form.read(content, columns)
    textual = _first_fitting(_TEXTUAL, "", content.suffix)
    named = form or textual
    if named and named is not _JSON and content.suffix in named.suffixes:
        raise ChisimError(f"{path} holds many documents: give it alone")
    _require_readable(content.suffix, path)
    if not columns.encoding:
        _refuse_binary(content)
    decoded = decode(content.whole(), path, columns.encoding or wide_encoding(content.head))
    if _PAGE_START.match(decoded.text):
        return _PAGE.name, _PAGE.read(content, columns)
    return "text", decoded


def holds_many_documents(path: Path) -> bool:
    """Tell whether a file of a folder is a table or an export, and not one document."""
    suffix = Path(inner_name(path)).suffix.lower()
    if suffix == ".json":
        return False
    if suffix != ".txt":
        return any(suffix in form.suffixes and not form.is_one_document for form in _NAMED)
    # Databases of references call their exports .txt. Their signatures are all ASCII.
    start = Content(path).head[:_START]
    text = start.decode(wide_encoding(start) or "utf-8-sig", "ignore").replace("\r\n", "\n")
    is_web_of_science_table = text.startswith("PT\tAU\t")
    return is_web_of_science_table or _first_fitting(_TEXTUAL, text, suffix) not in (None, _JSON)


def _binary_format(content: Content) -> Format[Content] | None:
    return _first_fitting(_BINARY, content.head[:_START].decode("latin-1"), content.suffix)


def _text_format(text: Text, columns: Columns) -> Format[Text]:
    """Return the format of a file of text, or refuse one that is known not to hold documents."""
    path = text.content.path
    suffix = text.content.suffix
    if suffix in _TABLE.suffixes:
        return _TABLE
    if form := _first_fitting(_TEXTUAL, text.head[:_START], suffix):
        return form
    if suffix in _MARKUP or text.head.startswith("<?xml"):
        raise ChisimError(f"{path}: XML and YAML files can't be read; {_ADVICE}")
    top = [line.strip("\n") for line in islice(lines_of(text.head), HEADER_ROWS) if line.strip()]
    if _is_whatsapp_chat(top) and not columns.no_header:
        raise ChisimError(
            f"{path} looks like a WhatsApp chat, which can't be read. Convert it to a CSV"
            " file with a row for each message and the columns text, date and sender. To take"
            " each line for a text as it stands, add --no-header."
        )
    if _is_fasttext(top):
        return _FASTTEXT
    if not _is_one_text_per_line(top, columns):
        return _TABLE
    media_type = mimetypes.MimeTypes().types_map[True].get(suffix, "text/plain")
    if media_type not in ("text/plain", "text/markdown", "application/octet-stream"):
        raise ChisimError(f"{path}: {suffix} files can't be read; {_ADVICE}")
    return _LINES


def _first_fitting(
    formats: Sequence[Format[_Input]], start: str, suffix: str
) -> Format[_Input] | None:
    """Return the first format whose signature fits `start`, or else the one that has `suffix`."""
    for form in formats:
        if form.signature and re.match(form.signature, start, re.DOTALL):
            return form
    return next((form for form in formats if suffix in form.suffixes), None)


def _is_whatsapp_chat(top: list[str]) -> bool:
    """Tell whether the first line has a date and time, and some line a sender's name after one."""
    found = [_WHATSAPP_LINE.match(_DIRECTION_MARKS.sub("", line)) for line in top]
    return bool(found and found[0]) and any(line and line["sender"] for line in found)


def _is_fasttext(top: list[str]) -> bool:
    """Tell whether lines have fastText's labels. A table of such labels has a header above them."""
    first = top[:3]
    begins_a_line = any(line.lstrip().startswith("__label__") for line in first)
    return begins_a_line or (bool(first) and all(map(_FASTTEXT_LABEL.search, first)))


def _is_one_text_per_line(top: list[str], columns: Columns) -> bool:
    """Tell whether each line is a text: the file has no header, nor the tabs of a table."""
    needs_labels = columns.labelled and not columns.labels_optional
    if needs_labels or columns.separator or not top:
        return False
    if not columns.no_header and _has_header(top, columns):
        return False
    asks_for_later_column = any(name.isdecimal() and name != "1" for name in columns.text_column)
    return not asks_for_later_column and any("\t" not in line for line in top)


def _has_header(top: list[str], columns: Columns) -> bool:
    """Tell whether the first line, or a later one of short cells, names a text or label column."""
    for number, line in enumerate(top):
        cells = [cell.strip(" \"'") for cell in re.split("[,;\t|]", line)]
        may_be_header = number == 0 or (len(cells) > 1 and max(map(len, cells)) < _LONGEST_NAME)
        if may_be_header and (Columns().count_named(cells) or columns.count_named(cells)):
            return True
    return False


def _require_readable(suffix: str, path: Path) -> None:
    if suffix in _ARCHIVES:
        raise ChisimError(f"{path}: {suffix} archives can't be read; unpack it")
    if suffix in _UNREADABLE:
        raise ChisimError(f"{path}: {suffix} files can't be read; {_ADVICE}")


def _refuse_binary(content: Content) -> None:
    """Refuse a file such as a picture or a database, for which no `--encoding` would help."""
    start = content.head[:1024]
    # UTF-16 without a mark has NUL bytes too, but not in long runs. Of random bytes, one in ten
    # is another control.
    has_controls = len(_CONTROL_BYTE.findall(start)) > len(start) / 20
    if not wide_encoding(start) and (has_controls or b"\0" * 8 in start):
        raise ChisimError(
            f"{content.path} is a binary file of a kind that can't be read; {_ADVICE}"
        )
