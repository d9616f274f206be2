"""Files that are one document each: Word, PDF and web pages."""

import io
import zipfile

from chisim_cli.errors import ChisimError, opening
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.markup import page_text
from chisim_cli.files.sheet import Sheet
from chisim_cli.files.streams.content import Content
from chisim_cli.files.streams.text import Text
from chisim_cli.strings import whole_characters

_LARGEST = 256  # MiB, unpacked and with its pictures
_MOST_XML = 32  # MiB; its tree takes some twenty times as much memory
_MOST_PAGES = 5000
# A text box is stored twice, the second time for older programs.
_WORD_PARTS = (
    "(.//w:p | .//w:t | .//w:r/w:tab | .//w:br)[not(ancestor::*[local-name()='Fallback'])]"
)


def read_page(text: Text, columns: Columns) -> Sheet:
    return _sheet(page_text(text.whole()))


def read_word(content: Content, columns: Columns) -> Sheet:
    """Its paragraphs and tables, with any tracked changes accepted."""
    import docx

    file = _bytes_of(content)
    with opening(content.path, "a Word file"):
        parts = zipfile.ZipFile(file).filelist
        _require_within(sum(part.file_size for part in parts), _LARGEST, content)
        markup = [part for part in parts if part.filename.endswith((".xml", ".rels"))]
        _require_within(sum(part.file_size for part in markup), _MOST_XML, content)
        nodes = docx.Document(file).element.body.xpath(_WORD_PARTS)
        return _sheet("".join((x.text or "") if x.tag.endswith("}t") else "\n" for x in nodes))


def read_pdf(content: Content, columns: Columns) -> Sheet:
    import pypdf

    file = _bytes_of(content)
    with opening(content.path, "a PDF file"):
        pages = pypdf.PdfReader(file).pages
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
    return Sheet(["text"], [[text.strip()]], is_fixed=True)
