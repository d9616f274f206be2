"""The few operations on texts that every layer needs."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

_BATCH_CHARACTERS = 2**22
_ROW_OVERHEAD = 200  # what a row costs beside its text, in characters
_Item = TypeVar("_Item")


def fold_case(text: str) -> str:
    """One form for capitals and small letters: ß is ss, and Turkish's ı, İ and I are all i."""
    return text.casefold().replace("ı", "i").replace("i\u0307", "i")


def as_texts(texts: Any) -> list[str]:
    """A list of strings. A missing text, as pandas reads an empty cell, is an empty one."""
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise ValueError("expected a list or column of strings, one for each document")
    return [text if isinstance(text, str) else _as_text(text) for text in texts]


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple | dict | set):
        raise ValueError(f"expected a string for each document, not a {type(value).__name__}")
    return "" if str(value) in ("None", "nan", "<NA>") else str(value)


def batches(items: Iterable[_Item], size: Callable[[Any], int] = len) -> Iterator[list[_Item]]:
    """Runs of texts that take bounded memory to work on. `size` gives an item's characters."""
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
    """No half emoji, which JSON allows."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def squeeze(text: str) -> str:
    """One spelling of white space and of accents."""
    return " ".join(unicodedata.normalize("NFC", whole_characters(text)).split())


def excerpt(text: str, length: int) -> str:
    """The text's start, on one line."""
    return squeeze(text[: 5 * length])[:length]


def natural_order(name: str) -> list[Any]:
    """A key by which 2 comes before 10."""
    parts = re.split(r"(\d{1,20})", name.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
