"""Reading the files that are one document each: Word, PDF and web pages."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from chisim_cli.base.errors import ChisimError, opening
from chisim_cli.base.strings import whole_characters
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.markup import page_charset, page_text
from chisim_cli.files.readers.content import Content
from chisim_cli.files.readers.text import decode, decode_as_declared
from chisim_cli.files.sheet import Sheet

_LARGEST = 256  # MiB, unpacked and with its pictures
_MOST_XML = 32  # MiB; its tree takes some twenty times as much memory
_MOST_PAGES = 5000

# The elements of a Word file that stand for a character (ECMA-376, part 1, 17.3.3).
_WORD_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_WORD_UNREAD = {
    "del",  # text that a tracked change deleted
    "moveFrom",  # the old place of text that a tracked change moved
    "Fallback",  # a second copy of a text box, for older programs
    "pPr",  # a paragraph's format, in which `tab` is a tab stop
    "rt",  # the pronunciation that stands above an East Asian word
}


def read_page(content: Content, columns: Columns) -> Sheet:
    """Read a web page by `--encoding`, or else by the charset that the page declares."""
    whole = content.whole()
    if columns.encoding:
        markup, notes = decode(whole, content.path, columns.encoding)
    else:
        markup, notes = decode_as_declared(whole, page_charset(whole))
    sheet = _sheet(page_text(markup))
    sheet.notes.extend(notes)
    return sheet


def read_word(content: Content, columns: Columns) -> Sheet:
    """Read the body and then the notes of a Word file, with any tracked changes accepted."""
    import docx
    from docx.oxml.parser import parse_xml

    file = _bytes_of(content)
    with opening(content.path, "a Word file"):
        parts = zipfile.ZipFile(file).filelist
        _require_within(sum(part.file_size for part in parts), _LARGEST, content)
        markup = [part for part in parts if part.filename.endswith((".xml", ".rels"))]
        _require_within(sum(part.file_size for part in markup), _MOST_XML, content)
        document = docx.Document(file)
        notes = [
            parse_xml(link.target_part.blob)
            for link in document.part.rels.values()
            if link.reltype.endswith(("/footnotes", "/endnotes"))
        ]
        roots = [document.element.body, *notes]
        text = "".join(piece for root in roots for piece in _word_pieces(root))
    return _sheet(whole_characters(text))


def _word_pieces(element: Any) -> Iterator[str]:
    """Yield the text within an element. An element of an unknown kind keeps its text too."""
    for child in element.iterchildren("{*}*"):
        name = child.tag.rpartition("}")[2]
        if name in _WORD_UNREAD:
            continue
        if name == "t":
            yield child.text or ""
        elif name == "sym":
            yield chr(int(child.get(child.tag.removesuffix("sym") + "char", "20"), 16))
        elif name == "txbxContent":  # a text box, which stands in the middle of a paragraph
            yield "\n"
        else:
            yield _WORD_CHARACTERS.get(name, "")
        yield from _word_pieces(child)
        if name == "p" and child.find("{*}pPr/{*}rPr/{*}del") is None:  # its end was not deleted
            yield "\n"


def read_pdf(content: Content, columns: Columns) -> Sheet:
    import pypdf

    file = _bytes_of(content)
    with opening(content.path, "a PDF file"):
        reader = pypdf.PdfReader(file)
        # A file that only forbids editing or printing is encrypted with the empty password.
        if reader.is_encrypted and not reader.decrypt(""):
            raise ChisimError(f"{content.path} needs a password: save a copy that has none")
        pages = reader.pages
        if len(pages) > _MOST_PAGES:
            raise ChisimError(f"{content.path} has more pages than the limit of {_MOST_PAGES:,}")
        text = "\n".join(page.extract_text() for page in pages).replace("\0", "")
    if not text.strip():
        raise ChisimError(f"{content.path} has no text, as when it is scanned: run OCR on it")
    return _sheet(whole_characters(text))


def _bytes_of(content: Content) -> io.BytesIO:
    if not content.is_pipe:
        _require_within(content.path.stat().st_size, _LARGEST, content)
    return io.BytesIO(content.whole())


def _require_within(size: int, mebibytes: int, content: Content) -> None:
    if size > mebibytes * 2**20:
        raise ChisimError(f"{content.path} is over the limit of {mebibytes} MiB: split it")


def _sheet(text: str) -> Sheet:
    return Sheet(["text"], [[text.strip()]], has_fixed_columns=True)
