"""One HTML file from the parts in page/. It needs no network, and users' text stays text."""

import html
import json
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from chisim_cli.storage import write_atomically


def write_html(path: Path, name: str, title: str, data: Any, **more: str) -> None:
    """Fill NAME.html with its style, script, title and `data` as JSON. `more` is not escaped."""

    def part(file: str) -> str:
        return (files("chisim_cli.report") / "page" / file).read_text("utf-8")

    page = Template(part(f"{name}.html")).substitute(
        title=html.escape(title),
        style=part("common.css") + part(f"{name}.css"),
        script=part("common.js") + part(f"{name}.js"),
        # Without a <, no text can end the element that holds it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        **more,
    )
    write_atomically(path, page)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
