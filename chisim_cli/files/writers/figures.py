"""The style that all plots share, and their files."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from chisim_cli.files.storage import write_atomically

MARKERS = "os^Dv<>p"

# Users' text is not read as mathematics, and the same plot always gives the same bytes.
styled = mpl.rc_context(
    {"font.size": 9, "text.parse_math": False, "axes.axisbelow": True, "svg.hashsalt": "plot"}
)
_NO_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}


@styled
def figure_bytes(figure: Figure, form: str) -> bytes:
    """As "png", "pdf" or "svg"."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in a script the font lacks
        figure.savefig(buffer, format=form, dpi=100, metadata=_NO_METADATA[form])
    return buffer.getvalue()


def save_plot(figure: Figure, path: Path, more_formats: Sequence[str]) -> None:
    """To the PNG file at `path`, which reports show, and beside it in the other formats."""
    for form in dict.fromkeys(["png", *more_formats]):
        write_atomically(path.with_suffix(f".{form}"), figure_bytes(figure, form))
