"""Tables of papers, as Scopus, Web of Science and Zotero export them, and as `label` does."""

from dataclasses import replace

from chisim_cli.files.documents.columns import Columns, name_key
from chisim_cli.files.sheet import Row, Sheet

# Web of Science's field tags.
_TAGS = {
    "ti": "title",
    "ab": "abstract",
    "py": "year",
    "au": "authors",
    "di": "doi",
    "so": "source",
    "de": "keywords",
    "id": "keywords plus",
}
_TITLES = ("title", "article title", "document title")
_ABSTRACTS = ("abstract", "abstract note")
_NO_ABSTRACT = "[No abstract available]"


def adapted_web_of_science(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    if not {"pt", "ti"} <= set(sheet.names):
        return None
    header = [_TAGS.get(name_key(tag), tag) for tag in sheet.header]
    texts = tuple(name for name in ("title", "abstract") if name in header)
    return replace(sheet, header=header, aliases=_TAGS, usual={"text": texts, "id": ("ut",)})


def adapted(sheet: Sheet, top: list[Row], columns: Columns) -> Sheet | None:
    names = sheet.names
    title = next((name for name in _TITLES if name in names), None)
    abstract = next((name for name in _ABSTRACTS if name in names), None)
    if not (title and abstract and {"authors", "author", "doi"} & set(names)) or "text" in names:
        return None
    rows = ([None if cell == _NO_ABSTRACT else cell for cell in row] for row in sheet.rows)
    aliases = {} if "year" in names else {"year": "publication year"}
    return replace(sheet, rows=rows, aliases=aliases, usual={"text": (title, abstract)})
