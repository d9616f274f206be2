"""Assemble one HTML file from the parts in assets/.

The page needs no network, and a user's text is never read as markup.
"""

import base64
import html
import json
import unicodedata
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from chisim_cli.base.strings import shortened
from chisim_cli.features.passages import Passages, Span
from chisim_cli.files.storage import write_atomically

ASSETS = files("chisim_cli.pages") / "assets"
# The most characters of text on a page. A browser still opens that in a second or two.
CHARACTERS = 30_000_000


def write_html(path: Path, name: str, title: str, notice: str, data: Any) -> None:
    """Write the page in assets/`name`, with the shared parts, and with `data` embedded as JSON."""
    page = Template(_text("page.html")).substitute(
        title=html.escape(title),
        notice=html.escape(notice),
        style=_text("parts/parts.css") + _text(f"{name}/page.css"),
        modules=json.dumps({"imports": _modules("parts", "parts") | _modules(name, "own")}),
        body=_text(f"{name}/body.html"),
        # With every < escaped, no text can close the script element that holds it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )
    write_atomically(path, page)


def _text(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def _modules(folder: str, prefix: str) -> dict[str, str]:
    """Return the entries of an import map: each script of the folder as a data URL."""
    modules = {}
    for name in sorted(x.name for x in (ASSETS / folder).iterdir() if x.name.endswith(".js")):
        # A data URL has no folder, so relative imports must become names in the map.
        script = _text(f"{folder}/{name}").replace('from "../', 'from "')
        script = script.replace('from "./', f'from "{prefix}/')
        encoded = base64.b64encode(script.encode()).decode()
        modules[f"{prefix}/{name}"] = f"data:text/javascript;base64,{encoded}"
    return modules


def dimmed_spans(passages: Passages, texts: list[str]) -> list[list[Span]]:
    """Return where each text has a repeated passage, as JavaScript counts characters."""

    def in_utf_16(text: str, place: int) -> int:
        return len(text[:place].encode("utf-16-le", "replace")) // 2

    return [
        [(in_utf_16(text, start), in_utf_16(text, end)) for start, end in spans]
        for text, spans in zip(texts, passages.spans(texts), strict=True)
    ]


def cut_to_fit(
    texts: list[str], total: int, what: str, notes: list[str], longest: int | None = None
) -> list[str]:
    """Return the texts, with the longest ones cut so that all fit into `total` characters.

    No text stays longer than `longest`. If any is cut, a sentence about `what` is added to `notes`.
    """
    lengths = np.array([len(text) for text in texts], int)
    longest = longest or int(lengths.max(initial=0))
    while np.minimum(lengths, longest).sum() > total:
        longest = int(0.8 * longest)
    if (lengths > longest).any():
        notes.append(f"{what} are cut at {longest:,} characters.")
    return [unicodedata.normalize("NFC", shortened(text, longest)) for text in texts]
