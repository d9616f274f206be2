"""Reading a folder that has a file for each document, and a subfolder for each class.

The classes' folders may lie under train/ and test/.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.files.documents.columns import Columns
from chisim_cli.files.documents.document import PARTS, Document
from chisim_cli.files.documents.labels import parse_labels
from chisim_cli.files.readers.formats import read_one_document
from chisim_cli.files.readers.mail import note_on_cuts
from chisim_cli.files.sheet import Sheet

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}
_NOT_DOCUMENTS = (".zip", ".css", ".js")
_MOST_NOTES = 5  # on single files
_MOST_NAMED = 20  # unreadable files that the notes name
_MAIL_COLUMNS = ("date", "sender")


class Folder:
    """The documents in a folder, one in each file. `notes` is complete once they are read."""

    summary = "file(s)"  # the words that follow the count in "read 20 file(s)"

    def __init__(self, folder: Path, columns: Columns) -> None:
        self.notes: list[str] = []
        self._folder = folder
        self._columns = columns
        self._files = visible_files(folder)
        has_mail = any(file.suffix.lower() == ".eml" for file in self._files)
        self.other_columns = _MAIL_COLUMNS if has_mail else ()
        self._kinds: dict[str, None] = {}

    @property
    def kind(self) -> str:
        """The formats of the files that have been read."""
        return ", ".join(self._kinds)

    def __iter__(self) -> Iterator[Document]:
        """Yield a document for each file. A file that can't be read is named in the notes."""
        parts = split_of(self._folder)
        file_notes: list[str] = []
        problems = []
        for file in self._files:
            name = file.relative_to(self._folder)
            try:
                text, cells = self._read(file, file_notes)
            except ChisimError as error:
                problems.append(str(error).replace(str(file), name.as_posix()))
                continue
            above = name.parts[1:-1] if parts else name.parts[:-1]  # the class's folder comes first
            separator = self._columns.label_separator
            yield Document(
                text=text.strip(),
                labels=parse_labels(above[0], separator) if above else frozenset(),
                name=name.as_posix(),
                part=parts.get(name.parts[0], "train"),
                others=tuple(map(cells.get, self.other_columns)),
            )
        if parts:
            self.notes.append(f"found the classes under {listed(parts)}")
        if problems:
            self.notes += [
                f"left out {len(problems):,} unreadable file(s):",
                *problems[:_MOST_NAMED],
            ]
        counts = Counter(file_notes)
        if n_cut := counts.pop(note_on_cuts(1), 0):
            self.notes.append(note_on_cuts(n_cut))
        self.notes += list(counts)[:_MOST_NOTES]

    def _read(self, file: Path, notes: list[str]) -> tuple[str, dict[str, Any]]:
        """Return a file's text and its other cells by name, and add its notes to `notes`."""
        if file.suffix.lower() in _NOT_DOCUMENTS:
            raise ChisimError(f"{file} is no document")
        kind, found = read_one_document(file, self._columns)
        self._kinds[kind] = None
        notes += found.notes
        if isinstance(found, Sheet):
            cells = dict(zip(found.header, next(iter(found.rows)), strict=True))
            parts = (cells[name] for name in found.default_columns.get("text", ["text"]))
            return "\n".join(filter(None, parts)), cells
        return found.text, {}


def split_of(folder: Path) -> dict[str, str]:
    """Return each subfolder's part of a split, if all are like train/ or test/ and hold classes."""
    inner = [entry for entry in _entries(folder) if entry.is_dir()] if folder.is_dir() else []
    parts = {
        entry.name: PARTS.get(re.split("[-_ ]", entry.name.lower())[-1], "") for entry in inner
    }
    has_classes = any(entry.is_dir() for part in inner for entry in _entries(part))
    return parts if has_classes and all(parts.values()) else {}


def visible_files(folder: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """Return the files at any depth, in order, without hidden ones and the system's own.

    `above` holds the folders that are being searched, so that a link to one of them is not
    followed.
    """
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
