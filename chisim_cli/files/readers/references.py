"""Reading references that have a tag on each line: RIS, PubMed and Web of Science."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.readers.text import Text
from chisim_cli.files.sheet import Row, Sheet

COLUMNS = ("id", "title", "abstract", "year", "authors", "doi", "source", "keywords")
# These columns gather the values of all their tags. The others take the first tag that is there.
_GATHERED = ("doi", "keywords")
_DOI = re.compile(r"10\.\d{4,9}/[^\s]+")

Record = dict[str, list[str]]  # the values of each tag


class _Dialect(NamedTuple):
    name: str
    tag: re.Pattern[str]  # how a line with a tag begins
    first_tag: str  # the tag that begins a record
    column_tags: tuple[str, ...]  # for each of COLUMNS, the tags that may hold it
    listing_tags: tuple[str, ...] = ()  # the tags under which each line is a value of its own


_RIS = _Dialect(
    name="RIS",
    tag=re.compile(r"([A-Z][A-Z0-9])\s\s-"),
    first_tag="TY",
    column_tags=("ID AN", "TI T1 CT BT", "AB N2", "PY Y1 DA", "AU A1", "DO", "T2 JO JF JA", "KW"),
)
_PUBMED = _Dialect(
    name="PubMed",
    tag=re.compile(r"([A-Z][A-Z0-9\s]{3})-"),
    first_tag="PMID",
    column_tags=("PMID", "TI BTI", "AB OAB", "DP", "FAU AU CN", "AID LID", "JT TA", "OT MH"),
)
_WEB_OF_SCIENCE = _Dialect(
    name="Web of Science",
    tag=re.compile(r"([A-Z][A-Z0-9])(?!\S)"),
    first_tag="PT",
    column_tags=("UT", "TI", "AB", "PY", "AU", "DI", "SO", "DE"),
    listing_tags=("AU",),
)


def read_ris(text: Text, columns: Columns) -> Sheet:
    return _read(text, _RIS)


def read_wos(text: Text, columns: Columns) -> Sheet:
    return _read(text, _WEB_OF_SCIENCE)


def read_pubmed(text: Text, columns: Columns) -> Sheet:
    if "PMID-" not in text.head and "\nPMID: " in text.head:
        raise ChisimError(
            f"{text.content.path} is PubMed's format for reading: save it as 'PubMed'"
        )
    return _read(text, _PUBMED)


def references(rows: Iterable[Row], text: Text, kind: str) -> Sheet:
    """Make a sheet of references, in which a document is a paper's title and abstract."""
    top, sheet = Sheet(COLUMNS, rows, default_columns={"text": ("title", "abstract")}).peek(1)
    if not top:
        raise ChisimError(f"{text.content.path} has no {kind} records, as its name says it would")
    return sheet


def reference_row(values: Iterable[list[str]]) -> Row:
    """Make a row from the values that a record has for each of COLUMNS."""
    id, title, abstract, year, authors, doi, source, keyword_lists = values
    found_year = re.search(r"\d{4}", " ".join(year))
    found_doi = _DOI.search(" ".join(doi))
    terms = (term.strip() for term in ";".join(keyword_lists).split(";"))
    keywords = list(dict.fromkeys(filter(None, terms)))
    return [
        *map(" ".join, (id[:1], title, abstract)),
        found_year and found_year[0],
        "; ".join(authors),
        found_doi and found_doi[0],
        " ".join(source),
        keywords if len(keywords) > 1 else "".join(keywords),
    ]


def _read(text: Text, dialect: _Dialect) -> Sheet:
    rows = (reference_row(_values(record, dialect)) for record in _records(text.lines(), dialect))
    return references(rows, text, dialect.name)


def _values(record: Record, dialect: _Dialect) -> Iterator[list[str]]:
    """Yield the record's values for each of COLUMNS."""
    for column, tags in zip(COLUMNS, dialect.column_tags, strict=True):
        found = [record[tag] for tag in tags.split() if tag in record]
        taken = found if column in _GATHERED else found[:1]
        yield [value for values in taken for value in values]


def _records(lines: Iterable[str], dialect: _Dialect) -> Iterator[Record]:
    """Yield one record at a time. A record may lack its end tag, and PubMed's have none."""
    record: Record | None = None
    for tag, value in _fields(lines, dialect):
        if tag == dialect.first_tag:
            if record is not None:
                yield record
            record = defaultdict(list)
        if record is not None and value:
            record[tag].append(value)
    if record is not None:
        yield record


def _fields(lines: Iterable[str], dialect: _Dialect) -> Iterator[tuple[str, str]]:
    """Yield each tag and value. An indented line goes on with the value above it.

    Any other line without a tag is one more value of the last tag, as EndNote writes keywords.
    """
    tag = ""
    pieces: list[str] = []
    for line in filter(str.strip, lines):
        if line[0].isspace() and tag not in dialect.listing_tags:
            pieces.append(line.strip())
            continue
        yield tag, " ".join(pieces).strip()
        if found := dialect.tag.match(line):
            tag = found[1].strip()
            line = line[found.end() :]
        pieces = [line.strip()]
    yield tag, " ".join(pieces).strip()
