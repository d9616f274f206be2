"""Labelled documents, whatever they were read from."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

from chisim_cli.storage import digest


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    labels: frozenset[str]
    name: str = ""
    part: str = "train"  # of its own split: "train", "test", or "unused"


def squeeze(text: str) -> str:
    """One spelling of white space and of accents, and no half emoji, which JSON allows."""
    text = text.encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFC", text).split())


def distinct(documents: Iterable[Document]) -> list[Document]:
    """One document per text, with the labels of all its copies.

    They are ordered by a hash of the text, so no result depends on the order of a file's rows
    or an archive's members, and no class comes first in a tie.
    """
    by_text: dict[bytes, Document] = {}
    for document in documents:
        text = squeeze(document.text)
        key = hashlib.sha256(text.lower().encode()).digest()
        twin = by_text.get(key, document)
        by_text[key] = replace(
            twin,
            text=text,
            labels=twin.labels | document.labels,
            part=min(twin.part, document.part, key=("train", "test", "unused").index),
        )
    return [by_text[key] for key in sorted(by_text)]


def fingerprint(documents: Iterable[Document]) -> str:
    """A hash of the texts and labels that `distinct` returned."""
    return digest([(document.text.lower(), sorted(document.labels)) for document in documents])
