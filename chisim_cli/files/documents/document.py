"""`Document`, a text with its labels, and the rules by which two texts count as the same."""

import hashlib
import math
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
    """One text, with its labels and the rest of its row.

    Treat it as immutable. It is not frozen only because that would triple the time to make one.
    """

    text: str
    labels: frozenset[str]
    name: str = ""  # its id, its row's number or its file's path
    part: str = "train"  # where the file's own split puts it: "train", "test" or "unused"
    group: str = ""  # its author or thread, say, whose documents stay on one side of a split
    others: tuple[Any, ...] = ()  # the other cells of its row
    fits_no_label: bool = False  # none applies, which is not the same as unlabelled
    drawn: str = ""  # how it was picked for labelling; see draws.py
    chance: float = 0.0  # its probability of having been drawn at random, if that is recorded
    markup: str | None = None  # its cell, where `text` is only the visible part of that
    guess: frozenset[str] = frozenset()  # its labels by an LLM or a rule; see guesses.py
    guess_confidence: float = math.nan  # on the scale of its column

    @property
    def is_labelled(self) -> bool:
        return bool(self.labels) or self.fits_no_label

    @property
    def as_written(self) -> str:
        """The text as the file has it."""
        return self.markup or self.text

    @property
    def as_shown(self) -> str:
        """The text to show to a person: as it was written, unless it is a web page."""
        return self.text if self.markup and is_web_page(self.markup) else self.as_written


def text_key(document: Document) -> bytes:
    """Return a hash that is equal for texts that differ only in case and white space.

    Documents are sorted by it, so that no result depends on the order of a file's rows or an
    archive's members, and no class comes first in a tie.
    """
    return hashlib.sha256(squeeze(document.text).lower().encode()).digest()


def distinct(documents: Iterable[Document]) -> list[Document]:
    """Return one document for each text, with the labels of all its copies, sorted by `text_key`.

    A text with copies in both the training and the test part goes to the training part.
    """
    by_text: dict[bytes, Document] = {}
    for document in documents:
        key = text_key(document)
        by_text[key] = _merged(by_text[key], document) if key in by_text else document
    return [by_text[key] for key in sorted(by_text)]


def fingerprint(documents: Iterable[Document]) -> str:
    """Return a hash of the texts and labels, in their order."""
    return digest([(squeeze(d.text).lower(), sorted(d.labels)) for d in documents])


def surviving(cell: Any) -> str:
    """Return the part of a cell that stays the same when a spreadsheet opens and saves it.

    That leaves out the apostrophe that guards a formula, and the zeros before a number.
    """
    text = cell_text(cell).lstrip("' ")
    return text.lstrip("0") if text.isdecimal() else text


def surviving_text(document: Document) -> str:
    """Return the part of a document's text that stays the same when a spreadsheet saves it."""
    return surviving(document.as_written[:_COMPARED])


def _merged(one: Document, other: Document) -> Document:
    """Merge two copies of a text. The result does not depend on which of them came first."""
    return replace(
        min(
            one, other, key=lambda copy: (copy.text, copy.group, not copy.guess, sorted(copy.guess))
        ),
        labels=one.labels | other.labels,
        fits_no_label=one.fits_no_label or other.fits_no_label,
        part=min(one.part, other.part, key=("train", "test", "unused").index),
    )
