"""Several files, or a folder of them, as one table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.columns import Columns, name_key
from chisim_cli.files.readers.folders import visible_files
from chisim_cli.files.readers.formats import holds_many_documents, read_sheet
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.strings import natural_order

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def tables_in(folder: Path) -> list[Path]:
    """Its files of many documents, if the rest is only what Spark and Hugging Face add."""
    files = [x for x in visible_files(folder) if not _is_bookkeeping(x.relative_to(folder))]
    tables = [file for file in files if file.suffix not in (".md", ".json")]
    if not all(map(holds_many_documents, tables)):
        return []
    return sorted(tables, key=lambda table: natural_order(table.as_posix()))


def _is_bookkeeping(name: Path) -> bool:
    """Such as _SUCCESS, and all in _temporary/. A partition's column may begin with _ too."""
    return any(part.startswith("_") and "=" not in part for part in name.parts)


def read_joined(files: Sequence[Path], columns: Columns, folder: Path | None = None) -> Sheet:
    """Columns are matched by name. A subfolder such as `label=sport` gives its rows that cell."""

    def opened(file: Path) -> tuple[Sheet, dict[str, str | None]]:
        sheet = read_sheet(file, columns)
        names = {name_key(name) for name in sheet.header}
        partitions = _partitions(file.relative_to(folder)) if folder else {}
        return sheet, {
            key: value for key, value in partitions.items() if name_key(key) not in names
        }

    header: dict[str, str] = {}
    first = None
    pipes = {}  # which cannot be opened again
    for file in files:
        sheet, partitions = opened(file)
        if not file.is_file():
            pipes[file] = sheet, partitions
        if first is None or not first.header:
            first = sheet
        _require_alike(first, sheet, file, columns)
        for name in (*sheet.header, *partitions):
            header.setdefault(name_key(name), name)
    notes = [f"joined {len(files):,} file(s)"]

    def rows() -> Iterator[Row]:
        for file in files:
            sheet, partitions = pipes.pop(file) if file in pipes else opened(file)
            place = {name_key(name): position for position, name in enumerate(sheet.header)}
            fixed = {name_key(name): value for name, value in partitions.items()}
            if list(place) == list(header):
                yield from sheet.rows
            else:
                sources = [(place.get(key, len(place)), fixed.get(key)) for key in header]
                for row in sheet.rows:
                    yield [
                        row[at] if at < min(len(row), len(place)) else value
                        for at, value in sources
                    ]
            notes.extend(f"{file.name}: {note}" for note in sheet.notes if len(notes) < 10)

    assert first is not None
    return replace(first, header=list(header.values()), rows=rows(), notes=notes)


def _require_alike(first: Sheet, sheet: Sheet, file: Path, columns: Columns) -> None:
    """Or its rows would pass for documents without text, or its cells be lost."""
    keys = list(map(name_key, sheet.header))
    if len(set(keys)) < len(keys):
        raise ChisimError(f"{file} has two columns of one name, so it cannot be joined to others")
    texts = [
        first.header[i]
        for i in columns.for_sheet(first.usual, first.aliases).matches("text", first.header)
    ]
    if sheet.header and not set(map(name_key, texts)) <= set(keys):
        raise ChisimError(f"{file} has different columns from the first file: name it alone")


def _partitions(name: Path) -> dict[str, str | None]:
    pairs = (part.split("=", 1) for part in name.parts[:-1] if "=" in part)
    return {key: None if value == _NO_PARTITION else unquote(value) for key, value in pairs}
