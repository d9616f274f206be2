"""Checking an output's path before any work is done, so that no file is lost or misnamed.

A file's *kind* is MODEL, PAGE, a picture's format or one of ROW_FORMS.
"""

import os
import re
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from chisim_cli.base.errors import ChisimError, listed, missing_extra
from chisim_cli.files.readers.content import COMPRESSORS
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.storage import STANDARD_INPUT, is_stream, real_path, require_writable

MODEL = "model"
PAGE = "html"
ROW_FORMS = ("csv", "tsv", "xlsx", "json", "jsonl", "parquet", "markdown", "latex", "text")
_TEXT_FORMS = ("csv", "tsv", "json", "jsonl", "markdown", "latex", "text")
_KIND_OF_SUFFIX = {
    ".chisim": MODEL,
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".md": "markdown",
    ".tex": "latex",
    ".txt": "text",
    ".html": PAGE,
    ".htm": PAGE,
    ".png": "png",
    ".pdf": "pdf",
    ".svg": "svg",
}
# These suffixes promise a format that chisim does not write. An unknown suffix is allowed.
_FOREIGN_SUFFIXES = """
    .7z .arrow .db .doc .docx .dta .eml .feather .gif .ipynb .jpeg .jpg .journal .mbox .ods .odt
    .pptx .py .r .rds .rtf .sav .sh .sqlite .tar .tgz .toml .xls .xlsm .xml .yaml .yml .zip .zst
""".split()  # noqa: SIM905
_SIGNATURES = {
    MODEL: rb"PK\x03\x04.{26}header\.npy",
    "xlsx": rb"PK\x03\x04",
    "parquet": rb"PAR1",
    "png": rb"\x89PNG",
    "pdf": rb"%PDF",
    "svg": rb"(<\?xml.*)?<svg",
    PAGE: rb"(?i)\W*<(!doctype html|html)",
    "compressed": rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ",
    "text": rb"\xff\xfe|\xfe\xff|[^\x00]*\Z",
}


def require_output(
    out: Path | None, kind: str, *inputs: Source | None, flag: str = "--out"
) -> None:
    """Refuse, before any work, a file that cannot be written, or whose writing would lose one."""
    if out is None:
        return
    if out.is_dir():
        raise ChisimError(f"{flag} {out} is a folder: name a file")
    if not out.is_char_device() and any(isinstance(x, Path) and _is_within(out, x) for x in inputs):
        raise ChisimError(
            f"{flag} {out} would change the input or another output: name another file"
        )
    require_kind(out, kind, flag)
    if is_stream(out):
        return
    if out.exists() and not os.access(out, os.W_OK):
        raise ChisimError(f"{flag} {out} is read-only: name another file")
    require_writable(real_path(out).parent)


def require_rows_output(
    out: Path | None, form: str | None, *inputs: Source | None, flag: str = "--out"
) -> None:
    """Do as `require_output` for a file of rows, and protect the answers of `chisim label`."""
    if out is None:
        return
    require_output(out, form_of(out, form), *inputs, flag=flag)
    if out.exists() and any(journal_of(path).exists() for path in (out, real_path(out))):
        raise ChisimError(f"{flag} {out} holds the answers of `chisim label`: name another file")


def journal_of(labelled: Path) -> Path:
    """Return the path of the journal that `chisim label` keeps beside a labelled file."""
    return labelled.with_name(f"{labelled.name}.journal")


def kind_of_content(path: Path) -> str:
    """Return a file's kind by its first bytes, so that a damaged model still counts as one."""
    with path.open("rb") as file:
        start = file.read(1024)
    found = (kind for kind, signature in _SIGNATURES.items() if re.match(signature, start, re.S))
    return next(found, "binary")


def is_model_file(path: Path) -> bool:
    return path.is_file() and kind_of_content(path) == MODEL


def means_a_model(path: Path) -> bool:
    """Tell whether a file is a model, or is named like one even if it is missing or damaged."""
    return is_model_file(path) or _KIND_OF_SUFFIX.get(_suffix(path)) == MODEL


def form_of(path: Path, asked: str | None = None) -> str:
    """Return the form in which to write rows: as asked, or as the file's name says, or else CSV."""
    named = _KIND_OF_SUFFIX.get(_suffix(path))
    return asked or (named if named in ROW_FORMS and named != "text" else "csv")


def plot_format(path: Path) -> str:
    """Return the image format that the name of a `--plot` file asks for."""
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise ChisimError(f"--plot {path}: end the name in .png, .pdf or .svg")
    return path.suffix.lower()[1:]


def require_kind(path: Path, kind: str, flag: str = "--out") -> None:
    """Refuse a name that promises another kind, and to replace a file of another kind."""
    suffix = _suffix(path)
    named = _KIND_OF_SUFFIX.get(suffix, kind)
    is_compressed = path.suffix.lower() in COMPRESSORS
    fits = named == kind or (named == "text" and kind in _TEXT_FORMS)
    if not fits or suffix in _FOREIGN_SUFFIXES or (is_compressed and kind not in _TEXT_FORMS):
        endings = listed(ending for ending, own in _KIND_OF_SUFFIX.items() if own == kind)
        raise ChisimError(
            f"{flag} {path}: this would be a {kind} file, and the name says otherwise."
            f" End it in {endings}"
        )
    if kind == "parquet":
        _require_pyarrow()
    if is_stream(path) or not path.is_file() or not path.stat().st_size:
        return
    expected = "text" if kind in _TEXT_FORMS else kind
    if is_compressed:
        expected = "compressed"
    if kind_of_content(path) != expected:
        raise ChisimError(
            f"{flag} {path} exists and is no {kind} file, so it is not replaced: name another file"
        )


def _is_within(out: Path, path: Path) -> bool:
    """Tell whether `out` is the file `path`, or lies in the folder `path`."""
    if path == STANDARD_INPUT:
        with suppress(OSError, ValueError):  # standard input may be closed, or no real file
            return out.is_file() and os.path.samestat(out.stat(), os.fstat(sys.stdin.fileno()))
        return False
    is_same = out.exists() and path.exists() and out.samefile(path)  # where case is ignored
    return is_same or real_path(out).is_relative_to(real_path(path))


def _suffix(path: Path) -> str:
    """Return a file's suffix, or that of the file inside if it is compressed."""
    is_compressed = path.suffix.lower() in COMPRESSORS
    return (Path(path.stem) if is_compressed else path).suffix.lower()


def _require_pyarrow() -> None:
    if not find_spec("pyarrow"):
        raise missing_extra("Parquet", "parquet")
