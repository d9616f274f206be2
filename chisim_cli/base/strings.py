"""The small operations on strings that several folders need."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

_BATCH_CHARACTERS = 2**22  # bounds the memory that one batch of texts takes
_ROW_OVERHEAD = 200  # each row counts for this many more characters, so that empty rows count too
_Item = TypeVar("_Item")


def fold_case(text: str) -> str:
    """Return the text in a form that ignores case: ß becomes ss, and ı, İ and I all become i."""
    return text.casefold().replace("ı", "i").replace("i\u0307", "i")


def as_texts(texts: Any) -> list[str]:
    """Return a list or column as a list of strings. A missing value becomes an empty string."""
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise ValueError("expected a list or column of strings, one for each document")
    return [text if isinstance(text, str) else _as_text(text) for text in texts]


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple | dict | set):
        raise ValueError(f"expected a string for each document, not a {type(value).__name__}")
    return "" if str(value) in ("None", "nan", "<NA>") else str(value)


def batches(items: Iterable[_Item], size: Callable[[Any], int] = len) -> Iterator[list[_Item]]:
    """Yield the items in lists that are small enough to work on in bounded memory.

    `size` returns the number of characters that an item counts for.
    """
    batch: list[_Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += size(item) + _ROW_OVERHEAD
        if characters >= _BATCH_CHARACTERS:
            yield batch
            batch = []
            characters = 0
    if batch:
        yield batch


def whole_characters(text: str) -> str:
    """Return the text with ? for each lone surrogate, which JSON allows but UTF-8 does not."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def squeeze(text: str) -> str:
    """Return the text on one line, with single spaces and with its accents composed (NFC)."""
    return " ".join(unicodedata.normalize("NFC", whole_characters(text)).split())


def excerpt(text: str, length: int) -> str:
    """Return the start of the text on one line, in at most `length` characters."""
    return squeeze(text[: 5 * length])[:length]


def natural_order(name: str) -> list[Any]:
    """Return a sorting key that compares digits as numbers, so that 2 comes before 10."""
    parts = re.split(r"(\d{1,20})", name.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]


def shortened(text: str, length: int) -> str:
    """Return the text, or if it is longer than `length`, its start and an ellipsis."""
    return text if len(text) <= length else f"{text[:length]}…"
