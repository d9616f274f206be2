"""The style that all plots share, and saving them so that one plot always gives the same bytes."""

import io
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from chisim_cli.files.storage import write_atomically

COLOUR = "#1f5fa8"
MARKERS = "os^Dv<>p"

# Users' text is not read as mathematics, and the same plot always gives the same bytes.
styled = mpl.rc_context(
    {"font.size": 9, "text.parse_math": False, "axes.axisbelow": True, "svg.hashsalt": "plot"}
)
# XML 1.0 has no way to write these characters, and matplotlib copies each label into a comment.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NO_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}


@styled
def figure_bytes(figure: Figure, form: str) -> bytes:
    """Draw a figure as "png", "pdf" or "svg"."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in a script the font lacks
        figure.savefig(buffer, format=form, dpi=100, metadata=_NO_METADATA[form])
    if form == "svg":
        return _NOT_IN_XML.sub(" ", buffer.getvalue().decode()).encode()
    return buffer.getvalue()


def save_plot(figure: Figure, path: Path, more_formats: Sequence[str]) -> None:
    """Save a plot as the PNG file `path`, which reports show, and beside it in other formats."""
    for form in dict.fromkeys(["png", *more_formats]):
        write_atomically(path.with_suffix(f".{form}"), figure_bytes(figure, form))
