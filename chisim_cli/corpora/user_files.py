"""Users' own documents: a table, or a folder with one subfolder per class."""

import json
import unicodedata
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from chisim_cli.corpora.columns import Columns, cell_text
from chisim_cli.corpora.documents import Document, squeeze
from chisim_cli.corpora.plain_text import read_text
from chisim_cli.corpora.table_files import read_delimited, read_json_lines, read_xlsx
from chisim_cli.errors import ChisimError
from chisim_cli.storage import digest, file_digest

READERS = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".tab": read_delimited,
    ".txt": read_delimited,  # Excel's "Unicode Text"
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".xlsx": read_xlsx,
}
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}


def read_documents(path: Path, columns: Columns) -> list[Document]:
    """Every document in input order, those without text or label too. Empty rows are none."""
    _require_exists(path)
    documents = _read_folder(path, columns) if path.is_dir() else _read_table(path, columns)
    if not any(document.text for document in documents):
        raise ChisimError(f"{path} holds no documents{': every text is empty' * bool(documents)}")
    return documents


def read_labelled(path: Path, columns: Columns) -> tuple[list[Document], list[str]]:
    """The documents that have a text and a label, and notes on the rest."""
    everything = read_documents(path, columns)
    documents = [document for document in everything if document.text and document.labels]
    if not documents:
        hint = ": put each class's files in a subfolder" if path.is_dir() else ""
        raise ChisimError(f"{path}: no document has a label{hint}")
    documents, notes = _merge_spellings(documents)
    if no_text := sum(not document.text for document in everything):
        notes.append(f"left out {no_text:,} without text")
    if no_label := len(everything) - len(documents) - no_text:
        notes.append(f"left out {no_label:,} without a label")
    return documents, notes


def content_digest(path: Path) -> str:
    _require_exists(path)
    if not path.is_dir():
        return digest(path.suffix, file_digest(path))
    return digest([(file.relative_to(path), file_digest(file)) for file in _visible_files(path)])


def _require_exists(path: Path) -> None:
    if not path.exists():
        raise ChisimError(f"{path}: no such file or folder")


def _read_folder(folder: Path, columns: Columns) -> list[Document]:
    documents = []
    for file in _visible_files(folder):
        name = file.relative_to(folder)
        labels = _labels(name.parts[0], columns) if len(name.parts) > 1 else frozenset()
        documents.append(Document(squeeze(read_text(file)), labels, name.as_posix()))
    return documents


def _visible_files(folder: Path) -> list[Path]:
    files = []
    for entry in sorted(folder.iterdir()):
        if not entry.name.startswith((".", "~$")) and entry.name.lower() not in _SYSTEM_FILES:
            files += _visible_files(entry) if entry.is_dir() else [entry]
    return files


def _read_table(path: Path, columns: Columns) -> list[Document]:
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise ChisimError(f"{path}: give a folder, or a file that ends in {', '.join(READERS)}")
    sheet = reader(path, columns)
    if not sheet.header:
        raise ChisimError(f"{path} holds no documents")
    text = columns.position("text", sheet.header, path)
    label = columns.position("label", sheet.header, path) if columns.labelled else None
    name = next(iter(columns.matches("id", sheet.header)), None)
    documents: list[Document] = []
    for row in sheet.rows:
        # A header comes again where files were joined.
        if row != sheet.header and any(map(cell_text, row)):
            cells: dict[int | None, Any] = dict(enumerate(row))
            documents.append(
                Document(
                    cell_text(cells.get(text)),
                    _labels(cells.get(label), columns),
                    cell_text(cells.get(name)) or str(len(documents) + 1),
                )
            )
    return documents


def _labels(cell: Any, columns: Columns) -> frozenset[str]:
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):  # a label such as [urgent]
            cell = json.loads(cell, parse_int=str, parse_float=str)
    names = [cell_text(item) for item in (cell if isinstance(cell, list) else [cell])]
    if separator := columns.label_separator:
        names = [part.strip() for name in names for part in name.split(separator)]
    return frozenset(filter(None, names))


def _folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold()


def _merge_spellings(documents: list[Document]) -> tuple[list[Document], list[str]]:
    """Labels that differ only in case become their commonest spelling."""
    counts = Counter(label for document in documents for label in document.labels)
    spellings = defaultdict(list)
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        spellings[_folded(label)].append(label)
    merged = [
        replace(document, labels=frozenset(spellings[_folded(x)][0] for x in document.labels))
        for document in documents
    ]
    return merged, [
        f"merged labels that differ only in case: {', '.join(found)} (now {found[0]})"
        for found in spellings.values()
        if len(found) > 1
    ]
