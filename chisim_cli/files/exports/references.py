"""References with a tag on each line: RIS, PubMed's, and Web of Science's plain text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from rispy import RisParser, WokParser

from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.streams.text import Text

COLUMNS = ("id", "title", "abstract", "year", "authors", "doi", "source", "keywords")
# For each of those, the tags that may hold it, the first that does being taken.
_OF_RIS = ("ID AN", "TI T1 CT BT", "AB N2", "PY Y1 DA", "AU A1", "DO", "T2 JO JF JA", "KW")
_OF_PUBMED = ("PMID", "TI BTI", "AB OAB", "DP", "FAU AU", "AID LID", "JT TA", "OT MH")
_OF_WOS = ("UT", "TI", "AB", "PY", "AU", "DI", "SO", "DE")
_DOI = re.compile(r"10\.\d{4,9}/[^\s]+")


class _PubMedParser(RisParser):
    START_TAG = "PMID"

    def parse_line(self, line: str) -> tuple[Any, str]:
        has_tag = line[4:5] == "-" and line[:1].isupper()
        return (line[:4].rstrip(), line[5:].strip()) if has_tag else (None, line.strip())


def read_ris(text: Text, columns: Columns) -> Sheet:
    return references(_rows(text, RisParser, "TY  -", _OF_RIS), text, "RIS")


def read_wos(text: Text, columns: Columns) -> Sheet:
    return references(_rows(text, WokParser, "PT ", _OF_WOS), text, "Web of Science")


def read_pubmed(text: Text, columns: Columns) -> Sheet:
    if "PMID-" not in text.head and "\nPMID: " in text.head:
        raise ChisimError(
            f"{text.content.path} is PubMed's format for reading: save it as 'PubMed'"
        )
    return references(_rows(text, _PubMedParser, "PMID-", _OF_PUBMED), text, "PubMed")


def references(rows: Iterable[Row], text: Text, kind: str) -> Sheet:
    """A document is a paper's title and abstract."""
    top, sheet = Sheet(COLUMNS, rows, usual={"text": ("title", "abstract")}).peeked(1)
    if not top:
        raise ChisimError(f"{text.content.path} has no {kind} records, as its name says it would")
    return sheet


def reference_row(values: Iterable[list[str]]) -> Row:
    """From what a record has for each of COLUMNS."""
    id, title, abstract, year, authors, doi, source, keywords = values
    found_year = re.search(r"\d{4}", " ".join(year))
    found_doi = _DOI.search(" ".join(doi))
    return [
        *map(" ".join, (id[:1], title, abstract)),
        found_year and found_year[0],
        "; ".join(authors),
        found_doi and found_doi[0],
        " ".join(source),
        keywords if len(keywords) > 1 else "".join(keywords),
    ]


def _rows(text: Text, parser_class: Any, start: str, tags: tuple[str, ...]) -> Iterator[Row]:
    wanted = {tag: tag for own in tags for tag in own.split()}
    mapping = wanted | {parser_class.START_TAG: parser_class.START_TAG}
    parser = parser_class(mapping=mapping, list_tags=list(wanted), skip_unknown_tags=True)
    parser.delimiter_map = {}
    for lines in _records(text.lines(), start):
        # A record may lack its end, and PubMed's have none.
        for record in parser.parse_lines(iter([*lines, "ER  -"])):
            found = {tag: [own] if isinstance(own, str) else own for tag, own in record.items()}
            yield reference_row(next(filter(None, map(found.get, x.split())), []) for x in tags)


def _records(lines: Iterable[str], start: str) -> Iterator[list[str]]:
    """Each one's lines. They are parsed one record at a time, so a file may have any number."""
    record: list[str] = []
    for line in lines:
        if line.startswith(start):
            yield record
            record = [line]
        elif record and line.strip():
            record.append(line)
    yield record
