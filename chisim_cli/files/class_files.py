"""Reading a classes file: a `name` or `name: description` on each line, or a table of the two."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from chisim_cli.base.errors import ChisimError, nearest_name
from chisim_cli.base.strings import squeeze
from chisim_cli.files.documents.columns import Columns, cell_text
from chisim_cli.files.documents.labels import label_form
from chisim_cli.files.readers.formats import read_sheet
from chisim_cli.files.readers.text import read_text

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".parquet", ".json", ".jsonl")
_HEADER = re.compile(
    r"""(?im)^["' ]*(name\W*[,;\t|]\W*description|description\W*[,;\t|]\W*name)\b"""
)
_COLON = re.compile("[:：]")  # Chinese and Japanese keyboards type the second
_NO_CLASS = re.compile(r"[,;\s]*|```\w*|#+ .*")  # an empty row, a code fence, or a heading
_BULLET = re.compile(r"^[-*•]\s+")

Entry = tuple[str, str, str]  # where it stands, the name and the description


def classes_in(given: Any, allows_one: bool = False) -> dict[str, str]:
    """Return each class's description by its name, from a path, a list of names or a mapping."""
    if isinstance(given, Path):
        return read_classes(given, allows_one)
    if not isinstance(given, list | tuple | dict):
        raise ChisimError("expected a file, a list of names, or names with descriptions")
    pairs = given.items() if isinstance(given, dict) else [(name, "") for name in given]
    entries = [
        (f"entry {number}", cell_text(name), cell_text(description))
        for number, (name, description) in enumerate(pairs, start=1)
    ]
    return checked_classes(entries, "the list", allows_one)


def read_classes(path: Path, allows_one: bool = False) -> dict[str, str]:
    """Return each class's description, which may be empty, by its name."""
    text = None if path.suffix.lower() in _TABLE_SUFFIXES else read_text(path)
    entries = _table_entries(path) if text is None or _HEADER.search(text) else _line_entries(text)
    return checked_classes(entries, str(path), allows_one)


def _line_entries(text: str) -> Iterator[Entry]:
    for number, line in enumerate(text.split("\n"), start=1):
        if not _NO_CLASS.fullmatch(line.strip()):
            name, *description = _COLON.split(_BULLET.sub("", line.strip()), maxsplit=1)
            yield f"line {number}", name, "".join(description)


def _table_entries(path: Path) -> Iterator[Entry]:
    # The readers look for a text and a label column, so the two go by those roles.
    columns = Columns(text_column=("name",), label_column=("description",))
    sheet = read_sheet(path, columns)
    header = [cell_text(name).casefold() for name in sheet.header]
    if "name" not in header:
        raise ChisimError(
            f"{path}: a table of classes needs a column `name`, and may have `description`;"
            " or save it as .txt, with one class a line"
        )
    for number, row in enumerate(sheet.rows, start=1):
        cells = dict(zip(header, map(cell_text, row), strict=False))
        name = cells.get("name", "")
        description = cells.get("description", "")
        is_header = (name.casefold(), description.casefold()) == ("name", "description")
        if (name or description) and not is_header:
            yield f"row {number}", name, description


def checked_classes(
    entries: Iterable[Entry], source: str, allows_one: bool = False
) -> dict[str, str]:
    """Return descriptions by name. Refuse an empty or repeated name, and too few classes."""
    classes: dict[str, str] = {}
    places: dict[str, str] = {}
    for place, name, description in entries:
        name = squeeze(name)
        if not name:
            raise ChisimError(f"{source}: {place} has a class with no name")
        first_place = places.setdefault(label_form(name), place)
        if first_place != place:
            raise ChisimError(f"{source}: the class '{name}' is on {first_place} and {place}")
        classes[name] = squeeze(description)
    if not classes:
        raise ChisimError(f"{source} names no class: write one a line, as `name: description`")
    if len(classes) == 1 and not allows_one:
        raise ChisimError(f"{source}: only one class, '{name}'; classifying needs two or more")
    return classes


def descriptions_of(classes: Sequence[str], named: dict[str, str]) -> dict[str, str]:
    """Return the descriptions of a dataset's classes, in its order and with its spelling.

    `named` is what the classes file has. A class that it lacks is an error.
    """
    by_form = {label_form(name): description for name, description in named.items()}
    for name in classes:
        if label_form(name) not in by_form:
            raise ChisimError(
                f"the label '{name}' is not one of the classes named; {nearest_name(name, named)}"
            )
    return {name: by_form[label_form(name)] for name in classes}
