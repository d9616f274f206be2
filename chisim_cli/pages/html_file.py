"""One HTML file from the parts in assets/. It needs no network, and users' text stays text."""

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
from chisim_cli.files.storage import write_atomically

ASSETS = files("chisim_cli.pages") / "assets"
CHARACTERS = 30_000_000  # of the documents' texts, which a browser still opens in a second or two


def write_html(path: Path, name: str, title: str, notice: str, data: Any) -> None:
    """The page in the folder `name`, with the shared parts, and `data` as JSON."""
    page = Template(_text("page.html")).substitute(
        title=html.escape(title),
        notice=html.escape(notice),
        style=_text("parts/parts.css") + _text(f"{name}/page.css"),
        modules=json.dumps({"imports": _modules("parts", "parts") | _modules(name, "own")}),
        body=_text(f"{name}/body.html"),
        # Without a <, no text can end the element that holds it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )
    write_atomically(path, page)


def _text(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def _modules(folder: str, prefix: str) -> dict[str, str]:
    """For an import map: each script as an address that holds it."""
    modules = {}
    for name in sorted(x.name for x in (ASSETS / folder).iterdir() if x.name.endswith(".js")):
        # Such an address has no folder, so a script finds another by its name in the map.
        script = _text(f"{folder}/{name}").replace('from "../', 'from "')
        script = script.replace('from "./', f'from "{prefix}/')
        encoded = base64.b64encode(script.encode()).decode()
        modules[f"{prefix}/{name}"] = f"data:text/javascript;base64,{encoded}"
    return modules


def fitted(
    texts: list[str], total: int, what: str, notes: list[str], longest: int | None = None
) -> list[str]:
    """With the longest cut, so that all fit into so many characters. `notes` then says so."""
    lengths = np.array([len(text) for text in texts], int)
    longest = longest or int(lengths.max(initial=0))
    while np.minimum(lengths, longest).sum() > total:
        longest = int(0.8 * longest)
    if (lengths > longest).any():
        notes.append(f"{what} are cut at {longest:,} characters.")
    return [unicodedata.normalize("NFC", shortened(text, longest)) for text in texts]
