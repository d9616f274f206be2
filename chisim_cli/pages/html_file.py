"""One HTML file from the parts in assets/. It needs no network, and users' text stays text."""

import html
import json
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from chisim_cli.files.storage import write_atomically


def write_html(path: Path, name: str, title: str, data: Any) -> None:
    """Fill NAME.html with its style, title, `data` as JSON, and scripts: NAME-*.js and NAME.js."""
    folder = files("chisim_cli.pages") / "assets"
    helpers = sorted(x.name for x in folder.iterdir() if x.name.startswith(f"{name}-"))

    def joined(*parts: str) -> str:
        return "\n".join((folder / part).read_text("utf-8") for part in parts)

    page = Template(joined(f"{name}.html")).substitute(
        title=html.escape(title),
        style=joined("common.css", f"{name}.css"),
        script=joined("common.js", *helpers, f"{name}.js"),
        # Without a <, no text can end the element that holds it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )
    write_atomically(path, page)
