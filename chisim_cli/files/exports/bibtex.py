"""BibTeX, with LaTeX's accents and braces undone."""

import re

import bibtexparser
from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry
from pylatexenc.latex2text import LatexNodes2Text

from chisim_cli.errors import ChisimError, listed
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.exports.references import reference_row, references
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.streams.text import Text
from chisim_cli.strings import squeeze

_LARGEST = 2**27  # characters; it is parsed as a whole
_LATEX = LatexNodes2Text()


def read_bibtex(text: Text, columns: Columns) -> Sheet:
    whole = text.whole()
    if len(whole) > _LARGEST:
        raise ChisimError(f"{text.content.path} is over the limit of 128 MiB for BibTeX: split it")
    library = bibtexparser.parse_string(whole)
    # Exports often repeat a key or a field, which harms nothing here.
    repeated = DuplicateBlockKeyBlock | DuplicateFieldKeyBlock
    blocks = [x.ignore_error_block if isinstance(x, repeated) else x for x in library.blocks]
    sheet = references((_row(x) for x in blocks if isinstance(x, Entry)), text, "BibTeX")
    damaged = [x for x in library.failed_blocks if not isinstance(x, repeated)]
    if lines := [str((block.start_line or 0) + 1) for block in damaged]:
        sheet.notes.append(f"left out {len(lines):,} damaged entries, at line {listed(lines, 10)}")
    return sheet


def _row(entry: Entry) -> Row:
    fields = {field.key.lower(): _unwrapped(str(field.value)) for field in entry.fields}

    def first_of(*names: str) -> str:
        return next(filter(None, map(fields.get, names)), "")

    return reference_row(
        [
            [entry.key],
            [_plain(first_of("title"))],
            [_plain(first_of("abstract"))],
            [first_of("year", "date")],
            _plain(first_of("author")).split(" and "),
            [first_of("doi").strip("{}").replace("\\_", "_")],
            [_plain(first_of("journal", "journaltitle", "booktitle"))],
            re.split(r" *[;,] *", _plain(first_of("keywords", "author_keywords"))),
        ]
    )


def _unwrapped(value: str) -> str:
    """The library leaves the quotes on the fields of an entry that it takes for faulty."""
    return value[1:-1] if value[:1] + value[-1:] == '""' else value


def _plain(latex: str) -> str:
    """Databases leave % and & bare, where LaTeX would drop them or the rest of the line."""
    if not re.search(r"[\\{}]", latex):
        return squeeze(latex)
    try:
        return squeeze(_LATEX.latex_to_text(re.sub(r"(?<!\\)[%&]", r"\\\g<0>", latex)))
    except (RecursionError, LookupError, TypeError, AttributeError):  # braces that never end
        return squeeze(re.sub("[{}]", "", latex))
