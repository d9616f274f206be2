"""A file for each document, in a subfolder for each class, perhaps under train/ and test/."""

import re
from collections.abc import Iterator
from pathlib import Path

from chisim_cli.errors import listed
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.document import PARTS, Document
from chisim_cli.files.documents.labels import parse_labels
from chisim_cli.files.markup import page_text
from chisim_cli.files.readers.plain_text import decode, read_file

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}
NOT_TEXT = {
    ".pdf",
    ".doc",
    ".docx",
    ".odt",
    ".rtf",
    ".ppt",
    ".pptx",
    ".xls",
    ".ods",
    ".epub",
    ".tar",
    ".tgz",
    ".7z",
}
_NOT_DOCUMENTS = NOT_TEXT | {
    ".zip",
    ".parquet",
    ".xlsx",
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".css",
    ".js",
}
_MOST_NOTES = 5
_PAGE = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)


def read_folder(folder: Path, columns: Columns, notes: list[str]) -> Iterator[Document]:
    """A file that can't be read is a document without text. `notes` are added at the end."""
    parts = split_of(folder)
    encoding_notes: list[str] = []
    unreadable = []
    for file in visible_files(folder):
        name = file.relative_to(folder)
        text = ""
        if file.suffix.lower() in _NOT_DOCUMENTS:
            unreadable.append(name.as_posix())
        else:
            text, own_notes = decode(read_file(file)[0], file, columns.encoding)
            encoding_notes += own_notes
            if file.suffix.lower() in (".html", ".htm", ".xhtml") or _PAGE.match(text):
                text = page_text(text)
        above = name.parts[1:-1] if parts else name.parts[:-1]  # the class's folder comes first
        labels = parse_labels(above[0], columns.label_separator) if above else frozenset()
        yield Document(text.strip(), labels, name.as_posix(), parts.get(name.parts[0], "train"))
    if parts:
        notes.append(f"found the classes under {listed(parts)}")
    if unreadable:
        notes.append(f"unreadable, so save them as text: {listed(unreadable, 5)}")
    notes += list(dict.fromkeys(encoding_notes))[:_MOST_NOTES]


def split_of(folder: Path) -> dict[str, str]:
    """The part that each subfolder is, if they are such as train/ and test/ and hold classes."""
    inner = [entry for entry in _entries(folder) if entry.is_dir()] if folder.is_dir() else []
    parts = {
        entry.name: PARTS.get(re.split("[-_ ]", entry.name.lower())[-1], "") for entry in inner
    }
    has_classes = any(entry.is_dir() for part in inner for entry in _entries(part))
    return parts if has_classes and all(parts.values()) else {}


def visible_files(folder: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    real = folder.resolve()
    if real in above:  # a link back up
        return []
    found = (visible_files(x, (*above, real)) if x.is_dir() else [x] for x in _entries(folder))
    return [file for files in found for file in files]


def _entries(folder: Path) -> list[Path]:
    return [
        entry
        for entry in sorted(folder.iterdir())
        if not entry.name.startswith((".", "~$")) and entry.name.lower() not in _SYSTEM_FILES
    ]
