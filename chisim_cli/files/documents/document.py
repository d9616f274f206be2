"""Labelled documents, whatever they were read from."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from chisim_cli.base.strings import squeeze
from chisim_cli.files.documents.columns import cell_text
from chisim_cli.files.markup import is_web_page
from chisim_cli.files.storage import digest

# The names that users give the parts of a split. A validation part is trained on.
PARTS = dict.fromkeys(["train", "training", "dev", "val", "valid", "validation"], "train")
PARTS |= {"test": "test", "testing": "test", "unused": "unused"}

_COMPARED = 30_000  # characters of a text; a spreadsheet's cell holds hardly more


@dataclass(slots=True)
class Document:
    """It is never changed. It is not frozen either, which would triple the time to make one."""

    text: str
    labels: frozenset[str]
    name: str = ""
    part: str = "train"  # of its own split: "train", "test", or "unused"
    group: str = ""  # its author or thread, say, whose documents stay on one side of a split
    others: tuple[Any, ...] = ()  # the other cells of its row
    fits_no_label: bool = False  # none applies, which is not the same as unlabelled
    drawn: str = ""  # how it was picked for labelling; see draws.py
    chance: float = 0.0  # its probability of having been drawn at random, if that is recorded
    markup: str | None = None  # its cell, where `text` is only the visible part of that

    @property
    def is_labelled(self) -> bool:
        return bool(self.labels) or self.fits_no_label

    @property
    def as_written(self) -> str:
        """The text as the file has it."""
        return self.markup or self.text

    @property
    def as_shown(self) -> str:
        """For a reader: as it was written, unless it is a web page."""
        return self.text if self.markup and is_web_page(self.markup) else self.as_written


def text_key(document: Document) -> bytes:
    """Equal for texts that differ only in case and white space.

    Documents are put in its order, so that no result depends on the order of a file's rows or an
    archive's members, and no class comes first in a tie.
    """
    return hashlib.sha256(squeeze(document.text).lower().encode()).digest()


def distinct(documents: Iterable[Document]) -> list[Document]:
    """One document per text, with the labels of all its copies. One in training stays there."""
    by_text: dict[bytes, Document] = {}
    for document in documents:
        key = text_key(document)
        by_text[key] = _merged(by_text[key], document) if key in by_text else document
    return [by_text[key] for key in sorted(by_text)]


def fingerprint(documents: Iterable[Document]) -> str:
    """A hash of the texts and labels, in their order."""
    return digest([(squeeze(d.text).lower(), sorted(d.labels)) for d in documents])


def surviving(cell: Any) -> str:
    """Without the apostrophe that guards a formula, or the zeros before a number."""
    text = cell_text(cell).lstrip("' ")
    return text.lstrip("0") if text.isdecimal() else text


def surviving_text(document: Document) -> str:
    return surviving(document.as_written[:_COMPARED])


def _merged(one: Document, other: Document) -> Document:
    """Two copies of a text as one, whichever came first."""
    return replace(
        min(one, other, key=lambda copy: (copy.text, copy.group)),
        labels=one.labels | other.labels,
        fits_no_label=one.fits_no_label or other.fits_no_label,
        part=min(one.part, other.part, key=("train", "test", "unused").index),
    )
